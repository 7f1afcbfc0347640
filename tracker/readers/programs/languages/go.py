"""Go."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from tree_sitter import Node

from tracker.readers.programs import forms
from tracker.readers.programs.forms import Entry, Form, Parameter
from tracker.readers.syntax.nodes import field, fields, first_part, parts, text_of
from tracker.readers.syntax.parsers import parse_go

_BLOCKS = frozenset(
    (
        "block",
        "default_case",
        "expression_case",
        "expression_switch_statement",
        "for_statement",
        "if_statement",
        "type_case",
    )
)


def _form_of(node: Node) -> Form | None:
    match node.type:
        case "identifier":
            return forms.Name(text_of(node))
        case "interpreted_string_literal" | "raw_string_literal":
            return forms.String(
                [
                    forms.escape(each) if each.type == "escape_sequence" else forms.fragment(each)
                    for each in parts(node)
                ]
            )
        case "nil":
            return forms.Null()
        case "true" | "false":
            return forms.Truth(node.type == "true")
        case "unary_expression" if node.children[0].type == "!":
            return forms.Not(first_part(node))
    return _expression(node)


def _expression(node: Node) -> Form | None:
    match node.type:
        case "selector_expression":
            return forms.Member(field(node, "operand"), text_of(field(node, "field")))
        case "index_expression":
            return forms.Member(*fields(node, "operand", "index"))
        case "binary_expression":
            return forms.Operation(text_of(field(node, "operator")), *fields(node, "left", "right"))
        case "call_expression":
            given = parts(field(node, "arguments"))
            return forms.Call(field(node, "function"), [*map(_entry, given)])
        case "composite_literal" | "literal_value":
            entries = [*map(_entry, parts(field(node, "body") or node))]
            kind = text_of(field(node, "type"))
            keyed = any(entry.key for entry in entries) if entries else not kind.startswith("[")
            return forms.Collection(entries, keyed, kind)
        case "parenthesized_expression" | "literal_element" | "expression_list":
            return forms.Same(first_part(node))
        case "unary_expression" if text_of(field(node, "operator")) in ("&", "*"):
            return forms.Same(field(node, "operand"))
    return _declaration(node)


def _declaration(node: Node) -> Form | None:
    left, right = fields(node, "left", "right")
    match node.type:
        case "const_spec" | "var_spec":
            values = parts(field(node, "value"))
            names = [name for name in node.children_by_field_name("name") if name.is_named]
            return forms.Assignment(_pairs(names, values), "=" if values else "empty")
        case "short_var_declaration":
            return forms.Assignment(_pairs(parts(left), parts(right)))
        case "assignment_statement":
            appends = text_of(field(node, "operator")) == "+="
            pairs = _pairs(parts(left), parts(right))
            return forms.Assignment(pairs, "+=" if appends else "=", declares=False)
        case "range_clause":
            return forms.Assignment(_pairs(parts(left), [None, right]), "each")
        case "function_declaration" | "method_declaration" | "func_literal":
            receiver = first_part(field(node, "receiver"))
            name, struct = text_of(field(receiver, "name")), text_of(field(receiver, "type"))
            return forms.Function(
                text_of(field(node, "name")),
                [*_parameters(node)],
                receiver=(name, struct.lstrip("*")) if receiver else None,
            )
        case "import_spec":
            path = text_of(field(node, "path"))[1:-1]
            package = re.sub(r"/v\d+$", "", path).rpartition("/")[2]
            return forms.Import({text_of(field(node, "name")) or package: path})
    return None


def _pairs(
    targets: Sequence[Node], values: Sequence[Node | None]
) -> list[tuple[Node | None, Node | None]]:
    """Of a call's results the first is its value, and the last an error."""
    return [*zip_longest(targets, values[: len(targets)])]


def _entry(node: Node) -> Entry:
    if node.type == "variadic_argument":
        return Entry(first_part(node) or node, spread=True)
    if key := first_part(field(node, "key")):
        literal = node.parent.parent if node.parent else None
        in_map = re.match(r"map\[|url\.Values", text_of(field(literal, "type")))
        is_field = key.type == "identifier" and not in_map
        return Entry(field(node, "value") or node, text_of(key) if is_field else key)
    return Entry(node)


def _parameters(function: Node) -> Iterator[Parameter]:
    for each in parts(field(function, "parameters")):
        is_variadic = each.type == "variadic_parameter_declaration"
        for name in each.children_by_field_name("name"):
            yield Parameter(name, takes="rest" if is_variadic else "one")


GO = forms.Language("azure-sdk-for-go", parse_go, _form_of, _BLOCKS)

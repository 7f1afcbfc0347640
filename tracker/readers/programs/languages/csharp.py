"""C#."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from tracker.readers.programs import forms
from tracker.readers.programs.forms import Entry, Form, Fragment, Parameter
from tracker.readers.syntax.nodes import field, fields, first_part, parts, text_of
from tracker.readers.syntax.parsers import parse_csharp

_STRINGS = ("string_literal", "raw_string_literal", "interpolated_string_expression")
_WRAPPERS = (
    "array_creation_expression",
    "arrow_expression_clause",
    "await_expression",
    "cast_expression",
    "collection_element",
    "expression_element",
    "implicit_array_creation_expression",
    "parenthesized_expression",
    "postfix_unary_expression",
)
_FUNCTIONS = (
    "constructor_declaration",
    "lambda_expression",
    "local_function_statement",
    "method_declaration",
)
_CLASSES = ("class_declaration", "record_declaration", "struct_declaration")


def _form_of(node: Node) -> Form | None:
    match node.type:
        case "identifier" | "this" | "predefined_type" | "implicit_parameter" | "generic_name":
            return forms.Name(_name(node))
        case kind if kind in _STRINGS:
            return forms.String([*_string_parts(node)])
        case "verbatim_string_literal":
            text = text_of(node)[2:-1].replace('""', '"')
            return forms.String([Fragment(text, node.start_byte + 2, node.end_byte - 1)])
        case "null_literal":
            return forms.Null()
        case "boolean_literal":
            return forms.Truth(text_of(node) == "true")
        case "prefix_unary_expression" if node.children[0].type == "!":
            return forms.Not(first_part(node))
    return _expression(node)


def _expression(node: Node) -> Form | None:
    match node.type:
        case "member_access_expression" | "qualified_name":
            return forms.Member(node.child(0), _name(field(node, "name")))
        case "conditional_access_expression":
            return forms.Member(field(node, "condition"), _name(field(parts(node)[-1], "name")))
        case "element_access_expression":
            return forms.Member(field(node, "expression"), _index(field(node, "subscript")))
        case "binary_expression":
            operator = text_of(field(node, "operator")).replace("??", "or")
            return forms.Operation(operator, *fields(node, "left", "right"))
        case "conditional_expression":
            return forms.Conditional(*fields(node, "condition", "consequence", "alternative"))
        case "invocation_expression":
            given = parts(field(node, "arguments"))
            return forms.Call(field(node, "function"), [*map(_entry, given)])
        case "object_creation_expression" | "implicit_object_creation_expression":
            return _creation(node)
        case "initializer_expression" | "collection_expression" | "tuple_expression":
            entries = [*map(_entry, parts(node))]
            return forms.Collection(entries, any(entry.key for entry in entries))
        case kind if kind in _WRAPPERS and parts(node):
            return forms.Same(parts(node)[-1])
    return _declaration(node)


def _declaration(node: Node) -> Form | None:
    name, left, right = fields(node, "name", "left", "right")
    match node.type:
        case "variable_declarator":
            value = _after_equals(node)
            return forms.Assignment([(name, value)], "=" if value else "empty")
        case "property_declaration":
            value = field(node, "value")
            return forms.Assignment([(name, value)], "=" if value else "empty")
        case "assignment_expression" if node.parent and "initializer" not in node.parent.type:
            appends = text_of(field(node, "operator")) == "+="
            return forms.Assignment([(left, right)], "+=" if appends else "=", declares=False)
        case "declaration_expression":
            return forms.Assignment([(name, None)])
        case "foreach_statement":
            return forms.Assignment([(left, right)], "each")
        case kind if kind in _FUNCTIONS:
            modifiers = {text_of(each) for each in parts(node) if each.type == "modifier"}
            private = modifiers.isdisjoint(("public", "internal", "protected"))
            return forms.Function(text_of(name), [*_parameters(node)], private)
        case kind if kind in _CLASSES:
            bases = next((each for each in parts(node) if each.type == "base_list"), None)
            return forms.Class(text_of(name), [*map(_name, parts(bases))])
    return None


def _name(node: Node | None) -> str:
    return text_of(node).partition("<")[0]


def _index(listed: Node | None) -> Node | None:
    return first_part(first_part(listed))


def _after_equals(node: Node) -> Node | None:
    return parts(node)[-1] if any(child.type == "=" for child in node.children) else None


def _creation(node: Node) -> Form:
    by_type = {each.type: each for each in parts(node)}
    given = parts(by_type.get("argument_list"))
    initializer = by_type.get("initializer_expression")
    kind = field(node, "type")
    if kind is None and node.parent:  # In `Uri address = new(…)`, the declaration names it.
        kind = field(node.parent, "type") or field(node.parent.parent, "type")
    if not given and re.search(r"(?:List|Dictionary|Set|Collection)(?:<|$)", text_of(kind)):
        return forms.Same(initializer) if initializer else forms.Collection([])
    return forms.Call(kind, [*map(_entry, [*given, *parts(initializer)])])


def _entry(node: Node) -> Entry:
    inner = parts(node)
    if node.type == "argument" and inner:
        return Entry(inner[-1], text_of(field(node, "name")) or None)
    if node.type == "assignment_expression":
        left, right = fields(node, "left", "right")
        return Entry(right or node, _index(left) or text_of(left))
    if node.type == "initializer_expression" and len(inner) == 2:
        return Entry(inner[1], inner[0])
    if inner and inner[0].type == "spread_element":
        return Entry(first_part(inner[0]) or node, spread=True)
    return Entry(node)


def _parameters(function: Node) -> Iterator[Parameter]:
    listed = field(function, "parameters")
    if listed and listed.type == "implicit_parameter":
        yield Parameter(listed)
    for each in parts(listed):
        if each.type == "parameter":
            yield Parameter(field(each, "name"), _after_equals(each))
    if rest := field(listed, "name"):
        yield Parameter(rest, takes="rest")


def _string_parts(string: Node) -> Iterator[Fragment | Node]:
    for part in parts(string):
        if part.type == "interpolation":
            inner = [each for each in parts(part) if each.type != "interpolation_brace"]
            yield inner[0] if len(inner) == 1 else part
        elif part.type == "escape_sequence":
            yield forms.escape(part)
        elif part.type.endswith("content"):
            yield forms.fragment(part)


CSHARP = forms.Language(
    "azure-sdk-for-net",
    parse_csharp,
    _form_of,
    frozenset(("block", "for_statement", "foreach_statement", "using_statement")),
    bare_members=True,
)

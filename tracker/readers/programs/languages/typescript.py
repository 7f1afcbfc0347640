"""TypeScript and JavaScript."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from tree_sitter import Node

from tracker.readers.programs import forms
from tracker.readers.programs.forms import Entry, Form, Fragment, Parameter
from tracker.readers.syntax.nodes import field, fields, first_part, parts, text_of, walk
from tracker.readers.syntax.parsers import parse_typescript

_NAMES = (
    "identifier",
    "private_property_identifier",
    "property_identifier",
    "shorthand_property_identifier",
    "shorthand_property_identifier_pattern",
    "this",
)
_WRAPPERS = (
    "as_expression",
    "await_expression",
    "computed_property_name",
    "non_null_expression",
    "parenthesized_expression",
    "satisfies_expression",
)
_FUNCTIONS = (
    "arrow_function",
    "function_declaration",
    "function_expression",
    "generator_function_declaration",
    "method_definition",
)


def _form_of(node: Node) -> Form | None:
    match node.type:
        case kind if kind in _NAMES:
            return forms.Name(text_of(node))
        case "string" | "template_string":
            return forms.String([*map(_string_part, parts(node))])
        case "null" | "undefined":
            return forms.Null()
        case "true" | "false":
            return forms.Truth(node.type == "true")
        case "unary_expression" if node.children[0].type == "!":
            return forms.Not(first_part(node))
    return _expression(node)


def _expression(node: Node) -> Form | None:
    match node.type:
        case "member_expression":
            return forms.Member(field(node, "object"), text_of(field(node, "property")))
        case "subscript_expression":
            return forms.Member(*fields(node, "object", "index"))
        case "binary_expression":
            operator = text_of(field(node, "operator"))
            operator = "or" if operator in ("||", "??") else operator
            return forms.Operation(operator, *fields(node, "left", "right"))
        case "assignment_pattern" | "object_assignment_pattern":
            return forms.Operation("or", *fields(node, "left", "right"))
        case "ternary_expression":
            return forms.Conditional(*fields(node, "condition", "consequence", "alternative"))
        case "call_expression" | "new_expression":
            listed = field(node, "arguments")
            given = [listed] if listed and listed.type == "template_string" else parts(listed)
            callee = field(node, "function") or field(node, "constructor")
            return forms.Call(callee, [*map(_entry, given)])
        case "array" | "array_pattern" | "object" | "object_pattern":
            return forms.Collection([*map(_entry, parts(node))], node.type.startswith("object"))
        case kind if kind in _WRAPPERS:
            return forms.Same(first_part(node))
        case "type_assertion":
            return forms.Same(parts(node)[-1])
    return _declaration(node)


def _declaration(node: Node) -> Form | None:
    name, value, left, right = fields(node, "name", "value", "left", "right")
    match node.type:
        case "variable_declarator" | "public_field_definition" | "enum_assignment":
            return forms.Assignment([(name, value)], "=" if value else "empty")
        case "assignment_expression":
            return forms.Assignment([(left, right)], declares=False)
        case "augmented_assignment_expression":
            appends = text_of(field(node, "operator")) == "+="
            return forms.Assignment([(left, right)], "+=" if appends else "=", declares=False)
        case "for_in_statement":
            over_items = text_of(field(node, "operator")) == "of"
            return forms.Assignment([(left, right if over_items else None)], "each")
        case kind if kind in _FUNCTIONS:
            return _function(node)
        case "class_declaration" | "abstract_class_declaration" | "class" | "enum_declaration":
            heritage = next((each for each in parts(node) if each.type == "class_heritage"), None)
            return forms.Class(text_of(name), [text_of(field(first_part(heritage), "value"))])
        case "import_statement":
            return forms.Import(dict(_imported(node)))
    return None


def _string_part(node: Node) -> Fragment | Node:
    if node.type == "template_substitution":
        return first_part(node) or node
    return forms.escape(node) if node.type == "escape_sequence" else forms.fragment(node)


def _entry(node: Node) -> Entry:
    if node.type in ("spread_element", "rest_pattern"):
        return Entry(first_part(node) or node, spread=True)
    if key := field(node, "key"):
        is_name = key.type == "property_identifier"
        return Entry(field(node, "value") or node, text_of(key) if is_name else key)
    if node.type.startswith("shorthand") or node.type == "object_assignment_pattern":
        return Entry(node, text_of(field(node, "left") or node))
    return Entry(node)


def _function(node: Node) -> forms.Function:
    is_assigned = node.parent and field(node.parent, "value") == node
    name = text_of(field(node, "name") or (field(node.parent, "name") if is_assigned else None))
    single = field(node, "parameter")
    listed = parts(field(node, "parameters"))
    parameters = [Parameter(single)] if single else [*map(_parameter, listed)]
    private = name.startswith(("_", "#")) or text_of(first_part(node)) == "private"
    return forms.Function(name, parameters, private)


def _parameter(node: Node) -> Parameter:
    pattern = field(node, "pattern")
    if pattern and pattern.type == "rest_pattern":
        return Parameter(first_part(pattern), takes="rest")
    is_field = any(child.type in ("accessibility_modifier", "readonly") for child in node.children)
    return Parameter(pattern, field(node, "value"), is_field=is_field)


def _imported(statement: Node) -> Iterator[tuple[str, str]]:
    source = field(statement, "source") or field(first_part(statement), "source")
    module = text_of(source)[1:-1]
    for node in walk(statement):
        if node.type == "import_specifier":
            name = text_of(field(node, "name"))
            yield text_of(field(node, "alias")) or name, f"{module}.{name}"
        elif node.type == "identifier" and node.parent and node.parent.type != "import_specifier":
            yield text_of(node), module


TYPESCRIPT = forms.Language(
    "azure-sdk-for-js",
    partial(parse_typescript, jsx=False),
    _form_of,
    frozenset(("statement_block", "for_statement", "for_in_statement")),
)
WITH_JSX = replace(TYPESCRIPT, parse=partial(parse_typescript, jsx=True))

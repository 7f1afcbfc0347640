"""Python."""

from collections.abc import Iterator

from tree_sitter import Node

from tracker.readers.programs import forms
from tracker.readers.programs.forms import Entry, Form, Fragment, Parameter
from tracker.readers.syntax import python_parser
from tracker.readers.syntax.nodes import field, fields, first_part, parts, text_of

_SPREADS = ("list_splat", "dictionary_splat")
_COMPREHENSIONS = frozenset(
    ("list_comprehension", "set_comprehension", "dictionary_comprehension", "generator_expression")
)


def _form_of(node: Node) -> Form | None:
    match node.type:
        case "identifier":
            return forms.Name(text_of(node))
        case "string":
            return forms.String([*_string_parts(node)])
        case "concatenated_string":
            return forms.String([part for each in parts(node) for part in _string_parts(each)])
        case "none" | "true" | "false":
            return forms.Null() if node.type == "none" else forms.Truth(node.type == "true")
        case "not_operator":
            return forms.Not(first_part(node))
        case "comparison_operator" if len(parts(node)) == 2:
            return forms.Operation(node.children[1].type, *parts(node))
    return _expression(node)


def _expression(node: Node) -> Form | None:
    match node.type:
        case "attribute":
            return forms.Member(field(node, "object"), text_of(field(node, "attribute")))
        case "subscript":
            return forms.Member(*fields(node, "value", "subscript"))
        case "binary_operator" | "boolean_operator":
            return forms.Operation(text_of(field(node, "operator")), *fields(node, "left", "right"))
        case "conditional_expression" if len(parts(node)) == 3:
            then, test, otherwise = parts(node)
            return forms.Conditional(test, then, otherwise)
        case "call":
            listed = field(node, "arguments")
            given = [listed] if listed and listed.type in _COMPREHENSIONS else parts(listed)
            return forms.Call(field(node, "function"), [*map(_entry, given)])
        case "list" | "tuple" | "set" | "expression_list" | "pattern_list" | "tuple_pattern":
            return forms.Collection([*map(_entry, parts(node))])
        case "dictionary":
            return forms.Collection([*map(_entry, parts(node))], keyed=True)
        case "parenthesized_expression" | "await" | "as_pattern_target":
            return forms.Same(first_part(node))
    return _declaration(node)


def _declaration(node: Node) -> Form | None:
    left, right = fields(node, "left", "right")
    match node.type:
        case "assignment":
            return forms.Assignment([(left, right)], "=" if right else "empty")
        case "augmented_assignment" if text_of(field(node, "operator")) == "+=":
            return forms.Assignment([(left, right)], "+=")
        case "named_expression":
            return forms.Assignment([(field(node, "name"), field(node, "value"))])
        case "as_pattern":
            return forms.Assignment([(field(node, "alias"), first_part(node))])
        case "for_statement" | "for_in_clause":
            return forms.Assignment([(left, right)], "each")
        case "function_definition" | "lambda":
            name = text_of(field(node, "name"))
            parameters = [
                _parameter(each)
                for each in parts(field(node, "parameters"))
                if text_of(each) not in ("self", "cls", "*", "/")
            ]
            return forms.Function(name, parameters, private=name.startswith("_"))
        case "class_definition":
            bases = [*map(text_of, parts(field(node, "superclasses")))]
            return forms.Class(text_of(field(node, "name")), bases)
        case "import_statement" | "import_from_statement":
            return forms.Import(dict(_imported(node)))
    return None


def _entry(node: Node) -> Entry:
    if node.type in _SPREADS:
        return Entry(first_part(node) or node, spread=True)
    if node.type in ("pair", "keyword_argument"):
        key = field(node, "key") or text_of(field(node, "name"))
        return Entry(field(node, "value") or node, key)
    return Entry(node)


def _parameter(node: Node) -> Parameter:
    if node.type == "typed_parameter":
        node = first_part(node) or node
    if node.type.endswith("splat_pattern"):
        return Parameter(first_part(node), takes="rest" if "list" in node.type else "keywords")
    return Parameter(field(node, "name") or node, field(node, "value"))


def _imported(node: Node) -> Iterator[tuple[str, str]]:
    module = text_of(field(node, "module_name"))
    for each in node.children_by_field_name("name"):
        name = text_of(field(each, "name") or each)
        alias = text_of(field(each, "alias"))
        if module:
            yield alias or name, f"{module}.{name}"
        else:
            top = name.partition(".")[0]
            yield alias or top, name if alias else top


def _string_parts(string: Node) -> Iterator[Fragment | Node]:
    for part in parts(string):
        if part.type == "interpolation":
            yield part if field(part, "format_specifier") else field(part, "expression") or part
        elif part.type == "string_content":
            content, base, start = part.text or b"", part.start_byte, part.start_byte
            for inner in part.named_children:
                text = content[start - base : inner.start_byte - base].decode()
                yield Fragment(text, start, inner.start_byte)
                is_brace = inner.type == "escape_interpolation"
                yield forms.fragment(inner, text_of(inner)[0]) if is_brace else forms.escape(inner)
                start = inner.end_byte
            yield Fragment(content[start - base :].decode(), start, part.end_byte)


PYTHON = forms.Language("azure-sdk-for-python", python_parser.parse, _form_of, _COMPREHENSIONS)

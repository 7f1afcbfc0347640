"""Converting tree-sitter's Go types and expressions to the nodes in `syntax`."""

import ast
from collections.abc import Callable
from typing import Any

from tree_sitter import Node as Parsed

from tracker.sources.azurerm.go import syntax as go
from tracker.sources.azurerm.go.declarations import Declaration

_NUMBERS = ("int", "int8", "int16", "int32", "int64", "uint", "uint8", "uint16", "uint32", "uint64")
_ZEROS: dict[str, go.Constant] = {"string": "", "bool": False, **dict.fromkeys(_NUMBERS, 0)}
_BUILT_IN = {*_ZEROS, "any", "byte", "rune", "error", "float32", "float64"}
_BUILT_IN |= {"append", "delete", "len", "panic", "copy", go.NEW}


def text(node: Parsed) -> str:
    return (node.text or b"").decode()


def child(node: Parsed, name: str) -> Parsed:
    found = node.child_by_field_name(name)
    assert found is not None
    return found


def children(node: Parsed) -> list[Parsed]:
    return [part for part in node.named_children if not part.is_extra]


def specs(node: Parsed) -> list[Parsed]:
    """Return the individual specs of a `var` or `const` declaration."""
    parts = children(node)
    return children(parts[0]) if parts and parts[0].type == "var_spec_list" else parts


def zero(kind: go.Type) -> go.Node:
    if kind.name in ("[]", "map"):
        return go.Composite(kind)
    return go.Literal(_ZEROS[kind.name]) if kind.name in _ZEROS else go.Unknown(kind)


class ExpressionLowering:
    def __init__(self, declaration: Declaration) -> None:
        self._package = declaration.package
        self._imports = declaration.imports
        self.scope: dict[str, int] = {}

    def function(self, node: Parsed) -> go.Function:
        raise NotImplementedError

    def type(self, node: Parsed | None) -> go.Type:
        if node is None:
            return go.ANY
        match node.type:
            case "type_identifier" | "identifier":
                name = text(node)
                return go.Type("" if name in _BUILT_IN else self._package, name)
            case "qualified_type" | "selector_expression":
                alias, _, name = text(node).partition(".")
                return go.Type(self._imports.get(alias, alias), name)
            case "pointer_type" | "parenthesized_type" | "generic_type":
                return self.type(children(node)[0])
            case "slice_type" | "array_type" | "implicit_length_array_type":
                return go.Type("", "[]", self.type(child(node, "element")))
            case "map_type":
                return go.Type("", "map", self.type(child(node, "value")))
            case "function_type":
                return go.Type("", "func", next(iter(self.signature(node).results), None))
        return go.ANY

    def signature(self, node: Parsed) -> go.Signature:
        listed = node.child_by_field_name("parameters")
        parameters = self.parameters(listed)
        result = node.child_by_field_name("result")
        if result is None or result.type == "parameter_list":
            results = tuple(kind for _, kind in self.parameters(result))
        else:
            results = (self.type(result),)
        variadic = listed is not None and any(
            part.type == "variadic_parameter_declaration" for part in listed.named_children
        )
        names, types = (tuple(p[0] for p in parameters), tuple(p[1] for p in parameters))
        return go.Signature(names, types, results, variadic)

    def parameters(self, listed: Parsed | None) -> list[tuple[str, go.Type]]:
        return [
            (name, self.type(group.child_by_field_name("type")))
            for group in (children(listed) if listed else ())
            for name in [text(name) for name in group.children_by_field_name("name")] or [""]
        ]

    def expressions(self, listed: Parsed) -> tuple[go.Node, ...]:
        return tuple([self.expression(part) for part in children(listed)])

    def expression(self, node: Parsed) -> go.Node:
        lower = _EXPRESSIONS.get(node.type)
        return lower(self, node) if lower else go.Unknown()

    def _identifier(self, node: Parsed) -> go.Node:
        name = text(node)
        if name in self.scope:
            return go.Local(self.scope[name])
        return go.Global("" if name in _BUILT_IN else self._package, name)

    def _selector(self, node: Parsed) -> go.Node:
        operand, name = child(node, "operand"), text(child(node, "field"))
        if operand.type == "identifier":
            alias = text(operand)
            if alias in self._imports and alias not in self.scope:
                return go.Global(self._imports[alias], name)
        return go.Select(self.expression(operand), name)

    def _quoted(self, node: Parsed) -> go.Node:
        source = text(node)
        if source[0] == "`" or (source[0] == '"' and "\\" not in source):
            return go.Literal(source[1:-1])
        try:
            return go.Literal(ast.literal_eval(source))
        except (ValueError, SyntaxError):
            return go.Unknown()

    def _call(self, node: Parsed) -> go.Node:
        function, arguments = child(node, "function"), children(child(node, "arguments"))
        if function.type == "identifier" and arguments and text(function) in ("make", "new"):
            kind = self.type(arguments[0])
            sized = kind.name == "[]" and len(arguments) > 1 and text(arguments[1]) != "0"
            return go.Unknown(kind) if sized else go.Composite(kind)
        spread = bool(arguments) and arguments[-1].type == "variadic_argument"
        lowered = tuple([self.expression(argument) for argument in arguments])
        return go.Invoke(self.expression(function), lowered, spread)

    def _conversion(self, node: Parsed) -> go.Node:
        target, operand = child(node, "type"), self.expression(child(node, "operand"))
        if target.type != "generic_type":
            return operand
        # The grammar cannot tell `f[T](x)` from a conversion.
        function = self.type(target)
        return go.Invoke(go.Global(function.package, function.name), (operand,))

    def _composite(self, node: Parsed) -> go.Node:
        return self._contents(self.type(child(node, "type")), child(node, "body"))

    def _contents(self, kind: go.Type, body: Parsed) -> go.Node:
        keyed, items = [], []
        for part in children(body):
            if part.type != "keyed_element":
                items.append(self._element(kind, part))
                continue
            key = children(child(part, "key"))[0]
            is_field = key.type == "identifier" and kind.element is None
            name = go.Literal(text(key)) if is_field else self.expression(key)
            keyed.append((name, self._element(kind, child(part, "value"))))
        return go.Composite(kind, tuple(keyed), tuple(items))

    def _element(self, container: go.Type, element: Parsed) -> go.Node:
        value = children(element)[0]
        if value.type == "literal_value":
            return self._contents(container.element or go.ANY, value)
        return self.expression(value)

    def _unary(self, node: Parsed) -> go.Node:
        operator, operand = child(node, "operator").type, self.expression(child(node, "operand"))
        if operator == "-":
            return go.Binary("-", go.Literal(0), operand)
        if operator == "&" and type(operand) is go.Local:
            return go.Address(operand.slot)
        return go.Not(operand) if operator == "!" else operand

    def _binary(self, node: Parsed) -> go.Node:
        left, right = self.expression(child(node, "left")), self.expression(child(node, "right"))
        return go.Binary(child(node, "operator").type, left, right)

    def _index(self, node: Parsed) -> go.Node:
        operand = self.expression(child(node, "operand"))
        return go.Index(operand, self.expression(child(node, "index")))

    def _slice(self, node: Parsed) -> go.Node:
        return go.Invoke(go.Global("", "slice"), (self.expression(child(node, "operand")),))

    def _assertion(self, node: Parsed) -> go.Node:
        return go.Assertion(self.expression(child(node, "operand")), self.type(child(node, "type")))

    def _inner(self, node: Parsed) -> go.Node:
        return self.expression(children(node)[0])


_EXPRESSIONS: dict[str, Callable[[Any, Parsed], go.Node]] = {
    "identifier": ExpressionLowering._identifier,
    "selector_expression": ExpressionLowering._selector,
    "interpreted_string_literal": ExpressionLowering._quoted,
    "raw_string_literal": ExpressionLowering._quoted,
    "int_literal": ExpressionLowering._quoted,
    "float_literal": ExpressionLowering._quoted,
    "true": lambda *_: go.Literal(True),
    "false": lambda *_: go.Literal(False),
    "nil": lambda *_: go.Literal(None),
    "call_expression": ExpressionLowering._call,
    "type_conversion_expression": ExpressionLowering._conversion,
    "composite_literal": ExpressionLowering._composite,
    "unary_expression": ExpressionLowering._unary,
    "binary_expression": ExpressionLowering._binary,
    "index_expression": ExpressionLowering._index,
    "slice_expression": ExpressionLowering._slice,
    "type_assertion_expression": ExpressionLowering._assertion,
    "parenthesized_expression": ExpressionLowering._inner,
    "variadic_argument": ExpressionLowering._inner,
    "func_literal": lambda lowering, node: lowering.function(node),
}

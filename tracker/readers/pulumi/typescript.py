"""Pulumi programs in TypeScript and JavaScript."""

from collections.abc import Iterator

import tree_sitter_typescript
from tree_sitter import Node

from tracker.readers.pulumi.declarations import COMPUTED_CLASS, Declaration, Found, Unfollowed
from tracker.readers.pulumi.operations import (
    as_string,
    conditional,
    list_of,
    member_of,
    object_of,
    truth,
)
from tracker.readers.pulumi.sdk import SdkName, sdk_named
from tracker.readers.pulumi.syntax import Program, fields, parts, text_of
from tracker.readers.source import Source
from tracker.readers.values import UNKNOWN, Field, Value, either, options

_WRAPPERS = {
    "as_expression",
    "await_expression",
    "non_null_expression",
    "parenthesized_expression",
    "satisfies_expression",
    "spread_element",
}
_WORDS = {"true": True, "false": False, "null": None, "undefined": None}
_MUTATORS = {"pop", "push", "shift", "splice", "unshift"}
_REEXPORTED = "a Pulumi Azure SDK is re-exported, and its uses in other files are not followed"


def declarations(source: Source) -> Iterator[Found]:
    return _TypeScript(source, tree_sitter_typescript.language_typescript()).declarations()


class _TypeScript(Program):
    LANGUAGE = "TypeScript or JavaScript"
    SCOPES = frozenset(
        {
            "arrow_function",
            "catch_clause",
            "for_in_statement",
            "for_statement",
            "function_declaration",
            "function_expression",
            "method_definition",
            "statement_block",
        }
    )

    def bind(self, node: Node) -> None:
        match node.type:
            case "import_statement":
                self._import(node)
            case "import_alias":
                self.declare(parts(node)[0], parts(node)[-1])
            case "variable_declarator":
                name, value = fields(node, "name", "value")
                self._pattern(name, value)
            case "required_parameter" | "optional_parameter":
                self._pattern(node.child_by_field_name("pattern"), None)
            case "arrow_function" | "catch_clause":
                self._pattern(node.child_by_field_name("parameter"), None)
            case "for_in_statement":
                self._pattern(node.child_by_field_name("left"), None)
            case "assignment_expression" | "augmented_assignment_expression":
                self.change(node.child_by_field_name("left"))
            case "member_expression" if text_of(node.child_by_field_name("property")) in _MUTATORS:
                self.change(node)
            case "call_expression":
                function, arguments = fields(node, "function", "arguments")
                if text_of(function) == "Object.assign":
                    self.change(arguments)

    def _import(self, statement: Node) -> None:
        for clause in parts(statement):
            # The statement stands for the module that it imports.
            source = clause if clause.type == "import_require_clause" else statement
            for item in parts(clause):
                if item.type == "identifier":
                    self.declare(item, source)
                elif item.type == "namespace_import":
                    self._pattern(next(iter(parts(item)), None), source)
                elif item.type == "named_imports":
                    for names in filter(None, map(parts, parts(item))):
                        self.declare(names[-1], source, (text_of(names[0]),))

    def _pattern(self, node: Node | None, value: Node | None, path: tuple[str, ...] = ()) -> None:
        if node is None:
            return
        if node.type == "identifier":
            self.declare(node, value, path)
        elif node.type == "shorthand_property_identifier_pattern":
            self.declare(node, value, (*path, text_of(node)))
        elif node.type == "pair_pattern":
            key, inner = fields(node, "key", "value")
            self._pattern(inner, value, (*path, text_of(key)))
        elif node.type.endswith("assignment_pattern"):
            self._pattern(node.child_by_field_name("left"), None)
        else:
            for part in parts(node):
                self._pattern(part, value if node.type == "object_pattern" else None, path)

    def found_at(self, node: Node) -> Iterator[Found]:
        match node.type:
            case "new_expression":
                yield from self._construction(node)
            case "call_expression":
                names = self._names(node.child_by_field_name("function"))
                members = (name.lookup() for name in names)
                yield from (Declaration(member, self.place(node)) for member in members if member)
            case "extends_clause":
                bases = (name.resource() for name in self._names(node.child_by_field_name("value")))
                yield from (Declaration(base, self.place(node)) for base in bases if base)
            case "export_statement" if self._exports_sdk(node):
                yield Unfollowed(_REEXPORTED, self.place(node))

    def _construction(self, node: Node) -> Iterator[Found]:
        constructor, listed = fields(node, "constructor", "arguments")
        given = parts(listed)
        names = self._names(constructor)
        for member in filter(None, (name.resource() for name in names)):
            arguments = self.value(given[1]) if len(given) > 1 else None
            if any(argument.type == "spread_element" for argument in given[:2]):
                arguments = UNKNOWN
            label = as_string(self.value(given[0])) if given else None
            yield Declaration(member, self.place(node), label, arguments)
        while not names and constructor and parts(constructor):
            computed = constructor.type == "subscript_expression"
            constructor = parts(constructor)[0]
            if computed and self._names(constructor):
                yield Unfollowed(COMPUTED_CLASS, self.place(node))
                return

    def _exports_sdk(self, statement: Node) -> bool:
        if any(child.type == "type" for child in statement.children):
            return False
        source = statement.child_by_field_name("source")
        listed = [
            item.child_by_field_name("name")
            for clause in parts(statement)
            for item in parts(clause)
            if item.type in ("export_specifier", "variable_declarator")
        ]
        names = self._module(source) if source else [n for x in listed for n in self._names(x)]
        return any(len(name.path) < 2 for name in names)

    def _module(self, source: Node | None) -> list[SdkName]:
        scope, _, rest = (as_string(self.value(source)) or "").partition("/")
        package, *path = rest.removesuffix(".js").split("/")
        sdk = sdk_named(package) if scope == "@pulumi" else None
        return [sdk.child(*filter(None, path))] if sdk else []

    def _names(self, node: Node | None, seen: tuple[Node, ...] = ()) -> list[SdkName]:
        """Each thing in an SDK that an expression may stand for."""
        if node is None or node in seen:
            return []
        match node.type:
            case "identifier" if variable := self.variable(node):
                return [n.child(*variable.path) for n in self._names(variable.value, (*seen, node))]
            case "member_expression" | "nested_identifier":
                owner, name = fields(node, "object", "property")
                return [found.child(text_of(name)) for found in self._names(owner, seen)]
            case "subscript_expression" if key := as_string(
                self.value(node.child_by_field_name("index"))
            ):
                return [found.child(key) for found in self._names(parts(node)[0], seen)]
            case "import_statement" | "import_require_clause":
                return self._module(node.child_by_field_name("source"))
            case "call_expression" if text_of(node.children[0]) in ("require", "import"):
                return self._module(next(iter(parts(node.children[-1])), None))
            case "ternary_expression":
                branches = fields(node, "consequence", "alternative")
                return list({name: 0 for branch in branches for name in self._names(branch, seen)})
            case kind if kind in _WRAPPERS:
                return self._names(next(iter(parts(node)), None), seen)
        return []

    def evaluate(self, node: Node) -> Value:
        match node.type:
            case "string" | "template_string":
                return self.plain_string(node, "string_fragment")
            case "number":
                return self.number(node)
            case "object":
                return object_of(map(self._property, parts(node)))
            case "array":
                return list_of(map(self.value, parts(node)))
            case "identifier" | "shorthand_property_identifier":
                return self.value_of_name(node)
            case "member_expression":
                members = [
                    self.constant(node, m)
                    for name in self._names(node)
                    if (m := name.enum_member())
                ]
                owner, key = fields(node, "object", "property")
                return either(members) if members else member_of(self.value(owner), text_of(key))
            case "ternary_expression":
                branches = fields(node, "condition", "consequence", "alternative")
                return conditional(*map(self.value, branches))
            case "binary_expression":
                return self._logical(*fields(node, "left", "operator", "right"))
            case "type_assertion":
                return self.value(parts(node)[-1])
            case kind if kind in _WRAPPERS:
                return self.value(next(iter(parts(node)), None))
        return self.constant(node, _WORDS.get(node.type, UNKNOWN))

    def _logical(self, left: Node | None, operator: Node | None, right: Node | None) -> Value:
        if text_of(operator) not in ("&&", "||", "??"):
            return UNKNOWN
        first = self.value(left)
        if text_of(operator) == "&&":
            return conditional(first, self.value(right), first)
        if truth(first) is False and text_of(operator) == "||":
            return self.value(right)
        may_be_unset = any(one in (None, UNKNOWN) for one in options(first))
        return either([first, self.value(right)]) if may_be_unset else first

    def _property(self, node: Node) -> Field | Value:
        if node.type == "spread_element":
            return self.value(node)
        if node.type == "shorthand_property_identifier":
            return Field(text_of(node), self.value(node), self.place(node))
        key, value = fields(node, "key", "value")
        name = (
            text_of(key)
            if key and key.type == "property_identifier"
            else as_string(self.value(key))
        )
        return Field(name, self.value(value), self.place(node)) if name else UNKNOWN

"""Pulumi programs in C#."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import tree_sitter_c_sharp
from tree_sitter import Node

from tracker.readers.pulumi.declarations import Declaration, Found
from tracker.readers.pulumi.operations import (
    as_string,
    conditional,
    list_of,
    object_of,
)
from tracker.readers.pulumi.sdk import SdkName, camel_case, sdk_named
from tracker.readers.pulumi.syntax import Program, fields, parts, text_of
from tracker.readers.source import Source
from tracker.readers.values import UNKNOWN, Field, Value, either

_DOTTED = re.compile(r"[\w\s]+(?:(?:\.|::)[\w\s]+)*\??")
_CREATIONS = {"object_creation_expression", "implicit_object_creation_expression"}
_TYPES = {"class_declaration", "record_declaration", "struct_declaration"}
_LISTS = {"array_creation_expression", "implicit_array_creation_expression"}
_WRAPPERS = {"argument", "collection_element", "expression_element", "parenthesized_expression"}


@dataclass
class Imports:
    """What names mean in one file, or by `global using` in a whole project."""

    namespaces: list[SdkName] = field(default_factory=list)
    aliases: dict[str, list[str]] = field(default_factory=dict)
    own_types: set[str] = field(default_factory=set)

    def add(self, target: str, alias: str = "") -> None:
        if alias:
            self.aliases[alias] = _split(target)
        elif name := _sdk_name(_split(target)):
            self.namespaces.append(name)


def _is_list(initializer: Node) -> bool:
    """Whether an empty `{ }` or `[]` is a list, and not an object."""
    parent = initializer.parent
    if initializer.type == "collection_expression" or (parent and parent.type in _LISTS):
        return True
    return bool(parent and "List<" in text_of(parent.child_by_field_name("type")))


def _split(dotted: str) -> list[str]:
    if not _DOTTED.fullmatch(dotted):
        return []
    names = re.findall(r"\w+", dotted)
    return names[1:] if names[:1] == ["global"] else names


def _sdk_name(names: list[str]) -> SdkName | None:
    sdk = sdk_named(names[1]) if len(names) > 1 and names[0] == "Pulumi" else None
    return sdk.child(*names[2:]) if sdk else None


class CSharp(Program):
    """Construct one for each file of a project before reading any, since they share imports."""

    LANGUAGE = "C#"
    SCOPES = frozenset(
        {
            "block",
            "constructor_declaration",
            "declaration_list",
            "foreach_statement",
            "lambda_expression",
            "local_function_statement",
            "method_declaration",
        }
    )

    def __init__(self, source: Source, project: Imports) -> None:
        self._project = project
        self._file = Imports()
        self._inside_pulumi = False
        super().__init__(source, tree_sitter_c_sharp.language())

    def bind(self, node: Node) -> None:
        name = node.child_by_field_name("name")
        match node.type:
            case "using_directive" if parts(node):
                imports = self._project if node.children[0].type == "global" else self._file
                imports.add(text_of(parts(node)[-1]), text_of(name))
            case "namespace_declaration" | "file_scoped_namespace_declaration":
                self._inside_pulumi |= _split(text_of(name))[:1] == ["Pulumi"]
            case "variable_declarator" if name:
                self.declare(name, parts(node)[-1] if len(parts(node)) > 1 else None)
            case "parameter" if name:
                self.declare(name, None)
            case "implicit_parameter":
                self.declare(node, None)
            case "foreach_statement" if left := node.child_by_field_name("left"):
                self.declare(left, None)
            case "assignment_expression" if node.parent and "initializer" not in node.parent.type:
                self.change(node.child_by_field_name("left"))
            case "member_access_expression" if text_of(name) in ("Add", "AddRange"):
                self.change(node)
            case kind if kind in _TYPES:
                self._project.own_types.add(text_of(name))

    def found_at(self, node: Node) -> Iterator[Found]:
        if node.type in _CREATIONS:
            given = parts(next((c for c in parts(node) if c.type == "argument_list"), None))
            for name, tentative in self._names(_type_of(node)) if given else ():
                if member := name.resource():
                    label, arguments = _argument(given, 0, "name"), _argument(given, 1, "args")
                    value = self.value(arguments) if arguments else None
                    yield Declaration(
                        member, self.place(node), as_string(self.value(label)), value, tentative
                    )
        elif node.type == "invocation_expression":
            for name, tentative in self._names(node.child_by_field_name("function")):
                if len(name.path) == 3 and (member := name.lookup()):
                    yield Declaration(member, self.place(node), tentative=tentative)
        elif node.type == "base_list" and parts(node):
            for name, tentative in self._names(parts(node)[0]):
                if member := name.resource():
                    yield Declaration(member, self.place(node), tentative=tentative)

    def _names(self, node: Node | None) -> list[tuple[SdkName, bool]]:
        """Each thing in an SDK that a dotted name may stand for, and whether that is a guess."""
        first, *rest = _split(text_of(node)) or [""]
        alias = self._file.aliases.get(first, self._project.aliases.get(first))
        if alias is not None or first == "Pulumi":
            name = _sdk_name([*(alias or [first]), *rest])
            return [(name, False)] if name else []
        if not first or first in self._project.own_types:
            return []
        if self._inside_pulumi and (name := _sdk_name(["Pulumi", first, *rest])):
            return [(name, True)]
        namespaces = dict.fromkeys([*self._file.namespaces, *self._project.namespaces])
        return [(namespace.child(first, *rest), True) for namespace in namespaces if namespace.path]

    def evaluate(self, node: Node) -> Value:
        inner = parts(node)
        match node.type:
            case "string_literal":
                return self.plain_string(node, "string_literal_content")
            case "integer_literal":
                return self.number(node)
            case "boolean_literal":
                return self.constant(node, text_of(node) == "true")
            case "null_literal":
                return None
            case "identifier":
                return self.value_of_name(node)
            case "member_access_expression":
                return self._enum(node)
            case "conditional_expression":
                branches = fields(node, "condition", "consequence", "alternative")
                return conditional(*map(self.value, branches))
            case "binary_expression" if text_of(node.child_by_field_name("operator")) == "??":
                return either(map(self.value, inner))
            case "initializer_expression" | "collection_expression":
                if not inner and _is_list(node):
                    return list_of(())
                return self._initializer(inner)
            case kind if kind in _CREATIONS | _LISTS:
                given = any(part.type == "argument_list" and parts(part) for part in inner)
                if not given and inner and inner[-1].type == "initializer_expression":
                    return self.value(inner[-1])
            case kind if kind in _WRAPPERS and inner:
                return self.value(inner[-1])
        return UNKNOWN

    def _enum(self, node: Node) -> Value:
        """Only a qualified name is certain: `Kind.StorageV2` could be anyone's class and field."""
        members = (name.enum_member() for name, guess in self._names(node) if not guess)
        return either([self.constant(node, member) for member in members if member] or [UNKNOWN])

    def _initializer(self, items: list[Node]) -> Value:
        if not all(item.type == "assignment_expression" for item in items):
            # `{ { "key", value } }` is a dictionary.
            pairs = any(item.type == "initializer_expression" for item in items)
            return UNKNOWN if pairs else list_of(map(self.value, items))
        return object_of(
            Field(camel_case(text_of(key)), self.value(value), self.place(item))
            for item in items
            for key, value in [fields(item, "left", "right")]
        )


def _type_of(creation: Node) -> Node | None:
    """`new(…)` takes its type from the variable or property that it initialises."""
    owner = creation.parent
    if creation.type == "object_creation_expression":
        owner = creation
    elif owner and owner.type == "variable_declarator":
        owner = owner.parent
    return owner.child_by_field_name("type") if owner else None


def _argument(given: list[Node], index: int, keyword: str) -> Node | None:
    labels = [text_of(argument.child_by_field_name("name")) for argument in given]
    if keyword in labels:
        return given[labels.index(keyword)]
    return given[index] if index < len(given) and not labels[index] else None

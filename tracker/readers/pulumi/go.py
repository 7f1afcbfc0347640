"""Pulumi programs in Go."""

import re
from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

import tree_sitter_go
from tree_sitter import Node

from tracker.model.releases import Pin
from tracker.readers.packages.go_mod import GoMod
from tracker.readers.pulumi.declarations import Declaration, Found
from tracker.readers.pulumi.operations import (
    as_string,
    list_of,
    object_of,
)
from tracker.readers.pulumi.sdk import (
    CLASSIC,
    NATIVE,
    Member,
    SdkName,
    camel_case,
    local_version,
)
from tracker.readers.pulumi.syntax import Program, fields, parts, text_of
from tracker.readers.source import Source
from tracker.readers.values import UNKNOWN, Field, Value

_SDK = re.compile(r"github\.com/pulumi[/-](?:pulumi-)?azure(-native[\w-]*)?/(.+)")
_LAYOUT = re.compile(r"sdk|go|azure|v\d{1,3}|azure-?native.*")
_CONVERSION = re.compile(r"\w+\.(String|Bool|Int|Float64)(Ptr|Ref)?|\w+\.ToString(Array|Map)")
_LIST_TYPE = re.compile(r"^\[\]|Array$")
_WORDS = {"true": True, "false": False, "nil": None}


class _Package(NamedTuple):
    name: SdkName
    pin: Pin | None


def declarations(source: Source, go_mod: GoMod) -> Iterator[Found]:
    return _Go(source, go_mod).declarations()


class _Go(Program):
    LANGUAGE = "Go"
    SCOPES = frozenset(
        {
            "block",
            "for_statement",
            "func_literal",
            "function_declaration",
            "if_statement",
            "method_declaration",
        }
    )

    def __init__(self, source: Source, go_mod: GoMod) -> None:
        self._go_mod = go_mod
        self._packages: dict[str, _Package] = {}
        self._dotted: list[_Package] = []
        super().__init__(source, tree_sitter_go.language())

    def bind(self, node: Node) -> None:
        match node.type:
            case "import_spec":
                self._import(*fields(node, "name", "path"))
            case "const_spec" | "var_spec" | "parameter_declaration":
                names = [name for name in node.children_by_field_name("name") if name.is_named]
                self._assign(names, node.child_by_field_name("value"))
            case "short_var_declaration" | "range_clause":
                left, right = fields(node, "left", "right")
                self._assign(parts(left), None if node.type == "range_clause" else right)
            case "assignment_statement":
                for target in parts(node.child_by_field_name("left")):
                    self.change(target)

    def _assign(self, names: list[Node], values: Node | None) -> None:
        for name, value in zip_longest(names, parts(values)[: len(names)]):
            self.declare(name, value)

    def _import(self, alias: Node | None, quoted: Node | None) -> None:
        path = text_of(quoted)[1:-1]
        version = local_version(path) or local_version(self._go_mod.replacement(path))
        if not (match := _SDK.fullmatch(path)):
            return
        folders = [folder for folder in match[2].split("/") if not _LAYOUT.fullmatch(folder)]
        if not folders:
            return
        name = SdkName(NATIVE if match[1] else CLASSIC, version).child(*folders)
        package = _Package(name, self._go_mod.pin(path))
        if text_of(alias) == ".":
            self._dotted.append(package)
        else:
            # A versioned folder's package has been named after it, and after its module.
            self._packages[text_of(alias) or folders[-1]] = package
            if not alias:
                self._packages.setdefault(folders[0], package)

    def found_at(self, node: Node) -> Iterator[Found]:
        if node.type != "call_expression":
            return
        function, listed = fields(node, "function", "arguments")
        if function and function.type == "selector_expression":
            owner, function = fields(function, "operand", "field")
            packages = [found] if (found := self._packages.get(text_of(owner))) else []
        else:
            packages = self._dotted
        given = parts(listed)
        for package in packages if given else ():
            if member := _member(package.name, text_of(function), len(given)):
                label: str | None = None
                arguments: Value = UNKNOWN
                if not member.reference:
                    label, arguments = as_string(self.value(given[1])), self.value(given[2])
                tentative = packages is self._dotted
                yield Declaration(
                    member, self.place(node), label, arguments, tentative, package.pin
                )

    def evaluate(self, node: Node) -> Value:
        match node.type:
            case "interpreted_string_literal" | "raw_string_literal":
                return self.plain_string(node, f"{node.type}_content")
            case "int_literal":
                return self.number(node)
            case "identifier":
                return self.value_of_name(node)
            case "unary_expression" if text_of(node.child_by_field_name("operator")) == "&":
                return self.value(node.child_by_field_name("operand"))
            case "composite_literal":
                return self.value(node.child_by_field_name("body"))
            case "literal_element" | "parenthesized_expression":
                return self.value(next(iter(parts(node)), None))
            case "literal_value":
                items = parts(node)
                if (
                    not items
                    and node.parent
                    and _LIST_TYPE.search(text_of(node.parent.children[0]))
                ):
                    return list_of(())
                if all(item.type == "keyed_element" for item in items):
                    return object_of(map(self._field, items))
                return list_of(map(self.value, items))
            case "call_expression" if _CONVERSION.fullmatch(text_of(node.children[0])):
                return self.value(next(iter(parts(node.children[-1])), None))
        return self.constant(node, _WORDS.get(node.type, UNKNOWN))

    def _field(self, node: Node) -> Field | Value:
        key, value = fields(node, "key", "value")
        name = (
            camel_case(text_of(key)) if text_of(key).isidentifier() else as_string(self.value(key))
        )
        return Field(name, self.value(value), self.place(node)) if name else UNKNOWN


def _member(package: SdkName, function: str, count: int) -> Member | None:
    """`NewX` declares, `GetX(ctx, name, id, state)` reads a resource, and the rest are functions."""
    if function.startswith("New"):
        return package.child(function.removeprefix("New")).resource() if count > 2 else None
    if function.startswith("Get") and count > 3:
        return package.child(function.removeprefix("Get"), "get").lookup()
    return package.child(re.sub("^Lookup", "Get", function)).lookup()

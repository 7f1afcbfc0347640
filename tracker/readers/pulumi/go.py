"""Pulumi programs in Go."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import zip_longest

from tree_sitter import Node

from tracker.readers.packages.go_mod import GoMod
from tracker.readers.pulumi import enums
from tracker.readers.pulumi.config import ConfigGetter, ConfigReference
from tracker.readers.pulumi.declarations import Declaration, Found
from tracker.readers.pulumi.evaluator import EACH, Call, Definition, Evaluator, Parameter, Workspace
from tracker.readers.pulumi.operations import (
    Reference,
    added,
    as_string,
    item_of,
    joined,
    list_of,
    maybe_changed,
    member_of,
    object_of,
)
from tracker.readers.pulumi.program import Program
from tracker.readers.pulumi.references import Installed, SdkReference, sdk_references
from tracker.readers.pulumi.sdk import (
    CLASSIC,
    NATIVE,
    Member,
    SdkName,
    camel_case,
    local_version,
)
from tracker.readers.source import Source
from tracker.readers.syntax.nodes import field, fields, first_part, parts, text_of
from tracker.readers.syntax.parsers import parse_go
from tracker.readers.values import UNKNOWN, Field, Value, either, options

_SDK = re.compile(r"github\.com/pulumi[/-](?:pulumi-)?azure(-native[\w-]*)?/(.+)")
_PULUMI = re.compile(r"github\.com/pulumi/pulumi/sdk/(?:v\d+/)?go/(pulumi(?:/config)?)")
_LAYOUT = re.compile(r"sdk|go|azure|v\d{1,3}|azure-?native.*")
_CONVERSION = re.compile(
    r"\w+\.(String|Bool|Int|Float64)(Ptr|Ref)?|\w+\.(To(String)?(Array|Map)|Any)"
)
_TO_OUTPUT = re.compile(r"To\w+Output")
_FUNCTION = re.compile(r"(?:New|Get|List|Lookup)[A-Z]\w*(?<!Args)(?<!Result)")
_LIST_TYPE = re.compile(r"^\[\]|Array$")
_FILL_IN = ("Decode", "Object", "Var", "marshal")
_WORDS = {"true": True, "false": False, "nil": None}


@dataclass(frozen=True)
class _Package(Reference):
    """One of the team's own packages."""

    files: tuple[Evaluator, ...]

    def member(self, key: str) -> Value:
        return either(found for file in self.files if (found := file.exported(key)) is not None)


class Go(Program):
    LANGUAGE = "Go"
    FUNCTIONS = frozenset({"func_literal", "function_declaration", "method_declaration"})
    SCOPES = FUNCTIONS | {"block", "for_statement", "if_statement"}
    CALLS = frozenset({"call_expression"})
    NAMES = frozenset({"selector_expression"})
    HOLDERS = frozenset({"argument_list", "expression_list", "literal_element"})

    def __init__(self, source: Source, workspace: Workspace, go_mod: GoMod) -> None:
        self._go_mod = go_mod
        self._sdks: dict[str, SdkReference] = {}
        self._dotted: list[SdkReference] = []
        self._other_imports: dict[str, str] = {}
        root = parse_go(source.text)
        super().__init__(source, root, workspace)

    def bind(self, node: Node) -> None:
        match node.type:
            case "import_spec":
                self._import(*fields(node, "name", "path"))
            case "const_spec" | "var_spec":
                names = [name for name in node.children_by_field_name("name") if name.is_named]
                self._assign(names, field(node, "value"))
            case "short_var_declaration":
                self._assign(parts(field(node, "left")), field(node, "right"))
            case "range_clause":
                for index, name in enumerate(parts(field(node, "left"))):
                    self.declare(name, field(node, "right") if index else None, (EACH,))
            case "assignment_statement":
                targets, values = map(parts, fields(node, "left", "right"))
                for target, value in zip_longest(targets, values[: len(targets)]):
                    self.change(target, value)
            case "unary_expression" if text_of(field(node, "operator")) == "&":
                self._address_taken(node)
            case kind if kind in self.FUNCTIONS:
                self._bind_function(node)

    def _address_taken(self, node: Node) -> None:
        """`cfg.RequireObject("pools", &pools)` fills in a variable."""
        call = node.parent.parent if node.parent else None
        if call and call.type in self.CALLS and self.call(call).name.endswith(_FILL_IN):
            self.change(node)

    def _bind_function(self, function: Node) -> None:
        if function.type == "function_declaration":
            self.define(function)
        for list_name in ("receiver", "parameters", "result"):
            listed = parts(field(function, list_name))
            names = (name for each in listed for name in each.children_by_field_name("name"))
            for position, name in enumerate(name for name in names if name.is_named):
                is_single = name.parent and name.parent.type == "parameter_declaration"
                if list_name == "parameters" and is_single:
                    self.add_parameter(name, Parameter(function, position, "", None))
                self.declare(name, name if list_name == "parameters" and is_single else None)

    def _assign(self, names: list[Node], values: Node | None) -> None:
        for name, value in zip_longest(names, parts(values)[: len(names)]):
            self.declare(name, value)

    def _import(self, alias: Node | None, quoted: Node | None) -> None:
        path = text_of(quoted)[1:-1]
        version = local_version(path) or local_version(self._go_mod.replacement(path))
        match = _SDK.fullmatch(path)
        folders = [f for f in match[2].split("/") if not _LAYOUT.fullmatch(f)] if match else []
        if not (match and folders):
            self._other_imports[text_of(alias) or path.rpartition("/")[2]] = path
            return
        name = SdkName(NATIVE if match[1] else CLASSIC, version).child(*folders)
        package = SdkReference(name, self._go_mod.pin(path))
        if text_of(alias) == ".":
            self._dotted.append(replace(package, tentative=True))
        else:
            # A versioned folder's package has been named after it, and after its module.
            self._sdks[text_of(alias) or folders[-1]] = package
            if not alias:
                self._sdks.setdefault(folders[0], package)

    def call(self, node: Node) -> Call:
        given, spread = self.arguments(field(node, "arguments"), "variadic_argument")
        return Call(node, field(node, "function"), given, {}, spread)

    def can_declare(self, name: SdkName) -> bool:
        return len(name.path) == 2 and bool(_FUNCTION.fullmatch(name.path[1]))

    def found_at(self, node: Node) -> Iterator[Found]:
        if node.type != "call_expression":
            return
        call = self.call(node)
        for function in sdk_references(self.callee(call)) if call.positional else ():
            if member := _member(function.name, len(parts(field(node, "arguments")))):
                function.follow()
                label: str | None = None
                arguments: Value = UNKNOWN
                if not member.reference:
                    label = as_string(self.value(call.argument(1)))
                    arguments = self.value(call.argument(2))
                yield Declaration(
                    member, self.place(node), label, arguments, function.tentative, function.pin
                )

    def evaluate(self, node: Node) -> Value:
        match node.type:
            case "interpreted_string_literal" | "raw_string_literal":
                pieces = (text_of(p) if p.type.endswith("content") else p for p in parts(node))
                return self.string(node, pieces)
            case "int_literal":
                return self.number(node)
            case "identifier":
                return self._name(node)
            case "selector_expression":
                return self._selected(node)
            case "index_expression":
                return item_of(*map(self.value, fields(node, "operand", "index")))
            case "unary_expression" if text_of(field(node, "operator")) in ("&", "*"):
                return self.value(field(node, "operand"))
            case "binary_expression" if text_of(field(node, "operator")) == "+":
                return added(*map(self.value, fields(node, "left", "right")))
            case "composite_literal":
                return self._composite(field(node, "body"), text_of(field(node, "type")))
            case "literal_value":
                return self._composite(node, "")
            case (
                "literal_element"
                | "parenthesized_expression"
                | "expression_list"
                | "type_assertion_expression"
            ):
                return self.value(first_part(node))
            case "call_expression":
                return self._result(self.call(node))
            case kind if kind in self.FUNCTIONS:
                return Definition(self, node)
        return self.constant(node, _WORDS.get(node.type, UNKNOWN))

    def _name(self, node: Node) -> Value:
        name = text_of(node)
        if variables := self.variables(node):
            shared = variables[0].scope == self.root
            others = self.workspace.neighbours(self.source.path) if shared else ()
            value = self.value_of(variables)
            return maybe_changed(value) if any(name in f.changed for f in others) else value
        if path := self._other_imports.get(name):
            if pulumi := _PULUMI.fullmatch(path):
                return Installed(pulumi[1].replace("/", "."))
            files = self.workspace.imported(self.source.path, path)
            return _Package(tuple(files)) if files else Installed(path)
        for file in self.workspace.neighbours(self.source.path):
            if (found := file.exported(name)) is not None:
                return found
        guesses = [self._in_sdk(package, name, node) for package in self._dotted]
        return either([*guesses, Installed(name)] if name[:1].islower() or not guesses else guesses)

    def _selected(self, node: Node) -> Value:
        owner, key = field(node, "operand"), text_of(field(node, "field"))
        # `keyvault, err := keyvault.NewVault(…)` is common, so an import always wins.
        if package := self._sdks.get(text_of(owner)):
            return self._in_sdk(package, key, node)
        return either(
            member_of(one, key if isinstance(one, Reference) else camel_case(key))
            for one in options(self.value(owner))
        )

    def _in_sdk(self, package: SdkReference, name: str, node: Node) -> Value:
        is_called = node.parent and node.parent.type in self.CALLS
        value = None if is_called else enums.go_constant_value(package.name, name)
        return package.member(name) if value is None else self.constant(node, value)

    def _composite(self, body: Node | None, type_name: str) -> Value:
        items = parts(body)
        if not items and _LIST_TYPE.search(type_name):
            return list_of(())
        if all(item.type == "keyed_element" for item in items):
            is_map = type_name.startswith("map[") or type_name.endswith("Map")
            return object_of(self._field(item, is_map=is_map) for item in items)
        return list_of(map(self.value, items))

    def _field(self, node: Node, *, is_map: bool) -> Field | Value:
        key, value = fields(node, "key", "value")
        is_word = text_of(key).isidentifier() and not is_map
        name = camel_case(text_of(key)) if is_word else as_string(self.value(key))
        return Field(name, self.value(value), self.place(node)) if name else UNKNOWN

    def _result(self, call: Call) -> Value:
        is_enum = any(enums.is_enum(one.name) for one in sdk_references(self.callee(call)))
        if is_enum or _CONVERSION.fullmatch(text_of(call.function)):
            return self.value(call.argument(0))
        if _TO_OUTPUT.fullmatch(call.name) and not call.positional:
            return self.value(field(call.function, "operand"))
        return self.result(call)

    def installed_result(self, function: str, call: Call) -> Value:
        if function == "pulumi.config.new":
            return self.config_object(call.argument(1))
        if function.startswith("pulumi.config."):
            # `config.Get(ctx, "key")` takes the namespace from the key.
            namespace, _, key = (as_string(self.value(call.argument(1))) or "").rpartition(":")
            config = ConfigReference(self.workspace.config(self.source.path), namespace or None)
            getter = config.member(call.name)
            return getter.result(key) if key and isinstance(getter, ConfigGetter) else UNKNOWN
        if function in ("fmt.sprintf", "pulumi.sprintf"):
            return self._formatted(call)
        return super().installed_result(function, call)

    def _formatted(self, call: Call) -> Value:
        pattern = as_string(self.value(call.argument(0))) or "%"
        texts = re.split("%[sdv]", pattern)
        if len(texts) != len(call.positional) or any("%" in text for text in texts):
            return UNKNOWN
        values = [*map(self.value, call.positional[1:]), ""]
        return joined([piece for pair in zip(texts, values, strict=True) for piece in pair])


def _member(name: SdkName, count: int) -> Member | None:
    """`NewX` declares, `GetX(ctx, name, id, state)` reads a resource, and the rest are functions."""
    if len(name.path) != 2:
        return None
    package, function = name.module, name.path[1]
    if function.startswith("New"):
        return package.child(function.removeprefix("New")).resource() if count > 2 else None
    if function.startswith("Get") and count > 3:
        return package.child(function.removeprefix("Get"), "get").lookup()
    return package.child(re.sub("^Lookup", "Get", function)).lookup()

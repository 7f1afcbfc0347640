"""Pulumi programs in Python, of any version."""

import builtins
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from tree_sitter import Node

from tracker.readers.pulumi import enums
from tracker.readers.pulumi.declarations import (
    COMPUTED_CLASS,
    COMPUTED_IMPORT,
    Declaration,
    Found,
    Unfollowed,
)
from tracker.readers.pulumi.evaluator import EACH, Call, Definition, Parameter, Variable, Workspace
from tracker.readers.pulumi.operations import (
    Reference,
    added,
    any_item,
    as_string,
    conditional,
    item_of,
    joined,
    maybe_changed,
    member_of,
    object_of,
    or_default,
)
from tracker.readers.pulumi.program import Branches, Logic, Program
from tracker.readers.pulumi.references import Installed, SdkReference, sdk_references
from tracker.readers.pulumi.sdk import sdk_named
from tracker.readers.source import Source
from tracker.readers.syntax import python_parser
from tracker.readers.syntax.nodes import enclosing, field, fields, first_part, parts, text_of
from tracker.readers.values import (
    UNKNOWN,
    Array,
    Field,
    Object,
    PartialString,
    Unknown,
    Value,
    either,
    options,
)

_COMPREHENSIONS = {
    "dictionary_comprehension",
    "generator_expression",
    "list_comprehension",
    "set_comprehension",
}
_IMPORTS = ("import_statement", "import_from_statement")
_MUTATORS = {"append", "clear", "extend", "insert", "pop", "remove", "setdefault", "update"}
_NOT_ARGUMENTS = {"opts", "resource_name", "args"}
_WORDS = {"true": True, "false": False, "none": None}
_FLOAT = re.compile(r"\d{1,18}\.\d{0,18}")


@dataclass(frozen=True)
class _Module(Reference):
    """A module that is not an Azure SDK. It is the team's own if a file is found for it."""

    workspace: Workspace
    importer: Path
    name: str

    def member(self, key: str) -> Value:
        files = self.workspace.imported(self.importer, self.name)
        inner = f"{self.name}{key}" if self.name.endswith(".") else f"{self.name}.{key}"
        if not self.workspace.imported(self.importer, inner):
            for file in files:
                return UNKNOWN if (found := file.exported(key)) is None else found
        return replace(self, name=inner)


class Python(Program):
    LANGUAGE = "Python"
    FUNCTIONS = frozenset({"function_definition", "lambda"})
    SCOPES = FUNCTIONS | _COMPREHENSIONS | {"class_definition"}
    CALLS = frozenset({"call"})
    NAMES = frozenset({"identifier", "attribute", "call"})
    HOLDERS = frozenset(
        {
            "argument_list",
            "assignment",
            "expression_list",
            "keyword_argument",
            "list",
            "pair",
            "return_statement",
            "set",
            "tuple",
            "yield",
        }
    )

    def __init__(self, source: Source, workspace: Workspace) -> None:
        self._modules: dict[int, str] = {}
        """The module that each imported name stands for, or comes from."""
        self._stars: list[str] = []
        self._globals: set[tuple[int, str]] = set()
        self._exporting: set[str] = set()
        super().__init__(source, python_parser.parse(source.text), workspace)

    def is_mistake(self, error: Node) -> bool:
        return not python_parser.is_newer_syntax(error)

    # Names

    def bind(self, node: Node) -> None:
        match node.type:
            case "import_statement" | "import_from_statement":
                self._import(node)
            case "assignment" if field(node, "right") or enclosing(node, self.SCOPES):
                self._target(field(node, "left"), field(node, "right"))
            case "named_expression":
                self._target(field(node, "name"), field(node, "value"))
            case "augmented_assignment":
                self._target(field(node, "left"), None)
            case "as_pattern_target" | "delete_statement":
                self._target(first_part(node), None)
            case "for_statement" | "for_in_clause":
                self._target(field(node, "left"), field(node, "right"), (EACH,))
            case "function_definition" | "lambda":
                self.define(node)
                self._bind_parameters(node)
            case "class_definition":
                self.define(node)
            case "global_statement" | "nonlocal_statement":
                names = [text_of(name) for name in parts(node)]
                self.changed.update(names)
                if node.type == "global_statement":
                    self._globals.update((self.scope_of(node).id, name) for name in names)
            case "attribute" if text_of(field(node, "attribute")) in _MUTATORS:
                self.change(node)

    def _import(self, statement: Node) -> None:
        origin = text_of(field(statement, "module_name"))
        if any(part.type == "wildcard_import" for part in parts(statement)):
            self._stars.append(origin)
        for item in statement.children_by_field_name("name"):
            dotted, alias = fields(item, "name", "alias") if field(item, "alias") else (item, None)
            if name := alias or first_part(dotted):
                self._modules[item.id] = origin or text_of(dotted if alias else name)
                self.declare(name, item, (text_of(dotted),) if origin else ())

    def _target(self, target: Node | None, value: Node | None, path: tuple[str, ...] = ()) -> None:
        if target is None:
            return
        if target.type == "identifier":
            self.declare(target, value, path)
        elif target.type in ("attribute", "subscript"):
            self.change(target)
        else:
            names, values = parts(target), parts(value)
            listed = value and value.type in ("expression_list", "tuple") and not path
            for index, name in enumerate(names):
                self._target(name, values[index] if listed and len(names) == len(values) else None)

    def _bind_parameters(self, function: Node) -> None:
        listed = parts(field(function, "parameters"))
        owner = enclosing(function, self.SCOPES)
        is_method = bool(listed) and text_of(listed[0]) in ("self", "cls")
        called = owner if owner and self.name_of(function) == "__init__" else function
        position: int | None = -1 if is_method else 0
        for node in listed:
            name = node if node.type == "identifier" else field(node, "name") or first_part(node)
            if node.type == "positional_separator":
                continue
            if not name or name.type != "identifier" or "splat" in node.type:
                self._target(name, None)
                position = None
                continue
            if position == -1:
                self.declare(name, owner if owner and owner.type == "class_definition" else None)
            else:
                default = field(node, "value")
                self.add_parameter(name, Parameter(called, position, text_of(name), default))
                self.declare(name, name)
            position = None if position is None else position + 1

    def scope_of(self, name: Node) -> Node:
        scope = super().scope_of(name)
        return self.root if (scope.id, text_of(name)) in self._globals else scope

    def is_visible(self, variable: Variable, name: Node) -> bool:
        """A method does not see the names in its class."""
        if variable.scope.type == "class_definition":
            return self.scope_of(name) == variable.scope
        return super().is_visible(variable, name)

    def declared_in(self, scope: Node | None, name: str) -> Value:
        """Only a class's constants and methods, since an instance may hold other values."""
        value = super().declared_in(scope and scope.parent, name)
        return value if name.isupper() or isinstance(value, Reference) else UNKNOWN

    def variables(self, name: Node) -> list[Variable]:
        """An import replaces those above it, unless it is conditional."""
        found = super().variables(name)
        above = [
            index
            for index, variable in enumerate(found)
            if variable.name.start_byte < name.start_byte and self._always_imported(variable)
        ]
        return found[above[-1] :] if above else found

    def _always_imported(self, variable: Variable) -> bool:
        statement = variable.value.parent if variable.value else None
        if not statement or statement.type not in _IMPORTS:
            return False
        return statement.parent in (variable.scope, field(variable.scope, "body"))

    def exported(self, name: str) -> Value | None:
        found = super().exported(name)
        if found is not None or name in self._exporting:
            return found
        self._exporting.add(name)  # Files can import `*` from each other.
        starred = list(self._starred(name))
        self._exporting.remove(name)
        return either(starred) if starred else None

    def _starred(self, name: str) -> Iterator[Value]:
        for origin in self._stars:
            module = self._module(origin)
            if isinstance(module, SdkReference):
                yield replace(module, tentative=True).member(name)
                continue
            for file in self.workspace.imported(self.source.path, origin):
                if (found := file.exported(name)) is not None:
                    yield found

    def _module(self, dotted: str) -> Value:
        package, *names = dotted.split(".")
        sdk = sdk_named(package.removeprefix("pulumi_")) if package.startswith("pulumi_") else None
        if sdk:
            return SdkReference(sdk.child(*names))
        if package in ("functools", "importlib", "json", "pulumi", "typing"):
            return Installed(dotted)
        return _Module(self.workspace, self.source.path, dotted)

    # Declarations

    def call(self, node: Node) -> Call:
        function, listed = fields(node, "function", "arguments")
        if listed and listed.type != "argument_list":
            return Call(node, function, [listed])
        given, spread = self.arguments(listed, "list_splat")
        return Call(
            node,
            function,
            [one for one in given if one.type not in ("keyword_argument", "dictionary_splat")],
            {
                text_of(field(one, "name")): value
                for one in parts(listed)
                if one.type == "keyword_argument" and (value := field(one, "value"))
            },
            spread,
        )

    def branches(self, node: Node) -> Branches | None:
        if node.type == "conditional_expression" and len(inner := parts(node)) == 3:
            return Branches(inner[1], [inner[0]], [inner[2]])
        return super().branches(node)

    def logic(self, node: Node) -> Logic | None:
        if node.type == "not_operator":
            return "not", [field(node, "argument")]
        if node.type == "boolean_operator" and text_of(field(node, "operator")) == "and":
            return "and", fields(node, "left", "right")
        return None

    def is_handed_over(self, node: Node) -> bool:
        """Not in a type, such as `Callable[[Vault], None]`, and not as the object of `getattr`."""
        if not super().is_handed_over(node):
            return False
        outer = node.parent.parent if node.parent else None
        if outer and outer.type == "call" and self.call(outer).name in ("getattr", "vars"):
            return False
        return not (outer and outer.type in ("subscript", "type"))

    def found_at(self, node: Node) -> Iterator[Found]:
        if node.type == "class_definition":
            for base in parts(field(node, "superclasses")):
                for member, named in self.members(self.value(base), constructed=True).items():
                    label = self.name_of(node)
                    yield Declaration(member, self.place(node), label, tentative=named.tentative)
        elif node.type == "call":
            yield from self._found_in_call(self.call(node))
        elif text_of(field(node, "attribute")) in ("__dict__", "__getattribute__"):
            owners = sdk_references(self.value(field(node, "object")))
            if any(owner.name.is_module for owner in owners):
                yield Unfollowed(COMPUTED_CLASS, self.place(node))

    def _found_in_call(self, call: Call) -> Iterator[Found]:
        function = self.callee(call)
        if Installed("functools.partial") in options(function) and call.positional:
            function = self.value(call.positional[0])
            call = call._replace(positional=call.positional[1:], spread=True)
        for constructed in (True, False):
            for member, named in self.members(function, constructed=constructed).items():
                label = as_string(self.value(call.argument(0, "resource_name")))
                arguments = self._resource_arguments(call) if constructed else UNKNOWN
                at = self.place(call.node)
                yield Declaration(member, at, label, arguments, named.tentative, snake_case=True)
        if call.name in ("getattr", "vars"):
            owners = sdk_references(self.value(call.argument(0)))
            keys = options(self.value(call.argument(1)))
            if any(o.name.is_module for o in owners) and any(isinstance(k, Unknown) for k in keys):
                yield Unfollowed(COMPUTED_CLASS, self.place(call.node))
        elif call.name in ("import_module", "__import__") and self._imports_unknown_sdk(call):
            yield Unfollowed(COMPUTED_IMPORT, self.place(call.node))

    def _imports_unknown_sdk(self, call: Call) -> bool:
        """Whether the name of the module is computed, and may be that of an SDK."""
        names = options(self._imported_name(call))
        known = [name.text if isinstance(name, PartialString) else name for name in names]
        if any(isinstance(name, str) and name.startswith("pulumi_azure") for name in known):
            return not all(isinstance(name, str) for name in names)
        return UNKNOWN in names and bool(re.search("[\"']pulumi_azure", self.source.text))

    def _imported_name(self, call: Call) -> Value:
        name, package = call.argument(0, "name"), call.argument(1, "package")
        relative = package and call.name == "import_module"
        return joined([self.value(package), self.value(name)]) if relative else self.value(name)

    def _resource_arguments(self, call: Call) -> Value:
        given = list(self._keywords(call, _NOT_ARGUMENTS))
        if whole := call.argument(1, "args"):
            given.append(self.value(whole))
        return object_of([*given, UNKNOWN] if call.spread else given)

    def kubernetes_object(self, call: Call) -> Value:
        given = (self.value(call.argument(*at)) for at in ((1, "api_version"), (2, "kind")))
        spec = call.argument(3, "spec")
        members = [*zip(("apiVersion", "kind"), given, strict=True)]
        return object_of(Field(*pair) for pair in [*members, ("spec", spec and self.value(spec))])

    def _keywords(self, call: Call, skipped: set[str]) -> Iterator[Field | Value]:
        for node in parts(field(call.node, "arguments")):
            name = text_of(field(node, "name"))
            if node.type == "dictionary_splat":
                yield self.value(node)
            elif node.type == "keyword_argument" and name not in skipped:
                yield Field(name, self.value(field(node, "value")), self.place(node))

    # Values

    def evaluate(self, node: Node) -> Value:
        if node.id in self._modules:
            return self._module(self._modules[node.id])
        match node.type:
            case "identifier":
                return self.constant(node, self._name(node))
            case "attribute":
                return self.constant(node, self._attribute(node))
            case "subscript":
                return item_of(*map(self.value, fields(node, "value", "subscript")))
            case "call":
                return self._result(self.call(node))
            case "function_definition" | "class_definition" | "lambda":
                return Definition(self, node)
            case "assignment":
                return self.value(field(node, "right"))
            case "named_expression":
                return self.value(field(node, "value"))
            case "parenthesized_expression" | "dictionary_splat" | "await":
                return self.value(first_part(node))
            case "conditional_expression" if len(inner := parts(node)) == 3:
                return conditional(*map(self.value, (inner[1], inner[0], inner[2])))
            case "boolean_operator" | "binary_operator":
                return self._operation(*fields(node, "left", "operator", "right"))
        return self._literal(node)

    def _literal(self, node: Node) -> Value:
        match node.type:
            case "string":
                return self.string(node, self._pieces(node))
            case "concatenated_string":
                return self.string(node, [p for one in parts(node) for p in self._pieces(one)])
            case "integer":
                return self.number(node)
            case "float" if _FLOAT.fullmatch(text_of(node)):
                return self.constant(node, float(text_of(node)))
            case "dictionary":
                return object_of(map(self._item, parts(node)))
            case "list" | "tuple" | "set" | "expression_list":
                items = parts(node)
                exact = all(item.type != "list_splat" for item in items)
                return Array([self.value(item) for item in items], exact)
            case "list_splat":
                return any_item(self.value(first_part(node)), of_objects=False)
            case "list_comprehension":
                return Array([self.value(field(node, "body"))], exact=False)
        return self.constant(node, _WORDS.get(node.type, UNKNOWN))

    def _pieces(self, string: Node) -> Iterator[Node | str]:
        start, *inner = parts(string) or [string]
        prefix = text_of(start).lower()
        if "b" in prefix or "t" in prefix:  # Bytes and template objects are not text.
            yield start
        for piece in inner:
            if piece.type == "interpolation":
                formatted = len(piece.children) > 3
                yield piece if formatted else field(piece, "expression") or piece
            elif piece.type == "string_content":
                text, offset = piece.text or b"", 0
                for escape in piece.named_children:
                    yield text[offset : escape.start_byte - piece.start_byte].decode()
                    yield escape if escape.type == "escape_sequence" else text_of(escape)[0]
                    offset = escape.end_byte - piece.start_byte
                yield text[offset:].decode()

    def _name(self, name: Node) -> Value:
        if variables := self.variables(name):
            if text_of(name) in ("self", "cls"):
                return maybe_changed(self.value(variables[0].value))  # It may be a subclass.
            return self.value_of(variables)
        starred = [] if hasattr(builtins, text_of(name)) else list(self._starred(text_of(name)))
        return either(starred) if starred else Installed(text_of(name))

    def _attribute(self, node: Node) -> Value:
        owner, key = self.value(field(node, "object")), text_of(field(node, "attribute"))
        # The `value` of an enum member.
        return either(
            one if key == "value" and isinstance(one, (str, int)) else member_of(one, key)
            for one in options(owner)
            if one is not None
        )

    def _operation(self, left: Node | None, operator: Node | None, right: Node | None) -> Value:
        first, second = self.value(left), self.value(right)
        match text_of(operator):
            case "or":
                return or_default(first, second, if_false=True)
            case "+":
                return added(first, second)
            case "|" if isinstance(first, Object) or isinstance(second, Object):
                return object_of([first, second])
            case "%" if isinstance(first, str):
                return _with_holes(first, "%")
        return UNKNOWN

    def _result(self, call: Call) -> Value:
        name = call.name
        owner = field(call.function, "object")
        if name == "dict" or (name[:1].isupper() and name.endswith(("Args", "ArgsDict"))):
            copied = [self.value(one) if name == "dict" else UNKNOWN for one in call.positional]
            return object_of([*copied, *[UNKNOWN] * call.spread, *self._keywords(call, set())])
        if name == "get" and any(isinstance(one, Object) for one in options(self.value(owner))):
            found = item_of(self.value(owner), self.value(call.argument(0)))
            return or_default(found, self.value(call.argument(1))) if call.argument(1) else found
        if name == "format" and isinstance(pattern := self.value(owner), str):
            return _with_holes(pattern, "{")
        if any(enums.is_enum(one.name) for one in sdk_references(self.callee(call))):
            return self.value(call.argument(0))
        return self.result(call)

    def config_default(self, call: Call) -> Node | None:
        return call.argument(1, "default")

    def installed_result(self, function: str, call: Call) -> Value:
        if function == "getattr":
            return item_of(self.value(call.argument(0)), self.value(call.argument(1)))
        if function == "typing.cast":
            return self.value(call.argument(1))
        if function in ("importlib.importmodule", "import"):
            whole = function != "import" or call.argument(3, "fromlist")
            return either(
                self._module(name if whole else name.partition(".")[0])
                if isinstance(name, str)
                else UNKNOWN
                for name in options(self._imported_name(call))
            )
        return super().installed_result(function, call)

    def _item(self, node: Node) -> Field | Value:
        if node.type != "pair":
            return self.value(node)
        key, value = map(self.value, fields(node, "key", "value"))
        name = as_string(key)
        return Field(name, value, self.place(node)) if name else UNKNOWN


def _with_holes(pattern: str, mark: str) -> Value:
    """What is certain of a formatted string: the text before its first placeholder."""
    return joined([pattern.partition(mark)[0], UNKNOWN])

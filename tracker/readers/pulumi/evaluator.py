"""Working out a source file's values: its variables, its functions' parameters, and its calls."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, NamedTuple, Protocol

from tree_sitter import Node

from tracker.readers.choices import one_of, question_of
from tracker.readers.file_kinds.test_folders import is_test_or_example
from tracker.readers.literals import written
from tracker.readers.pulumi.config import ConfigGetter, ConfigReference, StackConfig
from tracker.readers.pulumi.operations import (
    JsonText,
    Reference,
    any_item,
    as_string,
    holds_constant,
    is_collection,
    joined,
    maybe_changed,
    member_of,
    or_default,
)
from tracker.readers.pulumi.references import Declared, Handover, Installed, SdkReference
from tracker.readers.source import Place, Source
from tracker.readers.syntax.nodes import enclosing, field, first_part, parts, text_of, walk
from tracker.readers.values import UNKNOWN, Case, ResourceId, Value, either, options

EACH = "[]"
"""In a variable's path: any item of a list, as a loop takes them."""

# By `Installed.key`.
_CONFIG = {"pulumi.config", "pulumi.config.config"}
_SECRET = {"pulumi.secret", "pulumi.tosecret", "pulumi.output.secret", "pulumi.output.createsecret"}
_UNCHANGED = {
    "importdefault",
    "importstar",
    "object.freeze",
    "pulumi.output",
    "pulumi.output.create",
    "pulumi.output.frominput",
    "pulumi.tooutput",
    "str",
    "string",
    "toesm",
}
_TO_JSON = {
    "json.dumps",
    "json.stringify",
    "jsonconvert.serializeobject",
    "jsonserializer.serialize",
    "pulumi.jsonmarshal",
    "pulumi.jsonstringify",
    "pulumi.output.jsondumps",
}
_ESCAPES = {"\\n": "\n", "\\t": "\t", "\\r": "\r", '\\"': '"', "\\'": "'", "\\\\": "\\"}


class Workspace(Protocol):
    """What a file can reach outside itself."""

    handovers: list[Handover]

    def imported(self, importer: Path, specifier: str) -> list[Evaluator]:
        """The team's own files that an import names."""

    def neighbours(self, file: Path) -> list[Evaluator]:
        """The other files that see its names without an import: a Go package's, a C# project's."""

    def importers(self, file: Path) -> list[Evaluator]: ...

    def config(self, file: Path) -> StackConfig: ...

    def note_secret(self) -> None: ...


class Variable(NamedTuple):
    scope: Node
    name: Node
    value: Node | None
    """None where nothing is known of it."""
    path: tuple[str, ...] = ()
    """The keys by which it is destructured from the value."""
    default: Node | None = None


class Parameter(NamedTuple):
    function: Node
    """For a constructor, its class."""
    position: int | None
    name: str
    default: Node | None


class Call(NamedTuple):
    node: Node
    function: Node | None
    positional: Sequence[Node]
    keywords: dict[str, Node] = {}
    spread: bool = False
    """It has further arguments, such as `*args`, that are not listed."""

    def argument(self, position: int | None, keyword: str = "") -> Node | None:
        if position is not None and position < len(self.positional):
            return self.positional[position]
        return self.keywords.get(keyword)

    @property
    def name(self) -> str:
        """The last word of what is called."""
        found = re.search(r"(\w+)(?:<[^()]*>)?$", text_of(self.function)[-200:])
        return found[1] if found else ""


@dataclass(frozen=True)
class Definition(Reference):
    """One of the team's own functions or classes."""

    file: Evaluator
    node: Node

    def member(self, key: str) -> Value:
        if self.node.type in self.file.FUNCTIONS:
            return UNKNOWN
        return self.file.declared_in(field(self.node, "body"), key)


class Evaluator(ABC):
    """One parsed source file. A value is worked out once, for all the ways of reaching it."""

    SCOPES: ClassVar[frozenset[str]]
    """The kinds of node that a declaration is visible in."""
    FUNCTIONS: ClassVar[frozenset[str]]
    CALLS: ClassVar[frozenset[str]]

    def __init__(self, source: Source, root: Node, workspace: Workspace) -> None:
        self.source = source
        self.root = root
        self.workspace = workspace
        self.changed: set[str] = set()
        """Names that are assigned to again, or whose insides are."""
        self._assigned: dict[str, list[Node]] = defaultdict(list)
        self._variables: dict[str, list[Variable]] = defaultdict(list)
        self._renamed: set[str] = set()
        """Names under which something of another name is imported or destructured."""
        self._parameters: dict[int, Parameter] = {}
        self._with_parameters: set[int] = set()
        self._returns: dict[int, list[Node | None]] = defaultdict(list)
        self._calls: dict[str, list[Call]] = defaultdict(list)
        self._callers: dict[int, list[tuple[Evaluator, Call]]] = {}
        self._values: dict[int, Value] = {}
        for node in walk(root):
            if node.type in self.CALLS:
                call = self.call(node)
                self._calls[call.name].append(call)
            elif node.type == "return_statement" and (owner := enclosing(node, self.FUNCTIONS)):
                self._returns[owner.id].append(first_part(node))
            self.bind(node)

    @abstractmethod
    def bind(self, node: Node) -> None:
        """Note what a node imports, declares or changes."""

    @abstractmethod
    def call(self, node: Node) -> Call:
        """Take apart a node of one of the types in `CALLS`."""

    @abstractmethod
    def evaluate(self, node: Node) -> Value: ...

    def exported(self, name: str) -> Value | None:
        """What other files get by this name, or None if it has no such thing."""
        found = [v for v in self._variables.get(name, ()) if v.scope == self.root]
        if not found:
            return None
        value = self.value_of(found)
        return UNKNOWN if value is None else value  # Another file is meant to fill it in.

    def place(self, node: Node) -> Place:
        to_offset = self.source.from_utf8
        return Place(self.source, to_offset(node.start_byte), to_offset(node.end_byte))

    def constant(self, node: Node, value: Value) -> Value:
        """Give a value that has no place yet that of a node."""
        return written(value, self.place(node))

    def number(self, node: Node) -> Value:
        text = text_of(node)
        return self.constant(node, int(text)) if text.isdecimal() and len(text) < 19 else UNKNOWN

    def string(self, node: Node, pieces: Iterable[Node | str]) -> Value:
        """A string from its text, its escapes and the expressions that are interpolated in it."""
        values = [
            piece
            if isinstance(piece, str)
            else _ESCAPES.get(text_of(piece), UNKNOWN)
            if piece.type == "escape_sequence"
            else self.value(piece)
            for piece in pieces
        ]
        texts = [value for value in values if type(value) is str]
        if len(texts) == len(values):
            return self.constant(node, "".join(texts))
        return joined(values)

    def value(self, node: Node | None) -> Value:
        if node is None:
            return UNKNOWN
        if node.id not in self._values:
            self._values[node.id] = UNKNOWN  # The value of a name that refers to itself.
            parameter = self._parameters.get(node.id)
            self._values[node.id] = self.passed(parameter) if parameter else self.computed(node)
        return self._values[node.id]

    def computed(self, node: Node) -> Value:
        return self.evaluate(node)

    # Variables

    def scope_of(self, name: Node) -> Node:
        return enclosing(name, self.SCOPES) or self.root

    def declare(
        self,
        name: Node,
        value: Node | None,
        path: tuple[str, ...] = (),
        default: Node | None = None,
    ) -> None:
        if path and path[-1] not in (text_of(name), EACH):
            self._renamed.add(text_of(name))
        self._variables[text_of(name)].append(
            Variable(self.scope_of(name), name, value, path, default)
        )

    def define(self, definition: Node) -> None:
        """Declare a function or a class, in the scope around it."""
        if name := field(definition, "name"):
            scope = enclosing(definition, self.SCOPES) or self.root
            self._variables[text_of(name)].append(Variable(scope, name, definition))

    def add_parameter(self, node: Node, parameter: Parameter) -> None:
        """Make a node stand for whatever is passed."""
        self._parameters[node.id] = parameter
        self._with_parameters.add(parameter.function.id)

    def change(self, target: Node | None, value: Node | None = None) -> None:
        """Note an assignment to the variable that `a.b[c]` starts with."""
        if target and value and target.type == "identifier":
            self._assigned[text_of(target)].append(value)
        while target and target.type != "identifier":
            target = first_part(target)
        self.changed.add(text_of(target))

    def is_visible(self, variable: Variable, name: Node) -> bool:
        scope = variable.scope
        return scope == self.root or scope.start_byte <= name.start_byte < scope.end_byte

    def variables(self, name: Node) -> list[Variable]:
        """The declarations of a name in the innermost scope that has any."""
        visible = [v for v in self._variables.get(text_of(name), ()) if self.is_visible(v, name)]
        scopes = (variable.scope for variable in visible)
        innermost = min(
            scopes, key=lambda s: (s == self.root, s.end_byte - s.start_byte), default=None
        )
        return [variable for variable in visible if variable.scope == innermost]

    def declared_in(self, scope: Node | None, name: str) -> Value:
        return self.value_of([v for v in self._variables.get(name, ()) if v.scope == scope])

    def value_of(self, variables: Sequence[Variable]) -> Value:
        if not variables:
            return UNKNOWN
        name = text_of(variables[0].name)
        values = [self._initial(variable) for variable in variables]
        if len(values) == 1 and name not in self.changed:
            return values[0]
        if len(values) == 1 and is_collection(values[0]):
            return maybe_changed(values[0])
        # Which assignment reaches a place would take running the program. So constants are
        # dropped, but modules and classes are kept, lest a resource be missed.
        values += map(self.value, self._assigned.get(name, ()))
        references = (one for value in values for one in options(value))
        return either(
            [
                *(r for r in references if isinstance(r, Reference) and type(r) is not Definition),
                UNKNOWN,
            ]
        )

    def _initial(self, variable: Variable) -> Value:
        value = self.value(variable.value)
        for key in variable.path:
            value = any_item(value, of_objects=False) if key == EACH else member_of(value, key)
        return or_default(value, self.value(variable.default)) if variable.default else value

    # Calls

    def callee(self, call: Call) -> Value:
        return self.value(call.function)

    def calls(self, name: str) -> Sequence[Call]:
        return self._calls.get(name, ())

    def name_of(self, function: Node) -> str:
        return text_of(field(function, "name"))

    def _calls_of(self, function: Node) -> list[tuple[Evaluator, Call]]:
        """The calls that certainly or possibly reach one of this file's functions or classes."""
        if function.id not in self._callers:
            self._callers[function.id] = []
            name, path = self.name_of(function), self.source.path
            files = [self, *self.workspace.neighbours(path), *self.workspace.importers(path)]
            self._callers[function.id] = [
                (file, call)
                for file in dict.fromkeys(files)
                for called in sorted({name, *file._renamed} - {""})
                for call in file.calls(called)
                if Definition(self, function) in options(file.callee(call))
            ]
        return self._callers[function.id]

    def passed(self, parameter: Parameter) -> Value:
        """What the calls pass. Calls that cannot be seen may pass anything."""
        values: list[Case] = []
        always_given: list[bool] = []
        which_call = question_of((self.source.name, parameter.function.start_byte))
        for n, (file, call) in enumerate(self._calls_of(parameter.function)):
            if given := call.argument(parameter.position, parameter.name):
                values.append((file.value(given), ((which_call, n),)))
            # A test adds a use, but does not take the place of the default.
            if not is_test_or_example(file.source.path, self.source.path):
                always_given.append(given is not None)
        if parameter.default and not (always_given and all(always_given)):
            values.append((self.value(parameter.default), ()))
        return one_of([*values, (UNKNOWN, ())], either)

    def _returned(self, function: Node) -> Value:
        """Unknown where several calls pass arguments, since their results would be mixed up."""
        takes_arguments = function.id in self._with_parameters
        if function.type not in self.FUNCTIONS or (
            takes_arguments and len(self._calls_of(function)) != 1
        ):
            return UNKNOWN
        return self.returned_by(function)

    def returned_by(self, function: Node) -> Value:
        body = field(function, "body")
        if body and not body.type.endswith("block"):
            return self.value(body)
        returned = either(map(self.value, self._returns[function.id]))
        statements = parts(body)
        if statements and statements[-1].type == "statement_list":
            statements = parts(statements[-1])
        always_returns = statements and statements[-1].type == "return_statement"
        return returned if always_returns else maybe_changed(returned)

    def result(self, call: Call) -> Value:
        return one_of(((one, ()) for one in self._results(call)), either)

    def _results(self, call: Call) -> Iterator[Value]:
        for function in options(self.callee(call)):
            if isinstance(function, Definition):
                yield function.file._returned(function.node)
            elif isinstance(function, ConfigGetter):
                key = as_string(self.value(call.argument(0, "key")))
                value = function.result(key) if key else UNKNOWN
                default = None if function.required else self.config_default(call)
                yield or_default(value, self.value(default)) if default else value
            elif isinstance(function, Installed):
                yield self.installed_result(function.key, call)
            elif isinstance(function, SdkReference) and (member := function.name.resource()):
                yield Declared.at(self.place(call.node), member)
            elif isinstance(function, ResourceId):  # Go's `ID()`
                yield function
            else:
                yield UNKNOWN

    def config_default(self, call: Call) -> Node | None:
        """The argument of `config.get` that is used if the key is not set."""
        return None

    def installed_result(self, function: str, call: Call) -> Value:
        first = call.argument(0, "name")
        if function in _CONFIG:
            return self.config_object(first)
        if function in _SECRET and holds_constant(self.value(first)):
            self.workspace.note_secret()
        if function in _SECRET or function in _UNCHANGED:
            return self.value(first)
        return JsonText(self.value(first)) if function in _TO_JSON else UNKNOWN

    def config_object(self, namespace: Node | None) -> Value:
        name = as_string(self.value(namespace)) if namespace else ""
        if name is None:
            return UNKNOWN
        return ConfigReference(self.workspace.config(self.source.path), name or None)

    def arguments(self, listed: Node | None, spread: str) -> tuple[list[Node], bool]:
        """The positional arguments up to the first of type `spread`, and whether there is one."""
        given = parts(listed)
        end = next((n for n, node in enumerate(given) if node.type == spread), len(given))
        return given[:end], end < len(given)

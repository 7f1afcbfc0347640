"""Running a resource's handlers to see which requests they make, and with which arguments."""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

from tracker.sources.azurerm.bodies import Flow, flows_into
from tracker.sources.azurerm.definitions import INPUT_TAG
from tracker.sources.azurerm.go.interpreter import Interpreter
from tracker.sources.azurerm.go.operators import is_set
from tracker.sources.azurerm.go.program import Program
from tracker.sources.azurerm.go.syntax import ANY, Constant, Signature, Type
from tracker.sources.azurerm.go.values import (
    Applied,
    Choice,
    Closure,
    Named,
    Results,
    Thing,
    Value,
    derived,
    is_constant,
    join,
    options,
    plain,
    sources_of,
)
from tracker.sources.azurerm.operations import DATA_PLANE, Operation, find_operation
from tracker.sources.azurerm.packages import is_conversion, is_interpreted, is_read

_PLACEHOLDER = re.compile(r"\{([\w.]+)\}")
_LAST_PLACEHOLDER = re.compile(r"\{([\w.]+)\}/?$")
_INDEX = re.compile(r"\.(?:\d+|#)(?=\.|$)")
_CLIENT_OR_CONFIG = re.compile(r"Client|ResourceData|ResourceDiff|MetaData|Metadata")
_DOWNCAST = re.compile(r"\bAs[A-Z]\w+$")
_CONTEXT = Type("context", "Context")
_MAY_REQUEST = {_CONTEXT, ANY}
_SAME_INPUT = {"List", "AsValueMap", "AsValueSlice", "AsString", "True"}


class Request(NamedTuple):
    phase: str
    verb: str
    path: str
    api_version: str
    flows: tuple[Flow, ...]


class Tracer(Interpreter):
    def __init__(
        self, program: Program, handlers: Mapping[str, Value], argument_names: Collection[str]
    ) -> None:
        super().__init__(program, INPUT_TAG)
        self._argument_names = argument_names
        self.requests: list[Request] = []
        self.uses_data_plane = False
        self.lost_track = "Read" not in handlers
        """Whether some code that was not followed may have made a request."""
        self._read = handlers.get("Read")
        for self._phase, handler in handlers.items():
            if self._phase != "Update" or not _same(handler, handlers.get("Create")):
                self._start(handler)

    def _start(self, handler: Value) -> None:
        """Run a function that a library would call, with nothing known of its parameters."""
        for option in options(handler):
            if type(option) is Applied:
                for wrapped in option.arguments:
                    self._start(wrapped)
            elif type(option) is Closure:
                self.call(option, [])
            elif (
                type(option) is Named
                and is_interpreted(option.package, option.name)
                and self.program.keyword(option.package, option.name) == "func"
            ):
                self.enter(option, [])

    def call_named(self, function: Named, arguments: list[Value]) -> Value:
        package, name, receiver = function.package, function.name, function.receiver
        if len(arguments) == 1 and is_conversion(package, name):
            return arguments[0]
        signature = self.program.signature(package, name)
        if signature is None:
            if len(arguments) == 1 and self.program.keyword(package, name) == "type":
                return arguments[0]
            self._call_back(arguments)
            return derived(arguments)
        if _same(function, self._read):
            return self.unknown_results(signature, [])
        if name in ("ResourceMetaData.Decode", "GetWriteOnly"):
            return self._read_input(name, arguments)
        if receiver and not arguments and _DOWNCAST.search(name) and signature.results:
            return Results([self.memory.assert_type(receiver, signature.results[0]), Thing()])
        given = [receiver, *arguments] if receiver else arguments
        interpreted = is_interpreted(package, name)
        if receiver and "Client" in receiver.type.name and (not interpreted or "hack" in package):
            if operation := find_operation(self.program, package, name):
                self._record(operation, signature, arguments)
            if operation or not interpreted:
                self.lost_track |= not operation
                return self.unknown_results(signature, [])
        if not interpreted:
            self._call_back(arguments)
        elif not (_MAY_REQUEST.isdisjoint(signature.types) and _only_reshapes(given)):
            return self.enter(function, arguments)
        return self.unknown_results(signature, given)

    def call_undeclared(self, receiver: Thing, name: str, arguments: list[Value]) -> Value:
        if receiver.type.name in ("ResourceData", "ResourceDiff"):
            return self._read_input(name, arguments)
        if receiver.input is not None and name in _SAME_INPUT:
            return receiver
        if receiver.input is not None and name == "GetAttr" and arguments:
            return self.memory.index(receiver, arguments[0])
        if not arguments and _DOWNCAST.match(name) and is_read(receiver.type.package):
            kind = Type(receiver.type.package, name.removeprefix("As"))
            return Results([self.memory.assert_type(receiver, kind), Thing()])
        self.lost_track |= any(type(each) is Thing and each.type == _CONTEXT for each in arguments)
        self._call_back([*arguments, *(receiver.fields.values() if receiver.built else ())])
        return derived([receiver, *arguments])

    def entries_of(self, thing: Thing) -> list[tuple[Constant, Value]] | None:
        if not thing.input or thing.type.name != "map":
            return super().entries_of(thing)
        paths = (name.rpartition(".") for name in self._argument_names)
        names = [name for block, _, name in paths if block == thing.input]
        return [(name, self.memory.index(thing, name)) for name in names] or None

    def _call_back(self, arguments: list[Value]) -> None:
        """Run the functions that were passed as arguments, as retry loops and pollers would."""
        self.open_branches += 1
        for argument in arguments:
            for option in options(argument):
                if type(option) is Closure or type(option) is Named:
                    self._start(option)
                elif type(option) is Thing and option.built and self.has_member(option, "Poll"):
                    self._start(self.memory.select(option, "Poll"))
        self.open_branches -= 1

    def _read_input(self, method: str, arguments: list[Value]) -> Value:
        if method == "ResourceMetaData.Decode":
            for model in options(arguments[0]):
                if type(model) is Thing:
                    model.input, model.built, model.complete = "", False, False
                    model.fields.clear()
            return Thing()
        if method == "GetRawConfig":
            return Thing(input="")
        if not method.startswith("Get"):
            return Thing()
        keys = [plain(key) for argument in arguments for key in options(argument)]
        paths = [_INDEX.sub("", key) for key in keys if type(key) is str]
        value = join(Thing(input=path) for path in paths)
        if method == "GetChange":
            return Results([Thing(), value])
        if method == "Get":
            return value
        return Results([value, is_set(paths[0]) if method == "GetOk" and paths else Thing()])

    def _record(self, operation: Operation, signature: Signature, arguments: list[Value]) -> None:
        if operation == DATA_PLANE:
            self.uses_data_plane = True
            return
        given = dict(zip(signature.names, arguments, strict=False))

        def part(placeholder: str) -> Value:
            parameter, _, field = placeholder.partition(".")
            value = given.get(parameter, Thing())
            return plain(self.memory.select(value, field) if field else value)

        flows: list[Flow] = []
        if operation.verb in ("PUT", "PATCH") and self._phase in ("Create", "Update"):
            if operation.body in given:
                kind = signature.types[signature.names.index(operation.body)]
                flows += flows_into(self.program, given[operation.body], kind)
            if last := _LAST_PLACEHOLDER.search(operation.path):
                named = options(part(last[1]))
                inputs = [each.input for each in named if type(each) is Thing and each.input]
                flows += [Flow(each, "name", "address") for each in inputs]
            parents = _PLACEHOLDER.findall(_LAST_PLACEHOLDER.sub("", operation.path))
            flows += [Flow(each, "", "address") for each in sources_of(map(part, parents))]
        path = _PLACEHOLDER.sub(
            lambda found: word if type(word := part(found[1])) is str and word.isalnum() else "{}",
            operation.path,
        )
        request = Request(self._phase, operation.verb, path, operation.api_version, tuple(flows))
        self.requests.append(request)


def _same(one: Value, other: Value) -> bool:
    return (
        type(one) is Named
        and type(other) is Named
        and (one.package, one.name) == (other.package, other.name)
    )


def _only_reshapes(given: list[Value]) -> bool:
    """Return whether a function gets only fetched data, and no client or argument for a request.

    Such are the provider's many `flatten` functions, which need not even be parsed.
    """
    fetched = False
    for value in given:
        if type(value) is Choice:
            if not _only_reshapes([*value.options, Thing()]):
                return False
            fetched = True
        elif type(value) is Thing:
            if (
                value.input is not None
                or value.sources
                or _CLIENT_OR_CONFIG.search(value.type.name)
            ):
                return False
            if value.built and (value.fields or value.items):
                return False
            fetched |= not value.built
        elif not is_constant(value):
            return False
    return fetched

"""Finding each resource's calls and arguments in a release, redoing only what the release changed."""

from typing import NamedTuple

from msgspec.structs import replace

from tracker.model.next_major import WHOLE_RESOURCE, SchemaChange
from tracker.model.resources import Outline, Shape
from tracker.sources.azurerm.bindings import Binder
from tracker.sources.azurerm.calls import summarise, with_types
from tracker.sources.azurerm.corrections import corrected
from tracker.sources.azurerm.definitions import Definer
from tracker.sources.azurerm.deprecations import successor_resource
from tracker.sources.azurerm.go.checkout import Checkout
from tracker.sources.azurerm.go.program import Program, Question
from tracker.sources.azurerm.known_types import KnownTypes
from tracker.sources.azurerm.next_major import Changes, schema_changes
from tracker.sources.azurerm.packages import is_read
from tracker.sources.azurerm.registration import Entry, Registry
from tracker.sources.azurerm.resources import Resource, define
from tracker.sources.azurerm.schema import Schema
from tracker.sources.azurerm.tracing import Tracer
from tracker.sources.azurerm.validators import Validators
from tracker.sources.base import SourceError
from tracker.support.git_repository import Repository

# Go code that the interpreter cannot handle must not stop the other resources.
_CANNOT_INTERPRET = (AssertionError, LookupError, RecursionError, ValueError)


class UnclearRelease(SourceError):
    """The list of resources that a release registers could not be worked out."""


class Analysis(NamedTuple):
    shapes: dict[str, Shape]
    files: dict[str, str]
    """The Go file that defines each resource."""
    problems: set[str]
    next_major: dict[str, Changes]
    """What the switch of the next major release changes in each resource, where it is anything."""


class _Result(NamedTuple):
    shape: Shape
    gave_up: bool
    depends_on: set[Question]
    incomplete_packages: frozenset[str]
    """The Go packages in which a declaration was looked up and not found."""
    switched: dict[int, Changes]
    """What the switch of each later major release changes."""


class Analyser:
    def __init__(self, repository: Repository, types: KnownTypes) -> None:
        self._program = Program(Checkout(repository), is_read)
        self._types = types
        self._results: dict[Entry, _Result] = {}

    def analyse(self, commit: str, next_major: int = 0) -> Analysis:
        program = self._program
        changed = program.move_to(commit)
        earlier = {e: r for e, r in self._results.items() if r.depends_on.isdisjoint(changed)}
        self._results = earlier
        program.asked = set()
        registry = Registry(program)
        entries = list(registry.entries())
        if not entries:
            raise UnclearRelease("no registered resource was found")
        if registry.unclear:
            # What is left out of a release would seem to have been removed in it.
            raise UnclearRelease(f"the resources of {registry.unclear[0]} were not understood")
        entries += registry.provider_block()
        self._results = {entry: earlier.get(entry) or self._examine(entry) for entry in entries}
        return Analysis(
            {entry.resource: result.shape for entry, result in self._results.items()},
            {entry.resource: program.file_of(entry.package, entry.name) for entry in entries},
            self._problems(),
            self._next_major(next_major, registered_apart=next_major in registry.switches_off),
        )

    def _next_major(self, major: int, *, registered_apart: bool) -> dict[str, Changes]:
        found = {e.resource: result.switched.get(major, ()) for e, result in self._results.items()}
        if registered_apart:
            registry = Registry(self._program, major)
            then = {e.resource: e for e in (*registry.entries(), *registry.provider_block())}
            for entry, result in self._results.items():
                other = then.get(entry.resource)
                if other is None and not registry.unclear:
                    found[entry.resource] = (SchemaChange(WHOLE_RESOURCE),)
                elif other and other != entry:
                    found[entry.resource] = self._switched(other, result.shape, major)
        return {resource: changes for resource, changes in found.items() if changes}

    def _switched(self, entry: Entry, released: Shape, major: int) -> Changes:
        definer = Definer(self._program, major)
        try:
            schema = self._schema(define(entry, definer))
        except _CANNOT_INTERPRET:
            return ()
        return schema_changes(released, _shape(entry, schema, definer))

    def _schema(self, resource: Resource) -> Schema:
        return Schema(resource.schema, resource.exported, Validators(self._program, self._types))

    def _examine(self, entry: Entry) -> _Result:
        self._program.asked = set()
        definer = Definer(self._program)
        try:
            shape, gave_up = self._interpret(entry, definer)
        except _CANNOT_INTERPRET:
            shape, gave_up = Shape(outline=Outline(arguments_known=False)), True
        switched = {major: self._switched(entry, shape, major) for major in definer.switches_off}
        return _Result(shape, gave_up, self._program.asked, self._program.lacking(), switched)

    def _interpret(self, entry: Entry, definer: Definer) -> tuple[Shape, bool]:
        program = self._program
        resource = define(entry, definer)
        schema = self._schema(resource)
        shape = _shape(entry, schema, definer)
        declared = {argument.name: argument for argument in shape.arguments}
        tracer = Tracer(program, resource.handlers, declared)
        requests = with_types(tracer.requests, self._types)
        calls = summarise(entry.resource, requests, uses_data_plane=tracer.uses_data_plane)
        own_type = next((call.arm_type for call in calls if call.own), None)
        binder = Binder(declared, schema.switches, own_type, self._types)
        bound = binder.bind([(name, flow) for name, each in requests for flow in each.flows])
        arguments = tuple(corrected(entry.resource, argument) for argument in bound)
        message = resource.deprecation if type(resource.deprecation) is str else ""
        gave_up = definer.gave_up or tracer.gave_up
        makes_no_request = entry.style == "provider" or not (calls or gave_up or tracer.lost_track)
        outline = replace(
            shape.outline,
            deprecated=bool(resource.deprecation),
            successor=successor_resource(entry.resource, message),
            data_plane=makes_no_request or (tracer.uses_data_plane and own_type is None),
        )
        return Shape(calls, arguments, outline, shape.attributes), gave_up

    def _problems(self) -> set[str]:
        problems = set()
        missing = self._program.missing_files()
        for entry, result in self._results.items():
            if result.gave_up:
                problems.add(f"some code of {entry.resource} could not be followed")
            if not result.shape.outline.arguments_known:
                problems.add(f"the arguments of {entry.resource} are not all known")
            elif not result.shape.outline.attributes_known:
                problems.add(f"the attributes of {entry.resource} are not all known")
            if not result.shape.calls and not result.shape.outline.data_plane:
                problems.add(f"no call of {entry.resource} was found")
            for package in result.incomplete_packages & missing.keys():
                problems.update(f"{file} is not in the repository" for file in missing[package])
        return problems


def _shape(entry: Entry, schema: Schema, definer: Definer) -> Shape:
    """Return a resource's schema alone, with no calls and no ARM properties."""
    outline = Outline(
        arguments_known=schema.complete and not definer.gave_up,
        attributes_known=schema.attributes_complete and not definer.gave_up,
    )
    has_id = not entry.resource.startswith(("provider.", "ephemeral."))
    return Shape((), tuple(schema.arguments().values()), outline, schema.attributes(with_id=has_id))

"""Finding each resource's calls and arguments in a release, redoing only what the release changed."""

from typing import NamedTuple

from tracker.model.resources import Outline, Shape
from tracker.sources.azurerm.bindings import Binder
from tracker.sources.azurerm.calls import summarise, with_types
from tracker.sources.azurerm.corrections import corrected
from tracker.sources.azurerm.definitions import Definer
from tracker.sources.azurerm.deprecations import successor_resource
from tracker.sources.azurerm.go.checkout import Checkout
from tracker.sources.azurerm.go.program import Program, Question
from tracker.sources.azurerm.known_types import KnownTypes
from tracker.sources.azurerm.packages import is_read
from tracker.sources.azurerm.registration import Entry, Registry
from tracker.sources.azurerm.resources import define
from tracker.sources.azurerm.schema import Schema
from tracker.sources.azurerm.tracing import Tracer
from tracker.sources.azurerm.validators import Validators
from tracker.sources.base import SourceError
from tracker.support.git_repository import Repository


class UnclearRelease(SourceError):
    """The list of resources that a release registers could not be worked out."""


class Analysis(NamedTuple):
    shapes: dict[str, Shape]
    files: dict[str, str]
    """The Go file that defines each resource."""
    problems: set[str]


class _Result(NamedTuple):
    shape: Shape
    gave_up: bool
    depends_on: set[Question]
    incomplete_packages: frozenset[str]
    """The Go packages in which a declaration was looked up and not found."""


class Analyser:
    def __init__(self, repository: Repository, types: KnownTypes) -> None:
        self._program = Program(Checkout(repository), is_read)
        self._types = types
        self._results: dict[Entry, _Result] = {}

    def analyse(self, commit: str) -> Analysis:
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
        )

    def _examine(self, entry: Entry) -> _Result:
        self._program.asked = set()
        try:
            shape, gave_up = self._interpret(entry)
        except (AssertionError, LookupError, RecursionError, ValueError):
            # Go code that the interpreter cannot handle must not stop the other resources.
            shape, gave_up = Shape(outline=Outline(arguments_known=False)), True
        return _Result(shape, gave_up, self._program.asked, self._program.lacking())

    def _interpret(self, entry: Entry) -> tuple[Shape, bool]:
        program = self._program
        definer = Definer(program)
        resource = define(entry, definer)
        schema = Schema(resource.schema, resource.exported, Validators(program, self._types))
        declared = schema.arguments()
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
        outline = Outline(
            deprecated=bool(resource.deprecation),
            successor=successor_resource(entry.resource, message),
            arguments_known=schema.complete and not definer.gave_up,
            data_plane=makes_no_request or (tracer.uses_data_plane and own_type is None),
            attributes_known=schema.attributes_complete and not definer.gave_up,
        )
        has_id = not entry.resource.startswith(("provider.", "ephemeral."))
        return Shape(calls, arguments, outline, schema.attributes(with_id=has_id)), gave_up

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

"""The usages of one root. The copies that `count` and `for_each` make are merged."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from tracker.model.bodies import Body
from tracker.model.releases import Pin
from tracker.model.spans import Origin
from tracker.model.usage import (
    Location,
    Note,
    Observation,
    ResourceReference,
    Setting,
    Unresolved,
    Usage,
)
from tracker.readers.literals import merged, origin_of
from tracker.readers.settings import Settings
from tracker.readers.terraform import azapi
from tracker.readers.terraform.arguments import distinct_bodies
from tracker.readers.terraform.pins import PROVIDERS, tool_of
from tracker.readers.terraform.sources import Missing
from tracker.readers.values import Value


class Declaration(NamedTuple):
    tool: str
    resource: str
    location: Location
    owned: bool = True
    lists: bool = False
    """It is a `list` block, which finds existing resources."""
    arm_type: str | None = None
    api_version: str | None = None
    parent: tuple[ResourceReference, ...] = ()


class Usages:
    def __init__(self, root: str) -> None:
        self.root = root
        self._found: dict[tuple[Declaration, frozenset[str]], Settings] = {}
        self._bodies: dict[tuple[Declaration, frozenset[str]], list[Body]] = {}
        self._type_arguments: dict[Declaration, Value] = {}
        self._embedded: dict[Observation, None] = {}
        self._remarks: dict[object, Unresolved | Note] = {}
        """Notes and unresolved places, keyed so that each is kept once."""

    def tool_for(self, kind: str, provider: str) -> str | None:
        """None for a kind of resource that makes no ARM call through one of Azure's providers."""
        tool = kind.partition("_")[0]
        if tool not in PROVIDERS or (tool == "azapi" and not azapi.calls_arm(kind)):
            return None
        if tool_of(provider) == tool:
            return tool
        name = "/".join(provider.split("/")[-2:])
        self._remarks[name] = Note(
            f"Resources of {name} are not checked: it is not Azure's {tool}."
        )
        return None

    def add(self, declaration: Declaration, settings: Settings, body: Body | None = None) -> None:
        """Copies that set different arguments stay apart: leaving one out means something too."""
        key = declaration, settings.paths()
        if key in self._found:
            self._found[key].add_copy(settings)
        else:
            self._found[key] = settings
        if body:
            self._bodies.setdefault(key, []).append(body)

    def add_azapi(self, declaration: Declaration, type_argument: Value, settings: Settings) -> None:
        for target in azapi.targets(type_argument):
            if isinstance(target, Missing):
                self.add_unresolved(declaration.location, target)
            else:
                key = declaration._replace(arm_type=target.arm_type, api_version=target.api_version)
                # Later copies may be added to one version's settings and not to another's.
                self.add(key, settings.copy())
                earlier = self._type_arguments.get(key, target.written_as)
                self._type_arguments[key] = merged(earlier, target.written_as)

    def add_embedded(self, found: Iterable[Observation], holder: Location) -> None:
        """Add what another reader found in a value of the declaration at `holder`."""
        for item in found:
            if holder.via and isinstance(item, Usage):
                item = _through_call(item, holder.via)
            elif holder.via and isinstance(item, Unresolved):
                item = replace(item, location=replace(item.location, via=holder.via))
            self._embedded[item] = None

    def add_calls(self, found: Iterable[Observation], holder: Location) -> None:
        """Like `add_embedded`, for a script or a URL, which the team may have passed to a module."""
        for item in found:
            if isinstance(item, Usage) and item.owned:
                self._embedded[item] = None
            else:
                self.add_embedded([item], holder)

    def add_unresolved(self, location: Location, missing: Missing) -> None:
        key = location.file, location.line, location.column, missing
        self._remarks.setdefault(key, missing.at(location))

    def finish(self, pins: Mapping[str, Pin]) -> Iterator[Observation]:
        for (declaration, paths), settings in self._found.items():
            tool, resource, location, owned, lists, arm_type, api_version, parent = declaration
            type_argument = self._type_arguments.get(declaration)
            version_origin = origin_of(type_argument, api_version) if api_version else None
            whole = not lists and (tool != "azapi" or resource == "azapi_resource")
            usage = Usage(
                tool,
                resource,
                self.root,
                location,
                pins.get(tool),
                arm_type=arm_type,
                api_version=api_version,
                settings=settings.finish(location),
                naming="properties" if tool == "azapi" else "arguments",
                complete=settings.complete and whole,
                reference=lists or resource.startswith(("data.", "ephemeral.")),
                side=resource.endswith(azapi.ID_BUILDER),
                version_origin=version_origin,
                owned=owned,
                parent=parent,
                bodies=distinct_bodies(self._bodies.get((declaration, paths), ())),
            )
            yield _through_call(usage, location.via) if location.via else usage
        yield from self._embedded
        yield from self._remarks.values()


def _through_call(usage: Usage, call: Location) -> Usage:
    settings = _settings_through(usage.settings, call)
    location = _through(usage.location, list(filter(None, [usage.version_origin])), call)
    places = {each.location: each.location for each in settings} | {location: location}
    bodies = tuple(_body_through(body, places, call) for body in usage.bodies)
    return replace(usage, location=location, settings=settings, bodies=bodies)


def _body_through(body: Body, places: Mapping[Location, Location], call: Location) -> Body:
    """`places` holds the locations whose `via` is known already."""

    def through(location: Location) -> Location:
        return places.get(location) or replace(location, via=call)

    entries = (
        replace(
            entry,
            location=through(entry.location),
            bodies=tuple(_body_through(inner, places, call) for inner in entry.bodies),
        )
        for entry in body.entries
    )
    return replace(body, location=through(body.location), entries=tuple(entries))


def _settings_through(settings: Sequence[Setting], call: Location) -> tuple[Setting, ...]:
    return tuple(
        replace(
            each,
            location=_through(each.location, each.origins, call),
            entries=_settings_through(each.entries, call),
        )
        for each in settings
    )


def _through(location: Location, origins: Sequence[Origin], call: Location) -> Location:
    """Lead to a place in a downloaded module from the team's line that gives its value, if one does."""
    for origin in origins:
        if origin.editable and origin.spans:
            span = origin.spans[0]
            return replace(location, via=Location.of(span, call.address))
    return replace(location, via=call)

"""Finding the resources, arguments and values in the code that some release of a tool refuses."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from tracker.analysis.mapped_settings import MappedSetting, locations_of
from tracker.analysis.properties import properties_set_by
from tracker.analysis.subject import Subject
from tracker.catalog.timelines import ResourceTimeline
from tracker.catalog.tool_releases import NO_RELEASES, ReleaseSet
from tracker.catalog.view import CatalogView
from tracker.model.arm import ancestors, outermost
from tracker.model.resources import Argument
from tracker.model.usage import Location

_MOST_VALUES_SHOWN = 6


class Successor(NamedTuple):
    """An argument, resource or value that replaces a removed one."""

    name: str
    releases: ReleaseSet
    """The releases that have it."""
    remark: str = ""
    """Text to show after the name, such as ` (with the opposite value)`."""

    def __str__(self) -> str:
        return self.name + self.remark


@dataclass(frozen=True)
class Incompatibility:
    """A resource, argument or value in use that some releases refuse, or an unset argument they require."""

    kind: Literal["resource", "argument", "value", "required"]
    name: str
    locations: list[Location]
    fails_on: ReleaseSet
    """The releases that refuse the code as written, except those that lack the whole enclosing block."""
    lost_on: ReleaseSet = NO_RELEASES
    """The releases on which no edit keeps what the code does."""
    value: str | None = None
    successors: tuple[Successor, ...] = ()
    safe_to_delete: str | None = None
    """The argument or block that can be deleted with nothing lost, such as a switch that is off."""
    moved_children: tuple["Incompatibility", ...] = ()
    """For a block, the arguments in use inside it that have successors of their own."""

    @property
    def label(self) -> str:
        """How messages refer to it: `sku` or `sku = "Basic"`."""
        if self.kind != "value":
            return self.name
        return f'{self.name} = "{self.value}"' if self.value else f"the value of {self.name}"

    def successor_in(self, release: ReleaseSet) -> Successor | None:
        return next((each for each in self.successors if each.releases.overlaps(release)), None)

    def moves_for(self, release: ReleaseSet) -> str:
        """Return `move a.b to c, …` for the children of a removed block, or "" if none has moved."""
        moved = {
            child.name: successor
            for child in self.moved_children
            if (successor := child.successor_in(release))
        }
        return ", ".join(f"move {name} to {moved[name]}" for name in outermost(moved, str))

    def edit_for(self, release: ReleaseSet) -> str:
        """Return, as a phrase, the edit that is needed for a release on which the code fails."""
        if self.kind == "required":
            return f"set {self.name}, which becomes required"
        if successor := self.successor_in(release):
            return f"replace {self.label} with {successor}"
        if moves := self.moves_for(release):
            return moves
        if self.safe_to_delete:
            return f"delete {self.safe_to_delete}, which loses nothing"
        return f"do without {self.label}"


def find_incompatibilities(
    subject: Subject, releases: ReleaseSet, view: CatalogView
) -> list[Incompatibility]:
    """Return at least every incompatibility between a subject and any of these releases."""
    timeline = subject.timeline
    if timeline is None:
        return []
    found = []
    if (absent := timeline.releases.everything - timeline.present).overlaps(releases):
        successors = _resource_successors(timeline, view)
        found.append(
            Incompatibility(
                "resource", timeline.name, subject.locations, absent, absent, None, successors
            )
        )

    written: dict[str, list[MappedSetting]] = defaultdict(list)
    known = timeline.releases.known | subject.pinned_release
    for mapped in subject.written():
        # A name that no release knows is the tool's own error to report.
        if mapped.argument and timeline.listing(mapped.argument).overlaps(known):
            written[mapped.argument].append(mapped)
    blocks = {name.rpartition(".")[0] for name in written}
    for name, settings in written.items():
        if timeline.lacking(name).overlaps(releases):
            found.append(_missing_argument(timeline, name, settings, name in blocks, view))
        if name in timeline.enumerated:
            found += _refused_values(timeline, name, settings)
    found = [_with_moved_children(each, found) if each.name in blocks else each for each in found]
    return found + list(_newly_required(subject, timeline, found))


def _resource_successors(timeline: ResourceTimeline, view: CatalogView) -> tuple[Successor, ...]:
    """Return the best successor of a resource, with any others named in its remark."""
    named = (view.resource(timeline.tool, name) for name in view.resource_successors(timeline))
    resources = [resource for resource in named if resource]
    if not resources:
        return ()
    best, *rest = resources
    others = " or ".join(resource.name for resource in rest)
    return (Successor(best.name, best.present, f" (or, as fits, {others})" if others else ""),)


def _with_moved_children(block: Incompatibility, found: list[Incompatibility]) -> Incompatibility:
    children = (each for each in found if each.successors and block.name in ancestors(each.name))
    return replace(block, moved_children=tuple(children))


def _missing_argument(
    timeline: ResourceTimeline,
    name: str,
    settings: list[MappedSetting],
    has_children: bool,
    view: CatalogView,
) -> Incompatibility:
    lacking = timeline.lacking(name)
    successors = tuple(_argument_successors(timeline, name, settings[0].schema, view))
    parent, _, leaf = name.rpartition(".")
    switches_block = bool(parent) and leaf == "enabled"
    nothing_lost = ReleaseSet.union(successor.releases for successor in successors)
    safe_to_delete = None
    if all(mapped.deletable for mapped in settings):
        nothing_lost = lacking
        # A block left without its `enabled = false` would switch the feature on.
        whole_block = switches_block and settings[0].switched_off
        safe_to_delete = f"the {parent} block" if whole_block else name
    elif switches_block:
        # In a release whose block has no `enabled`, writing the block switches the feature on.
        renamed_blocks = map(timeline.listing, view.argument_successors(timeline).of(parent))
        nothing_lost |= timeline.accepting(parent) | ReleaseSet.union(renamed_blocks)
        safe_to_delete = name if all(mapped.values == ["true"] for mapped in settings) else None
    return Incompatibility(
        "argument",
        name,
        locations_of(settings),
        fails_on=lacking & timeline.accepting(parent) if parent else lacking,
        # A block loses nothing itself. Each of its children has an entry that says what is lost.
        lost_on=NO_RELEASES if has_children else lacking - nothing_lost,
        successors=successors,
        safe_to_delete=safe_to_delete,
    )


def _argument_successors(
    timeline: ResourceTimeline, name: str, schema: Argument | None, view: CatalogView
) -> Iterator[Successor]:
    successors = view.argument_successors(timeline)
    for other in successors.of(name):
        yield Successor(other, timeline.listing(other), _value_remark(timeline, schema, other))
    # What a block did can move to a resource of its own.
    for path in (name, *ancestors(name)):
        for other in successors.named_upstream(path):
            resource = view.resource(timeline.tool, other)
            if resource and resource.name != timeline.name:
                yield Successor(resource.name, resource.present, ", a resource of its own")


def _value_remark(timeline: ResourceTimeline, old: Argument | None, successor: str) -> str:
    """Return a warning where the old value cannot be copied: the successor takes others, or negates it."""
    new = timeline.schema(successor, timeline.releases.known)
    if old is None or new is None:
        return ""
    if new.values and set(map(str.lower, old.values)).isdisjoint(map(str.lower, new.values)):
        more = ", …" if len(new.values) > _MOST_VALUES_SHOWN else ""
        return f" (one of {', '.join(new.values[:_MOST_VALUES_SHOWN])}{more})"
    return " (with the opposite value)" if _are_opposites(old, new) else ""


def _are_opposites(old: Argument, new: Argument) -> bool:
    """Return whether `true` for one means `false` for the other, by what they send or else by name."""
    shared = [
        (a, b) for a in properties_set_by(old) for b in properties_set_by(new) if a.path == b.path
    ]
    if any(a.translation or b.translation for a, b in shared):
        return any(a.value_for("true") == b.value_for("false") for a, b in shared)
    one_disables = ("disable" in old.name) != ("disable" in new.name)
    return one_disables and "enable" in old.name + new.name


def _refused_values(
    timeline: ResourceTimeline, name: str, settings: list[MappedSetting]
) -> Iterator[Incompatibility]:
    """Yield the values of an argument that some releases accept and others refuse."""
    by_value: dict[str, list[MappedSetting]] = defaultdict(list)
    for mapped in settings:
        for value in mapped.setting.values:
            if isinstance(value, str) and value:
                by_value[value.lower()].append(mapped)
    listing = timeline.listing(name)
    for value, holders in by_value.items():
        refusing = timeline.refusing_value(name, value)
        if refusing and listing - refusing:
            new_values = {
                new
                for schema, _ in timeline.schemas[name]
                for old, new in schema.renamed
                if old.lower() == value
            }
            successors = tuple(
                Successor(name, listing - timeline.refusing_value(name, new), f' = "{new}"')
                for new in sorted(new_values)
            )
            yield Incompatibility(
                "value",
                name,
                locations_of(holders),
                fails_on=refusing,
                lost_on=refusing - ReleaseSet.union(each.releases for each in successors),
                value=timeline.listed_value(name, value),
                successors=successors,
            )


def _newly_required(
    subject: Subject, timeline: ResourceTimeline, others: list[Incompatibility]
) -> Iterator[Incompatibility]:
    """Yield the unset arguments that other releases require and the pinned release does not."""
    requiring = {
        name: releases
        for name, releases in timeline.required.items()
        if not releases.overlaps(subject.pinned_release)
    }
    if not requiring:
        return
    unset: dict[str, list[Location]] = defaultdict(list)
    for usage, settings in subject.declarations:
        if not usage.complete:
            continue
        given = {mapped.name: mapped.setting for mapped in settings}
        for name in requiring.keys() - given.keys():
            parent = name.rpartition(".")[0]
            if not parent:
                unset[name].append(usage.location)
            elif parent in given and given[parent].is_whole_block and not given[parent].defaulted:
                unset[name].append(given[parent].location)
    for name, locations in sorted(unset.items()):
        # Where it is the successor of something in use, that finding already asks for it.
        asked_for = ReleaseSet.union(
            other.fails_on for other in others if any(s.name == name for s in other.successors)
        )
        yield Incompatibility("required", name, locations, requiring[name] - asked_for)

"""What becomes of an attribute that code reads. An argument follows the step that its writers take."""

from msgspec.structs import replace

from tracker.analysis.incompatibilities.references import Read
from tracker.catalog.attribute_successors import (
    AttributeEntry,
    attribute_successors,
    entries_for,
)
from tracker.fixes.terraform.removed_arguments import NO_SUCCESSOR
from tracker.fixes.terraform.steps import Conversion, Delete, Manual, Move, Step, ToBlocks
from tracker.fixes.terraform.upgrade import Upgrade, upgrade_to
from tracker.model.resources import Argument

_BY_NAME = "the successor is inferred from its name"


class ToItems(Step, frozen=True, kw_only=True):
    """Each item of a list becomes an attribute of its own."""

    items: tuple[str, ...]
    otherwise: str
    """What to do where the code reads anything but one of these items."""


def step_for_missing(upgrade: Upgrade, path: str, read: Read) -> Step:
    """Return what becomes of a path that the target lacks, for one reference."""
    timeline = upgrade.timeline
    had_it = timeline.having_attribute(path).before(upgrade.target)
    if not had_it:
        first = timeline.having_attribute(path).first_version
        return Manual(path=path, doubt=f"only {first} and later have it")
    entries = [each for each in entries_for(timeline.name, path) if each.applies(*read)]
    if step := _recorded(upgrade, path, entries):
        return step
    if timeline.listing(path).overlaps(had_it.only_last()):
        step = upgrade.of_argument(path)
        # A data source can give up an argument as it does an exported attribute.
        if not isinstance(step, Delete) or not timeline.name.startswith("data."):
            return step
    return _as_in_resource(upgrade, path) or _derived(upgrade, path) or Delete(path=path)


def step_for_type(upgrade: Upgrade, path: str) -> Step:
    """Return how the value of an attribute that keeps its name is converted."""
    for entry in entries_for(upgrade.timeline.name, path):
        if entry.separator:
            return Move(
                path=path, to=path, conversions=(Conversion("split", text=entry.separator),)
            )
    if upgrade.schema(path):
        return upgrade.of_type(path, "")
    return Manual(path=path, doubt=NO_SUCCESSOR)


def _recorded(upgrade: Upgrade, path: str, entries: list[AttributeEntry]) -> Step | None:
    for entry in entries:
        if entry.manual:
            return Manual(path=path, doubt=entry.manual)
        if not all(_has(upgrade, name) for name in entry.items or [entry.to]):
            continue
        if entry.items:
            otherwise = next((each.manual for each in entries if each.manual), NO_SUCCESSOR)
            return ToItems(path=path, items=entry.items, otherwise=otherwise, doubt=entry.unsafe)
        if entry.member:
            return ToBlocks(path=path, to=entry.to, member=entry.member, doubt=entry.unsafe)
        return Move(path=path, to=entry.to, doubt=entry.unsafe)
    return None


def _derived(upgrade: Upgrade, path: str) -> Step | None:
    timeline = upgrade.timeline
    old = timeline.attribute(path, timeline.releases.everything.before(upgrade.target))
    for name, named in attribute_successors(upgrade.view, timeline, path):
        new = timeline.attribute(name, upgrade.target)
        if old is None or new is None:
            continue
        if old.type == "bool" and isinstance(new, Argument) and "Enabled" in new.values:
            on = Conversion("map", ((True, "Enabled"),))
            return Move(path=path, to=name, conversions=(on,), doubt=_BY_NAME)
        if old.type != new.type or path.endswith("_id") != name.endswith("_id"):
            return Manual(path=path, doubt=f"{name} replaces it, and holds another kind of value")
        if old.type == "bool" and ("disable" in path) != ("disable" in name):
            return Move(path=path, to=name, conversions=(Conversion("negate"),), doubt=_BY_NAME)
        return Move(path=path, to=name, doubt="" if named else _BY_NAME)
    return None


def _as_in_resource(upgrade: Upgrade, path: str) -> Step | None:
    """A data source exports what its resource takes, so the two change alike."""
    timeline = upgrade.timeline
    resource = upgrade.view.resource(timeline.tool, timeline.name.removeprefix("data."))
    if resource is None or resource.name == timeline.name or not resource.listing(path):
        return None
    of_resource = upgrade_to(upgrade.view, resource, upgrade.target)
    step = of_resource.of_argument(path) if of_resource.lacks(path) else None
    if isinstance(step, Move) and _has(upgrade, step.to):
        named = (step.to, True) in attribute_successors(upgrade.view, timeline, path)
        doubt = "" if named else "this is what became of it in the resource"
        return replace(step, doubt=step.doubt or doubt)
    return None


def _has(upgrade: Upgrade, path: str) -> bool:
    return upgrade.timeline.having_attribute(path).overlaps(upgrade.target)

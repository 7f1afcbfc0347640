"""What becomes of a resource or data source that a release lacks."""

from collections.abc import Iterator

from tracker.catalog.timelines import ResourceTimeline
from tracker.catalog.tool_releases import ReleaseSet
from tracker.catalog.view import CatalogView
from tracker.fixes.terraform.entries import Entry
from tracker.fixes.terraform.removed_arguments import NO_SUCCESSOR
from tracker.fixes.terraform.steps import Manual, Retype, Step


def resource_step(
    timeline: ResourceTimeline, target: ReleaseSet, entry: Entry, view: CatalogView
) -> Step:
    name = timeline.name
    if not timeline.present.before(target):
        return Manual(path=name, doubt="only later releases have it")
    if entry.manual:
        return Manual(path=name, doubt=entry.manual)
    others = list(dict.fromkeys(_successors(timeline, entry.to.split(), target, view, {name})))
    types = tuple(other.name for other in others)
    if not types:
        return Manual(path=name, doubt=NO_SUCCESSOR)
    own_types = {(each.own_type or "").lower() for each in (timeline, *others)} - {""}
    if len(own_types) > 1 and not entry.to:
        doubt = "that is another type of resource in Azure, to which its contents must move"
        return Manual(path=name, action=f"replace {name} with {' or '.join(types)}", doubt=doubt)
    return Retype(path=name, to=types, doubt=entry.unsafe or _doubt(name, types))


def _successors(
    old: ResourceTimeline, named: list[str], target: ReleaseSet, view: CatalogView, seen: set[str]
) -> Iterator[ResourceTimeline]:
    """Yield those that the target has, and for one that it lacks too, that one's."""
    prefix = "data." if old.name.startswith("data.") else ""
    for each in named or view.resource_successors(old):
        other = view.resource(old.tool, prefix + each.removeprefix("data."))
        if other and other.present.overlaps(target):
            yield other
        elif other and other.name not in seen:
            yield from _successors(other, [], target, view, seen | {other.name})


def _doubt(name: str, types: tuple[str, ...]) -> str:
    if not name.startswith("data."):
        return "its state must move before the upgrade, with removed and import blocks"
    return "its attributes may have other values" if len(types) == 1 else "choose the one that fits"

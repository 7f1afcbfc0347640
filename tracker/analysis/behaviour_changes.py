"""What another release does differently with code that it accepts: defaults and replacement."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from tracker.analysis.incompatibilities.removed import are_opposites
from tracker.analysis.subject import Subject
from tracker.catalog.timelines import ResourceTimeline
from tracker.catalog.tool_releases import ReleaseSet
from tracker.catalog.view import CatalogView
from tracker.model.breaks import BehaviourKind
from tracker.model.resources import Argument
from tracker.model.usage import Location

_OPPOSITE = {"true": "false", "false": "true"}
_ZERO = {"bool": "false", "number": "0"}


@dataclass(frozen=True)
class BehaviourChange:
    kind: BehaviourKind
    name: str
    """The argument in the target release."""
    locations: list[Location]
    """For one that is left out, each declaration or nested block that it would be written in."""
    old_name: str = ""
    """The argument in the pinned release. It is `name` unless that was renamed."""
    keep: str | None = None
    """The value to give `name` so that nothing changes, spelt as `as_text` spells it.

    It is None where no constant does that, as when Azure chose the value.
    """
    default: str | None = None
    """The default of `name` in the target release."""
    replaces: bool = False
    """True if a change to the value replaces the resource in the target release."""


def behaviour_changes(
    subject: Subject, target: ReleaseSet, view: CatalogView
) -> list[BehaviourChange]:
    """Return what differs for a subject between its pinned release and `target`, a set of one."""
    timeline, pinned = subject.timeline, subject.pinned_release
    if not timeline or subject.activation == "off" or pinned == target:
        return []
    if not (timeline.present.overlaps(pinned) and timeline.present.overlaps(target)):
        return []
    return list(_changed_defaults(subject, timeline, target, view))


def _changed_defaults(
    subject: Subject, timeline: ResourceTimeline, target: ReleaseSet, view: CatalogView
) -> Iterator[BehaviourChange]:
    for name in timeline.schemas:
        old = timeline.schema(name, subject.pinned_release)
        if old is None or old.block or old.required:
            continue
        names = (
            [name] if timeline.schema(name, target) else view.argument_successors(timeline).of(name)
        )
        new = next(filter(None, (timeline.schema(each, target) for each in names)), None)
        if new is None or new.default is None:
            continue
        keep = _old_default(old, new)
        if keep != new.default and (places := _left_out(subject, {name, new.name}, name)):
            yield BehaviourChange(
                "default", new.name, places, name, keep, new.default, new.forces_replacement
            )


def _old_default(old: Argument, new: Argument) -> str | None:
    value = old.default if old.default is not None or old.computed else _ZERO.get(old.type)
    return _OPPOSITE.get(value or "") if old.name != new.name and are_opposites(old, new) else value


def _left_out(subject: Subject, names: set[str], name: str) -> list[Location]:
    parent = name.rpartition(".")[0]
    places = []
    for usage, settings in subject.declarations:
        given = defaultdict(list)
        for mapped in settings:
            given[mapped.name].append(mapped.setting.location)
        if usage.complete and names.isdisjoint(given):
            places += given[parent] if parent else [usage.location]
    return places

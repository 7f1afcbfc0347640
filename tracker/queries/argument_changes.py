"""What `aztrack changes` says about the arguments of one resource."""

from collections.abc import Iterator

from tracker.analysis.behaviour_changes import (
    BehaviourChange,
)
from tracker.analysis.incompatibilities import find_incompatibilities
from tracker.analysis.subject import Subject
from tracker.catalog.timelines import ResourceTimeline
from tracker.catalog.tool_releases import ReleaseSet
from tracker.catalog.view import CatalogView
from tracker.fixes.terraform.advice import edit_phrase
from tracker.model.query_results import Behaviour, Break
from tracker.model.usage import Location

NOWHERE = Location("")
"""The place of the stand-ins for code, where none is given."""


def as_behaviour(change: BehaviourChange) -> Behaviour:
    return Behaviour(
        change.kind,
        change.name,
        f"It {change.effect}. {change.advice}",
        change.default,
        change.keep,
        change.replaces,
        tuple(sorted(change.locations)),
    )


def breaks_of(
    subject: Subject,
    timeline: ResourceTimeline,
    old: ReleaseSet,
    new: ReleaseSet,
    view: CatalogView,
) -> Iterator[Break]:
    for each in find_incompatibilities(subject, new, view):
        if not each.fails_on.overlaps(new) or each.fails_on.overlaps(old):
            continue
        # What a new resource requires breaks no existing code.
        if each.kind == "required" and not timeline.present.overlaps(old):
            continue
        successor = each.successor_in(new)
        yield Break(
            each.kind,
            each.name,
            each.value,
            successor.name if successor else None,
            edit_phrase(subject, each, new, view),
            tuple(sorted(set(each.locations) - {NOWHERE})),
        )


def newly_deprecated(
    subject: Subject, timeline: ResourceTimeline, old: ReleaseSet, new: ReleaseSet
) -> Iterator[str]:
    """Yield the resource's name and the arguments in use, where only the new release deprecates them."""
    resource = [(timeline.name, timeline.outline(old), timeline.outline(new))]
    names = dict.fromkeys(mapped.argument for mapped in subject.written() if mapped.argument)
    arguments = [(name, timeline.schema(name, old), timeline.schema(name, new)) for name in names]
    for kind in (resource, arguments):
        yield from (
            name for name, was, now in kind if was and now and now.deprecated and not was.deprecated
        )

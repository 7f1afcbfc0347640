"""The arguments that are not set, and that some releases require."""

from collections import defaultdict
from collections.abc import Iterator

from tracker.analysis.incompatibilities.incompatibility import Incompatibility
from tracker.analysis.subject import Subject
from tracker.catalog.timelines import ResourceTimeline
from tracker.catalog.tool_releases import ReleaseSet
from tracker.model.usage import Location


def newly_required(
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

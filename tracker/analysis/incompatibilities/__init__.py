"""Finding what some release of a tool refuses in the code."""

from collections import defaultdict

from tracker.analysis.incompatibilities.incompatibility import Incompatibility, Successor
from tracker.analysis.incompatibilities.removed import (
    missing_argument,
    missing_resource,
    with_moved_children,
)
from tracker.analysis.incompatibilities.required import newly_required
from tracker.analysis.incompatibilities.values import refused_values
from tracker.analysis.mapped_settings import MappedSetting
from tracker.analysis.subject import Subject
from tracker.catalog.tool_releases import ReleaseSet
from tracker.catalog.view import CatalogView

__all__ = ["Incompatibility", "Successor", "find_incompatibilities"]


def find_incompatibilities(
    subject: Subject, releases: ReleaseSet, view: CatalogView
) -> list[Incompatibility]:
    """Return at least every incompatibility between a subject and any of these releases."""
    timeline = subject.timeline
    if timeline is None:
        return []
    found = list(missing_resource(subject, timeline, releases, view))

    written: dict[str, list[MappedSetting]] = defaultdict(list)
    known = timeline.releases.known | subject.pinned_release
    for mapped in subject.written():
        # A name that no release knows is the tool's own error to report.
        if mapped.argument and timeline.listing(mapped.argument).overlaps(known):
            written[mapped.argument].append(mapped)
    blocks = {name.rpartition(".")[0] for name in written}
    for name, settings in written.items():
        if timeline.lacking(name).overlaps(releases):
            found.append(missing_argument(timeline, name, settings, name in blocks, view))
        if name in timeline.enumerated:
            found += refused_values(timeline, name, settings)
    found = [with_moved_children(each, found) if each.name in blocks else each for each in found]
    found += list(newly_required(subject, timeline, found))
    return found

"""The releases on which no edit keeps what code does, given the upgrade data too."""

from tracker.analysis.incompatibilities import Incompatibility
from tracker.analysis.subject import Subject
from tracker.catalog.tool_releases import NO_RELEASES, ReleaseSet
from tracker.catalog.view import CatalogView


def lost_on(found: Incompatibility, subject: Subject, view: CatalogView) -> ReleaseSet:
    """The data knows successors, and arguments that can be deleted, that the catalog does not."""
    timeline = subject.timeline
    if subject.tool != "azurerm" or timeline is None or found.kind != "argument":
        return found.lost_on
    # Every check imports this module, and few need the upgrade steps.
    from tracker.fixes.terraform.entries import entries_of
    from tracker.fixes.terraform.steps import Delete, Move
    from tracker.fixes.terraform.upgrade import upgrade_to

    later = found.lost_on.after(timeline.listing(found.name))
    if not later or found.name not in entries_of(timeline.name):
        return found.lost_on
    ends = later.only_first(), later.only_last()
    steps = (upgrade_to(view, timeline, each).of_argument(found.name) for each in ends)
    kept = all(isinstance(s, Move) or (isinstance(s, Delete) and s.only is None) for s in steps)
    return found.lost_on - (later if kept else NO_RELEASES)

"""Choosing the one release that a whole root should upgrade to."""

from tracker.analysis.api_status import flagged_calls
from tracker.analysis.clients.retirements import exposures
from tracker.analysis.scope import Scope
from tracker.catalog.tool_releases import NO_RELEASES, ReleaseSet
from tracker.fixes.candidates import release_candidates
from tracker.model.client_releases import client_order
from tracker.model.tools import CLIENT_TOOLS


def recommended_release(scope: Scope) -> str | None:
    """Return the lowest release that fixes all of the root's dated API findings at once."""
    if scope.subjects[0].tool in CLIENT_TOOLS:
        return _for_client(scope)
    fixing_all: ReleaseSet | None = None
    unlisted = NO_RELEASES
    for subject in scope.in_use:
        if subject.timeline is None:
            continue
        for flagged in flagged_calls(subject, scope):
            if flagged.status.ends_on:
                candidates = release_candidates(subject, subject.timeline, flagged, scope)
                fixing, unlisted = candidates.compatible, unlisted | candidates.unlisted
                fixing_all = fixing if fixing_all is None else fixing_all & fixing
    return (fixing_all - unlisted or fixing_all).first_version if fixing_all else None


def _for_client(scope: Scope) -> str | None:
    view = scope.view
    needed = [
        each.entry.safe_release(view.as_of)
        for subject in scope.in_use
        for _, each in exposures(subject, view)
        if each.entry and each.verdict.state == "affected" and each.retirement(view)
    ]
    return max(filter(None, needed), key=client_order, default=None) if all(needed) else None

"""`upgrade-breaks` for a major release that is not out yet, as far as it is announced."""

import dataclasses
from collections.abc import Iterator

from msgspec.structs import replace

from tracker.analysis.findings import finding_id
from tracker.analysis.incompatibilities import Incompatibility
from tracker.analysis.scope import Scope
from tracker.analysis.subject import Subject
from tracker.catalog.next_major import NextMajorView, next_major_view
from tracker.model.findings import Finding, Fix
from tracker.model.next_major import WHOLE_RESOURCE
from tracker.model.releases import release_order
from tracker.rules.upgrade_breaks import judge_upgrade_breaks


def judge_next_major(subject: Subject, scope: Scope) -> Iterator[Finding]:
    """Yield the findings that the release would get if it came out today, with the same ids."""
    if not subject.timeline or not subject.pin or subject.package or scope.upgrade_target(subject):
        return
    view = next_major_view(scope.view, subject.tool)
    if view is None or release_order(subject.pin.release) > release_order(view.newest.version):
        return
    announced = view.announced(subject.resource)
    if not (announced.in_source or announced.removals_in_guide):
        return
    then = dataclasses.replace(subject, timeline=view.resource(subject.tool, subject.resource))
    scope_then = Scope(view, [then], scope.thresholds)
    upcoming = view.releases(subject.tool).only(view.upcoming)
    # What a release that is out refuses has its finding already.
    new = {
        finding_id(then, "upgrade-breaks", each.cause): each
        for each in scope_then.incompatibilities(then)
        if each.fails_on & (then.pinned_release | then.newer_releases) == upcoming
    }
    for found in judge_upgrade_breaks(then, scope_then) if new else ():
        if found.id in new:
            yield _as_announced(found, new[found.id], subject, view)


def _as_announced(
    found: Finding, incompatibility: Incompatibility, subject: Subject, view: NextMajorView
) -> Finding:
    message = (
        f"{found.message} That release is not out yet, and may still change: "
        f"this comes from {_evidence(incompatibility, subject, view)}."
    )
    # Nobody can move to that release yet.
    fix = replace(found.fix, release=None, stable_release=None)
    named = view.announced(subject.resource).successor_in_guide(incompatibility.name)
    if named and incompatibility.kind == "argument" and not incompatibility.successors:
        advice = f"When you upgrade, use {named} in its place, as the guide says."
        fix = Fix(f"{advice} No release has that yet.")
    found = replace(found, message=message, fix=fix, unreleased=view.upcoming)
    if not _floats_into(view.upcoming, subject):
        return found
    hold = f'To choose when to upgrade, add "< {view.upcoming}" to the version constraint.'
    return replace(
        found,
        severity="warning",
        message=f"{message} No lock file or upper bound holds this root below it.",
        fix=replace(fix, summary=f"{fix.summary} {hold}"),
    )


def _evidence(incompatibility: Incompatibility, subject: Subject, view: NextMajorView) -> str:
    announced = view.announced(subject.resource)
    path = WHOLE_RESOURCE if incompatibility.kind == "resource" else incompatibility.name
    source = f"the provider's source at {view.newest.version}"
    if not announced.guide_names(path):
        return source
    return (
        f"its upgrade guide and {source}" if announced.source_changes(path) else "its upgrade guide"
    )


def _floats_into(release: str, subject: Subject) -> bool:
    """Return whether a fresh `init` will pick the release on the day that it comes out."""
    resolved = subject.pin
    if resolved is None or not resolved.assumed or resolved.asked or resolved.from_repository:
        return False
    pins = (declaration.usage.pin for declaration in subject.declarations)
    return any(pin and not pin.exact and pin.allows(release) for pin in pins)

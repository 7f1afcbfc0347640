"""`upgrade-breaks`: a newer release refuses the code, or the way in which it names its API version."""

from collections.abc import Iterator
from typing import NamedTuple

from tracker.analysis.findings import finding
from tracker.analysis.incompatibilities import Incompatibility
from tracker.analysis.refusals import Refusal
from tracker.analysis.scope import Scope
from tracker.analysis.subject import Subject
from tracker.analysis.wording import release_name
from tracker.catalog.tool_releases import NO_RELEASES, ReleaseSet
from tracker.fixes.refusals import refusal_fix
from tracker.model.findings import Finding, Fix
from tracker.model.releases import release_order
from tracker.model.usage import Location

VERSION_SPELLING_EDIT = "use the default API version, or name this one in the new release's way"


def judge_upgrade_breaks(subject: Subject, scope: Scope) -> Iterator[Finding]:
    if subject.timeline:
        target = scope.upgrade_target(subject)
        for each in scope.incompatibilities(subject):
            breaking = _breaking_upgrades(subject, each, target)
            if version := breaking.first_version:
                refusal = Refusal(subject, subject.timeline, each, breaking.only_first())
                yield _about_refusal(refusal, version, scope, asked_for=bool(target))
    elif subject.pin:
        yield from _about_version_spelling(subject, subject.pin.release, scope)


def _breaking_upgrades(
    subject: Subject, incompatibility: Incompatibility, target: ReleaseSet
) -> ReleaseSet:
    """Return the releases to report: that of `--upgrade-to` if there is one, or else the newer ones."""
    fails_already = incompatibility.fails_on.overlaps(subject.pinned_release)
    if not target:
        return NO_RELEASES if fails_already else incompatibility.fails_on & subject.newer_releases
    # A value or a form that the pinned release refuses too says nothing about the upgrade.
    if fails_already and incompatibility.kind not in ("resource", "argument"):
        return NO_RELEASES
    return incompatibility.fails_on & target


def _about_refusal(refusal: Refusal, version: str, scope: Scope, *, asked_for: bool) -> Finding:
    release = release_name(refusal.subject, version)
    return refusal.as_finding(
        "upgrade-breaks",
        "error" if asked_for else "info",
        refusal.message(release),
        refusal_fix(refusal, scope.view),
        scope.view,
    )


class DroppedSpelling(NamedTuple):
    """A way of naming an API version, such as Pulumi's versioned modules, that a release drops."""

    release: str
    locations: list[Location]


def spelling_dropped_between(subject: Subject, before: str, after: str) -> DroppedSpelling | None:
    """Return the subject's way of naming its API version, if this upgrade drops it."""
    usages = [usage for usage, _ in subject.declarations if usage.spelling_ends]
    end = usages[0].spelling_ends if usages else None
    if end and release_order(before) < release_order(end) <= release_order(after):
        return DroppedSpelling(end, [usage.location for usage in usages])
    return None


def _about_version_spelling(subject: Subject, pinned: str, scope: Scope) -> Iterator[Finding]:
    releases, target = scope.view.releases(subject.tool), scope.upgrade_to.get(subject.tool)
    newest = releases.known.last
    dropped = spelling_dropped_between(
        subject, pinned, target or (newest.version if newest else "0")
    )
    if dropped is None:
        return
    call, name = subject.calls[0], release_name(subject, dropped.release)
    release = releases.only(dropped.release).first
    yield finding(
        subject,
        "upgrade-breaks",
        call.api_version,
        "error" if target else "info",
        f"From {name}, {subject.resource} cannot name its API version this way.",
        Fix(f"When you upgrade, {VERSION_SPELLING_EDIT}."),
        dropped.locations,
        [release.url] if release else [],
        arm_type=call.arm_type,
        api_version=call.api_version,
        removed_in=dropped.release,
    )

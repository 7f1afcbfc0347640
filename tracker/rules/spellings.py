"""`upgrade-breaks` for code that names its API version in a way that a later release drops."""

from collections.abc import Iterator

from tracker.analysis.scope import Scope, finding
from tracker.analysis.subject import Subject
from tracker.analysis.wording import release_name
from tracker.model.findings import Finding, Fix
from tracker.model.releases import release_order
from tracker.model.usage import Location

EDIT = "use the default API version, or name this one in the new release's way"


def dropped_between(subject: Subject, before: str, after: str) -> tuple[str, list[Location]] | None:
    """The release that drops the spelling, and the places that use it."""
    usages = [usage for usage, _ in subject.declarations if usage.spelling_ends]
    end = usages[0].spelling_ends if usages else None
    if end and release_order(before) < release_order(end) <= release_order(after):
        return end, [usage.location for usage in usages]
    return None


def judge_spelling(subject: Subject, scope: Scope) -> Iterator[Finding]:
    if subject.line or not subject.pin:
        return
    releases, target = scope.view.releases(subject.tool), scope.upgrade_to.get(subject.tool)
    newest = releases.last(releases.known)
    if dropped := dropped_between(
        subject, subject.pin.release, target or (newest.version if newest else "0")
    ):
        (end, places), call = dropped, subject.calls[0]
        release = releases.first(releases.bit(end))
        yield finding(
            subject,
            "upgrade-breaks",
            call.api_version,
            "error" if target else "info",
            f"From {release_name(subject, end)}, {subject.resource} cannot name its API version this way.",
            Fix(f"When you upgrade, {EDIT}."),
            places,
            [release.url] if release else [],
            arm_type=call.arm_type,
            api_version=call.api_version,
            removed_in=end,
        )

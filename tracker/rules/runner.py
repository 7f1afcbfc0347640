"""Applying every rule to a root, and leaving one finding per cause."""

from collections.abc import Iterable

from msgspec.structs import replace

from tracker.analysis.api_status import concerns
from tracker.analysis.scope import Scope
from tracker.fixes.candidates import ways_by_release
from tracker.model.findings import SEVERITIES, Finding
from tracker.model.releases import release_order
from tracker.rules.api_versions import judge_api
from tracker.rules.features import judge_features
from tracker.rules.preview_only import judge_preview_only
from tracker.rules.spellings import judge_spelling
from tracker.rules.upgrades import judge_unavailable, judge_upgrade

RULES = (
    judge_api,
    judge_preview_only,
    judge_features,
    judge_unavailable,
    judge_upgrade,
    judge_spelling,
)


def judge(scope: Scope) -> list[Finding]:
    return [found for subject in scope.subjects for rule in RULES for found in rule(subject, scope)]


def recommend(scope: Scope) -> str | None:
    """The lowest release that fixes all of the root's dated API findings at once."""
    working, line = -1, None
    for subject in scope.subjects:
        for concern in concerns(subject, scope) if subject.line else ():
            if subject.line and concern.standing.ends_on:
                line = subject.line
                working &= ways_by_release(subject, line, concern, scope).working
    return line.releases.first_version(working) if line else None


def merge(findings: Iterable[Finding]) -> list[Finding]:
    """Of findings with one cause, the worst speaks, and holds all their locations."""
    by_id: dict[str, list[Finding]] = {}
    for found in findings:
        by_id.setdefault(found.id, []).append(found)
    return [
        replace(
            max(alike, key=_gravity),
            locations=tuple(sorted({place for found in alike for place in found.locations})),
        )
        for alike in by_id.values()
    ]


def _gravity(found: Finding) -> tuple[object, ...]:
    """The fix that asks most is the one that can serve every location."""
    return (
        -SEVERITIES.index(found.severity),
        not found.fix.exists,
        release_order(found.fix.release or "0"),
    )

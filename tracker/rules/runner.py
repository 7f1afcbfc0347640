"""Applying every rule to a root, and leaving one finding per cause."""

from collections.abc import Iterable

from msgspec.structs import replace

from tracker.analysis.scope import Scope
from tracker.model.findings import SEVERITIES, Finding
from tracker.model.releases import release_order
from tracker.rules.api_versions import judge_api_versions
from tracker.rules.argument_unavailable import judge_argument_unavailable
from tracker.rules.features import judge_features
from tracker.rules.preview_only import judge_preview_only
from tracker.rules.upgrade_breaks import judge_upgrade_breaks

RULES = (
    judge_api_versions,
    judge_preview_only,
    judge_features,
    judge_argument_unavailable,
    judge_upgrade_breaks,
)


def judge(scope: Scope) -> list[Finding]:
    return [found for subject in scope.subjects for rule in RULES for found in rule(subject, scope)]


def merge(findings: Iterable[Finding]) -> list[Finding]:
    """Replace the findings that share an id with the worst of them, holding all their locations."""
    by_id: dict[str, list[Finding]] = {}
    for found in findings:
        by_id.setdefault(found.id, []).append(found)
    return [
        replace(
            max(alike, key=_severity_then_hardest_fix),
            locations=tuple(sorted({place for found in alike for place in found.locations})),
        )
        for alike in by_id.values()
    ]


def _severity_then_hardest_fix(found: Finding) -> tuple[object, ...]:
    """Rank no fix above any fix, and a higher release above a lower, so that it holds everywhere."""
    return (
        -SEVERITIES.index(found.severity),
        not found.fix.exists,
        release_order(found.fix.release or "0"),
    )

"""Applying every rule to a root, and leaving one finding per cause."""

from collections.abc import Iterable
from datetime import date

from msgspec.structs import replace

from tracker.analysis.findings import Judged
from tracker.analysis.scope import Scope
from tracker.analysis.subject import Subject
from tracker.model.findings import SEVERITIES, Finding, at_least, id_of
from tracker.model.releases import release_order
from tracker.model.rulebook import rule_named
from tracker.model.usage import Activation, marked, merged_places
from tracker.rules.api_versions import judge_api_versions
from tracker.rules.argument_unavailable import judge_argument_unavailable
from tracker.rules.az_commands import judge_az_commands
from tracker.rules.built_in_policies import judge_built_in_policies
from tracker.rules.client_releases import judge_client_releases
from tracker.rules.deprecated_packages import judge_deprecated_packages
from tracker.rules.features import judge_features
from tracker.rules.next_major import judge_next_major
from tracker.rules.preview_only import judge_preview_only
from tracker.rules.upgrade_breaks import judge_upgrade_breaks
from tracker.rules.upgrade_changes import judge_upgrade_changes

RULES = (
    judge_api_versions,
    judge_client_releases,
    judge_preview_only,
    judge_features,
    judge_built_in_policies,
    judge_az_commands,
    judge_deprecated_packages,
    judge_argument_unavailable,
    judge_upgrade_breaks,
    judge_next_major,
    judge_upgrade_changes,
)
# Terraform validates code that is switched off, so these hold at full severity for all of it.
_VALIDATION_RULES = (judge_argument_unavailable, judge_upgrade_breaks, judge_next_major)
OPTIONAL_REMARK = "The code is off by default, and an input can switch it on."


def judge_subjects(scope: Scope) -> list[Judged]:
    """Return the findings of each subject, without those that a subject more in use has too."""
    by_activation: dict[Activation, list[Judged]] = {"on": [], "optional": [], "off": []}
    for subject in scope.subjects:
        rules = _VALIDATION_RULES if subject.activation == "off" else RULES
        findings = (found for rule in rules for found in rule(subject, scope))
        if subject.activation != "on":
            findings = (
                replace(found, locations=marked(found.locations, subject.activation))
                for found in findings
            )
        by_activation[subject.activation] += (
            Judged(_limited(found, subject), subject) for found in findings
        )
    kept: list[Judged] = []
    for alike in by_activation.values():
        seen = {(f.id, at): f.severity for f, _ in kept for at in f.locations} if alike else {}
        kept += (
            Judged(found, subject)
            for found, subject in alike
            if not all(
                (found.id, at) in seen and at_least(seen[found.id, at], found.severity)
                for at in found.locations
            )
        )
    return kept


def judge(scope: Scope) -> list[Finding]:
    return [found for found, _ in judge_subjects(scope)]


def _limited(found: Finding, subject: Subject) -> Finding:
    """Lower the severity where the code may never take effect, or only changes what exists."""
    usage = subject.declarations[0].usage if subject.declarations else None
    if usage is None or rule_named(found.rule).refusal:
        return replace(found, optional=subject.activation == "optional")
    if usage.remediation and found.rule.startswith("feature-"):
        remark = "It is in a policy's remediation template, which changes existing resources."
        found = replace(found, severity="info", message=f"{found.message} {remark}")
    if all(each.usage.side for each in subject.declarations):
        found = replace(found, severity="info")
    if usage.activation == "optional":
        in_library = usage.owned and not usage.deployed
        return replace(
            found,
            optional=True,
            severity="warning" if in_library and found.severity != "info" else "info",
            message=f"{found.message} {OPTIONAL_REMARK}",
        )
    return found


def merge(findings: Iterable[Finding]) -> list[Finding]:
    """Replace the findings that share an id with the worst of them, holding all their locations."""
    by_id: dict[str, list[Finding]] = {}
    for found in findings:
        by_id.setdefault(found.id, []).append(found)
    return [
        replace(
            max(alike, key=_severity_then_hardest_fix),
            locations=merged_places(place for found in alike for place in found.locations),
        )
        for same_id in by_id.values()
        for alike in _by_retirement(same_id)
    ]


def own_cause(found: Finding) -> str:
    """Return the cause that `merge` gives a finding whose id is kept by an earlier retirement."""
    return f"{found.cause} {found.feature}".lower()


def _by_retirement(same_id: list[Finding]) -> Iterable[list[Finding]]:
    """One value can retire on different dates in two resources, as with long-term support.

    The findings with the earliest date keep the id, and the others get their own.
    """
    first = min(same_id, key=lambda found: found.retires_on or date.max)
    by_cause: dict[str, list[Finding]] = {}
    for found in same_id:
        if found.feature != first.feature and found.retires_on != first.retires_on:
            cause = own_cause(found)
            found = replace(found, id=id_of(found.root, cause), cause=cause)
        by_cause.setdefault(found.cause, []).append(found)
    return by_cause.values()


def _severity_then_hardest_fix(found: Finding) -> tuple[object, ...]:
    """Rank no fix above any fix, and a higher release above a lower, so that it holds everywhere."""
    return (
        -SEVERITIES.index(found.severity),
        not found.optional,
        not found.fix.exists,
        release_order(found.fix.release or "0"),
    )

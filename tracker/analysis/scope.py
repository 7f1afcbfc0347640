"""What a rule is given besides its subject, and how it states a finding."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from tracker.analysis.incompatibilities import Hazard, find_hazards
from tracker.analysis.subject import Subject
from tracker.catalog.view import CatalogView
from tracker.model.findings import Finding, Fix, Severity, Thresholds, id_of
from tracker.model.rulebook import rule_named
from tracker.model.usage import Location


@dataclass
class Scope:
    """The subjects that share one root and one pin, and the terms on which they are judged."""

    view: CatalogView
    subjects: Sequence[Subject]
    thresholds: Thresholds = field(default_factory=Thresholds)
    upgrade_to: Mapping[str, str] = field(default_factory=dict)
    _hazards: dict[Subject, list[Hazard]] = field(default_factory=dict)

    def hazards(self, subject: Subject) -> list[Hazard]:
        if subject not in self._hazards:
            releases = subject.release_bit | subject.newer_releases | self.target(subject)
            self._hazards[subject] = find_hazards(subject, releases, self.view)
        return self._hazards[subject]

    def target(self, subject: Subject) -> int:
        """The release of `--upgrade-to`, if it is for this subject's tool."""
        release = self.upgrade_to.get(subject.tool)
        return subject.line.releases.bit(release) if subject.line and release else 0

    def severity_of(self, retires_on: date | None) -> Severity:
        """For an announced end."""
        if retires_on is None:
            return "warning"
        days = (retires_on - self.view.as_of).days
        if days <= self.thresholds.error_days:
            return "error"
        return "info" if days > self.thresholds.info_days else "warning"


def soften(severity: Severity, *, assumed: bool) -> Severity:
    """What rests on an assumed pin is at most a warning."""
    return "warning" if assumed and severity == "error" else severity


def full_cause(subject: Subject, rule: str, cause: str) -> str:
    """`Finding.cause`. Finding ids are made from it, so it must never change."""
    family = rule_named(rule).family or rule
    # One resource, such as azapi_resource, can stand for any type that the code names.
    named_type = "" if subject.line else subject.calls[0].arm_type
    return "\0".join((family, subject.tool, f"{subject.resource} {named_type} {cause}".lower()))


def finding_id(subject: Subject, rule: str, cause: str) -> str:
    return id_of(subject.root, full_cause(subject, rule, cause))


def finding(
    subject: Subject,
    rule: str,
    cause: str,
    severity: Severity,
    message: str,
    fix: Fix,
    locations: Iterable[Location],
    evidence: Iterable[str | None],
    **details: Any,
) -> Finding:
    """`cause` is what tells it from the rule's other findings about this resource in this root."""
    return Finding(
        id=finding_id(subject, rule, cause),
        cause=full_cause(subject, rule, cause),
        rule=rule,
        severity=severity,
        message=message,
        root=subject.root,
        tool=subject.tool,
        resource=subject.resource,
        release=subject.pin.release if subject.pin else None,
        fix=fix,
        locations=tuple(sorted(set(locations))),
        evidence=tuple(dict.fromkeys(link for link in evidence if link)),
        **details,
    )

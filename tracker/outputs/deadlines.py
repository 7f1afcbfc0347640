"""Dated findings, gathered by what ends and when."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from tracker.model.findings import SEVERITIES, Finding, Severity, urgency
from tracker.model.phrases import count
from tracker.model.retirements import Precision
from tracker.model.teams import TeamReport

_API = "API"


class Ending(NamedTuple):
    """A feature, or the API versions of one type that end together, and the day they do."""

    day: date
    scope: str
    """The top-level ARM type, or the tool's resource where there is none."""
    subject: str
    """What of it ends: a feature's name, or its API."""
    precision: Precision
    estimated: bool

    @property
    def key(self) -> str:
        return hashlib.sha256(repr(tuple(self)).encode()).hexdigest()[:8]

    def has_passed(self, today: date) -> bool:
        return self.day <= today

    def distance(self, today: date) -> str:
        """How far off it is, with no more precision than its date has."""
        months = (self.day.year - today.year) * 12 + self.day.month - today.month
        days = (self.day - today).days
        if self.precision == "day" and abs(days) <= 90:
            amount, unit = days, "day"
        elif abs(months) < 24:
            amount, unit = months, "month"
        else:
            amount, unit = round(months / 12), "year"
        if not amount:
            return "today" if unit == "day" else "this month"
        span = count(abs(amount), unit)
        return f"in {span}" if amount > 0 else f"{span} ago"


class Exposure(NamedTuple):
    """An ending, and who has findings about it."""

    ending: Ending
    teams: list[tuple[TeamReport, list[Finding]]]

    @property
    def findings(self) -> list[Finding]:
        return sorted((finding for _, found in self.teams for finding in found), key=urgency)

    @property
    def versions(self) -> list[str]:
        ending = self.findings if self.ending.subject == _API else []
        return sorted({finding.api_version for finding in ending if finding.api_version})

    @property
    def subject(self) -> str:
        versions = self.versions
        if len(versions) > 2:
            return f"{len(versions)} API versions, {versions[0]} to {versions[-1]}"
        return f"{self.ending.subject} {' and '.join(versions)}".strip()

    @property
    def title(self) -> str:
        return f"{self.ending.scope} {self.subject}".strip()

    @property
    def severity(self) -> Severity:
        return min((found[0].severity for _, found in self.teams), key=SEVERITIES.index)


def ending_of(finding: Finding) -> Ending | None:
    if not finding.retires_on:
        return None
    scope = "/".join((finding.arm_type or finding.resource).split("/")[:2])
    subject = finding.feature or _API
    return Ending(
        finding.retires_on, scope, subject, finding.precision or "day", finding.basis == "estimated"
    )


def exposures(teams: Iterable[TeamReport]) -> list[Exposure]:
    """Every ending that touches these teams, earliest first."""
    touched: dict[Ending, list[tuple[TeamReport, list[Finding]]]] = defaultdict(list)
    for team in teams:
        by_ending = defaultdict(list)
        for finding in sorted(team.report.findings, key=urgency):
            if ending := ending_of(finding):
                by_ending[ending].append(finding)
        for ending, findings in by_ending.items():
            touched[ending].append((team, findings))
    return [Exposure(ending, touched[ending]) for ending in sorted(touched)]

"""Comparing a report with an earlier one, so that a pull request fails only for what it changes."""

from collections import Counter
from datetime import date
from pathlib import Path
from typing import Literal

import msgspec
from msgspec.structs import replace

from tracker.errors import UsageError
from tracker.model.base import Value
from tracker.model.findings import Finding, Severity, at_least
from tracker.model.report import Report
from tracker.model.rulebook import rule_named
from tracker.model.usage import REMOTE_MODULE, Unresolved
from tracker.support.text import read_text


class _KnownFinding(Value, frozen=True):
    id: str
    rule: str
    severity: Severity
    locations: tuple[object, ...]
    retires_on: date | None = None
    basis: str | None = None


class _KnownPlace(Value, frozen=True):
    file: str
    reason: str


class Baseline(Value, frozen=True):
    """The part of `check --format json` that a comparison needs."""

    format: int
    findings: tuple[_KnownFinding, ...]
    unresolved: tuple[_KnownPlace, ...] = ()
    coverage: object = None
    """A release that printed none also gave no line of the team's for a downloaded module."""

    def mark(self, report: Report) -> Report:
        """Return the report with each finding marked as new, worse or unchanged."""
        known = {finding.id: finding for finding in self.findings}
        findings = tuple(
            replace(found, baseline=_compare(found, known.get(found.id), self._places(found)))
            for found in report.findings
        )
        return replace(report, findings=findings)

    def _places(self, finding: Finding) -> int:
        """Count a finding's places as the baseline would have."""
        own_lines = {at.via for at in finding.locations} if self.coverage is None else set()
        return sum(at not in own_lines for at in finding.locations)

    def new_places(self, report: Report) -> list[Unresolved]:
        """Return the unresolved places that the baseline lacks.

        Lines move, so places are counted by file and reason.
        """
        allowance = Counter(_key(known.file, known.reason) for known in self.unresolved)
        new = []
        for place in report.unresolved:
            key = _key(place.location.file, place.explanation)
            allowance[key] -= 1
            if allowance[key] < 0:
                new.append(place)
        return new


def _key(file: str, explanation: str) -> tuple[str, str]:
    """A remote module's source is followed by why it was not fetched, which varies from run to run."""
    is_module = explanation.startswith(f"{REMOTE_MODULE}: ")
    return file, explanation.partition(" (")[0] if is_module else explanation


def load_baseline(file: Path) -> Baseline:
    try:
        return msgspec.json.decode(read_text(file, f"the baseline {file}"), type=Baseline)
    except msgspec.DecodeError as error:
        raise UsageError(
            f"{file} is not the output of `aztrack check --format json`: {error}"
        ) from None


def _compare(
    now: Finding, then: _KnownFinding | None, places: int
) -> Literal["new", "worse", "unchanged"]:
    if then is None:
        return "new"
    announced = now.basis == "announced"
    worse = (
        not at_least(then.severity, now.severity)
        or (rule_named(now.rule).stage == "retired" and now.rule != then.rule)
        or (announced and then.basis != "announced")
        or (announced and (now.retires_on or date.max) < (then.retires_on or date.max))
        or places > len(then.locations)
    )
    return "worse" if worse else "unchanged"

"""How a team stands, and how far that can be trusted."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date
from functools import cached_property

from tracker.model.findings import SEVERITIES
from tracker.model.report import Freshness
from tracker.model.rulebook import rule_named
from tracker.model.teams import Event, TeamReport
from tracker.outputs.deadlines import Exposure, exposures


class TeamSummary:
    """Totals for one team or for all of them."""

    def __init__(self, teams: Sequence[TeamReport]) -> None:
        reports = [team.report for team in teams]
        self.teams = teams
        self.today = max((report.as_of for report in reports), default=date.min)
        self.counts = Counter(f.severity for report in reports for f in report.findings)
        self.usages = sum(len(report.inventory) for report in reports)
        self.unresolved = sum(len(report.unresolved) for report in reports)
        self.broken = sum(place.broken for report in reports for place in report.unresolved)
        self.waived = sum(len(report.waived) for report in reports)
        self.failures = [(team, failure) for team in teams for failure in team.failures]
        self.sources: list[Freshness] = list(
            {source.name: source for report in reports for source in report.sources}.values()
        )
        self.doubtful_sources = [source for source in self.sources if source.stale or source.error]
        self.exposures = exposures(teams)
        self.passed = [e for e in self.exposures if e.ending.has_passed(self.today)]
        self.ahead = self.exposures[len(self.passed) :]
        self.undated = sum(
            rule_named(finding.rule).stage == "retiring" and not finding.retires_on
            for report in reports
            for finding in report.findings
        )

    @property
    def empty(self) -> list[TeamReport]:
        return [t for t in self.teams if not (t.report.inventory or t.report.findings)]

    @property
    def complete(self) -> bool:
        """Whether an absence of findings means anything."""
        gaps = self.empty or self.failures or self.unresolved or self.doubtful_sources
        return bool(self.teams) and not gaps

    @cached_property
    def events(self) -> list[tuple[Event, list[TeamReport]]]:
        """Gravest first. What several teams were told alike, such as a failing source, is one."""
        told: dict[Event, list[TeamReport]] = defaultdict(list)
        for team in self.teams:
            for event in dict.fromkeys(team.events):
                told[event].append(team)
        return sorted(told.items(), key=lambda entry: SEVERITIES.index(entry[0].severity))

    @property
    def retired(self) -> list[Exposure]:
        return [exposure for exposure in self.passed if not exposure.ending.estimated]

    @property
    def rank(self) -> tuple[int, bool, int, date]:
        """Sort key: whoever most needs attention first."""
        soonest = self.ahead[0].ending.day if self.ahead else date.max
        return -self.counts["error"], not self.failures, -self.counts["warning"], soonest

    def most_pressing(self, count: int) -> list[Exposure]:
        """What is next, with a place kept for the gravest and latest of what has passed."""
        passed = sorted(
            self.passed, key=lambda e: (SEVERITIES.index(e.severity), self.today - e.ending.day)
        )
        ahead = self.ahead[: count - bool(passed)]
        return sorted(passed[: count - len(ahead)] + ahead, key=lambda e: e.ending)

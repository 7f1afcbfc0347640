"""The plan that every output leads with: deadlines, each with its teams' findings and tasks."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import NamedTuple

from tracker.model.deadlines import Deadline, Progress, deadline_of
from tracker.model.findings import EFFECTS, SEVERITIES, Finding, Severity, urgency
from tracker.model.report import Report, Waived
from tracker.model.retirements import Effect
from tracker.model.rulebook import rule_named
from tracker.model.tasks import STATES, Task
from tracker.model.teams import REACHED, TeamReport


@dataclass
class TeamWork:
    """What one team has to do for one deadline."""

    team: TeamReport
    findings: list[Finding] = field(default_factory=list)
    """Those that are not waived, info too, most urgent first."""
    waived: list[Waived] = field(default_factory=list)
    unchecked: list[Finding] = field(default_factory=list)
    """Those that are no longer checked, as they were last seen."""
    tasks: list[Task] = field(default_factory=list)
    """The easiest come first. A task that ends findings of two deadlines is under both."""
    points: Sequence[Progress] = ()
    """Empty where there is no history, as in `check`."""

    @property
    def all_findings(self) -> list[Finding]:
        waived = (item.finding for item in self.waived if item.finding)
        return [*self.findings, *waived, *self.unchecked]


@dataclass(frozen=True)
class DeadlineWork:
    """A deadline with the teams that it hits. It stays in the plan if all its findings are waived."""

    deadline: Deadline
    teams: list[TeamWork]

    @cached_property
    def findings(self) -> list[Finding]:
        return sorted((found for work in self.teams for found in work.findings), key=urgency)

    @cached_property
    def all_findings(self) -> list[Finding]:
        return [found for work in self.teams for found in work.all_findings]

    @property
    def tasks(self) -> list[Task]:
        return [task for work in self.teams for task in work.tasks]

    @property
    def waived(self) -> list[Waived]:
        return [item for work in self.teams for item in work.waived]

    @cached_property
    def severity(self) -> Severity:
        return min((found.severity for found in self.all_findings), key=SEVERITIES.index)

    @cached_property
    def effect(self) -> Effect:
        return min((f.effect for f in self.counted(self.all_findings)), key=EFFECTS.index)

    def counted(self, findings: Iterable[Finding]) -> list[Finding]:
        """Leave out info beside errors and warnings: it is about code that does not take effect."""
        return [f for f in findings if f.severity != "info" or self.severity == "info"]

    @property
    def teams_hit(self) -> list[TeamWork]:
        return [work for work in self.teams if self.counted(work.findings)]

    @property
    def teams_concerned(self) -> list[TeamWork]:
        """The teams that it hits, and those whose findings are waived or no longer checked."""
        return [work for work in self.teams if self.counted(work.all_findings)]

    @property
    def team_names(self) -> list[str]:
        """The teams that it hits. In `check`, one report holds the findings of them all."""
        names = (
            name
            for work in self.teams
            for found in self.counted(work.findings)
            for name in found.teams or [work.team.name]
        )
        return list(filter(None, dict.fromkeys(names)))

    @property
    def roots(self) -> int:
        return sum(len({f.root for f in self.counted(work.findings)}) for work in self.teams)

    @property
    def places(self) -> int:
        """The teams' own lines. One that several roots, findings or teams reach counts once."""
        lines = (
            (work.team, at.own)
            for work in self.teams
            for found in self.counted(work.findings)
            for at in found.locations
        )
        # Two teams' repositories can have the same name. Their addresses tell them apart.
        return len(
            {(team.links.get(f"{at.file.split('/')[0]}/"), at.file, at.line) for team, at in lines}
        )

    @property
    def link(self) -> str | None:
        """Where its date comes from."""
        first = self.all_findings[0]
        return first.dispute.url if first.dispute else next(iter(first.evidence), None)

    @property
    def progress(self) -> list[Progress]:
        """The teams' counts added up, for each day on which one of them changed."""
        days = sorted({point.on for work in self.teams for point in work.points})
        return [_total(day, (work.points for work in self.teams)) for day in days]

    @property
    def is_finished(self) -> bool:
        """Whether every root is known to be done. One that is waived or unchecked is not."""
        return any(0 < last.done == last.total for last in self.progress[-1:])

    @property
    def has_come(self) -> bool:
        """Whether the rules hold the date to have come. They do not while it may have moved."""
        return any(rule_named(found.rule).stage == "retired" for found in self.all_findings)

    def status(self, today: date) -> str:
        if self.deadline.estimated:
            return "Estimated"
        if self.has_come:
            return REACHED[self.effect]
        if self.deadline.disputed:
            return "Probably moved"
        return "Was due" if self.deadline.has_passed(today) else "Announced"


class TaskWork(NamedTuple):
    task: Task
    deadlines: list[DeadlineWork]

    @property
    def due(self) -> DeadlineWork | None:
        """The earliest deadline. One that is only info counts if there is no other."""
        return min(self.deadlines, key=lambda w: (w.severity == "info", w.deadline), default=None)


class Plan(NamedTuple):
    deadlines: list[DeadlineWork]
    """Those with an error or a warning come first. Then announced before estimated, what stops
    things before what only loses support, and the earliest.
    """
    undated: list[tuple[TeamReport, Task]]
    """The tasks that belong to no deadline, and those that also end an error or a warning that has
    no date.
    """

    @property
    def tasks(self) -> list[TaskWork]:
        """Each task once, in the order of its first deadline."""
        tasks: dict[int, TaskWork] = {}
        for work in self.deadlines:
            for task in work.tasks:
                tasks.setdefault(id(task), TaskWork(task, [])).deadlines.append(work)
        for _, task in self.undated:
            tasks.setdefault(id(task), TaskWork(task, []))
        return list(tasks.values())


def plan_of(teams: Iterable[TeamReport]) -> Plan:
    teams = list(teams)
    successors = _successors(teams)
    by_deadline: dict[Deadline, list[TeamWork]] = defaultdict(list)
    undated: list[tuple[TeamReport, Task]] = []
    for team in teams:
        own = _by_deadline(team)
        work_of = {found.id: work for work in own.values() for found in work.findings}
        urgent = {found.id for found in team.report.findings if found.severity != "info"}
        dateless = urgent.difference(work_of)
        for task in team.report.tasks:
            works = {id(work): work for key in task.findings if (work := work_of.get(key))}
            for work in works.values():
                work.tasks.append(task)
            undated += [] if works and dateless.isdisjoint(task.findings) else [(team, task)]
        for deadline, points in _histories(team, successors).items():
            own.setdefault(deadline, TeamWork(team)).points = points
        for deadline, work in own.items():
            work.tasks.sort(key=lambda task: STATES.index(task.state))
            by_deadline[deadline].append(work)
    deadlines = (DeadlineWork(deadline, works) for deadline, works in by_deadline.items())
    return Plan(sorted((each for each in deadlines if each.all_findings), key=_order), undated)


def closed_deadlines(teams: Sequence[TeamReport], plan: Plan) -> list[DeadlineWork]:
    """Return the deadlines with a history but no finding, which have no severity or effect."""
    still_open = {work.deadline for work in plan.deadlines}
    closed: dict[Deadline, list[TeamWork]] = defaultdict(list)
    successors = _successors(teams)
    for team in teams:
        for deadline, points in _histories(team, successors).items():
            if deadline not in still_open:
                closed[deadline].append(TeamWork(team, points=points))
    return [DeadlineWork(deadline, closed[deadline]) for deadline in sorted(closed)]


def plan_of_report(report: Report) -> Plan:
    return plan_of([TeamReport("", report)])


class PlannedReport(Report, frozen=True):
    """What `tracker.check` returns: a report that also gives its deadlines."""

    @property
    def deadlines(self) -> list[DeadlineWork]:
        return plan_of_report(self).deadlines


def _successors(teams: Sequence[TeamReport]) -> dict[Deadline, Deadline]:
    return {old: each.deadline for team in teams for each in team.progress for old in each.former}


def _histories(
    team: TeamReport, successors: Mapping[Deadline, Deadline]
) -> dict[Deadline, Sequence[Progress]]:
    """A team that had finished did not see a date move, so it goes by the teams that did."""
    own = {each.deadline: each.points for each in team.progress}
    for deadline, points in list(own.items()):
        moved_to = successors.get(deadline, deadline)
        if moved_to not in own and points and points[-1].done == points[-1].total:
            own[moved_to] = own.pop(deadline)
    return dict(own)


def _by_deadline(team: TeamReport) -> dict[Deadline, TeamWork]:
    works: dict[Deadline, TeamWork] = defaultdict(lambda: TeamWork(team))
    for found in team.report.findings:
        if deadline := deadline_of(found):
            works[deadline].findings.append(found)
    for item in team.report.waived:
        if item.finding and (deadline := deadline_of(item.finding)):
            works[deadline].waived.append(item)
    for unchecked in team.unchecked:
        if deadline := deadline_of(unchecked.finding):
            works[deadline].unchecked.append(unchecked.finding)
    return dict(works)


def _order(work: DeadlineWork) -> tuple[bool, bool, int, Deadline]:
    deadline = work.deadline
    return work.severity == "info", deadline.estimated, EFFECTS.index(work.effect), deadline


def _total(day: date, histories: Iterable[Sequence[Progress]]) -> Progress:
    latest = [known[-1] for points in histories if (known := [p for p in points if p.on <= day])]
    return Progress(
        day,
        sum(point.left for point in latest),
        sum(point.waived for point in latest),
        sum(point.unchecked for point in latest),
        sum(point.done for point in latest),
    )

"""The plan as sections and rows of plain words, which text and Markdown then lay out."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from tracker.model.deadlines import deadline_of
from tracker.model.findings import SEVERITIES, Finding, urgency
from tracker.model.phrases import count, some
from tracker.model.plan import DeadlineWork, Plan
from tracker.model.report import Report
from tracker.model.tasks import State, Task
from tracker.model.usage import Location
from tracker.outputs.grouping import grouped
from tracker.outputs.task_groups import TaskGroup, blocking_sources, like_tasks
from tracker.outputs.wording import (
    blocker_advice,
    deadline_effect,
    deadline_name,
    deadline_reach,
    task_tally,
)

_SMALL_PLAN = 5
"""Up to this many tasks, each is shown with its first edits."""
_FEW = 3
_FEW_UNDATED = 8


class Step(NamedTuple):
    text: str
    at: Location | None = None
    more: int = 0
    """The number of further places with the same step."""

    @property
    def and_more(self) -> str:
        return f" and {self.more} more" if self.more else ""


class Row(NamedTuple):
    state: State
    title: str
    places: Sequence[str]
    steps: Sequence[Step]


class Section(NamedTuple):
    label: str
    """A severity, or `waived` if all its findings are."""
    title: str
    rows: Sequence[Row]
    when: str = ""
    """What happens and when. It is empty for the tasks with no date."""
    reach: str = ""
    tally: str = ""
    link: str | None = None
    left_out: int = 0
    """The number of tasks that have no row."""


class PlanSections:
    """`failing` holds the ids of the findings whose tasks are never left out."""

    def __init__(
        self, report: Report, plan: Plan, failing: Collection[str], *, everything: bool, teams: bool
    ) -> None:
        self._report, self._plan, self._failing = report, plan, failing
        self._everything, self._teams = everything, teams
        self._findings = {found.id: found for found in report.findings}
        self._listed: set[str] = set()
        self.small = len(report.tasks) <= _SMALL_PLAN
        shown = [work for work in plan.deadlines if everything or work.severity != "info"]
        self.apart = len(shown) > _FEW and not everything
        """Whether the tasks come after all the deadlines, so that those fit the first screen."""
        self.deadlines = list(map(self._deadline, shown))
        self.undated = self._undated()

    @property
    def rows(self) -> list[Row]:
        return [row for section in self.deadlines for row in section.rows]

    def _deadline(self, work: DeadlineWork) -> Section:
        names = work.team_names if self._teams else []
        teams = f"{count(len(names), 'team')} ({some(names, self._most)}), " if names else ""
        open_findings = work.counted(work.findings)
        tasks = [task for task in work.tasks if not (self.apart and task.id in self._listed)]
        return Section(
            open_findings[0].severity if open_findings else "waived",
            deadline_name(work.deadline),
            [self._row(group) for group in self._groups(tasks)],
            deadline_effect(work, self._report.as_of),
            teams + deadline_reach(work),
            task_tally(work.tasks),
            work.link,
        )

    def _undated(self) -> Section | None:
        """An upgrade that was asked for is here too, if its only deadlines are info."""
        undated = {task.id for _, task in self._plan.undated}
        tasks = [t for t in self._report.tasks if t.id in undated or t.id not in self._listed]
        if not tasks:
            return None
        groups = sorted(self._groups(tasks), key=lambda group: self._rank(group.tasks))
        kept = [
            group
            for number, group in enumerate(groups)
            if self._everything or number < _FEW_UNDATED or self._must_show(group)
        ]
        rows = [self._row(group, list(self._reasons(group))) for group in kept]
        left_out = len(tasks) - sum(len(group.tasks) for group in kept)
        return Section(SEVERITIES[self._rank(tasks)], "Tasks with no date", rows, left_out=left_out)

    @property
    def _most(self) -> int | None:
        return None if self._everything else _FEW

    def _groups(self, tasks: Sequence[Task]) -> list[TaskGroup]:
        groups = like_tasks(tasks)
        if self._everything:
            return [TaskGroup(group.state, [task]) for group in groups for task in group.tasks]
        return groups

    def _dateless(self, tasks: Sequence[Task]) -> list[Finding]:
        """Return the errors and warnings with no date that the tasks end."""
        ended = (self._findings.get(key) for task in tasks for key in task.findings)
        found = (f for f in ended if f and f.severity != "info" and not deadline_of(f))
        return sorted(found, key=urgency)

    def _rank(self, tasks: Sequence[Task]) -> int:
        found = self._dateless(tasks)
        return SEVERITIES.index(found[0].severity if found else "info")

    def _must_show(self, group: TaskGroup) -> bool:
        found = self._dateless(group.tasks)
        return any(each.severity == "error" or each.id in self._failing for each in found)

    def _reasons(self, group: TaskGroup) -> Iterator[Step]:
        """With no deadline above it, only its findings say why a task is there."""
        found = self._dateless(group.tasks)
        for first in found[:1]:
            more = f" And {count(len(found) - 1, 'more finding')}." if found[1:] else ""
            at = next((place.own for place in first.locations), None)
            yield Step(f"Why: {first.message}{more}", at)

    def _row(self, group: TaskGroup, reasons: Sequence[Step] = ()) -> Row:
        ids = {task.id for task in group.tasks}
        repeated = ids <= self._listed
        self._listed |= ids
        steps = [] if repeated else list(self._steps(group))
        reasons = [Step(r.text) if any(r.at == s.at for s in steps) else r for r in reasons]
        title = f"{group.title} (as above)" if repeated else group.title
        return Row(group.state, title, group.places, [*reasons, *steps])

    def _steps(self, group: TaskGroup) -> Iterator[Step]:
        if self._everything:
            yield from _blockers(group, None)
            yield from (
                Step(f"({edit.safety}) {edit.summary}", edit.location)
                for edit in sorted(group.edits, key=lambda edit: edit.location)
            )
            yield from (Step(f"Then: {step}") for task in group.tasks for step in task.follow_ups)
        elif group.state == "blocked":
            yield from _blockers(group, _FEW) if self.small else _sources(group)
        elif self.small or group.state != "automatic":
            yield from self._edits(group)

    def _edits(self, group: TaskGroup) -> Iterator[Step]:
        """A large plan shows only what gives the state. Edits that read alike are shown once."""
        edits = group.edits
        edits = [edit for edit in edits if self.small or edit.safety == edits[0].safety]
        by_summary = grouped((edit for edit in edits if not edit.unread), lambda edit: edit.summary)
        shown = list(by_summary.items())[: _FEW if self.small else 1]
        for summary, (first, *others) in shown:
            yield Step(summary.removeprefix(f"{group.title}.").strip(), first.location, len(others))
        if left := len(by_summary) - len(shown):
            yield Step(f"--all shows {count(left, 'other edit')}.")
        if unread := sorted(edit.location for edit in group.unread):
            yield Step(group.unread_advice, unread[0], len(unread) - 1)
        if not group.edits:
            yield from (Step(step) for step in group.tasks[0].follow_ups[:1])


def _blockers(group: TaskGroup, most: int | None) -> Iterator[Step]:
    blockers = group.blockers
    for each in blockers[:most]:
        yield Step(f"Blocked by {each.name}. {blocker_advice(each)}", each.location)
    if most and len(blockers) > most:
        yield Step(f"And {count(len(blockers) - most, 'more blocker')}.")


def _sources(group: TaskGroup) -> Iterator[Step]:
    sentences = list(blocking_sources(group.blockers))
    yield from map(Step, sentences[:_FEW])
    if len(sentences) > _FEW:
        yield Step(f"And by {count(len(sentences) - _FEW, 'other module')}.")

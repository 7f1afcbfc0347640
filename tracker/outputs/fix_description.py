"""What `fix` did and left, as Markdown for a terminal and for a pull request's description."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from tracker.model.fix_result import FixResult, Status, TaskResult
from tracker.model.phrases import count, some
from tracker.model.tasks import Blocker, Edit
from tracker.model.usage import Location
from tracker.outputs.coverage import coverage_line
from tracker.outputs.grouping import group_unresolved, grouped
from tracker.outputs.markdown_text import code, fenced, prose
from tracker.outputs.task_groups import unblocking_advice
from tracker.outputs.wording import blocker_advice

_STATUSES: dict[Status, str] = {
    "done": "done",
    "partial": "partly done",
    "held-back": "held back",
    "manual": "manual",
    "blocked": "blocked",
    "refused": "refused",
}
_FEW = 3
_MOST_LINES = 40
# GitHub refuses a description of more than 65,536 characters.
_ROOM_FOR_LEFT = 30_000


def describe_fix(result: FixResult, *, everything: bool = False) -> Iterator[str]:
    """Yield lines. With `everything`, no list is cut short."""
    return _Description(result, everything).lines()


class _Description:
    def __init__(self, result: FixResult, everything: bool) -> None:
        self._result = result
        self._everything = everything

    def lines(self) -> Iterator[str]:
        result = self._result
        made = [edit for each in result.tasks for edit in each.made]
        done = [each for each in result.tasks if each.status == "done"]
        yield from self._headline(made)
        yield from _section("Done", self._cut(self._titles(done)))
        safe_edits, unsafe = ([e for e in made if e.safety == each] for each in ("safe", "unsafe"))
        yield from _section("To review", self._cut(self._edits(unsafe), 3 * _MOST_LINES))
        yield from _section("Safe edits", self._cut(self._edits(safe_edits)))
        yield from _section("Left to do", self._left())
        yield from _section("Next steps", self._cut(self._follow_ups()))
        yield from _section("Verification", self._cut(self._verifications()))
        yield from _section("Not checked", self._cut(self._unresolved()))
        yield from (f"\n{prose(note)}" for note in result.notes)
        yield f"\n{coverage_line(result.coverage)}"

    def _headline(self, made: Sequence[Edit]) -> Iterator[str]:
        result = self._result
        if not result.tasks:
            yield "## aztrack fix: no tasks" + (
                "" if result.coverage.complete else " in what was read"
            )
            return
        statuses = Counter(each.status for each in result.tasks)
        done = statuses.pop("done", 0)
        yield f"## aztrack fix: {done} of {count(len(result.tasks), 'task')} done\n"
        edits = len({(edit.location.file, edit.location.line, edit.summary) for edit in made})
        changed = f"{count(edits, 'edit')} in {count(len(result.files), 'file')}"
        if not result.files:
            summary = "No file is changed."
        elif not edits:
            locks = count(len(result.files), "lock file")
            summary = f"Updated {locks}." if result.written else f"The patch updates {locks}."
        elif result.written:
            summary = f"Made {changed}."
        else:
            summary = f"Nothing is written. The patch makes {changed}."
        left = [
            f"{statuses[status]} {word}" for status, word in _STATUSES.items() if statuses[status]
        ]
        yield f"{summary} Not done: {', '.join(left)}." if left else summary

    def _titles(self, tasks: Iterable[TaskResult]) -> Iterator[str]:
        for alike in grouped(tasks, lambda each: each.task.shared_title).values():
            yield f"- {prose(_title(alike))}{_due(alike)}: {self._roots(alike)}"

    def _edits(self, edits: Iterable[Edit], label: bool = False) -> Iterator[str]:
        for (safety, summary), alike in grouped(edits, lambda e: (e.safety, e.summary)).items():
            lead = f"({safety}) " if label else ""
            places = self._places(edit.location for edit in alike)
            snippets = list(dict.fromkeys(edit.snippet for edit in alike if edit.snippet))
            blocks = "".join(map(fenced, snippets if self._everything else snippets[:_FEW]))
            more = 0 if self._everything else len(snippets) - _FEW
            rest = f"\n\n  `--all` shows {count(more, 'more snippet')}." if more > 0 else ""
            yield f"- {lead}{prose(summary)}\n  {places}{blocks}{rest}"

    def _left(self) -> Iterator[str]:
        left = [each for each in self._result.tasks if each.status != "done"]
        left.sort(key=lambda each: list(_STATUSES).index(each.status))
        groups = [*grouped(left, lambda r: (r.status, r.task.shared_title, r.reasons)).values()]
        room = _ROOM_FOR_LEFT
        for number, alike in enumerate(groups):
            section = "\n".join(self._task(alike))
            if (room := room - len(section)) < 0 and number and not self._everything:
                rest = [each for tasks in groups[number:] for each in tasks]
                yield f"\n`--all` shows {count(len(rest), 'more task')}: {self._roots(rest)}"
                return
            yield f"\n{section}" if number else section

    def _task(self, alike: Sequence[TaskResult]) -> Iterator[str]:
        first = alike[0]
        owners = list(dict.fromkeys(code(owner) for each in alike for owner in each.task.owners))
        yield f"#### {_STATUSES[first.status].capitalize()}: {prose(_title(alike))}\n"
        about = f"In {self._roots(alike)}{_due(alike)}"
        yield f"{about}{f', for {self._some(owners)}' if owners else ''}."
        yield prose(" ".join(first.reasons))
        blockers = [blocker for each in alike for blocker in each.task.blockers]
        edits = [edit for each in alike for edit in each.left]
        if not self._everything:  # The reasons and "Not checked" tell of what was not read.
            unread = {place.location.own for place in self._result.unresolved}
            edits = [edit for edit in edits if edit.replacements or edit.location not in unread]
        # A safe edit of a task that got none is made as soon as the task can be done.
        waiting = [] if self._everything or first.made else [e for e in edits if e.safety == "safe"]
        if first.status == "blocked" and not self._everything:
            waiting = [edit for edit in edits if edit.safety != "manual"]
        skipped = set(waiting)
        shown = self._edits((edit for edit in edits if edit not in skipped), label=True)
        items = [*self._cut(self._blockers(blockers)), *self._cut(shown)]
        if skipped:
            items.append(
                f"- `fix` can then make {count(len(skipped), 'more edit' if items else 'edit')}."
            )
        yield from ("", *items) if items else ()

    def _blockers(self, blockers: Iterable[Blocker]) -> Iterator[str]:
        for related in grouped(blockers, _remedy).values():
            kinds = [*grouped(related, lambda each: (each.name, each.summary)).values()]
            together = len(kinds) > 1 and not self._everything
            for alike in [related] if together else kinds:
                text = _of_one_repository(alike) if together else _of_one_module(alike[0])
                yield f"- (blocker) {text}\n  {self._places(each.location for each in alike)}"

    def _follow_ups(self) -> Iterator[str]:
        steps = [(text, each) for each in self._result.tasks for text in each.follow_ups]
        locks = {
            (text, each.task.id): f"Run `{lock.command}` and commit the lock file."
            for text, each in steps
            if (lock := each.task.lock_update) and text == lock.follow_up
        }
        if len(locks) > 1:
            steps.sort(key=lambda step: (step[0], step[1].task.id) in locks)
            steps = [(locks.get((text, each.task.id), text), each) for text, each in steps]
        for text, alike in grouped(steps, lambda step: step[0]).items():
            tasks = [each for _, each in alike]
            named = all(f"{each.task.root}/" in text or each.task.root == "." for each in tasks)
            named |= text.startswith("Regenerate ")  # It names its file, whichever roots need that.
            yield f"- {prose(text)}" + ("" if named else f"\n  In {self._roots(tasks)}")

    def _verifications(self) -> Iterator[str]:
        for verification, alike in grouped(self._result.tasks, lambda r: r.verification).items():
            if verification:
                detail = (
                    "" if verification.result == "failed" else f" ({prose(verification.detail)})"
                )
                yield f"- {verification.result.capitalize()}{detail}: {self._roots(alike)}"

    def _unresolved(self) -> Iterator[str]:
        for group in group_unresolved(self._result.unresolved):
            places = self._places(place.location for place in group.places)
            yield f"- {prose(group.reason)}: {places}"

    def _roots(self, tasks: Iterable[TaskResult]) -> str:
        roots = list(dict.fromkeys(code(each.task.place) for each in tasks))
        return some(roots, None if self._everything else 30)

    def _places(self, places: Iterable[Location]) -> str:
        lines = sorted({(at.own.file, at.own.line) for at in places})
        return self._some([code(f"{file}:{line}") for file, line in lines])

    def _some(self, names: Sequence[str]) -> str:
        return some(names, None if self._everything else _FEW)

    def _cut(self, items: Iterable[str], most: int = _MOST_LINES) -> list[str]:
        listed = list(items)
        if self._everything or len(listed) <= most + 1:
            return listed
        return [*listed[:most], f"- `--all` shows {len(listed) - most} more."]


def _remedy(blocker: Blocker) -> tuple[str, str | None, bool]:
    return blocker.repository, blocker.unblocked_by, blocker.none_works


def _of_one_module(blocker: Blocker) -> str:
    return f"{code(blocker.name)}: {prose(blocker_advice(blocker))}"


def _of_one_repository(blockers: Sequence[Blocker]) -> str:
    first, calls = blockers[0], len({each.location.position for each in blockers})
    text = f"{code(first.repository)}, in {count(calls, 'call')}, which `--all` lists."
    if allowed := list(dict.fromkeys(code(b.constraint) for b in blockers if b.constraint)):
        who = "They allow" if all(each.constraint for each in blockers) else "Some allow"
        text += f" {who} only {' or '.join(allowed[:_FEW])}"
        text += ", among other ranges." if len(allowed) > _FEW else "."
    return f"{text} {prose(unblocking_advice(blockers))}"


def _due(alike: Sequence[TaskResult]) -> str:
    days = [(each.task.due, each.task.due_text) for each in alike if each.task.due]
    return f", due {min(days)[1]}" if days else ""


def _title(alike: Sequence[TaskResult]) -> str:
    same = len({each.task.title for each in alike}) == 1
    return alike[0].task.title if same else alike[0].task.shared_title


def _section(title: str, lines: Iterable[str]) -> Iterator[str]:
    if listed := list(lines):
        yield f"\n### {title}\n"
        yield from listed

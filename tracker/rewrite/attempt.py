"""Making the tasks' edits in memory, round by round, until the plan has no more."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tracker.analysis.pins import RootPins
from tracker.model.phrases import count, some
from tracker.model.tasks import Edit, Task
from tracker.rewrite.drafts import BadEdit, Draft, Splice
from tracker.rewrite.editable import Editable
from tracker.rewrite.hcl_layout import HCL, adds_faults, realignment
from tracker.rewrite.roots import Root, Roots
from tracker.rewrite.work import Planned, Stop, Work, moves

_MOST_ROUNDS = 8
_Round = dict[Path, dict[Splice, list[Work]]]
"""The splices of one round, by file, each with the tasks that want it."""


@dataclass(frozen=True)
class Choice:
    """Which tasks and edits the user asked for."""

    takes: Callable[[Task], bool]
    unsafe: bool


class Attempt:
    """One try at all the tasks that are not stopped. It adds to `stops`, which are by task id."""

    def __init__(
        self, roots: Roots, editable: Editable, choice: Choice, stops: dict[str, Stop]
    ) -> None:
        self._roots = roots
        self._editable = editable
        self._choice = choice
        self.stops = stops
        self.drafts: dict[Path, Draft] = {}
        self.work: dict[str, Work] = {}
        """By task id, stopped tasks included."""
        self.after: dict[str, Root] = {}
        """The roots that an edit or a new pin concerns, as they are judged now."""
        self.must_retry = False
        """True once a task that has made edits is stopped. Another attempt must do without it."""
        self._run()

    @property
    def active(self) -> list[Work]:
        return [work for work in self.work.values() if work.task.id not in self.stops]

    @property
    def contents(self) -> dict[Path, bytes]:
        return {path: draft.content for path, draft in self.drafts.items()}

    def files_of(self, work: Work) -> set[Path]:
        return {path for edit, _ in work.made for path, _ in self._splices(edit)}

    def has_made(self, edit: Edit) -> bool:
        """Whether any task has made an edit that was planned for the files on disk, as no safer one."""
        return any(
            (made.replacements, made.safety) == (edit.replacements, edit.safety)
            for work in self.active
            for made, _ in work.made
        )

    def has_replaced(self, edit: Edit) -> bool:
        """Whether other edits gave new text to exactly the places that this one is for."""
        made = (each for work in self.active for made, _ in work.made for each in made.replacements)
        places = {(each.file, each.start, each.end) for each in made if each.start < each.end}
        return all((each.file, each.start, each.end) in places for each in edit.replacements)

    def text(self, name: str) -> str | None:
        """Return a file's text if it has been edited."""
        draft = self.drafts.get(self._editable.path(name))
        return draft.text if draft else None

    def stop(self, work: Work, stop: Stop) -> None:
        self.stops.setdefault(work.task.id, stop)
        self.must_retry |= bool(work.made or work.target)

    def _run(self) -> None:
        judged, pins = self._roots.on_disk, self._pins()
        for _ in range(_MOST_ROUNDS):
            plans = [plan for root in judged.values() for plan in self._plans(root)]
            self._stop_conflicting(plans)
            splices: _Round = defaultdict(lambda: defaultdict(list))
            for work, edits in plans:
                if work.task.id not in self.stops:
                    self._add(work, edits, splices)
            for path, of_file in splices.items():
                self._apply(path, of_file)
            pins, earlier = self._pins(), pins
            if self.must_retry or (not splices and pins == earlier):
                return
            self.after = self._roots.edited(self.contents, *pins)
            names = {work.root for work in self.active}
            judged = {name: root for name, root in self.after.items() if name in names}
        for work in (work for work, edits in plans if edits):
            self.stop(work, Stop("refused", "Its edits call for further edits without end."))

    def _pins(self) -> tuple[RootPins, RootPins]:
        """Return the releases to judge the roots as, and their targets.

        An edit that is waiting may be planned only on the way to the target, as an old default is.
        """
        pins, targets = {}, {}
        for work in self.active:
            if work.target:
                key = work.task.root, work.task.tool, work.task.package
                pins[key] = (work.task.from_version if work.waiting else None) or work.target
                targets[key] = work.target
        return pins, targets

    def _plans(self, root: Root) -> Iterator[tuple[Work, list[Edit]]]:
        """Yield the edits to make in a root in this round."""
        if behind := [work for work in self.active if work.root == root.name and work.waiting]:
            for work in behind:
                yield work, self._planned_again(work, root)
            return
        for task in filter(self._choice.takes, root.tasks):
            if task.id not in self.work:
                manual = [self._planned(edit) for edit in task.edits if edit.safety == "manual"]
                self.work[task.id] = Work(task, root.name, manual=manual)
            work = self.work[task.id]
            if task.id in self.stops:
                continue
            held = self._held(task.edits)
            if stop := self._why_not(task, root, held, moves(task) or moves(work.task)):
                self.stop(work, stop)
                continue
            work.held = held
            yield work, [edit for edit in task.edits if edit.replacements and edit not in held]

    def _planned_again(self, work: Work, root: Root) -> list[Edit]:
        waiting = {(edit.location.address, edit.summary) for edit, _ in work.waiting}
        edits = [edit for task in root.tasks if task.id == work.task.id for edit in task.edits]
        again = {edit: (edit.location.address, edit.summary) for edit in edits if edit.replacements}
        work.dropped += (
            each
            for each in work.waiting
            if (each.edit.location.address, each.edit.summary) not in again.values()
        )
        work.waiting = []
        held = self._held(edits)
        return [edit for edit, key in again.items() if key in waiting and edit not in held]

    def _held(self, edits: Sequence[Edit]) -> dict[Edit, Stop]:
        """Return the edits that are not to be made, and with them the rest of their declarations'."""
        held = {}
        for edit in edits:
            reasons = (self._editable.why_not(each.file) for each in edit.replacements)
            if reason := next(filter(None, reasons), None):
                held[edit] = Stop("refused", f"It needs an edit that is never made: {reason}.")
            elif edit.safety == "unsafe" and not self._choice.unsafe:
                held[edit] = Stop("held-back", "It takes unsafe edits, which --unsafe makes.")
        by_address = {edit.location.address: stop for edit, stop in held.items()}
        others = (e for e in edits if e.replacements and e.location.address in by_address)
        return {edit: by_address[edit.location.address] for edit in others} | held

    def _why_not(self, task: Task, root: Root, held: dict[Edit, Stop], moving: bool) -> Stop | None:
        if task.blockers:
            return Stop("blocked", "It is blocked by code that the team cannot edit.")
        on_disk = self._roots.on_disk[root.name]
        if broken := sorted({place.location.file for place in on_disk.unresolved if place.broken}):
            return Stop("refused", f"The root has a file that cannot be read: {some(broken, 3)}.")
        required = on_disk.requirements.get(task.root)
        unread = sorted({part.location.file for part in required.unread}) if required else []
        rest = [file for file in unread if self._editable.is_beside_paths(file)]
        if moving and rest:
            reason = f"Only part of the root was given, without {some(rest, 3)}. Give its folder."
            return Stop("refused", reason)
        if not (moving and held):
            return None
        # Half a move can validate and yet behave differently, as without an old default written out.
        if refused := [stop for stop in held.values() if stop.status == "refused"]:
            return refused[0]
        unsafe = count(sum(edit.safety == "unsafe" for edit in held), "unsafe edit")
        return Stop(
            "held-back", f"The upgrade takes {unsafe}. With --unsafe it is made as a whole."
        )

    def _stop_conflicting(self, plans: Sequence[tuple[Work, list[Edit]]]) -> None:
        """Stop the moves that need different text in one place, since their targets differ."""
        wanted: dict[tuple[Path, int, int], list[tuple[str, Task, Work]]] = defaultdict(list)
        for work, edits in plans:
            for edit in edits if moves(work.task) else ():
                for path, (start, end, text) in self._splices(edit):
                    if start < end:
                        wanted[path, start, end].append((text, work.task, work))
        for (path, _, _), claims in wanted.items():
            for text, task, work in claims if len({text for text, _, _ in claims}) > 1 else ():
                others = (t for other, t, _ in claims if other != text and t.root != task.root)
                if other := next((t for t in others if t.to_version != task.to_version), None):
                    reason = (
                        f"It shares {self._editable.name(path)} with {other.root}, which needs other "
                        f"text there for {other.to_version}. Move both to one release with --upgrade-to."
                    )
                    self.stop(work, Stop("refused", reason))

    def _add(self, work: Work, edits: Sequence[Edit], splices: _Round) -> None:
        work.target = work.task.to_version
        # An edit that deletes or moves text goes before those inside that text.
        for edit in sorted(edits, key=lambda e: -max(r.end - r.start for r in e.replacements)):
            own = self._splices(edit)
            overlaps = [
                (splice, other)
                for path, splice in own
                for other in splices.get(path, ())
                if splice.clashes_with(other)
            ]
            if not overlaps or all(splice in splices.get(path, ()) for path, splice in own):
                for path, splice in own:
                    splices[path][splice].append(work)
                work.made.append(self._planned(edit))
            elif {splice for _, splice in own} != {
                s for s, other in overlaps if _deletes(other, s)
            }:
                work.waiting.append(self._planned(edit))

    def _apply(self, path: Path, splices: dict[Splice, list[Work]]) -> None:
        before = self._draft(path)
        try:
            draft = before.edited(splices)
            if path.name.lower().endswith(HCL):
                if adds_faults(before.text, draft.text):
                    raise BadEdit("would no longer be valid HCL")
                if spacing := realignment(before.text, draft.text):
                    draft = draft.edited(spacing)
        except BadEdit as error:
            for work in (work for wanting in splices.values() for work in wanting):
                self.stop(work, Stop("refused", f"{self._editable.name(path)} {error}."))
        else:
            self.drafts[path] = draft

    def _splices(self, edit: Edit) -> list[tuple[Path, Splice]]:
        return [
            (self._editable.path(each.file), Splice(each.start, each.end, each.text))
            for each in edit.replacements
        ]

    def _draft(self, path: Path) -> Draft:
        return self.drafts.get(path) or self._editable.original(path)

    def _planned(self, edit: Edit) -> Planned:
        return Planned(edit, self.text(edit.location.file))


def _deletes(deletion: Splice, other: Splice) -> bool:
    return not deletion.text and deletion.start <= other.start and other.end <= deletion.end

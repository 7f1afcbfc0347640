"""Saying of each task whether it is done, and what is left of it."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from tracker.model.fix_result import Status, TaskResult
from tracker.model.phrases import count, some
from tracker.model.rulebook import rule_named
from tracker.model.tasks import Edit, Task
from tracker.model.usage import NOT_FETCHED, REMOTE_MODULE, Unresolved
from tracker.readers.terraform.files import CODE, LOCK_FILE
from tracker.rewrite.attempt import Attempt
from tracker.rewrite.drafts import moved_line
from tracker.rewrite.editable import Editable
from tracker.rewrite.roots import Root
from tracker.rewrite.verify import Verifier
from tracker.rewrite.work import Planned, Work, moves


class Outcomes:
    def __init__(
        self, attempt: Attempt, editable: Editable, verifier: Verifier, *, upgrade_only: bool
    ) -> None:
        self._attempt = attempt
        self._editable = editable
        self._verifier = verifier
        self._upgrade_only = upgrade_only

    def of(self, work: Work, on_disk: Root) -> TaskResult:
        task = work.task
        verification = self._verifier.verifications.get(task.id)
        if stop := self._attempt.stops.get(task.id):
            left = self._placed(Planned(edit, None) for edit in task.edits)
            failed = verification if verification and verification.result == "failed" else None
            return TaskResult(task, stop.status, (stop.reason,), left=left, verification=failed)
        root = self._attempt.after.get(work.root, on_disk)
        made, left = self._placed(work.made), self._left(work, root)
        relocked = self._editable.path(f"{task.root}/{LOCK_FILE}") in self._verifier.locks
        steps = [edit for edit in left if _is_lock_step(edit, task, root, relocked=relocked)]
        left = tuple(edit for edit in left if edit not in steps)
        reasons = (*self._unfinished(work, root, left), *self._not_judged(work, root))
        status: Status = "done"
        if reasons:
            held = (stop.status for stop in work.held.values())
            status = "partial" if made else next(held, "manual")
        follow_ups = list(task.follow_ups) if made or not left else []
        if lock := task.lock_update:
            if relocked:
                follow_ups = [each for each in follow_ups if each != lock.follow_up]
            elif steps and (made or not left) and lock.follow_up not in follow_ups:
                follow_ups.append(lock.follow_up)
        return TaskResult(task, status, reasons, made, left, tuple(follow_ups), verification)

    def _left(self, work: Work, root: Root) -> tuple[Edit, ...]:
        """A manual edit stays even if it is not planned again: the target alone may not show the need."""
        now = [edit for task in root.tasks if task.id == work.task.id for edit in task.edits]
        later = [edit for edit, text in work.made if text is not None]
        redone = {edit.location.address for edit in (*now, *later)}
        dropped = [
            each
            for each in work.dropped
            if each.edit.location.address not in redone
            and not self._attempt.has_replaced(each.edit)
        ]
        earlier = self._placed((*work.manual, *dropped))
        places = {(edit.location.file, edit.location.line) for edit in earlier}
        said = {(edit.location.address, edit.summary) for edit in earlier}
        added = (
            edit
            for edit in now
            if edit.replacements
            or not (
                (edit.location.file, edit.location.line) in places
                or (edit.location.address, edit.summary) in said
            )
        )
        return tuple(sorted((*earlier, *added), key=lambda edit: edit.location))

    def _unfinished(self, work: Work, root: Root, left: tuple[Edit, ...]) -> Iterator[str]:
        task = work.task
        yield from dict.fromkeys(stop.reason for stop in work.held.values())
        unread = {(at.file, at.line) for at in (p.location.own for p in _unread(root))}
        rest = [edit for edit in left if (edit.location.file, edit.location.line) not in unread]
        if by_hand := sum(edit not in work.held for edit in rest):
            yield f"{count(by_hand, 'edit')} must be made by hand."
        ids = {id for each in root.tasks if each.id == task.id for id in each.findings}
        remaining = [found for found in root.findings if found.id in ids]
        refusals = [found for found in remaining if rule_named(found.rule).refusal]
        if not left and (unended := refusals if self._upgrade_only else remaining):
            yield f"It still has a finding: {unended[0].message}"
        if refusals and (work.made or not left):
            yield "The root will not validate until the rest is done."
        elif rest and work.made and moves(task):
            yield "Do the rest before you apply: the root may not validate, or may behave differently."

    def _not_judged(self, work: Work, root: Root) -> Iterator[str]:
        if any(place.reason == REMOTE_MODULE for place in _unread(root)):
            can_fetch = any(NOT_FETCHED in place.detail for place in root.unresolved)
            hint = " (see --fetch-modules)" if can_fetch else ""
            yield f"Remote modules could not be read{hint}, so more may be needed."
        places = [place for place in _unread(root) if place.reason != REMOTE_MODULE]
        if said := list(
            dict.fromkeys(f"{p.location.file}:{p.location.line} ({p.reason})" for p in places)
        ):
            yield f"Some of the root could not be read, so more may be needed: {some(said, 2)}."
        folder = self._editable.path(work.task.root)
        own = (path for path in root.files if path.parent == folder and path.name.endswith(CODE))
        # What Terragrunt generates was read from its block, and need not be on disk.
        generated = (required := root.requirements.get(work.task.root)) and required.terragrunt
        skipped = sorted(self._editable.name(p) for p in own if not self._editable.is_scanned(p))
        if skipped and not generated:
            yield f"Some of the root was left out, so more may be needed: {some(skipped, 3)}."

    def _placed(self, edits: Iterable[Planned]) -> tuple[Edit, ...]:
        """Give each edit the line that its place has in the edited file."""
        placed = []
        for edit, text in edits:
            at = edit.location
            if final := self._attempt.text(at.file):
                text = text or self._editable.original(self._editable.path(at.file)).text
                at = replace(at, line=moved_line(at.line, text, final), span=None)
            placed.append(replace(edit, location=at))
        return tuple(dict.fromkeys(placed))


def _unread(root: Root) -> list[Unresolved]:
    return [place for place in root.unresolved if not place.only_version]


def _is_lock_step(edit: Edit, task: Task, root: Root, *, relocked: bool) -> bool:
    """Regenerating a lock file is a next step, and no work that is left, once `init` insists on it."""
    is_about_lock = edit.location.file.endswith(LOCK_FILE)
    return is_about_lock and (relocked or root.lock_is_behind(task))

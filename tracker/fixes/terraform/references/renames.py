"""Following a reference to where its attribute is in a release."""

from itertools import pairwise, takewhile

from tracker.analysis.incompatibilities.reference_paths import failures
from tracker.analysis.incompatibilities.references import Read
from tracker.fixes.terraform.references.changed_types import convert
from tracker.fixes.terraform.references.old_values import Wrapper, old_value
from tracker.fixes.terraform.references.rewrite import NOT_PLAIN, SHARED, Rewrite, end_of
from tracker.fixes.terraform.references.successors import ToItems, step_for_missing
from tracker.fixes.terraform.removed_arguments import NO_SUCCESSOR
from tracker.fixes.terraform.steps import Delete, Extract, Move
from tracker.fixes.terraform.steps import Step as UpgradeStep
from tracker.fixes.terraform.upgrade import Upgrade
from tracker.model.references import Step, path_of

_WRITTEN = ("name", "index", "splat")


def rewrite_of(read: Read, upgrade: Upgrade) -> Rewrite:
    """It has no actions where the reference's own text can stay."""
    return _Rewriter(read, upgrade).run()


class _Rewriter:
    def __init__(self, read: Read, upgrade: Upgrade) -> None:
        self._read = read
        self._usage, self._reference = read
        self._upgrade = upgrade
        self._timeline = upgrade.timeline
        self._ignored = self._reference.kind == "ignore_changes"
        self._rewrite = Rewrite()
        self._own_from = 0
        """The first of the new steps that the reference's own text takes."""

    def run(self) -> Rewrite:
        rewrite = self._rewrite
        if self._follow_renames():
            for failure in failures(self._timeline, rewrite.steps):
                is_own = failure.position >= self._own_from
                if failure.type and is_own and failure.releases.overlaps(self._upgrade.target):
                    convert(rewrite, failure, self._read, self._upgrade)
        if self._reference.shared and rewrite.pieces:
            rewrite.doubts.append(SHARED)
        return rewrite

    def _follow_renames(self) -> bool:
        """Returns False if what follows a step is no longer what the schema describes."""
        steps = self._reference.steps
        for n, step in enumerate(steps):
            if n == self._reference.inherited:
                self._own_from = len(self._rewrite.steps)
            path = path_of(steps[: n + 1])
            gone = step.kind == "name" and self._timeline.having_attribute(path)
            if not gone or not self._timeline.lacking_attribute(path).overlaps(
                self._upgrade.target
            ):
                self._rewrite.steps.append(step)
            elif not self._replace(n, self._step_for(path, step)):
                return False
        return True

    def _step_for(self, path: str, step: Step) -> UpgradeStep:
        change = step_for_missing(self._upgrade, path, self._read)
        beside = path_of((*self._rewrite.steps, step))
        if not isinstance(change, Move) and self._timeline.attribute(beside, self._upgrade.target):
            return Move(path=path, to=beside)  # Only the block around it was renamed.
        return change

    def _replace(self, n: int, change: UpgradeStep) -> bool:
        own = n >= self._reference.inherited
        if not isinstance(change, Move):
            if own:
                self._without_successor(n, change)
            return False
        new = self._timeline.attribute(change.to, self._upgrade.target)
        names_only = self._reference.kind != "read"
        around = Wrapper() if names_only else old_value(change, new.type if new else "")
        kept, added = self._path_to(change.to)
        replaced = [*self._rewrite.steps[kept:], self._reference.steps[n]]
        self._rewrite.steps[kept:] = added
        unchanged = around == Wrapper() and [s.name for s in replaced] == [s.name for s in added]
        if own and not unchanged:
            self._write(n, change, around, replaced, added, is_own=kept >= self._own_from)
        return around == Wrapper()

    def _path_to(self, path: str) -> tuple[int, list[Step]]:
        """Return how many of the steps so far lead towards a path, and the steps that complete it."""
        steps, names = self._rewrite.steps, path.split(".")
        named = [n for n, step in enumerate(steps) if step.kind == "name"]
        pairs = zip(named, names[:-1], strict=False)
        alike = len(list(takewhile(lambda pair: steps[pair[0]].name == pair[1], pairs)))
        added = [Step("name", names[alike])]
        for name in names[alike + 1 :]:
            added += [Step("index", "0"), Step("name", name)]
        return named[alike] if alike < len(named) else len(steps), added

    def _write(
        self,
        n: int,
        change: Move,
        around: Wrapper | None,
        replaced: list[Step],
        added: list[Step],
        *,
        is_own: bool,
    ) -> None:
        rewrite, reference = self._rewrite, self._reference
        shown = f"{around.before}{change.to}{around.after}" if around else change.to
        where = "in ignore_changes, replace" if self._ignored else "replace the reference to"
        rewrite.actions.append(f"{where} {change.path} with {shown}")
        rewrite.successor = rewrite.successor or change.to
        if around is None:
            return self._rewrite.give_up("it holds the value in another form")
        rewrite.doubts += filter(None, [change.doubt, around.doubt])
        if around.fails_on_null and self._may_be_null(change):
            rewrite.doubts.append(f"this fails where {change.to} is null")
        first, last = replaced[0].span, replaced[-1].span
        moved = len(replaced) > 1 or len(added) > 1
        followed = n + 1 < len(reference.steps) and reference.steps[n + 1].kind in _WRITTEN
        if (
            not (first and last and is_own)
            or ((moved or around != Wrapper()) and any(step.quoted for step in replaced))
            or (moved and not self._are_lists(change.to, replaced, added))
            or (around.after.startswith("[*]") and followed)
        ):
            return self._rewrite.give_up(NOT_PLAIN)
        if len(added) > 1 and not self._ignored:
            rewrite.doubts.append("it is now inside a block, which may be absent")
        text = "".join(f".{s.name}" if s.kind == "name" else "[0]" for s in added)[1:]
        rewrite.replace_from(first, last, text)
        rewrite.wrap(reference, around.before, end_of(last), around.after)
        return None

    def _may_be_null(self, change: Move) -> bool:
        new = self._upgrade.schema(change.to)
        if new is None or new.block or new.required or new.computed or new.default is not None:
            return False
        return not any(each.path in (change.path, change.to) for each in self._usage.settings)

    def _are_lists(self, path: str, replaced: list[Step], added: list[Step]) -> bool:
        """Whether the path leaves and enters only blocks of which an index takes one."""
        names = path.split(".")
        entered = (".".join(names[:-n]) for n in range(1, len(added) // 2 + 1))
        blocks = (self._timeline.attribute(each, self._upgrade.target) for each in entered)
        return all(block and block.type == "list" for block in blocks) and all(
            step.kind == "name" or step.name == "0" for step in replaced
        )

    def _without_successor(self, n: int, change: UpgradeStep) -> None:
        rewrite, steps = self._rewrite, self._reference.steps
        if isinstance(change, ToItems) and not self._ignored:
            return self._to_item(change, steps[n : n + 2])
        doubt = change.doubt
        if isinstance(change, Delete):
            doubt = change.otherwise or NO_SUCCESSOR
        elif isinstance(change, Extract):
            doubt = f"{change.resource}, a resource of its own, replaces it"
        exported = not self._timeline.listing(change.path)
        if self._ignored and (exported or doubt == NO_SUCCESSOR):
            rewrite.actions.append(f"remove {change.path} from ignore_changes")
            rewrite.drop = True
            if not (exported or (isinstance(change, Delete) and change.only is None)):
                rewrite.doubts.append("if another argument took its place, that is not ignored")
            return None
        what = "the entry of ignore_changes for" if self._ignored else "the reference to"
        rewrite.actions.append(f"rewrite {what} {change.path}")
        return self._rewrite.give_up(doubt or "another argument now says this")

    def _to_item(self, change: ToItems, steps: tuple[Step, ...]) -> None:
        for name, index in pairwise(steps):
            item = {str(n): item for n, item in enumerate(change.items)}.get(index.name)
            if item and index.kind == "index" and name.span and index.span and not name.quoted:
                action = f"replace the reference to {change.path}[{index.name}] with {item}"
                self._rewrite.actions.append(action)
                self._rewrite.replace_from(name.span, index.span, item)
                self._rewrite.doubts += filter(None, [change.doubt])
                return
        self._rewrite.actions.append(f"rewrite the reference to {change.path}")
        self._rewrite.give_up(change.otherwise)

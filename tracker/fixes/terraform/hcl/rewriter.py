"""Going through one declaration, and drafting an edit for each step that applies to it."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from tracker.analysis.incompatibilities import Incompatibility
from tracker.fixes.terraform.hcl import arguments, blocks, declarations, images, refused_values
from tracker.fixes.terraform.hcl.bodies import Body, Item
from tracker.fixes.terraform.hcl.drafts import Draft, joined
from tracker.fixes.terraform.hcl.expressions import Expr, Unwritable
from tracker.fixes.terraform.hcl.required_groups import keep_the_last_of_a_group
from tracker.fixes.terraform.hcl.site import Destination, Frame, Site
from tracker.fixes.terraform.hcl.values import or_else, unless_null
from tracker.fixes.terraform.removed_arguments import members_of
from tracker.fixes.terraform.steps import (
    Delete,
    Extract,
    Move,
    Prefix,
    Retype,
    Revalue,
    Set,
    Step,
    Switch,
    ToAttribute,
    ToBlocks,
    ToId,
    ToImage,
    hcl_literal,
)
from tracker.fixes.terraform.wording import by_hand
from tracker.model.locations import Position
from tracker.model.usage import Location
from tracker.readers.terraform.arguments import META_ARGUMENTS
from tracker.readers.terraform.hcl.syntax import Block

ABOUT_A_BLOCK = ("required", "one-of")
"""The kinds of break whose place is the block in which something is missing."""


class Rewriter:
    def __init__(self, site: Site) -> None:
        self._site, self._upgrade = site, site.upgrade
        self._drafts: list[Draft] = []
        self._frames: list[Frame] = []
        self._done: set[tuple[Body, str]] = set()
        self.handled: set[Position] = set()
        """The places that the drafts account for."""

    def drafts(self, parts: list[Block]) -> list[Draft]:
        """`parts` are the declaration and the blocks that override it."""
        if not self._upgrade.timeline.present.overlaps(self._upgrade.target):
            self._whole_declaration()
            self.handled = set(self._site.evidence.places)
            return self._drafts
        for part in parts:
            self._walk(Frame(Body(part)))
        tops = [frame for frame in self._frames if frame.outer is None]
        for frame in self._frames:
            if frame.outer or frame is tops[0]:
                self._left_out(frame, [frame] if frame.outer else tops)
        self._complete_new_blocks()
        keep_the_last_of_a_group(self._site, tops[0], self._drafts)
        manual = [d for d in self._drafts if any(step.safety == "manual" for step in d.steps)]
        return manual + joined(draft for draft in self._drafts if draft not in manual)

    @contextmanager
    def _step(self, step: Step, location: Location, draft: Draft | None = None) -> Iterator[Draft]:
        """Add a step to a draft, or to a new one. It turns manual if it cannot be written."""
        if draft is None:
            self._drafts.append(draft := Draft(location))
        position = len(draft.steps)
        draft.steps.append(step)
        try:
            yield draft
        except Unwritable as reason:
            draft.steps[position] = by_hand(step, str(reason))

    def _whole_declaration(self) -> None:
        step = self._upgrade.of_resource()
        with self._step(step, self._site.evidence.location) as draft:
            if isinstance(step, Retype) and step.safety != "manual":
                declarations.retype_data_source(self._site, step, draft)

    def _walk(self, frame: Frame) -> None:
        self._frames.append(frame)
        items = [i for i in frame.body.items if frame.outer or i.name not in META_ARGUMENTS]
        # A block is switched once its other changes are drafted.
        for item in sorted(items, key=lambda item: item.name == "enabled"):
            path = frame.path(item.name)
            self.handled.add(item.location.position)
            if self._upgrade.lacks(path) and (frame.draft or self._upgrade.old_schema(path)):
                self._removed(frame, item, self._upgrade.of_argument(path))
                source = item.place.source
                ends = source.position(item.start), source.position(item.end)
                self.handled |= self._site.evidence.places_within(source.name, *ends)
                continue
            for found in self._breaks(item.location, about_block=False):
                self._apply(frame, item, self._upgrade.step_for(found))
            if item.block and (not item.is_dynamic or item.outer.get("content")):
                self._walk(Frame(item.body, path, path, item, frame))

    def _breaks(self, location: Location, *, about_block: bool) -> list[Incompatibility]:
        found = self._site.evidence.breaks.get(location.position, ())
        return [each for each in found if (each.kind in ABOUT_A_BLOCK) == about_block]

    def _removed(self, frame: Frame, item: Item, step: Step) -> None:
        if (
            not item.block
            and item.value.is_null
            and not isinstance(step, Move | Switch | Prefix | ToImage)
        ):
            step = Delete(path=frame.path(item.name))
        if not item.block or isinstance(step, ToAttribute | Extract):
            self._apply(frame, item, step)
            return
        with self._step(step, item.location, frame.draft) as draft:
            if self._is_switched_off(item, step):
                draft.steps[-1] = Delete(path=step.path)
                draft.cuts.append(item)
            elif type(step) is Move:
                self._walk(Frame(item.body, step.path, step.to, item, frame, draft))
                self._site.opened[item.body, ()] = (step.to, draft)
                blocks.move_block(self._site, frame, item, step, draft)
            elif isinstance(step, Delete):
                if step.only is not None:
                    self._remove_block(frame, item, step, draft)
                draft.cuts.append(item)
            else:
                raise Unwritable(step.doubt or "it is written as a block")

    def _is_switched_off(self, block: Item, step: Step) -> bool:
        """Whether a block's `enabled` is false, and no argument of the target is to say so."""
        path, switch = f"{step.path}.enabled", block.body.get("enabled")
        if not self._upgrade.old_schema(path) or isinstance(
            inner := self._upgrade.of_argument(path), Move
        ):
            return False
        if switch is None:
            return isinstance(inner, Switch) and not inner.default
        return switch.value.constant is False

    def _remove_block(self, frame: Frame, item: Item, step: Delete, draft: Draft) -> None:
        """A block goes if its arguments have other places. Else being there was what it did."""
        inner = Frame(item.body, step.path, None, item, frame, draft)
        steps = {each: self._upgrade.of_argument(inner.path(each.name)) for each in item.body.items}
        defaults = self._upgrade.defaults_in(step.path, {each.name for each in steps})
        if not self._upgrade.block_can_go([*steps.values(), *defaults]):
            raise Unwritable(step.otherwise)
        for switch, each in steps.items():
            if isinstance(each, Switch) and switch.value.constant is None:
                test = or_else(
                    switch.value, hcl_literal(each.default), self._site.module.may_be_null
                )
                inner.condition = Expr.parse(test)
        position = len(draft.steps) - 1
        self._walk(inner)
        for each in defaults:
            arguments.write_default(self._site, inner, each, draft)
        del draft.steps[position]

    def _apply(self, frame: Frame, item: Item, step: Step) -> None:
        site = self._site
        if isinstance(step, ToId | ToImage | ToAttribute):  # One edit is for several items.
            if (frame.body, step.to) in self._done:
                return
            self._done.add((frame.body, step.to))
        with self._step(step, item.location, frame.draft) as draft:
            match step:
                case ToId():
                    arguments.write_id(site, frame, step, draft)
                case ToImage():
                    images.write_image(site, frame, step, draft)
                case ToBlocks():
                    blocks.to_blocks(site, frame, item, step, draft)
                case ToAttribute():
                    blocks.to_attribute(site, frame, item, step, draft)
                case Move():
                    self._move(frame, item, step, draft)
                case Delete():
                    arguments.delete_argument(site, item, step, draft)
                case Switch():
                    blocks.switch_block(site, frame, item, step, draft)
                case Prefix():
                    arguments.prefix_value(site, frame, item, step, draft)
                case Extract():
                    declarations.extract_block(site, frame, item, step, draft)
                case Revalue():
                    refused_values.change_value(site, item, step, draft)
                case Set():
                    self._set(frame, step, draft)

    def _move(self, frame: Frame, item: Item, step: Move, draft: Draft) -> None:
        new = self._upgrade.schema(step.to)
        if not (new and new.block):
            arguments.move_argument(self._site, frame, item, step, draft)
        elif item.value.is_null or item.value.items == []:
            blocks.to_blocks(self._site, frame, item, ToBlocks(path=step.path, to=step.to), draft)
        else:
            raise Unwritable("its blocks are written as an attribute")

    def _left_out(self, frame: Frame, parts: list[Frame]) -> None:
        """Write what a block must now have: a required argument, or an old default."""
        evidence = self._site.evidence
        location = frame.item.location if frame.item else evidence.location
        needed = [self._upgrade.step_for(each) for each in self._breaks(location, about_block=True)]
        defaults = map(self._upgrade.of_default, evidence.defaults.get(location.position, ()))
        if frame.item and frame.draft and frame.item in frame.draft.cuts:
            return
        for step in (*needed, *filter(None, defaults)):
            if (
                isinstance(step, Set)
                and step.when
                and not any(p.body.get(_leaf(step.when)) for p in parts)
            ):
                continue
            holders = [part for part in parts if self._has(part, step.path)]
            if not holders or holders[-1].body.get(_leaf(step.path)):
                with self._step(step, location, frame.draft) as draft:
                    if isinstance(step, Set):
                        self._set(holders[-1] if holders else frame, step, draft)

    def _has(self, frame: Frame, path: str) -> bool:
        """Whether a block has an argument, or has one that is to become it."""
        for item in frame.body.items:
            old = frame.path(item.name)
            step = self._upgrade.of_argument(old) if self._upgrade.lacks(old) else None
            if path == old or (
                isinstance(step, Move | ToImage) and f"{step.to}.".startswith(f"{path}.")
            ):
                return True
        return (frame.body, (_leaf(path),)) in self._site.filled

    def _set(self, frame: Frame, step: Set, draft: Draft) -> None:
        to = self._site.destination(frame, step.path)
        item = None if to.blocks else to.body.get(to.name)
        text, other = hcl_literal(step.value), frame.body.get(_leaf(step.when))
        if other and not other.block:
            nullable = partial(self._site.may_be_null, item=other, frame=frame)
            text = unless_null(other.value, text, nullable)
        if item is None and isinstance(step.value, dict):
            self._site.add_value(draft, to, step.path, step.value)
        elif item is None:
            self._site.add(draft, to, step.path, f"{to.name} = {text}", block=False)
        elif item.block or isinstance(step.value, dict):
            raise Unwritable("it is not always written")
        else:
            draft.set_value(item, or_else(item.value, text, lambda each: not each.is_never_null))

    def _complete_new_blocks(self) -> None:
        """Give each renamed or created block the arguments that it requires."""
        site = self._site
        for (body, created), (path, draft) in list(site.opened.items()):
            if any(cut.start < body.start <= cut.end for cut in draft.cuts) or any(
                step.safety == "manual" for step in draft.steps
            ):
                continue
            for member in members_of(self._upgrade.timeline, path, self._upgrade.target):
                to = Destination(body, created, _leaf(member.name), [])
                if member.required and to.key not in site.filled:
                    step = self._upgrade.of_required(member.name)
                    draft.steps.append(step)
                    if isinstance(step, Set):
                        site.add_value(draft, to, member.name, step.value)


def _leaf(path: str) -> str:
    return path.rpartition(".")[2]

"""The steps that apply to one argument."""

import re
from functools import partial

from tracker.fixes.terraform.conversions import typed
from tracker.fixes.terraform.hcl.bodies import Item
from tracker.fixes.terraform.hcl.drafts import Draft
from tracker.fixes.terraform.hcl.expressions import Expr, Unwritable, shifted
from tracker.fixes.terraform.hcl.ids import IdWriter
from tracker.fixes.terraform.hcl.site import Destination, Frame, Site, add_doubt
from tracker.fixes.terraform.hcl.values import converted_text, or_else, outside_dynamic_block
from tracker.fixes.terraform.steps import (
    Delete,
    Move,
    Prefix,
    Revalue,
    ToId,
    converted,
    hcl_literal,
)
from tracker.model.base import as_text


def move_argument(site: Site, frame: Frame, item: Item, step: Move, draft: Draft) -> None:
    to = site.destination(frame, step.to)
    if _is_among(item.value, step.drops) and not item.value.is_null:
        draft.cuts.append(item)
        return
    value = _outside_its_blocks(_new_value(site, frame, item, step, draft), to)
    other = None if to.blocks else to.body.get(to.name)
    other = None if other is item else other
    if value.is_null and (other or to.key in site.filled or to.blocks):
        draft.cuts.append(item)
        return
    nullable = partial(site.may_be_null, item=item, frame=frame)
    if fallback := site.upgrade.in_place_of_null(step):
        text = or_else(value, hcl_literal(fallback.value), nullable)
        add_doubt(draft, fallback.doubt if text != value.text else "")
        value = Expr.parse(text)
    elif to.blocks and _needs_for_its_block(site, step.to) and nullable(value):
        to.only_if = f"{shifted(value.operand, item.indent, '')} != null"
    if other:
        _merge(site, frame, item, value, other, draft)
    elif to.key in site.filled:
        raise Unwritable(f"another argument becomes {step.to} too")
    else:
        earlier = draft.new_value(item)
        place_argument(site, frame, item, to, step.to, (earlier or value).text, draft)


def _needs_for_its_block(site: Site, path: str) -> bool:
    """Whether an argument is required in a block that is itself optional."""
    own, block = site.upgrade.schema(path), site.upgrade.schema(path.rpartition(".")[0])
    return bool(own and own.required and block and not block.required)


def write_default(site: Site, frame: Frame, step: Move, draft: Draft) -> None:
    """Write out a default of a block that goes, unless its successor has the same one."""
    old, new = site.upgrade.old_schema(step.path), site.upgrade.schema(step.to)
    assert old
    value = converted(typed(old.default or "", old), step.conversions)
    to = site.destination(frame, step.to)
    is_kept = new and not isinstance(value, list) and as_text(value) == new.default
    draft.steps.append(step)
    if not is_kept and to.key not in site.filled and (to.blocks or not to.body.get(to.name)):
        text = _outside_its_blocks(Expr.parse(hcl_literal(value)), to).text
        site.add(draft, to, step.to, f"{to.name} = {text}", block=False)


def _outside_its_blocks(value: Expr, to: Destination) -> Expr:
    """Return a value that is `null` wherever the blocks that it leaves were off or not written."""
    for left in to.leaves:
        if left.condition:
            value = Expr.parse(f"{left.condition.operand} ? {value.operand} : null")
        if left.item and left.item.is_dynamic:
            value = outside_dynamic_block(left.item, value)
    return value


def place_argument(
    site: Site, frame: Frame, item: Item, to: Destination, path: str, value: str, draft: Draft
) -> None:
    stays = to.body is frame.body and not to.blocks
    changes = draft if stays else Draft(draft.location)
    changes.rename(item, to.name)
    changes.set_value(item, value)
    if stays:
        site.filled.add(to.key)
    else:
        site.add(draft, to, path, draft.take(item, changes), block=False)


def _require_exported(site: Site, text: str, attribute: str) -> None:
    """A data source may lack an attribute that its resource has."""
    upgrade = site.upgrade
    for name in re.findall(rf"\b(data\.\w+)\.[\w-]+(?:\[[^\]]*\])?\.{attribute}\b", text):
        source = upgrade.view.resource(upgrade.timeline.tool, name)
        if source and source.lacking_attribute(attribute).overlaps(upgrade.target):
            raise Unwritable(f"it takes the {attribute}, which {name} does not export")


def _new_value(site: Site, frame: Frame, item: Item, step: Move, draft: Draft) -> Expr:
    nullable = partial(site.may_be_null, item=item, frame=frame)
    value = converted_text(item.value, step.conversions, nullable)
    for each in step.conversions:
        if each.kind == "read":
            _require_exported(site, value.text, each.text.rpartition(".")[2])
        if each.kind == "read" and not value.text.endswith("." + each.text.rpartition(".")[2]):
            if step.path == step.to:
                raise Unwritable(f"the value must be what {each.text} gives")
            add_doubt(draft, f"the value must be what {each.text} gives")
    settings = site.evidence.settings_at(item.location)
    known = [each for setting in settings for each in setting.values]
    unknown = not settings or any(setting.unknown for setting in settings)
    for drop in step.drops if value.constant is None and not value.is_null else ():
        if drop in map(as_text, known) or (unknown and not value.is_never_null):
            value = Expr.parse(f"{value.operand} == {hcl_literal(drop)} ? null : {value.operand}")
    results = (
        converted(each, step.conversions) for each in known if as_text(each) not in step.drops
    )
    for result in results if step.path != step.to else ():
        listed = site.upgrade.timeline.listed_value(step.path, str(result))
        if isinstance(result, str) and result and site.upgrade.refuses(step.to, result):
            other = site.upgrade.of_value(step.to, listed or "")
            if not (listed and isinstance(other, Revalue) and other.new and value.constant):
                raise Unwritable(f"{step.to} does not take its value")
            draft.steps.append(other)
            return Expr.parse(hcl_literal(other.new))
    return value


def _merge(site: Site, frame: Frame, item: Item, value: Expr, other: Item, draft: Draft) -> None:
    """Both the old and the new argument are written, so at most one of them is not `null`."""
    draft.cuts.append(item)
    if value.is_null or value.text == other.value.text:
        return
    if other.value.is_null:
        draft.set_value(other, value.text)
    elif site.module.may_be_null(other.value) or site.may_be_null(item.value, item, frame):
        add_doubt(draft, f"{other.name} is set too, and now wins wherever it is not null")
        draft.set_value(
            other, or_else(other.value, value.text, lambda each: not each.is_never_null)
        )
    else:
        raise Unwritable(f"{other.name} is set too, to another value")


def delete_argument(site: Site, item: Item, step: Delete, draft: Draft) -> None:
    if step.only is not None and not _is_among(item.value, step.only):
        settings = site.evidence.settings_at(item.location)
        values = {as_text(value) for each in settings for value in each.values}
        known = settings or site.evidence.seen_null(step.path)
        no_effect = known and values <= {*step.only} and not any(each.unknown for each in settings)
        if item.value.is_never_null or not no_effect:
            raise Unwritable(step.otherwise)
        add_doubt(draft, "its value does nothing today, but is an input that then has no effect")
    draft.cuts.append(item)


def _is_among(value: Expr, values: tuple[str, ...]) -> bool:
    if value.branches:
        return all(_is_among(each, values) for each in value.branches[1:])
    if value.items == [] or value.members == {}:
        return "" in values
    return value.is_null or (value.constant is not None and as_text(value.constant) in values)


def prefix_value(site: Site, frame: Frame, item: Item, step: Prefix, draft: Draft) -> None:
    draft.cuts.append(item)
    if _is_among(item.value, ("false",)):
        return
    other, old = frame.body.get(step.to.rpartition(".")[2]), site.upgrade.old_schema(step.to)
    if other is None and not (old and old.default):
        raise Unwritable(f"{step.to} is not set")
    default = hcl_literal(old.default) if old and old.default else ""
    base = other.value if other else Expr.parse(default)
    if default:
        base = Expr.parse(or_else(base, default, site.module.may_be_null))
    rest = base.constant if isinstance(base.constant, str) else f"${{{base.text}}}"
    if _is_among(item.value, ("true",)) and item.value.constant is not None:
        text = f'"{step.text}{rest}"'
    else:
        nullable = partial(site.may_be_null, item=item, frame=frame)
        test = Expr.parse(or_else(item.value, "false", nullable)).operand
        text = f'{test} ? "{step.text}{rest}" : {base.operand}'
    if other:
        draft.set_value(other, text)
    else:
        path = f"{frame.new}.{step.to.rpartition('.')[2]}"
        to = site.destination(frame, path)
        site.add(draft, to, path, f"{to.name} = {text}", block=False)


def write_id(site: Site, frame: Frame, step: ToId, draft: Draft) -> None:
    """Replace all the arguments that name a resource with the one that takes its id."""
    body, to = frame.body, site.destination(frame, step.to)
    parts = [item for path in step.parts for item in body.named(path.rpartition(".")[2])]
    name = body.get(step.names[-1].path.rpartition(".")[2])
    other = body.get(to.name)
    if name is None or name.value.is_null:
        if name is None and other is None:
            raise Unwritable(f"{step.names[-1].path} is not set in this block")
        draft.cuts += parts
        return
    writer = IdWriter(step, body, site.declaration, site.module)
    value = writer.text()
    if step.attribute not in ("", "id"):
        _require_exported(site, value, step.attribute)
    add_doubt(draft, writer.doubt)
    draft.splices += writer.splices
    draft.cuts += (part for part in parts if part is not name)
    if other:
        _merge(site, frame, name, Expr.parse(value), other, draft)
    else:
        place_argument(site, frame, name, to, step.to, value, draft)

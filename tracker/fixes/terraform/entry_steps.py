"""The step that an entry of the data stands for, where its argument is removed."""

from msgspec.structs import replace

from tracker.catalog.tool_releases import ReleaseSet
from tracker.fixes.terraform.entries import Entry
from tracker.fixes.terraform.removed_arguments import NO_SUCCESSOR, Removal
from tracker.fixes.terraform.steps import (
    Conversion,
    Delete,
    Extract,
    IdPart,
    Manual,
    Move,
    Prefix,
    Retype,
    Step,
    Switch,
    ToAttribute,
    ToBlocks,
    ToId,
    ToImage,
)
from tracker.model.base import Scalar


def conversions_in(entry: Entry) -> tuple[Conversion, ...]:
    found = []
    if entry.reads:
        found.append(Conversion("read", text=entry.reads))
    if entry.values:
        pairs = tuple((_key(old), new) for old, new in entry.values.items())
        found.append(Conversion("map", pairs))
    if entry.convert != "" and entry.convert != "same":
        separates = entry.convert in ("split", "join")
        found.append(Conversion(entry.convert, text=entry.separator if separates else ""))
    return tuple(found)


def removal_step(entry: Entry, removal: Removal, since: ReleaseSet) -> Step | None:
    """Return None if the entry names something that the releases `since` the removal lack."""
    path, doubt = removal.old.name, entry.unsafe
    if entry.resource and not entry.to:
        return Retype(path=removal.timeline.name, to=(entry.resource,), doubt=entry.manual)
    if entry.resource:
        return Extract(path=path, resource=entry.resource, parent=entry.to, doubt=doubt)
    if entry.switch:
        return Switch(path=path, default=removal.old.default != "false", doubt=doubt)
    if entry.to:
        return _move(entry, removal, since)
    if entry.delete:
        only = None if entry.delete is True else entry.delete
        return Delete(path=path, only=only, otherwise=entry.manual or NO_SUCCESSOR, doubt=doubt)
    return Manual(path=path, doubt=entry.manual) if entry.manual else None


def _move(entry: Entry, removal: Removal, since: ReleaseSet) -> Step | None:
    path, doubt, timeline = removal.old.name, entry.unsafe, removal.timeline
    # A leading dot stands for the block that the argument is in.
    to = path.rpartition(".")[0] + entry.to if entry.to.startswith(".") else entry.to
    if entry.prefix:
        return Prefix(path=path, to=to, text=entry.prefix, doubt=doubt)
    new = timeline.schema(to, (timeline.listing(to) & since).only_first())
    if new is None:
        return None
    conversions = conversions_in(entry)
    if entry.image:
        block = path.rpartition(".")[0]
        return ToImage(
            path=path,
            parts=tuple(block + part for part in entry.image),
            to=to,
            registry=block + entry.registry,
            otherwise=entry.manual,
            doubt=doubt,
        )
    if entry.id:
        names = tuple(_part(name, resource, removal) for name, resource in entry.id.items())
        return ToId(
            path=path,
            to=to,
            names=names,
            context=entry.context,
            version=entry.version,
            attribute=entry.reads.rpartition(".")[2],
            doubt=doubt,
        )
    if entry.member:
        kind = ToAttribute if removal.old.block else ToBlocks
        return kind(path=path, to=to, member=entry.member, conversions=conversions, doubt=doubt)
    drops = entry.delete if isinstance(entry.delete, tuple) else ()
    if conversions or entry.convert:
        return Move(path=path, to=to, conversions=conversions, drops=drops, doubt=doubt)
    step = removal.move_to(new, sure=True)
    return replace(step, drops=drops, doubt=doubt) if isinstance(step, Move) else step


def _part(path: str, resource: str, removal: Removal) -> IdPart:
    named = removal.view.resource(removal.timeline.tool, resource)
    return IdPart(path, resource, (named and named.own_type) or "")


def _key(text: str) -> Scalar:
    """TOML's keys are text."""
    return {"true": True, "false": False}.get(text, text)

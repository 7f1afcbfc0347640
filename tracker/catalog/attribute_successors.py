"""Finding the attribute to read in place of an exported one that a release removes."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import msgspec
import rtoml

from tracker.catalog.timelines import ResourceTimeline
from tracker.catalog.view import CatalogView, cached
from tracker.model.base import Value
from tracker.support.paths import DATA

ANY_VALUE, LEFT_OUT = "*", ""


class AttributeEntry(Value, frozen=True, forbid_unknown_fields=True):
    """An entry of `azurerm-attributes.toml`. docs/fix.md says what each field means."""

    resources: tuple[str, ...]
    path: str
    where: dict[str, tuple[str, ...]] = {}
    read_by: str = ""
    to: str = ""
    of: str = ""
    member: str = ""
    items: tuple[str, ...] = ()
    separator: str = ""
    unsafe: str = ""
    manual: str = ""


class AttributeSuccessor(NamedTuple):
    name: str
    named: bool
    """Upstream or the data names it. Otherwise it is a guess from its spelling."""


@cache
def attribute_entries() -> list[AttributeEntry]:
    document = rtoml.loads((DATA / "azurerm-attributes.toml").read_text(encoding="utf-8"))
    return msgspec.convert(document["attribute"], list[AttributeEntry])


def entries_for(resource: str, path: str) -> list[AttributeEntry]:
    return [
        each for each in attribute_entries() if each.path == path and resource in each.resources
    ]


@cached
def attribute_successors(
    view: CatalogView, timeline: ResourceTimeline, path: str
) -> list[AttributeSuccessor]:
    """Return the attributes that outlast one and take its place, best first."""
    last = timeline.having_attribute(path).last_position
    found: dict[str, AttributeSuccessor] = {}
    for each in _candidates(view, timeline, path):
        having = timeline.having_attribute(each.name)
        if having.overlaps(timeline.releases.known) and having.last_position > last:
            found.setdefault(each.name, each)
    return list(found.values())


def _candidates(
    view: CatalogView, timeline: ResourceTimeline, path: str
) -> Iterator[AttributeSuccessor]:
    parent, _, leaf = path.rpartition(".")
    known = timeline.releases.known
    written = [each.to for each in entries_for(timeline.name, path)]
    written += [
        schema.successor or ""
        for schema, during in timeline.attributes.get(path, ())
        if during.overlaps(known)
    ]
    written += [
        change.successor or ""
        for change in view.changes(timeline.tool, timeline.name)
        if change.argument and f".{path}".endswith(f".{change.argument}")
    ]
    for name in filter(None, written):
        # Upstream often writes only the end of a path.
        yield AttributeSuccessor(f"{parent}.{name}".lstrip("."), named=True)
        yield AttributeSuccessor(name, named=True)
    if leaf.startswith("enable_"):
        respelt = f"{parent}.{leaf.removeprefix('enable_')}_enabled".lstrip(".")
        yield AttributeSuccessor(respelt, named=False)

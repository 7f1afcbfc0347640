"""Finding the attribute to read in place of one that a release removes, or gives another value."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import msgspec

from tracker.catalog.timelines import ResourceTimeline
from tracker.catalog.view import CatalogView, cached
from tracker.model.base import Value, as_text
from tracker.model.references import AttributeReference
from tracker.model.usage import Usage
from tracker.support.bundled import bundled_table

_ANY_VALUE, _LEFT_OUT = "*", ""


class AttributeEntry(Value, frozen=True, forbid_unknown_fields=True):
    """An entry of `azurerm-attributes.toml`. docs/upgrade-data.md says what each field means."""

    resources: tuple[str, ...]
    path: str
    where: dict[str, tuple[str, ...]] = {}
    read_by: tuple[str, ...] = ()
    release: str = ""
    becomes: str = ""
    to: str = ""
    of: str = ""
    member: str = ""
    items: tuple[str, ...] = ()
    separator: str = ""
    unsafe: str = ""
    manual: str = ""

    def applies(self, usage: Usage, reference: AttributeReference) -> bool:
        """Whether it is about a reference to this declaration."""
        if self.read_by and {*self.read_by}.isdisjoint(reference.location.address.split(".")):
            return False
        for path, wanted in self.where.items():
            settings = [each for each in usage.settings if each.path == path]
            values = {as_text(value) for each in settings for value in each.values}
            if not settings:
                holds = _LEFT_OUT in wanted
            else:
                known = values.issubset(wanted) and not any(each.unknown for each in settings)
                holds = _ANY_VALUE in wanted or known
            if not holds:
                return False
        return True


class AttributeSuccessor(NamedTuple):
    name: str
    named: bool
    """Upstream or the data names it. Otherwise it is a guess from its spelling."""


@cache
def attribute_entries() -> list[AttributeEntry]:
    document = bundled_table("azurerm-attributes.toml")
    return msgspec.convert(document["attribute"], list[AttributeEntry])


def entries_for(resource: str, path: str) -> list[AttributeEntry]:
    """Return the entries about an attribute that is removed, or gets another type."""
    own = (each for each in attribute_entries() if resource in each.resources)
    return [each for each in own if each.path == path and not each.release]


@cache
def value_entries(resource: str) -> list[AttributeEntry]:
    """Return the entries about a resource's attributes that get another value."""
    return [each for each in attribute_entries() if each.release and resource in each.resources]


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

"""What differs in a release when its switch for the next major release is on."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from msgspec.structs import replace

from tracker.model.next_major import NextMajor, SchemaChange
from tracker.model.releases import release_order
from tracker.model.resources import Argument, Attribute, During, Shape
from tracker.model.subsets import Subset
from tracker.sources.azurerm.releases import TOOL

Changes = tuple[SchemaChange, ...]


def schema_changes(released: Shape, switched: Shape) -> Changes:
    """Return the paths that differ. One is taken as removed only if the whole schema is known."""
    before = {each.name: _checked(each) for each in _members(released)}
    after = {each.name: each for each in _members(switched)}
    changes = [
        SchemaChange(name, new) if isinstance(new, Argument) else SchemaChange(name, None, new)
        for name, new in after.items()
        if _checked(new) != before.get(name)
    ]
    if switched.outline.arguments_known and switched.outline.attributes_known:
        changes += map(SchemaChange, before.keys() - after.keys())
    return tuple(sorted(changes, key=lambda change: change.name))


def _members(shape: Shape) -> list[Argument | Attribute]:
    return [*shape.arguments, *shape.attributes]


def _checked(member: Argument | Attribute) -> Argument | Attribute:
    """Return only what decides whether code is accepted, and what it then means."""
    if isinstance(member, Argument):
        member = replace(member, bindings=(), needless=(), renamed=())
    return replace(member, deprecated=False, successor=None)


class NextMajorBuilder:
    """Builds the `NextMajor` facts from each release's changes, added in any order."""

    def __init__(self, releases: Iterable[str]) -> None:
        self._releases = sorted(set(releases), key=release_order)
        self._index = {release: n for n, release in enumerate(self._releases)}
        self._changes: dict[str, dict[SchemaChange, Subset[str]]] = defaultdict(
            lambda: defaultdict(Subset)
        )

    def add(self, release: str, changes: Mapping[str, Iterable[SchemaChange]]) -> None:
        this_release = Subset.at(self._releases, [self._index[release]])
        for resource, of_resource in changes.items():
            for change in of_resource:
                self._changes[resource][change] |= this_release

    def keep(self, facts: list[NextMajor], releases: Iterable[str]) -> None:
        """Copy what earlier facts say about these releases."""
        for release in releases:
            self.add(release, {fact.resource: fact.at(release) for fact in facts})

    def facts(self) -> Iterator[NextMajor]:
        for resource, changes in sorted(self._changes.items()):
            entries = (
                During[SchemaChange](change, tuple(releases.runs()))
                for change, releases in changes.items()
            )
            yield NextMajor(TOOL, resource, tuple(sorted(entries, key=repr)))

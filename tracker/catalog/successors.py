"""Finding the argument that replaces a removed or deprecated one."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property

from tracker.catalog.timelines import ResourceTimeline
from tracker.catalog.tool_releases import ReleaseSet
from tracker.model.arm import ancestors
from tracker.model.resources import Change

_Property = tuple[str, str]
"""An ARM type and a property path in it."""


class ArgumentSuccessors:
    """The successors of one resource's arguments, in the releases that were out on the as-of day.

    The clues, best first, are deprecation marks and upgrade guides, an argument that sets the same
    ARM property, a near-identical name, and the renaming of an enclosing block.
    """

    def __init__(self, timeline: ResourceTimeline, changes: Sequence[Change]) -> None:
        self._timeline = timeline
        self._known = timeline.releases.known
        self._renames: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for change in changes:
            if change.argument and change.successor:
                self._renames[_leaf(change.argument)].append((change.argument, change.successor))
        self._not_deprecated = cache(self._find_not_deprecated)
        self._lifetime = cache(self._find_lifetime)
        self._found: dict[str, list[str]] = {}
        # Each argument asks for those of every block around it.
        self._direct_successors = cache(lambda name: list(self._find_direct(name)))

    def of(self, name: str) -> list[str]:
        """Return an argument's successors, best first, and then their own successors."""
        if name not in self._found:
            found = [name]
            for current in found:  # The list grows as it is walked.
                for other in self._direct_successors(current):
                    if other not in found and self._timeline.listing(other).overlaps(self._known):
                        found.append(other)
            self._found[name] = found[1:]
        return self._found[name]

    def named_upstream(self, name: str) -> list[str]:
        """Return the successors that deprecation marks and upgrade guides name, as they write them.

        Such a name can be part of a path, or another resource.
        """
        schemas = self._timeline.schemas.get(name, ())
        marked = [
            (schema.successor, out)
            for schema, during in schemas
            if schema.successor and (out := during & self._known)
        ]
        # Marks get corrected, so the latest comes first.
        marked.sort(key=lambda pair: pair[1].last_position, reverse=True)
        marks = [successor for successor, _ in marked]
        renames = self._renames.get(_leaf(name), ())
        return marks + [new for old, new in renames if self._full_path(old, name) == name]

    def _find_direct(self, name: str) -> Iterator[str]:
        yield from filter(None, (self._full_path(new, name) for new in self.named_upstream(name)))
        yield from self._setting_the_same_property(name)
        yield from self._respelt(name)
        parent, _, leaf = name.rpartition(".")
        if parent:
            yield from (f"{renamed}.{leaf}" for renamed in self._direct_successors(parent))

    def _full_path(self, written: str, near: str) -> str | None:
        """Complete a path of which upstream wrote only the end, to the argument nearest to `near`."""
        arguments = self._timeline.schemas
        if written == near:
            return written
        parent = near
        while parent:
            parent = parent.rpartition(".")[0]
            path = f"{parent}.{written}".lstrip(".")
            # `near` itself is not meant by a bare name that is also a top-level argument.
            if path in arguments and (path != near or written not in arguments):
                return path
        endings = [path for path in arguments if path.endswith(f".{written}")]
        return endings[0] if len(endings) == 1 else None

    def _respelt(self, name: str) -> Iterator[str]:
        """Yield the arguments added as this one was removed that differ only in plural or word order."""
        removed_in = self._timeline.releases.next_after(self._timeline.listing(name))
        added = self._added_by_release.get(removed_in, ())
        return (other for other in added if _stems(other) == _stems(name))

    @cached_property
    def _added_by_release(self) -> dict[ReleaseSet, list[str]]:
        added = defaultdict(list)
        for name, releases in self._timeline.listings.items():
            added[releases.only_first()].append(name)
        return added

    @cached_property
    def _properties(self) -> dict[str, set[_Property]]:
        """The ARM properties that each argument has set, by its best binding in each release."""
        return {
            name: {
                (binding.arm_type, binding.property)
                for schema, _ in schemas
                for binding in schema.bindings[:1]
                if not binding.doubtful
            }
            for name, schemas in self._timeline.schemas.items()
        }

    @cached_property
    def _arguments_by_property(self) -> dict[_Property, list[tuple[int, str]]]:
        """The reverse of `_properties`. Each argument comes with its position there, to sort by."""
        arguments = defaultdict(list)
        for position, (name, properties) in enumerate(self._properties.items()):
            for each in properties:
                arguments[each].append((position, name))
        return arguments

    def _arguments_setting(self, properties: Iterable[_Property]) -> list[str]:
        found = {pair for each in properties for pair in self._arguments_by_property.get(each, ())}
        return [name for _, name in sorted(found)]

    def _find_not_deprecated(self, name: str) -> ReleaseSet:
        """Return the releases that list an argument and deprecate neither it nor a block around it."""
        deprecating = ReleaseSet.union(
            during
            for path in (name, *ancestors(name))
            for schema, during in self._timeline.schemas.get(path, ())
            if schema.deprecated
        )
        return self._timeline.listing(name) - deprecating

    def _setting_the_same_property(self, name: str) -> list[str]:
        properties = self._properties.get(name)
        if not properties:
            return []
        matches = [o for o in self._arguments_setting(properties) if self._can_replace(o, name)]
        if not matches and not self._is_block(name):
            # It may have been folded into an argument that takes a whole object around its property.
            objects = {
                (arm_type, parent)
                for arm_type, path in properties
                for parent in ancestors(path)
                if parent != "properties"
            }
            matches = [o for o in self._arguments_setting(objects) if self._can_replace(o, name)]
        return sorted(matches, key=lambda other: -len(_words(name) & _words(other)))

    def _can_replace(self, new: str, old: str) -> bool:
        (new_first, new_last), (old_first, old_last) = self._lifetime(new), self._lifetime(old)
        return (
            (new_first > old_first or new_last > old_last)
            and self._is_block(new) == self._is_block(old)
            # Two arguments that stood side by side, neither deprecated, are parts of one value.
            and not self._not_deprecated(new).overlaps(self._not_deprecated(old))
        )

    def _find_lifetime(self, name: str) -> tuple[int, int]:
        """Return the positions of the first and the last release that list an argument."""
        listing = self._timeline.listing(name)
        return listing.first_position, listing.last_position

    def _is_block(self, name: str) -> bool:
        schema, _ = self._timeline.schemas[name][0]
        return schema.block


def _leaf(path: str) -> str:
    return path.rpartition(".")[2]


def _words(path: str) -> set[str]:
    return set(path.replace(".", "_").split("_"))


@cache
def _stems(path: str) -> tuple[str, frozenset[str]]:
    parent, _, leaf = path.rpartition(".")
    return parent, frozenset(re.sub(r"(e[sd]?|s)$", "", word) for word in _words(leaf))

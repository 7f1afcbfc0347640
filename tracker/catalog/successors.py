"""Which argument took an argument's place."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property

from tracker.catalog.timelines import ResourceLine
from tracker.model.arm import ancestors
from tracker.model.masks import highest, lowest, union
from tracker.model.resources import Change


class Succession:
    """Of one resource's arguments. Only releases that were out on the day count."""

    def __init__(self, resource: ResourceLine, changes: Sequence[Change]) -> None:
        self._resource = resource
        self._known = resource.releases.known
        self._renames: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for change in changes:
            if change.argument and change.successor:
                self._renames[_leaf(change.argument)].append((change.argument, change.successor))
        self._found: dict[str, list[str]] = {}

    def of(self, name: str) -> list[str]:
        """Best first, followed through later renames."""
        if name not in self._found:
            found = [name]
            for current in found:  # The list grows as it is walked.
                for candidate in self._direct(current):
                    if candidate not in found and self._resource.listing(candidate) & self._known:
                        found.append(candidate)
            self._found[name] = found[1:]
        return self._found[name]

    def named_for(self, name: str) -> list[str]:
        """What deprecation marks and guides say, as they write it. It can be another resource."""
        # Marks get corrected, so the latest comes first.
        forms = sorted(
            self._resource.variants.get(name, ()), key=lambda pair: -(pair[1] & self._known)
        )
        marks = [form.successor for form, mask in forms if form.successor and mask & self._known]
        renames = self._renames.get(_leaf(name), ())
        return marks + [new for old, new in renames if self._full_path(old, name) == name]

    def _direct(self, name: str) -> Iterator[str]:
        yield from filter(None, (self._full_path(new, name) for new in self.named_for(name)))
        yield from self._setting_the_same_property(name)
        yield from self._respelt(name)
        parent, _, leaf = name.rpartition(".")
        if parent:
            yield from (f"{renamed}.{leaf}" for renamed in self._direct(parent))

    def _full_path(self, written: str, near: str) -> str | None:
        """Upstream often writes only the end of a path; the one nearest to `near` is meant."""
        variants = self._resource.variants
        if written == near:
            return written
        parent = near
        while parent:
            parent = parent.rpartition(".")[0]
            path = f"{parent}.{written}".lstrip(".")
            # `near` itself is not meant by a bare name that is also a top-level argument.
            if path in variants and (path != near or written not in variants):
                return path
        endings = [path for path in variants if path.endswith(f".{written}")]
        return endings[0] if len(endings) == 1 else None

    def _respelt(self, name: str) -> Iterator[str]:
        """One that came as this went, and differs only in number or word order."""
        gone = self._resource.departure(self._resource.listing(name))
        arrivals = self._arrivals.get(gone, ())
        return (other for other in arrivals if _stems(other) == _stems(name))

    @cached_property
    def _arrivals(self) -> dict[int, list[str]]:
        arrivals = defaultdict(list)
        for name, releases in self._resource.listings.items():
            arrivals[lowest(releases)].append(name)
        return arrivals

    @cached_property
    def _properties(self) -> dict[str, set[tuple[str, str]]]:
        return {
            name: {
                (b.arm_type, b.property)
                for form, _ in forms
                for b in form.bindings[:1]
                if not b.doubtful
            }
            for name, forms in self._resource.variants.items()
        }

    def _current(self, name: str) -> int:
        """The releases in which neither it nor a block around it is deprecated."""
        forms = (
            pair
            for path in (name, *ancestors(name))
            for pair in self._resource.variants.get(path, ())
        )
        return self._resource.listing(name) & ~union(
            mask for form, mask in forms if form.deprecated
        )

    def _setting_the_same_property(self, name: str) -> list[str]:
        resource, properties = self._resource, self._properties.get(name)
        if not properties:
            return []
        listed = resource.listing(name)
        current = self._current(name)
        block = resource.variants[name][0][0].block

        def replaces(other: str) -> bool:
            # Two arguments that stood side by side, neither deprecated, are parts of one value.
            theirs = resource.listing(other)
            outlives = lowest(theirs) > lowest(listed) or highest(theirs) > highest(listed)
            alike = resource.variants[other][0][0].block == block
            return outlives and alike and not self._current(other) & current

        matches = [
            other
            for other, theirs in self._properties.items()
            if not properties.isdisjoint(theirs) and replaces(other)
        ]
        if not matches:
            # It can be folded into an argument that takes, whole, an object that holds its property.
            objects = {
                (t, path)
                for t, own in properties
                for path in ancestors(own)
                if path != "properties"
            }
            holders = (other for other, theirs in self._properties.items() if objects & theirs)
            matches = [other for other in holders if replaces(other) and not block]
        return sorted(matches, key=lambda other: -len(_words(name) & _words(other)))


def _leaf(path: str) -> str:
    return path.rpartition(".")[2]


def _words(path: str) -> set[str]:
    return set(path.replace(".", "_").split("_"))


@cache
def _stems(path: str) -> tuple[str, frozenset[str]]:
    parent, _, leaf = path.rpartition(".")
    return parent, frozenset(re.sub(r"(e[sd]?|s)$", "", word) for word in _words(leaf))

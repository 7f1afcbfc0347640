"""The releases of one tool, and sets of them."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from datetime import date
from functools import cache

from tracker.model.releases import Release, release_order
from tracker.model.subsets import Subset

Spans = tuple[tuple[str, str], ...]
"""Inclusive ranges of release numbers, as a `ResourceHistory` stores them."""


class ReleaseSet(Subset[Release], frozen=True):
    """Some releases of one tool, in number order.

    A single release, such as the pinned one, is passed around as a set of one. That set is empty
    where the release is unknown, and then overlaps nothing.
    """

    @property
    def first_version(self) -> str | None:
        """The number of the lowest release, such as `3.117.1`."""
        release = self.first
        return release.version if release else None


NO_RELEASES = ReleaseSet()


class ToolReleases:
    """Every release of one tool or package that the catalog has, in number order."""

    def __init__(self, releases: Iterable[Release], as_of: date) -> None:
        self.all = sorted(releases, key=lambda release: release_order(release.version))
        self.everything = ReleaseSet.slice(self.all, 0, len(self.all))
        self.known = ReleaseSet.at(
            self.all, (n for n, release in enumerate(self.all) if release.released_on <= as_of)
        )
        """The releases that were out on the as-of day."""
        self._orders = [release_order(release.version) for release in self.all]
        self._count_below = cache(lambda each: bisect_left(self._orders, release_order(each)))
        self._count_up_to = cache(lambda each: bisect_right(self._orders, release_order(each)))
        self.in_spans = cache(self._in_spans)
        self.only = cache(self._only)
        self.up_to = cache(self._up_to)
        self.newer_than = cache(self._newer_than)

    def _only(self, version: str) -> ReleaseSet:
        """Return the set of this one release, which is empty if the catalog lacks it."""
        return self.in_spans(((version, version),))

    def _in_spans(self, spans: Spans) -> ReleaseSet:
        return ReleaseSet.union(
            ReleaseSet.slice(self.all, self._count_below(first), self._count_up_to(last))
            for first, last in spans
        )

    def _up_to(self, version: str) -> ReleaseSet:
        """Return the releases with this number or a lower one, whenever they came out."""
        return ReleaseSet.slice(self.all, 0, self._count_up_to(version))

    def _newer_than(self, version: str) -> ReleaseSet:
        """Return the releases with a higher number that were out on the as-of day."""
        return self.known - self.up_to(version)

    def between(self, one: str, other: str) -> ReleaseSet:
        """Return the releases above the lower of two numbers, up to and including the higher."""
        lower, higher = sorted((one, other), key=release_order)
        return self.up_to(higher) - self.up_to(lower)

    def next_after(self, releases: ReleaseSet) -> ReleaseSet:
        """Return the first known release after the last of these; nothing, if they are empty."""
        return self.known.after(releases).only_first() if releases else NO_RELEASES

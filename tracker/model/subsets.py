"""Subsets of an ordered list, such as some of a tool's releases or some of a type's API versions."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Generic, Self, TypeVar

from msgspec import Struct

from tracker.model.masks import lowest, runs

T = TypeVar("T")
V = TypeVar("V")


class Subset(Struct, Generic[T], frozen=True, eq=False, gc=False):
    """An immutable set of items from one ordered list. Iteration follows the list's order.

    It is a bit mask inside, because the rules ask each question of hundreds of releases at once.
    Combine only subsets of the same list; for speed, that is not checked. An empty set combines
    with any other. Each kind of item has a subclass, so that mypy refuses to mix kinds.
    """

    _items: Sequence[T] = ()
    _mask: int = 0

    @classmethod
    def from_mask(cls, items: Sequence[T], mask: int) -> Self:
        """Read the form that facts are stored in, where bit n stands for `items[n]`."""
        return cls(items, mask)

    @classmethod
    def at(cls, items: Sequence[T], positions: Iterable[int]) -> Self:
        """Return the set of the items at these indexes."""
        mask = 0
        for position in positions:
            mask |= 1 << position
        return cls(items, mask)

    @classmethod
    def slice(cls, items: Sequence[T], start: int, stop: int) -> Self:
        """Return the set of `items[start:stop]`, for indexes from 0 to the list's length."""
        return cls(items, (1 << stop) - 1 & -(1 << start))

    @classmethod
    def union(cls, subsets: Iterable[Self]) -> Self:
        items: Sequence[T] = ()
        mask = 0
        for subset in subsets:
            if subset._mask:
                items, mask = subset._items, mask | subset._mask
        return cls(items, mask)

    @classmethod
    def union_of(cls, pairs: Sequence[tuple[object, Self]]) -> Self:
        """Return the union of the sets in pairs of a value and a set."""
        if len(pairs) == 1:
            return pairs[0][1]
        return cls.union([subset for _, subset in pairs])

    def __and__(self, other: Self) -> Self:
        return type(self)(self._items, self._mask & other._mask)

    def __or__(self, other: Self) -> Self:
        return type(self)(self._items, self._mask | other._mask) if self._mask else other

    def __sub__(self, other: Self) -> Self:
        return type(self)(self._items, self._mask & ~other._mask)

    def overlaps(self, other: Self) -> bool:
        """Return `bool(self & other)`, without the cost of building that set."""
        return self._mask & other._mask != 0

    def overlapping(self, pairs: Iterable[tuple[V, Self]]) -> list[V]:
        """Of pairs of a value and a set, return the values whose sets overlap this one."""
        mask = self._mask
        return [value for value, subset in pairs if subset._mask & mask]

    def latest_of(self, pairs: Iterable[tuple[V, Self]]) -> V | None:
        """Of pairs of a value and a set, return the value whose set overlaps this one latest."""
        latest, end = None, 0
        for value, subset in pairs:
            if (shared_end := (subset._mask & self._mask).bit_length()) > end:
                latest, end = value, shared_end
        return latest

    def after(self, other: Self) -> Self:
        """Return the members that come after every member of `other`; all, if that is empty."""
        return type(self)(self._items, self._mask & -(1 << other._mask.bit_length()))

    def before(self, other: Self) -> Self:
        """Return the members that come before every member of `other`; all, if that is empty."""
        return type(self)(self._items, self._mask & lowest(other._mask) - 1)

    @property
    def first(self) -> T | None:
        return self._items[self.first_position] if self._mask else None

    @property
    def last(self) -> T | None:
        return self._items[self.last_position] if self._mask else None

    @property
    def first_position(self) -> int:
        """The index of the first member in the list, or -1 for the empty set."""
        return lowest(self._mask).bit_length() - 1

    @property
    def last_position(self) -> int:
        """The index of the last member in the list, or -1 for the empty set."""
        return self._mask.bit_length() - 1

    def only_first(self) -> Self:
        """Return the set of the first member alone. The empty set stays empty."""
        return type(self)(self._items, lowest(self._mask))

    def only_last(self) -> Self:
        """Return the set of the last member alone. The empty set stays empty."""
        return type(self)(self._items, 1 << self._mask.bit_length() >> 1)

    def one_by_one(self) -> Iterator[Self]:
        """Yield each member, in order, as a set of its own."""
        rest = self
        while single := rest.only_first():
            yield single
            rest -= single

    def runs(self) -> Iterator[tuple[T, T]]:
        """Yield the first and last member of each stretch of neighbours in the list."""
        return runs(self._mask, self._items)

    def __iter__(self) -> Iterator[T]:
        mask = self._mask
        while mask:
            yield self._items[(mask & -mask).bit_length() - 1]
            mask &= mask - 1

    def __bool__(self) -> bool:
        return self._mask != 0

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self._mask == other._mask

    def __ne__(self, other: object) -> bool:
        return not self == other  # The inherited `!=` of a Struct would ignore `__eq__`.

    def __hash__(self) -> int:
        return hash(self._mask)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({list(self)})"

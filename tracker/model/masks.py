"""Bit masks over an ordered list, in which bit n stands for item n.

They are for `Subset` and for the sources that build stored facts. Other code uses a `Subset`.
"""

from collections.abc import Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")


def lowest(mask: int) -> int:
    """Return the mask of the first member alone, or zero for the empty set."""
    return mask & -mask


def runs(mask: int, items: Sequence[T]) -> Iterator[tuple[T, T]]:
    """Yield the first and last member of each stretch of neighbours."""
    while mask:
        carried = mask + lowest(mask)
        yield items[lowest(mask).bit_length() - 1], items[lowest(carried).bit_length() - 2]
        mask &= carried

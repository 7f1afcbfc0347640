"""Wording that events and outputs share."""

from collections.abc import Sequence


def some(names: Sequence[str], most: int | None) -> str:
    """`a, b and 3 more`; with no limit, all of them."""
    left = len(names) - most if most else 0
    listed = ", ".join(names[:most])
    return f"{listed} and {left} more" if left > 0 else listed


def count(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"

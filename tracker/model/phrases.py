"""Wording that events and outputs share."""

from collections.abc import Sequence


def some(names: Sequence[str], most: int | None) -> str:
    """Return a list such as `a, b and 3 more`, or all the names if there is no limit."""
    left = len(names) - most if most else 0
    listed = ", ".join(names[:most])
    return f"{listed} and {left} more" if left > 0 else listed


def count(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def as_sentence(phrase: str) -> str:
    return f"{phrase[:1].upper()}{phrase[1:]}."

"""Variables that refer to each other, and that conditions may give several values."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from tracker.readers.scripts.hosts.steps import Texts
from tracker.readers.scripts.hosts.text import UNKNOWN_TEXT
from tracker.readers.source import Place

T = TypeVar("T")

MOST_VARIANTS = 32
_DEEPEST = 20


class Variables:
    """Expands each value on first use. One that refers to itself is unknown there."""

    def __init__(self, written: Texts, expand: Callable[[Place, "Variables"], Place]) -> None:
        self.written = written
        self._expand = expand
        self._values: dict[str, Place] = {}
        self._depth = 0

    def get(self, name: str) -> Place:
        if name not in self._values and name in self.written and self._depth < _DEEPEST:
            self._values[name] = UNKNOWN_TEXT
            self._depth += 1
            self._values[name] = self.expand(self.written[name])
            self._depth -= 1
        return self._values.get(name, UNKNOWN_TEXT)

    def expand(self, text: Place) -> Place:
        return self._expand(text, self)

    def all(self) -> dict[str, Place]:
        return {name: self.get(name) for name in self.written}


class Branches:
    """Reads a file once for the first branch of every condition, once for the second, and so on.

    That reaches each value without trying every combination, and keeps together the values that one
    `if` sets.
    """

    def __init__(self) -> None:
        self._current = 0
        self._count = 1

    def __iter__(self) -> Iterator[None]:
        while self._current < min(self._count, MOST_VARIANTS):
            yield
            self._current += 1

    def pick(self, alternatives: Sequence[T]) -> T:
        self._count = max(self._count, len(alternatives))
        return alternatives[min(self._current, len(alternatives) - 1)]

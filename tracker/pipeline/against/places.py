"""Telling which places of the base are still there, wherever the change has moved them."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import takewhile
from typing import Generic, TypeVar

from tracker.history.locations import own_name
from tracker.model.usage import Location
from tracker.pipeline.against.renames import likeness, lines_of

T = TypeVar("T")
TextOf = Callable[[str], str | None]


@dataclass(eq=False)
class Place(Generic[T]):
    """A place of a finding, or one that is unresolved."""

    of: T
    kind: Hashable
    """Places of two kinds are never the same."""
    root: str
    at: Location


class Matcher:
    """`renamed` gives the name today of one of the base's files or roots."""

    def __init__(self, renamed: Callable[[str], str], base_text: TextOf, text: TextOf) -> None:
        self._renamed = cache(renamed)
        self._base_lines, self._lines = _blocks_in(base_text), _blocks_in(text)

    def match(
        self, before: Sequence[Place[T]], now: Sequence[Place[T]]
    ) -> dict[Place[T], Place[T]]:
        """Return the base's place for each of today's that has one. None is used twice, so a copy is new."""
        renamed = self._renamed
        matches: dict[Place[T], Place[T]] = {}

        def pair(
            key: Callable[[Place[T], Callable[[str], str]], Hashable],
            test: Callable[[Place[T], Place[T]], bool] = lambda *_: True,
        ) -> None:
            taken, free = set(matches.values()), defaultdict(list)
            for old in reversed(before):
                if old not in taken:
                    free[old.kind, key(old, renamed)].append(old)
            for new in (place for place in now if place not in matches):
                alike = free[new.kind, key(new, str)]
                numbers = (n for n in reversed(range(len(alike))) if test(alike[n], new))
                if (number := next(numbers, None)) is not None:
                    matches[new] = alike.pop(number)

        # Commands in one script share an address, so their text comes first.
        pair(lambda p, name: (p.root, name(p.at.own.file), p.at.address), self._is_unedited)
        pair(lambda p, name: (p.root, name(p.at.own.file), p.at.address))
        pair(lambda p, name: (name(p.root), name(p.at.own.file), p.at.address))
        pair(lambda p, _: own_name(p.at.address), self._is_moved_declaration)
        pair(
            lambda p, name: name(p.at.own.file), lambda old, new: old.at.own.file != new.at.own.file
        )
        # Within a root, a resource that is renamed or replaced by its like adds nothing.
        pair(lambda p, _: p.root)
        return matches

    def _is_unedited(self, old: Place[T], new: Place[T]) -> bool:
        return self._base_lines(old.at.own) == self._lines(new.at.own)

    def _is_moved_declaration(self, old: Place[T], new: Place[T]) -> bool:
        if old.at.own.file == new.at.own.file and not old.at.address.endswith(new.at.address):
            return False  # It is a new call of a shared module, which may be the first.
        return bool(likeness(self._base_lines(old.at.own), self._lines(new.at.own)))


def _blocks_in(text_of: TextOf) -> Callable[[Location], frozenset[bytes]]:
    """Return a function that gives a place's line, and those after it that are indented further."""

    @cache
    def lines_in(file: str) -> list[str]:
        return (text_of(file) or "").split("\n")

    @cache
    def block(file: str, line: int) -> frozenset[bytes]:
        return lines_of("\n".join(_block(lines_in(file), line)).encode(errors="replace"))

    return lambda at: block(at.file, at.line)


def _block(lines: Sequence[str], number: int) -> Iterator[str]:
    if number <= len(lines):
        first = lines[number - 1]
        rest = (lines[n] for n in range(number, len(lines)) if lines[n].strip())
        yield first
        yield from takewhile(lambda line: _indent(line) > _indent(first), rest)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())

"""Where a Bicep file's objects, their members and its declarations are written, for editing them."""

from collections.abc import Iterator
from typing import NamedTuple

from tracker.readers.arm.syntax import Entry, Module, Resource, Spread
from tracker.readers.bicep.parser import Parser
from tracker.readers.source import Source

MemberOffsets = tuple[str, tuple[int, int, int, int]]
"""A name, empty if it is computed; then where the name starts and ends, and where the value does."""


class Outline(NamedTuple):
    objects: list[tuple[int, int, list[MemberOffsets]]]
    """Each object's start and end, braces included, with its members."""
    bodies: dict[int, int]
    """The opening brace of each resource and module, by the start of its header."""
    children: dict[int, list[tuple[int, int]]]
    """The start and end of the headers of each resource's nested resources, by its own start."""


def outline(source: Source) -> Outline:
    """Raises BadFile."""
    recorder = _Recorder(source)
    recorder.file()
    return recorder.found


class _Recorder(Parser):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.found = Outline([], {}, {})
        self._open: list[list[MemberOffsets]] = []

    def separated(self, closer: str) -> Iterator[None]:
        if closer != "}":
            yield from super().separated(closer)
            return
        start = self.place_from(0).end - 1
        self._open.append([])
        yield from super().separated(closer)
        self.found.objects.append((start, self.place_from(0).end, self._open.pop()))

    def entry(self) -> Entry | Spread:
        start, name_end = self.start, self.end
        self.advance()
        is_named = self.accept(":")
        value_start = self.start if is_named else start
        self.jump(start)
        entry = super().entry()
        name = entry.key if isinstance(entry, Entry) and isinstance(entry.key, str) else ""
        offsets = start, name_end, value_start, self.place_from(start).end
        self._open[-1].append((str(name) if is_named else "", offsets))
        return entry

    def _definition(self, declared: Module | Resource) -> None:
        super()._definition(declared)
        assert declared.place
        self.found.bodies[declared.place.start] = self.found.objects[-1][0]
        nested = declared.children if isinstance(declared, Resource) else []
        places = (child.place for child in nested if child.place)
        self.found.children[declared.place.start] = [(each.start, each.end) for each in places]

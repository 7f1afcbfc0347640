"""The text of a file that is being read, and places in it."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from pathlib import Path

from msgspec import Struct

from tracker.model.spans import COMPUTED, Origin, ReadOnly, Span
from tracker.model.usage import Location
from tracker.readers.base import BadFile
from tracker.support.text import DecodedText

_NOT_ASCII = re.compile(r"[^\x00-\x7f]")


class Source:
    """Offsets count the characters of `text`, which has `\\n` line ends."""

    def __init__(
        self,
        content: DecodedText | str,
        name: str = "",
        path: Path = Path(),
        read_only: ReadOnly | None = None,
    ) -> None:
        """Content that is a plain string comes from no file, so nothing in it has a span."""
        self._decoded = None if isinstance(content, str) else content
        self.text = content if isinstance(content, str) else content.text
        self.name = name
        """As it is shown to the user."""
        self.path = path
        self.read_only = read_only
        self.is_whole = True
        """False in generated text that may have more lines than could be worked out."""
        self._spans: dict[tuple[int, int], Span] = {}

    @property
    def owned(self) -> bool:
        return self.read_only != "not-owned"

    def position(self, offset: int) -> tuple[int, int]:
        """The line and the column, both from 1."""
        starts = self._line_starts
        line = bisect_right(starts, offset)
        return line, offset - starts[line - 1] + 1

    def offset(self, line: int, column: int = 1) -> int:
        starts = self._line_starts
        return min(starts[min(line, len(starts)) - 1] + column - 1, len(self.text))

    def offsets(self, span: Span) -> tuple[int, int]:
        """Where a span starts and ends in `text`."""
        return self.offset(span.line, span.column), self.offset(span.end_line, span.end_column)

    def line(self, number: int) -> str:
        starts = self._line_starts
        return self.text[starts[number - 1] : starts[number] - 1] if number < len(starts) else ""

    def from_utf8(self, byte_offset: int) -> int:
        """Convert an offset into the UTF-8 form of the text, which is what tree-sitter gives."""
        ends, extra_bytes = self._multibyte_characters
        return byte_offset - extra_bytes[bisect_right(ends, byte_offset)] if ends else byte_offset

    def span(self, start: int, end: int) -> Span | None:
        """A module's settings are asked for at each of its calls, so spans are kept."""
        span = self._spans.get((start, end))
        if span is None and (decoded := self._decoded):
            starts = self._line_starts
            line = bisect_right(starts, start)
            end_line = line if end < starts[line] else bisect_right(starts, end, line)
            in_bytes = (
                (start, end)
                if decoded.is_bytewise
                else (decoded.byte_offset(start), decoded.byte_offset(end))
            )
            span = self._spans[start, end] = Span(
                self.name,
                line,
                start - starts[line - 1] + 1,
                end_line,
                end - starts[end_line - 1] + 1,
                *in_bytes,
            )
        return span

    def literal_span(self, start: int, end: int) -> Span | None:
        """Like `span`, but None where a host has put the text together, so that it cannot be edited."""
        return self.span(start, end)

    def changed_to(self, text: str) -> "Source":
        """The same lines, after a change that makes them parse."""
        return EmbeddedSource(text, self, self.position(0)[0])

    def error(self, cause: str, offset: int) -> BadFile:
        return BadFile(cause, *self.position(offset))

    @cached_property
    def _line_starts(self) -> Sequence[int]:
        """As a list they would take more memory than the text."""
        return array("I", accumulate([len(line) + 1 for line in self.text.split("\n")], initial=0))

    @cached_property
    def _multibyte_characters(self) -> tuple[list[int], list[int]]:
        """The UTF-8 offset at which each ends, and the extra bytes that the first n of them take."""
        ends, extra_bytes = [], [0]
        for match in () if self.text.isascii() else _NOT_ASCII.finditer(self.text):
            extra_bytes.append(extra_bytes[-1] + len(match[0].encode(errors="replace")) - 1)
            ends.append(match.end() + extra_bytes[-1])
        return ends, extra_bytes


class EmbeddedSource(Source):
    """Text that was taken from a file and perhaps changed, such as the JSON in a heredoc."""

    def __init__(self, text: str, outer: Source, first_line: int = 1) -> None:
        super().__init__(text, outer.name, outer.path, outer.read_only)
        self._outer: Source = outer._outer if isinstance(outer, EmbeddedSource) else outer
        self._lines_above = first_line - 1

    def position(self, offset: int) -> tuple[int, int]:
        line, column = super().position(offset)
        return line + self._lines_above, column

    def span(self, start: int, end: int) -> Span | None:
        """None unless the file has the same text on that line, apart from its indentation."""
        line, column = super().position(start)
        leading = self.text[start - column + 1 : start].lstrip()
        in_file = self._outer.line(line + self._lines_above)
        indent = len(in_file) - len(in_file.lstrip())
        line_start = self._outer.offset(line + self._lines_above, indent + 1)
        if not self._outer.text.startswith(leading + self.text[start:end], line_start):
            return None
        return self._outer.span(line_start + len(leading), line_start + len(leading) + end - start)


class Place(Struct, frozen=True, gc=False):
    """A piece of a source. Readers pass these around, since they cost less to make than a `Span`."""

    source: Source
    start: int
    end: int
    computed: bool = False
    """The text here only produces what the place is given for, as a loop produces its keys."""

    def __repr__(self) -> str:
        """Conditions are matched by their reprs, wherever they are written."""
        return "Place(…)"

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    def location(self, address: str = "") -> Location:
        if self.end > self.start and (span := self.source.span(self.start, self.end)):
            return Location(span.file, span.line, span.column, address, span)
        return Location(self.source.name, *self.source.position(self.start), address)

    def origin(self) -> Origin:
        span = None if self.computed else self.source.literal_span(self.start, self.end)
        return Origin((span,), self.source.read_only) if span else COMPUTED

    def find(self, part: str) -> "Place | None":
        """The one place inside this that has some text, in any letter case."""
        found = self.find_all(part)
        return found[0] if len(found) == 1 else None

    def find_all(self, part: str) -> "list[Place]":
        """A pattern would have to be compiled for each API version."""
        text, part, found = _folded(self.text), _folded(part), []
        at = text.find(part)
        while at >= 0:
            found.append(Place(self.source, self.start + at, self.start + at + len(part)))
            at = text.find(part, at + (len(part) or 1))
        return found

    def error(self, cause: str) -> BadFile:
        return self.source.error(cause, self.start)


def _folded(text: str) -> str:
    """In lower case, and as long as it was. Only the dotted capital I would grow."""
    return text.replace("\u0130", "i").lower()

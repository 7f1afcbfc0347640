"""Turning offsets in a text into lines and columns."""

from bisect import bisect_right
from functools import cached_property
from itertools import accumulate

from tracker.readers.base import BadFile


class Positions:
    def __init__(self, text: str) -> None:
        self._text = text

    @cached_property
    def _line_starts(self) -> list[int]:
        return list(accumulate((len(line) + 1 for line in self._text.split("\n")), initial=0))

    def at(self, offset: int) -> tuple[int, int]:
        """Line and column, both from 1."""
        starts = self._line_starts
        line = bisect_right(starts, offset)
        return line, offset - starts[line - 1] + 1

    def error(self, cause: str, offset: int) -> BadFile:
        return BadFile(cause, *self.at(offset))

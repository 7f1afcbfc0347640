"""Edited files in memory. Only the bytes that an edit covers change."""

from collections.abc import Iterable
from difflib import SequenceMatcher
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from tracker.support.text import BinaryFile, DecodedText


class Splice(NamedTuple):
    """New text for a range of characters of one file's text."""

    start: int
    end: int
    text: str

    def clashes_with(self, other: "Splice") -> bool:
        """Whether making both needs an order that neither knows of. Whole lines can go in any order."""
        if self.start == self.end == other.start == other.end:
            # Two edits that each close a bracket here need one each.
            return not ("\n" in self.text and "\n" in other.text)
        if self == other:
            return False
        return self.start < other.end and other.start < self.end


class BadEdit(Exception):
    """Why a file cannot take an edit, as the end of a sentence that starts with the file's name."""


class Draft(NamedTuple):
    """A file's content at one step of editing."""

    path: Path
    content: bytes
    text: str

    @classmethod
    def of(cls, path: Path, content: bytes) -> "Draft":
        return cls(path, content, DecodedText(content).text)

    def edited(self, splices: Iterable[Splice]) -> "Draft":
        """Make splices that do not clash. New lines end as the line that they start on. Raises BadEdit."""
        decoded = DecodedText(self.content)
        content, position = [self.content[: decoded.byte_offset(0)]], 0
        text: list[str] = []
        for splice in sorted(splices, key=lambda each: (each.start, each.end)):
            if not position <= splice.start <= splice.end <= len(self.text):
                raise BadEdit("does not have the text that an edit is for")
            start, end, new = self._narrowed(splice)
            content.append(self.content[decoded.byte_offset(position) : decoded.byte_offset(start)])
            try:
                content.append(new.replace("\n", decoded.line_end(start)).encode(decoded.encoding))
            except UnicodeError:
                raise BadEdit(f"is in {decoded.encoding}, which cannot hold the new text") from None
            text += self.text[position:start], new
            position = end
        content.append(self.content[decoded.byte_offset(position) :])
        draft = Draft(self.path, b"".join(content), "".join(text) + self.text[position:])
        if not draft._reads_back():
            raise BadEdit(f"is in {decoded.encoding}, in which the new text would be misread")
        if self.text and not self.text.endswith("\n") and draft.text.endswith("\n"):
            return draft._without_last_newline()
        return draft

    def _narrowed(self, splice: Splice) -> Splice:
        """Leave out what stays the same at both ends, so that those lines keep their own ends."""
        start, end, new = splice
        head = _same_start(self.text[start:end], new)
        tail = _same_start(self.text[start + head : end][::-1], new[head:][::-1])
        return Splice(start + head, end - tail, new[head : len(new) - tail])

    def _reads_back(self) -> bool:
        try:
            return DecodedText(self.content).text == self.text
        except BinaryFile:
            return False

    def _without_last_newline(self) -> "Draft":
        text = self.text.rstrip("\n")
        return Draft(
            self.path, self.content[: DecodedText(self.content).byte_offset(len(text))], text
        )


def _same_start(one: str, other: str) -> int:
    differing = (n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


@lru_cache(256)
def line_changes(before: str, after: str) -> list[tuple[str, int, int, int, int]]:
    """Return difflib's opcodes for two texts' lines, without regard to spacing."""
    old, new = (["".join(line.split()) for line in text.split("\n")] for text in (before, after))
    return list(SequenceMatcher(None, old, new).get_opcodes())


def moved_line(line: int, before: str, after: str) -> int:
    """Return the number that a line of `before`, or what took its place, has in `after`."""
    for _, start, end, new_start, new_end in line_changes(before, after):
        if start < line <= end:
            return max(min(new_start + line - start, new_end), 1)
    return line

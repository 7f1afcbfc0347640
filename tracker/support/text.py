"""Turning bytes into text, and offsets in that text back into offsets in the bytes."""

import json
import logging
import re
from bisect import bisect_left
from functools import cached_property
from itertools import accumulate
from pathlib import Path

from bs4.dammit import UnicodeDammit

from tracker.errors import UsageError

_CHUNK = 512
_LINE_END = re.compile(r"\r\n?|\n")

# It warns about every empty file, and with no handler that would go to stderr.
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())


class BinaryFile(ValueError):
    def __init__(self) -> None:
        super().__init__("it is a binary file")


class DecodedText:
    """A file's text, with `\\n` line ends. Raises BinaryFile."""

    def __init__(self, content: bytes) -> None:
        # The first encoding that fits is taken, and Mac Roman fits any bytes. Detectors that go by
        # statistics take some short files for UTF-16, and no reader would then recognise them.
        decoded = UnicodeDammit(
            content,
            user_encodings=[json.detect_encoding(content), "cp1252", "mac_roman"],
        )
        self._as_saved = text = decoded.unicode_markup or ""
        if "\0" in text or "\0" < text[:1] < "\t":
            raise BinaryFile
        self.text = text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
        self.encoding = decoded.original_encoding or "utf-8"
        self._size = len(content)
        self.is_bytewise = self._size == len(self.text)
        """Offsets in `text` are those in the file."""

    def byte_offset(self, offset: int) -> int:
        """Where the character at this offset of `text` starts in the file."""
        if self.is_bytewise:
            return offset
        offset += bisect_left(self._crlf_offsets, offset)
        chunk = offset // _CHUNK
        return self._chunk_starts[chunk] + self._byte_count(chunk * _CHUNK, offset)

    def line_end(self, offset: int) -> str:
        """How the line at this offset of `text` ends in the file, or else the line before it."""
        saved = self._as_saved
        if "\r" not in saved:
            return "\n"
        found = _LINE_END.search(saved, offset + bisect_left(self._crlf_offsets, offset))
        return found[0] if found else str(_LINE_END.findall(saved)[-1])

    @cached_property
    def _crlf_offsets(self) -> list[int]:
        """The offset in `text` of each line end that lost a character."""
        line_ends = re.finditer("\r\n", self._as_saved)
        return [match.start() - removed for removed, match in enumerate(line_ends)]

    @cached_property
    def _chunk_starts(self) -> list[int]:
        starts = range(0, len(self._as_saved), _CHUNK)
        sizes = [self._byte_count(start, start + _CHUNK) for start in starts]
        byte_order_mark = self._size - sum(sizes)
        return list(accumulate(sizes, initial=byte_order_mark))

    def _byte_count(self, start: int, end: int) -> int:
        return len(self._as_saved[start:end].encode(self.encoding))


def decode(content: bytes) -> str:
    """Raises BinaryFile."""
    return DecodedText(content).text


def read_text(path: Path, name: str) -> str:
    """Read a file that the user named. The UsageError for one that cannot be read starts with `name`."""
    try:
        return decode(path.read_bytes())
    except OSError as error:
        raise UsageError(f"{name} cannot be read ({error.strerror})") from None
    except BinaryFile as error:
        raise UsageError(f"{name} cannot be read ({error})") from None


def closing_bracket(text: str, opened_at: int, end: int | None = None) -> int | None:
    """Return the offset of what closes a `(` or a `{`. Quotes are not looked at."""
    opening, depth = text[opened_at], 0
    brackets = re.compile("[()]" if opening == "(" else "[{}]")
    for bracket in brackets.finditer(text, opened_at, len(text) if end is None else end):
        depth += 1 if bracket[0] == opening else -1
        if not depth:
            return bracket.start()
    return None


def blanked(text: str) -> str:
    """Return spaces with the same line ends, so that what follows keeps its line and offset."""
    return re.sub(r"[^\n]", " ", text)

"""Waivers written beside the code:

# aztrack: waive api-retiring owner=platform expires=2027-01-31 reason="Upgrade is planned"
"""

import re
from collections.abc import Callable, Iterator

from tracker.errors import UsageError
from tracker.model.usage import Location
from tracker.model.waivers import WaiverTerms

_MARK = re.compile(r"(?:^|\s)(?:#|//|/\*)\s*aztrack\s*:\s*waive\b(.*?)(?:\*/|$)", re.IGNORECASE)
_TERM = re.compile(r"""(?:(\w+)\s*=\s*)?(?:"([^"]*)"|'([^']*)'|([^\s"']+))""")
_FINDING_ID = re.compile(r"[0-9a-f]{12}")
# What may stand between a comment and the line that it is about: comments and Bicep's decorators.
_LEAD_IN = ("#", "//", "/*", "*", "@")


class CommentWaivers:
    def __init__(self, text_of: Callable[[str], str | None]) -> None:
        self.mistakes: list[str] = []
        self._text_of = text_of
        self._files: dict[str, tuple[list[str], dict[int, WaiverTerms]]] = {}

    def beside(self, location: Location) -> Iterator[tuple[WaiverTerms, str]]:
        """Those on or above this line or a block around it, each with its own place."""
        if location.file not in self._files:
            self._files[location.file] = self._read(location.file)
        lines, waivers = self._files[location.file]
        if waivers and location.line <= len(lines):
            for index in _governing(lines, location.line - 1):
                if index in waivers:
                    yield waivers[index], f"{location.file}:{index + 1}"

    def _read(self, file: str) -> tuple[list[str], dict[int, WaiverTerms]]:
        text = self._text_of(file) or ""
        lines = text.split("\n") if "aztrack" in text.lower() else []
        waivers = {}
        for index, line in enumerate(lines):
            if mark := _MARK.search(line):
                try:
                    waivers[index] = _parse(mark[1], f"The waiver at {file}:{index + 1} is ignored")
                except UsageError as error:
                    self.mistakes.append(str(error))
        return lines, waivers


def _parse(text: str, complaint: str) -> WaiverTerms:
    from tracker.support.toml_files import convert

    table: dict[str, str] = {}
    for key, *spellings in _TERM.findall(text):
        value = "".join(spellings)
        if not key and table:
            raise UsageError(f"{complaint}: put a value that has spaces in quotes")
        table[key or ("id" if _FINDING_ID.fullmatch(value) else "rule")] = value
    return convert(table, WaiverTerms, complaint)


def _governing(lines: list[str], start: int) -> Iterator[int]:
    """The line, each less indented line above it, and the comments that lead up to those."""
    depth, leading = len(lines[start]) + 1, False
    for index in range(start, -1, -1):
        code = lines[index].lstrip()
        indent = len(lines[index]) - len(code)
        if index != start and code.startswith(_LEAD_IN):
            if leading:
                yield index
            continue
        leading = bool(code) and indent < depth
        if leading:
            depth = indent
            yield index
        elif depth == 0:
            return

"""A position in a script, with what PowerShell counts as spaces, quotes and dashes."""

import re

from tracker.readers.scripts.powershell.tokens import Token

_ALIKE = str.maketrans(
    dict.fromkeys("\u2018\u2019\u201a\u201b", "'")
    | dict.fromkeys("\u201c\u201d\u201e", '"')
    | dict.fromkeys("\u2013\u2014\u2015", "-")
)
_SPACE = r"[^\S\n]|\ufeff|`\s|<#(?s:.*?)(?:#>|\Z)|(?!#requires +-modules? )#[^\n]*"
_SPACES = re.compile(rf"(?i)(?:{_SPACE})*+")
_LINES = re.compile(rf"(?i)(?:\n|{_SPACE})*+")


class Cursor:
    def __init__(self, text: str) -> None:
        self.text = text if text.isascii() else text.translate(_ALIKE)
        self.at = 0
        self.unclosed: list[int] = []
        """Where each string or bracket starts that has no end."""

    def peek(self, length: int = 1) -> str:
        return self.text[self.at : self.at + length]

    def sees(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        return pattern.match(self.text, self.at)

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self.text, self.at):
            self.at = match.end()
        return match

    def token(self, length: int, spelling: str | None = None) -> Token:
        text = self.peek(length).lower()
        self.at += length
        return Token(text if spelling is None else spelling, self.at - length, self.at, text)

    def skip_spaces(self) -> None:
        """Comments and continued lines count as spaces."""
        self.take(_SPACES)

    def skip_lines(self) -> None:
        self.take(_LINES)

    def skip_lines_to(self, pattern: re.Pattern[str]) -> bool:
        """Move to the next token only if it matches."""
        start = self.at
        self.skip_lines()
        if not (found := bool(self.sees(pattern))):
            self.at = start
        return found

    def close(self, closer: str, opened: int) -> None:
        if self.peek() == closer:
            self.at += 1
        else:
            self.unclosed.append(opened)

"""Bicep's tokens, read one at a time because strings and expressions nest in each other."""

import re
from collections.abc import Iterator

from tracker.readers.base import BadFile
from tracker.readers.source import Place, Source

_STRING_TEXT = r"[^'\\$\n]*+(?>(?:(?:\\[^\n]|\$(?!\{))[^'\\$\n]*+)*)"
_TOKEN = re.compile(
    r"(\s*+(?>(?:(?://[^\n]*+|\#[a-z][^\n]*+|/\*.*?\*/)\s*+)*))"
    rf"([A-Za-z_][A-Za-z0-9_]*+|[0-9]++|'''|'{_STRING_TEXT}'|\$++(?:''')?"
    r"|\.\.\.|=>|[=!][=~]|[<>]=|&&|\|\||\?\?|::|/\*|.|\Z)",
    re.DOTALL,
)
_STRING_PART = re.compile(rf"({_STRING_TEXT})('|\$\{{)")
_ESCAPE = re.compile(r"\\(?:u\{([0-9a-fA-F]{1,6})\}|(.))")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "\\": "\\", "'": "'", "$": "$"}
_COMMENT = re.compile(r"//[^\n]*+|\#[^\n]*+|/\*.*?\*/", re.DOTALL)
_QUOTES = re.compile("'{3,}")


class Scanner:
    """`token` is the current token's text, and empty at the end of the file.

    A string with nothing interpolated is one token. Of any other, the token is the opening quotes.
    """

    def __init__(self, source: Source) -> None:
        self.text = source.text
        self.source = source
        self.token = ""
        self.end = 0
        self._gap = ""
        self.advance()

    @property
    def start(self) -> int:
        return self.end - len(self.token)

    @property
    def on_new_line(self) -> bool:
        """A line break inside a block comment ends nothing."""
        gap = self._gap
        return "\n" in gap and ("/*" not in gap or "\n" in _COMMENT.sub("", gap))

    def place_from(self, start: int) -> Place:
        """The place from an offset to the end of the last token that was passed."""
        return Place(self.source, start, self.end - len(self.token) - len(self._gap))

    def advance(self) -> str:
        """Move on, and return the token that was current."""
        passed = self.token
        match = _TOKEN.match(self.text, self.end)
        assert match
        self._gap, self.token = match.groups()
        self.end = match.end()
        return passed

    def jump(self, offset: int) -> None:
        self.end = offset
        self.advance()

    def ahead(self) -> Iterator[str]:
        """The tokens after the current one, as far as the next interpolated string."""
        return (match[2] for match in _TOKEN.finditer(self.text, self.end))

    def accept(self, token: str) -> bool:
        if self.token != token:
            return False
        self.advance()
        return True

    def expect(self, token: str) -> None:
        if self.token != token:
            raise self.expected(f"'{token}'")
        self.advance()

    def identifier(self) -> str:
        if not (self.token.isidentifier() and self.token.isascii()):
            raise self.expected("a name")
        return self.advance()

    def string_part(self, opening: str, offset: int) -> tuple[str, int, bool]:
        """The text from `offset` to an interpolation or the end, the offset past that, and which."""
        if opening != "'":
            return self._multiline_part(opening.count("$"), offset)
        match = _STRING_PART.match(self.text, offset)
        if not match:
            raise self.error("a string is never closed", offset - 1)
        return self.unescape(match[1], offset), match.end(), match[2] == "'"

    def _multiline_part(self, dollars: int, offset: int) -> tuple[str, int, bool]:
        hole = self.text.find("$" * dollars + "{", offset) if dollars else -1
        quotes = _QUOTES.search(self.text, offset, len(self.text) if hole < 0 else hole)
        if quotes:
            return self.text[offset : quotes.end() - 3], quotes.end(), True
        if hole < 0:
            raise self.error("a string is never closed", offset - 1)
        return self.text[offset:hole], hole + dollars + 1, False

    def unescape(self, text: str, offset: int) -> str:
        def character(match: re.Match[str]) -> str:
            if match[2] in _ESCAPES:
                return _ESCAPES[match[2]]
            code = int(match[1], 16) if match[1] else -1
            if not 0 <= code <= 0x10FFFF:
                raise self.error("a string has a bad escape", offset + match.start())
            return "\ufffd" if 0xD800 <= code <= 0xDFFF else chr(code)

        return _ESCAPE.sub(character, text) if "\\" in text else text

    def error(self, cause: str, offset: int | None = None) -> BadFile:
        return self.source.error(cause, self.start if offset is None else offset)

    def expected(self, wanted: str) -> BadFile:
        if self.token == "/*":
            return self.error("a comment is never closed")
        if self.token == '"':
            return self.error("Bicep strings take single quotes")
        if not self.token:
            return self.error(f"the file ends where {wanted} was expected")
        return self.error(f"{wanted} was expected")

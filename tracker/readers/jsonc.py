"""JSON with positions, as people write it: comments, trailing commas and multi-line strings.

Values are plain Python ones, except that each object and array knows where its members are:

    value, source = parse(text)
    location = member_place(source, value, "name").location()
"""

import json
import re
from collections.abc import Iterator
from itertools import repeat
from typing import Any, NamedTuple, TypeAlias

from tracker.readers.base import MAX_NESTING, BadFile
from tracker.readers.source import Place, Source

Json: TypeAlias = "JsonObject | list[Json] | str | int | float | bool | None"


class JsonObject(dict[str, Json]):
    """Where a key repeats, the last one counts."""

    __slots__ = ("offset", "offsets")

    offset: int
    """Where the opening brace is."""
    offsets: dict[str, tuple[int, int, int]]
    """Where each member's key starts, and where its value starts and ends."""


class JsonArray(list[Json]):
    __slots__ = ("offsets",)

    offsets: list[tuple[int, int]]
    """Where each item starts and ends."""


class Document(NamedTuple):
    value: Json
    source: Source


def member_place(source: Source, holder: JsonObject, key: str) -> Place:
    """From the start of a member's key to the end of its value."""
    start, _, end = holder.offsets[key]
    return Place(source, start, end)


def value_place(source: Source, holder: JsonObject, key: str) -> Place:
    return Place(source, *holder.offsets[key][1:])


def items_of(source: Source, items: list[Json]) -> Iterator[tuple[Json, Place | None]]:
    """Each item of an array with its place."""
    if isinstance(items, JsonArray):
        return zip(items, (Place(source, *offsets) for offsets in items.offsets), strict=True)
    return zip(items, repeat(None))


# Atomic groups, because Python before 3.11.5 mishandles possessive repeats of a group.
_GAP = r"\s*+(?>(?:(?://[^\n]*+|/\*.*?\*/)\s*+)*)"
_STRING = r'"[^"\\]*+(?>(?:\\.[^"\\]*+)*)"'
_LITERAL = rf"{_STRING}|-?(?:0|[1-9][0-9]*+)(?:\.[0-9]++)?(?:[eE][-+]?[0-9]++)?|true|false|null"
# One match takes a whole member or item, or the closing bracket: most of the speed is in that.
_VALUE = rf"(?:([\[{{])|({_LITERAL}){_GAP}(,?))"
_ITEM = re.compile(rf"{_GAP}(?:{_VALUE}|\])", re.DOTALL)
_MEMBER = re.compile(rf"{_GAP}(?:({_STRING}){_GAP}:{_GAP}{_VALUE}|\}})", re.DOTALL)
_SEPARATOR = re.compile(rf"{_GAP}(,?)", re.DOTALL)
_KEY = re.compile(rf"{_GAP}{_STRING}({_GAP}:)?", re.DOTALL)
_SKIP = re.compile(_GAP, re.DOTALL)
_WORDS = {"true": True, "false": False, "null": None}
_LONGEST_INTEGER = 400
_decode = json.JSONDecoder(strict=False).raw_decode


def get(value: Any, *path: str | int) -> Any:
    """The value under these keys and indexes, or None if one of them is missing."""
    for step in path:
        if isinstance(value, dict) and isinstance(step, str):
            value = value.get(step)
        elif isinstance(value, list) and isinstance(step, int) and 0 <= step < len(value):
            value = value[step]
        else:
            return None
    return value


def parse(source: Source | str) -> Document:
    """Raises BadFile, with the position of the error."""
    return _Parser(Source(source) if isinstance(source, str) else source).document()


class _Parser:
    def __init__(self, source: Source) -> None:
        self._text = source.text
        self._source = source

    def document(self) -> Document:
        match = _ITEM.match(self._text)
        if not match or not match.lastindex:
            raise self._expected("a value", 0)
        if match[1]:
            value, end = self._container(match.end(), 1)
        else:
            value, end = self._literal(match[2], match.start(2)), match.end(2)
        if self._skip(end) < len(self._text):
            raise self._expected("the end of the file", end)
        return Document(value, self._source)

    def _container(self, start: int, depth: int) -> tuple[Json, int]:
        """`start` and the returned end are just past the brackets."""
        if depth > MAX_NESTING:
            raise self._source.error(f"it is nested more than {MAX_NESTING} deep", start - 1)
        return (self._object if self._text[start - 1] == "{" else self._array)(start, depth)

    def _object(self, at: int, depth: int) -> tuple[Json, int]:
        text = self._text
        members = JsonObject()
        members.offset = at - 1
        offsets = members.offsets = {}
        while match := _MEMBER.match(text, at):
            key, bracket, literal, comma = match.groups()
            at = match.end()
            if key is None:
                return members, at
            key = key[1:-1] if "\\" not in key else self._unescape(key, match.start(1))
            if bracket:
                members[key], at = self._container(at, depth + 1)
                offsets[key] = match.start(1), match.start(2), at
                comma, at = self._separator(at)
            else:
                members[key] = self._literal(literal, match.start(3))
                offsets[key] = match.start(1), match.start(3), match.end(3)
            if not comma:
                return members, self._close("}", at)
        if key_match := _KEY.match(text, at):
            raise self._expected("a value" if key_match[1] else "':'", key_match.end())
        raise self._expected("a quoted name or '}'", at)

    def _array(self, at: int, depth: int) -> tuple[Json, int]:
        items = JsonArray()
        offsets = items.offsets = []
        while match := _ITEM.match(self._text, at):
            bracket, literal, comma = match.groups()
            at = match.end()
            if bracket:
                item, at = self._container(at, depth + 1)
                offsets.append((match.start(1), at))
                comma, at = self._separator(at)
            elif literal:
                item = self._literal(literal, match.start(2))
                offsets.append(match.span(2))
            else:
                return items, at
            items.append(item)
            if not comma:
                return items, self._close("]", at)
        raise self._expected("a value or ']'", at)

    def _literal(self, source: str, offset: int) -> Json:
        if source[0] == '"':
            return source[1:-1] if "\\" not in source else self._unescape(source, offset)
        if source in _WORDS:
            return _WORDS[source]
        whole = source.lstrip("-").isdigit() and len(source) <= _LONGEST_INTEGER
        return int(source) if whole else float(source)

    def _unescape(self, source: str, offset: int) -> str:
        try:
            value: str = _decode(source)[0]
        except json.JSONDecodeError as error:
            raise self._source.error("a string has a bad escape", offset + error.pos) from None
        if value.isascii():
            return value
        # Half a surrogate pair is legal JSON, but could never be written out again.
        return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")

    def _separator(self, at: int) -> tuple[str, int]:
        match = _SEPARATOR.match(self._text, at)
        assert match
        return match[1], match.end()

    def _skip(self, at: int) -> int:
        match = _SKIP.match(self._text, at)
        assert match
        return match.end()

    def _close(self, bracket: str, at: int) -> int:
        if not self._text.startswith(bracket, at):
            raise self._expected(f"',' or '{bracket}'", at)
        return at + 1

    def _expected(self, wanted: str, at: int) -> BadFile:
        at = self._skip(at)
        if at == len(self._text):
            cause = f"the file ends where {wanted} was expected"
        elif self._text.startswith("/*", at):
            cause = "a comment is never closed"
        elif self._text[at] == '"' and not _KEY.match(self._text, at):
            cause = "a string is never closed"
        else:
            cause = f"{wanted} was expected"
        return self._source.error(cause, at)

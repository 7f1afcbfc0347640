"""The JSON that a command is given as text."""

import re

from tracker.readers import jsonc
from tracker.readers.base import BadFile
from tracker.readers.jsonc import Json, JsonObject
from tracker.readers.literals import written
from tracker.readers.scripts.commands import Word
from tracker.readers.source import Place, Source
from tracker.readers.strings import literal, text_of
from tracker.readers.strings.assembled import source_of
from tracker.readers.values import HOLE, UNKNOWN, Array, Field, Object, Value, either, options

_STRING_OR_HOLE = rf'"(?:\\.|[^"\\])*"|({HOLE})'


def json_in(word: Word) -> Value:
    """A variable may stand inside a string, or for a whole value. Other text is unknown."""
    return either(
        each if isinstance(each, Object) else _decoded(each, word.place)
        for each in options(word.value)
    )


def _decoded(value: Value, place: Place) -> Value:
    if not text_of(value).lstrip().startswith("{"):
        return UNKNOWN
    source = source_of([(value, place)])
    text = re.sub(_STRING_OR_HOLE, lambda found: "0" if found[1] else found[0], source.text)
    try:
        return _converted(jsonc.parse(text).value, Place(source, 0, len(text)))
    except BadFile:
        return UNKNOWN


def _converted(value: Json, place: Place) -> Value:
    source = place.source
    if isinstance(value, JsonObject):
        return Object({key: _field(source, value, key) for key in value}, HOLE in "".join(value))
    if isinstance(value, list):
        return Array([_converted(item, at or place) for item, at in jsonc.items_of(source, value)])
    if isinstance(value, str):
        return literal(Place(source, place.start + 1, place.end - 1), value)
    return UNKNOWN if HOLE in place.text else written(value, place)


def _field(source: Source, holder: JsonObject, key: str) -> Field:
    value = _converted(holder[key], jsonc.value_place(source, holder, key))
    return Field(key, value, jsonc.member_place(source, holder, key))

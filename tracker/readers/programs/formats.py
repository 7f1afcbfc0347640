"""Filling in templates, and joining and splitting strings."""

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import count

from tracker.readers.programs.texts import (
    Entries,
    Folded,
    Items,
    Option,
    Text,
    any_of,
    as_text,
    combined,
    concatenated,
    constant,
    given,
    join,
    the_text,
    unknown,
)
from tracker.readers.source import Place

BRACES = r"\{\{|\}\}|\{(\w*)[^{}]*\}"
PERCENT = r"%%|%(?:\((\w+)\)|\[(\d+)\]|)[-+#.\d]*[sdvqr]"


def percent(template: Folded, values: Folded, place: Place) -> Folded:
    thing = values[0].thing if values else None
    listed = thing.items if isinstance(thing, Items) else [values]
    named = thing.entries if isinstance(thing, Entries) else {}
    return formatted(template, PERCENT, listed, named, place)


def formatted(
    template: Folded,
    pattern: str,
    listed: Sequence[Folded],
    named: Mapping[str, Folded],
    place: Place,
) -> Folded:
    def filled(option: Option) -> Folded:
        positions = count()

        def value_for(field: re.Match[str]) -> Folded:
            if field[0] in ("{{", "}}", "%%"):
                return [Option(constant(field[0][0], place))]
            key = field[field.lastindex] if field.lastindex else ""
            if key and not key.isdecimal():
                return named.get(key, ())
            first = 1 if pattern == PERCENT else 0  # Go counts from 1.
            position = int(key[:9]) - first if key else next(positions)
            return listed[position] if 0 <= position < len(listed) else ()

        return substituted([option], pattern, value_for, place)

    return [each for option in template for each in filled(option)]


def substituted(
    template: Folded, pattern: str, value_for: Callable[[re.Match[str]], Folded], place: Place
) -> Folded:
    found: list[Option] = []
    for whole, choices in as_text(template, place):
        assert isinstance(whole, Text)
        parts: list[Folded] = []
        start = 0
        for field in re.finditer(pattern, whole.text):
            parts += [[Option(whole.cut(start, field.start()))], value_for(field)]
            start = field.end()
        found += given(concatenated([*parts, [Option(whole.cut(start))]], place), choices)
    return found


def joined(operands: Sequence[Folded], place: Place) -> Folded:
    """The list and the separator come in either order. Without a list, they are parts of a path."""
    lists = [value for value in operands if any(isinstance(thing, Items) for thing, _ in value)]
    others = [value for value in operands if value not in lists]
    if not lists and len(the_text(operands[0]) or "path") > 1:
        others, lists = [[Option(constant("/", place))]], [[Option(Items(tuple(operands)))]]
    elif not lists and len(operands) > 2:
        lists = [[Option(Items(tuple(operands[1:])))]]
    found: list[Option] = []
    for thing, choices in lists[0] if lists and others else unknown(place):
        items = thing.items if isinstance(thing, Items) else [unknown(place)]
        parts = [part for item in items for part in (*others[:1], item)][len(others[:1]) :]
        found += given(concatenated(parts, place), choices)
    return any_of(found, place)


def resolved(parts: Sequence[Folded], place: Place) -> Folded:
    """A URL from a base and a path. `new Uri(text, UriKind.Relative)` has no base."""
    if "UriKind." in place.text:
        return parts[0]

    def resolve(base: Text, path: Text) -> Text:
        return path if re.match("https?:", path.text) else join([base, constant("/", place), path])

    return combined([as_text(part, place) for part in parts], place, resolve)


def words(line: Text) -> Items:
    words = re.finditer(r""""([^"]*)"|'([^']*)'|(\S+)""", line.text)
    return Items(tuple([Option(line.cut(*word.span(word.lastindex or 0)))] for word in words))

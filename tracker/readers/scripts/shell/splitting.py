"""Splitting the words of a command into the arguments that it gets."""

import re
from collections.abc import Sequence
from itertools import islice, product
from typing import NamedTuple

from tracker.readers.literals import first_place
from tracker.readers.scripts.commands import Word
from tracker.readers.scripts.shell.variables import Words, concatenation
from tracker.readers.scripts.shell.words import Part
from tracker.readers.source import Place
from tracker.readers.strings import substring, text_of
from tracker.readers.values import Array, Value, either, options

_MOST_WAYS = 33
_MOST_FIELDS = 500


class Fields(NamedTuple):
    words: list[Word]
    complete: bool = True
    """False if an array of unknown length is among them."""


def split(parts: list[Part], place: Place) -> list[Fields]:
    """Return each way in which a word can be split. Ways that give one argument are merged."""
    if not any(_may_split(part) for part in parts):
        return [Fields([Word(concatenation([part.value for part in parts]), place)])]
    ways = [
        _split(list(map(Part, values, (part.splits for part in parts))), place)
        for values in islice(product(*(options(part.value) for part in parts)), _MOST_WAYS)
    ]
    values = [way.words[0].value for way in ways if len(way.words) == 1 and way.complete]
    is_one_value = all(len(way.words) < 2 and way.complete for way in ways) and not any(
        text_of(each).startswith("-") for value in values for each in options(value)
    )
    # An empty alternative is then the `NAME=""` with which many scripts start.
    if is_one_value and values and len(ways) > 1:
        return [Fields([Word(either(values), place)])]
    return ways


def variants(words: Sequence[list[Fields]]) -> list[Fields]:
    """Enough argument lists that each way of splitting each word is in one."""
    found = []
    for number in range(max(map(len, words), default=1)):
        chosen = [ways[number % len(ways)] for ways in words]
        arguments = [word for fields in chosen for word in fields.words]
        is_complete = len(arguments) <= _MOST_FIELDS and all(each.complete for each in chosen)
        found.append(Fields(arguments[:_MOST_FIELDS], is_complete))
    return found


def _may_split(part: Part) -> bool:
    found = options(part.value)
    if any(isinstance(each, Array) for each in found):
        return True
    if len(found) > 1 and any(text_of(each).startswith("-") for each in found):
        return True  # Alternatives that are options make different commands.
    return part.splits and any(re.search(r"\s|\A\Z", text_of(each)) for each in found)


def _split(parts: list[Part], place: Place) -> Fields:
    if len(parts) == 1 and isinstance(array := parts[0].value, Words) and not parts[0].splits:
        return Fields(list(array.words), array.exact)
    fields: list[list[Value]] = [[]]
    complete = True
    for value, splits in parts:
        items = value.items if isinstance(value, Array) else [value]
        complete &= not isinstance(value, Array) or value.exact
        for number, item in enumerate(items):
            if number:
                fields.append([])
            if not splits or len(options(item)) > 1:
                fields[-1].append(item)
                continue
            for found in islice(re.finditer(r"(\s+)|\S+", text_of(item)), 2 * _MOST_FIELDS + 2):
                if found[1]:
                    fields.append([])
                else:
                    fields[-1].append(substring(item, *found.span()))
    values = [concatenation(field) for field in fields if field]
    if len(values) == 1 and not text_of(values[0]).startswith("-"):
        return Fields([Word(values[0], place)], complete)
    return Fields([Word(value, first_place(value) or place) for value in values], complete)

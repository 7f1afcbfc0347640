"""What an expression of a program may evaluate to, as far as strings are concerned."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import NamedTuple, TypeAlias

from tracker.model.resource_ids import ARM_HOST
from tracker.readers import strings, values
from tracker.readers.rest.urls import parse_url
from tracker.readers.source import Place
from tracker.readers.strings.assembled import Piece
from tracker.readers.values import HOLE

_MOST_OPTIONS = 64
_MOST_PIECES = 400
_LONGEST = 100_000
_ARM_ROOT = rf"(?i)https://(?:{ARM_HOST})/?\?"


@dataclass(frozen=True, eq=False)
class Text:
    """A string. One that is a single `HOLE` also stands for anything else that is not known."""

    pieces: tuple[Piece, ...]
    made_from: tuple[Text, ...] = ()

    @cached_property
    def text(self) -> str:
        return "".join(piece.text for piece in self.pieces)

    def cut(self, start: int, end: int | None = None) -> Text:
        end = len(self.text) if end is None else end
        kept, offset = [], 0
        for text, place in self.pieces:
            first, last = max(start - offset, 0), min(end - offset, len(text))
            if first < last:
                inner = Place(place.source, place.start + first, place.start + last)
                kept.append(Piece(text[first:last], inner if text == place.text else place))
            offset += len(text)
        return Text(tuple(kept), (self,))

    def sources(self) -> list[Text]:
        """All the strings that it was made from, outermost first."""
        found, seen = [self], {self}
        for each in found:
            found += (source for source in dict.fromkeys(each.made_from) if source not in seen)
            seen.update(each.made_from)
        return found[1:]

    def as_value(self) -> values.Value:
        parts = (strings.literal(place, text) for text, place in self.pieces)
        return strings.joined(parts) if self.pieces else ""


@dataclass(frozen=True, eq=False)
class Items:
    items: tuple[Folded, ...]
    exact: bool = True
    """False if one of them stands for any number of unknown items."""


@dataclass(frozen=True, eq=False)
class Entries:
    entries: Mapping[str, Folded] = field(default_factory=dict)
    exact: bool = False
    """It is written out, and has no other members."""


class Imported(NamedTuple):
    """Something of another module, such as `azure.mgmt.web.WebSiteManagementClient().web_apps`."""

    path: str


class Instance(NamedTuple):
    """One of the file's classes, or an object of it."""

    name: str


Thing: TypeAlias = Text | Items | Entries | Imported | Instance | bool
Choices: TypeAlias = Mapping[object, object]


class Option(NamedTuple):
    thing: Thing
    choices: Choices = {}
    """The branches and loop items that lead to it, so that a type only meets its own version."""


Folded: TypeAlias = Sequence[Option]
"""It is empty for null."""


def constant(text: str, place: Place) -> Text:
    return Text((Piece(text, place),))


def unknown(place: Place) -> Folded:
    return [Option(constant(HOLE, place))]


def join(texts: Sequence[Text]) -> Text:
    pieces = tuple(piece for text in texts for piece in text.pieces)
    if len(pieces) > _MOST_PIECES or sum(len(text.text) for text in texts) > _LONGEST:
        return constant(HOLE, pieces[0].place)
    return Text(pieces, tuple(texts))


def agree(one: Choices, other: Choices) -> bool:
    return all(one.get(question, answer) == answer for question, answer in other.items())


def given(folded: Folded, choices: Choices) -> Folded:
    """The options that some choices leave, marked with them."""
    return [
        Option(thing, {**own, **choices}) if choices else Option(thing, own)
        for thing, own in folded
        if agree(own, choices)
    ]


def any_of(options: Iterable[Option], place: Place) -> Folded:
    found = list(islice(options, _MOST_OPTIONS + 1))
    return found if len(found) <= _MOST_OPTIONS else [*found[: _MOST_OPTIONS - 1], *unknown(place)]


def combinations(parts: Sequence[Folded], place: Place) -> list[tuple[list[Thing], Choices]]:
    """Each way to take one option of every part. Past a limit, the last is wholly unknown."""
    found: list[tuple[list[Thing], Choices]] = [([], {})]
    is_cut = False
    for part in parts:
        longer = (
            ([*things, thing], {**choices, **own})
            for things, choices in found
            for thing, own in [o for o in part if agree(choices, o.choices)] or unknown(place)
        )
        found = list(islice(longer, _MOST_OPTIONS))
        is_cut |= len(found) == _MOST_OPTIONS
    return [*found[:-1], ([constant(HOLE, place)] * len(parts), {})] if is_cut else found


def combined(parts: Sequence[Folded], place: Place, make: Callable[..., Thing]) -> Folded:
    return [Option(make(*things), choices) for things, choices in combinations(parts, place)]


def concatenated(parts: Sequence[Folded], place: Place) -> Folded:
    return combined([as_text(part, place) for part in parts], place, lambda *texts: join(texts))


def as_text(folded: Folded, place: Place) -> Folded:
    """A dictionary of query parameters becomes the one that matters."""
    found: list[Option] = []
    for option in folded:
        if isinstance(option.thing, Text):
            found.append(option)
        elif version := given(version_in(option.thing), option.choices):
            found += concatenated([[Option(constant("api-version=", place))], version], place)
        else:
            found += given(unknown(place), option.choices)
    return any_of(found, place)


def version_in(query: Thing) -> Folded:
    """The `api-version` of a dictionary of query parameters, or of a query with no URL."""
    if isinstance(query, Entries):
        found = next((v for k, v in query.entries.items() if k.lower() == "api-version"), ())
        # Go's `url.Values` holds lists.
        return [
            each
            for option in found
            for each in (_first(option.thing) if isinstance(option.thing, Items) else [option])
        ]
    start = rf"(?i)(?:[^/\s]*[?&])?{HOLE}?api-version=([^&]*)"
    if isinstance(query, Text) and (named := re.match(start, query.text)):
        return [Option(query.cut(*named.span(1)))]
    return ()


def with_version(url: Folded, version: Folded, place: Place) -> Folded:
    def add(address: Text, value: Text) -> Text:
        if old := re.search(r"(?i)(?<=[?&]api-version=)[^&]*", address.text):
            return join([address.cut(0, old.start()), value, address.cut(old.end())])
        key = "&api-version=" if "?" in address.text else "?api-version="
        return join([address, constant(key, place), value])

    return combined([as_text(url, place), as_text(version, place)], place, add)


def is_another_service(text: Text) -> bool:
    is_url = re.match(rf"https?://|{HOLE}\S*/\S*\?", text.text)
    return bool(is_url) and not (parse_url(text.text) or re.match(_ARM_ROOT, text.text))


def texts_in(folded: Folded) -> Iterator[Text]:
    return (thing for thing, _ in folded if isinstance(thing, Text))


def the_text(folded: Folded) -> str | None:
    """The one string that something certainly is."""
    thing = folded[0].thing if len(folded) == 1 else None
    return thing.text if isinstance(thing, Text) and HOLE not in thing.text else None


def _first(items: Items) -> Folded:
    return items.items[0] if items.items else ()

"""Strings that are put together from pieces, each of which remembers where it is written."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate, islice, product
from typing import NamedTuple

from tracker.model.base import as_text
from tracker.model.spans import Span
from tracker.readers.literals import Concatenation, Written, plain, written
from tracker.readers.source import Place, Source
from tracker.readers.values import HOLE, UNKNOWN, PartialString, Value, either, options

_MOST_ALTERNATIVES = 32
_LONGEST = 100_000


def text_of(value: Value) -> str:
    """One alternative as text, with `HOLE` for what is unknown. `origin_of` finds its parts."""
    if isinstance(value, PartialString):
        return value.text
    if isinstance(value, str):
        return value
    return as_text(plain(value)) if isinstance(value, (int, float)) else HOLE


def from_text(text: str) -> Value:
    """The inverse of `text_of`."""
    if HOLE not in text:
        return text
    return PartialString(text) if text.strip(HOLE) else UNKNOWN


def literal(place: Place, text: str | None = None) -> Value:
    """A constant that is written at a place. Give `text` if it has escapes or quotes there."""
    return from_text(written(place.text if text is None else text, place))


def joined(parts: Iterable[Value]) -> Value:
    """Join values into a string, or into one for each combination of their alternatives."""
    combinations = islice(product(*map(options, parts)), _MOST_ALTERNATIVES + 1)
    found = [_joined([text_of(part) for part in each]) for each in combinations]
    return either([*found[:-1], UNKNOWN] if len(found) > _MOST_ALTERNATIVES else found)


def _joined(texts: Sequence[str]) -> Value:
    texts = [text for text in texts if text]
    if sum(map(len, texts)) > _LONGEST:
        return UNKNOWN
    if len(texts) == 1:
        return from_text(texts[0])
    return from_text(written("".join(texts), Concatenation(tuple(texts))))


def substring(value: Value, start: int, end: int | None = None) -> Value:
    """Part of one alternative. It keeps its place, if it is written in one piece."""
    text = text_of(value)
    part = text[start:end]
    if len(part) == len(text) or not isinstance(text, Written):
        return from_text(text if len(part) == len(text) else part)
    places: list[Place | Concatenation] = []
    for place in text.places:
        if isinstance(place, Concatenation):
            found = _within(place.parts, start, start + len(part))
            places += found.places if isinstance(found, Written) else ()
        elif place.text == text and not place.computed:
            places.append(Place(place.source, place.start + start, place.start + start + len(part)))
        else:
            places.append(place.find(part) or Place(place.source, place.start, place.end, True))
    return from_text(written(part, *places) if places else part)


def _within(parts: Sequence[str], start: int, end: int) -> str:
    kept = []
    for part in parts:
        if start < len(part) and end > 0:
            kept.append(text_of(substring(part, max(start, 0), end)))
        start, end = start - len(part), end - len(part)
    return text_of(_joined(kept))


class Piece(NamedTuple):
    """Part of a script that is inside another file, and the text of that file which it stands for."""

    text: str
    """The same as the place's text, or what an escape, a macro or an interpolation there gives."""
    place: Place


class AssembledSource(Source):
    """A script as its host runs it: without the host's quoting, and with its macros filled in.

    Places in it lead back to the host's file. Inside a value that was filled in, they lead to where
    that value is written, if that is known.
    """

    def __init__(self, pieces: Sequence[Piece]) -> None:
        outer = pieces[0].place.source
        text = "".join(piece.text for piece in pieces)
        super().__init__(text, outer.name, outer.path, outer.read_only)
        self._pieces = [piece for piece in pieces if piece.text] or pieces[:1]
        self._starts = list(accumulate((len(piece.text) for piece in self._pieces), initial=0))

    def position(self, offset: int) -> tuple[int, int]:
        piece, within = self._piece_at(offset)
        place = piece.place
        return place.source.position(place.start + (within if piece.text == place.text else 0))

    def span(self, start: int, end: int) -> Span | None:
        place = self._outer_place(start, end)
        return place.source.span(place.start, place.end) if place else None

    def literal_span(self, start: int, end: int) -> Span | None:
        first, last = (bisect_right(self._starts, at) - 1 for at in (start, end - 1))
        crossed = self._pieces[first : last + 1] if first < last else ()
        place = self._outer_place(start, end)
        if not place or any(piece.text != piece.place.text for piece in crossed):
            return None
        return place.source.literal_span(place.start, place.end)

    def _outer_place(self, start: int, end: int) -> Place | None:
        first, after = self._piece_at(start)
        last, through = self._piece_at(max(end - 1, start))
        if first is last and first.text != first.place.text:
            return _place_in_value(first.text, after, through + 1)
        place = Place(
            first.place.source,
            first.place.start + (after if first.text == first.place.text else 0),
            last.place.start + through + 1 if last.text == last.place.text else last.place.end,
        )
        return place if place.source is last.place.source and place.start <= place.end else None

    def _piece_at(self, offset: int) -> tuple[Piece, int]:
        number = min(bisect_right(self._starts, offset), len(self._pieces)) - 1
        return self._pieces[number], offset - self._starts[number]


def source_of(words: Sequence[tuple[Value, Place]]) -> Source:
    """Strings, joined with spaces, as a text to parse. Each comes with the place where it is used."""
    pieces = []
    for value, used_at in words:
        pending = [text_of(value)]
        while pending:
            text = pending.pop()
            place = text.places[0] if isinstance(text, Written) else None
            if isinstance(place, Concatenation):
                pending += reversed(place.parts)
            elif place and place.source is used_at.source and not place.computed:
                pieces.append(Piece(text, place))
            else:
                pieces.append(Piece(text, used_at))
        pieces.append(Piece(" ", Place(used_at.source, used_at.end, used_at.end)))
    return AssembledSource(pieces[:-1])


def _place_in_value(value: str, start: int, end: int) -> Place | None:
    text = text_of(substring(value, start, end))
    places = text.places if isinstance(text, Written) else ()
    if len(places) != 1 or not isinstance(place := places[0], Place) or place.computed:
        return None
    return place if place.text == text else place.find(text)

"""A script that is inside another file, with places that lead back to that file."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from tracker.model.spans import Span
from tracker.readers.literals import Concatenation, first_mark, marks_of
from tracker.readers.source import Place, Source
from tracker.readers.strings import substring, text_of
from tracker.readers.values import Value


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
            place = first_mark(text)
            if isinstance(place, Concatenation) and place.parts:
                pending += reversed(place.parts)
            elif isinstance(place, Place) and place.source is used_at.source and not place.computed:
                pieces.append(Piece(text, place))
            else:
                pieces.append(Piece(text, used_at))
        pieces.append(Piece(" ", Place(used_at.source, used_at.end, used_at.end)))
    return AssembledSource(pieces[:-1])


def _place_in_value(value: str, start: int, end: int) -> Place | None:
    text = text_of(substring(value, start, end))
    places = marks_of(text)
    if len(places) != 1 or not isinstance(place := places[0], Place) or place.computed:
        return None
    return place if place.text == text else place.find(text)

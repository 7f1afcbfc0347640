"""Text that a host changes before it runs it, as places that lead back to the host's file."""

import json
import re
from collections.abc import Callable, Iterable

from tracker.readers.literals import written
from tracker.readers.source import Place, Source
from tracker.readers.strings import text_of
from tracker.readers.strings.assembled import AssembledSource, Piece
from tracker.readers.values import HOLE, Value

_LONGEST = 50_000


def whole(source: Source) -> Place:
    return Place(source, 0, len(source.text))


def made_up(text: str) -> Place:
    """Text that is written in no file."""
    return whole(Source(text))


UNKNOWN_TEXT = made_up(HOLE)


def part(place: Place, start: int, end: int | None = None) -> Place:
    return Place(place.source, place.start + start, place.end if end is None else place.start + end)


def stripped(place: Place) -> Place:
    text = place.text
    start = len(text) - len(text.lstrip())
    return part(place, start, start + len(text.strip()))


def verbatim(place: Place) -> Piece:
    return Piece(place.text, place)


def assembled(pieces: Iterable[Piece]) -> Place:
    return whole(AssembledSource(list(pieces)))


def as_source(place: Place) -> Source:
    is_whole = (place.start, place.end) == (0, len(place.source.text))
    return place.source if is_whole else AssembledSource([verbatim(place)])


def joined_by(separator: str, places: Iterable[Place]) -> Place:
    pieces = [
        piece
        for place in places
        for piece in (verbatim(place), Piece(separator, Place(place.source, place.end, place.end)))
    ]
    return assembled(pieces[:-1]) if pieces else made_up("")


def replaced(place: Place, changes: Iterable[tuple[int, int, Place | str]]) -> Place:
    """Put other text in place of some ranges, which are in order. Past a limit it is unknown."""
    pieces, done, size = [], 0, 0
    for start, end, new in changes:
        text = written(new.text, new) if isinstance(new, Place) else new
        size += len(text)
        filled = Piece(text if size <= _LONGEST else HOLE, part(place, start, end))
        pieces += [verbatim(part(place, done, start)), filled]
        done = end
    return assembled([*pieces, verbatim(part(place, done))]) if pieces else place


def between(opening: str, place: Place, closing: str) -> Place:
    size = len(place.text)
    return replaced(place, [(0, 0, opening), (size, size, closing)])


def substituted(
    place: Place, pattern: str, fill: Callable[[re.Match[str]], Place | str | None]
) -> Place:
    """Like `re.sub`. A match stays as it is where `fill` gives None."""
    found = ((match, fill(match)) for match in re.finditer(pattern, place.text))
    return replaced(place, ((*match.span(), new) for match, new in found if new is not None))


def json_string(quoted: Place) -> Place:
    inside = part(quoted, 1, max(len(quoted.text) - 1, 1))
    return substituted(inside, r'\\["\\/nt]', lambda escape: json.loads(f'"{escape[0]}"'))


def place_of(value: Value) -> Place:
    """A value that a script worked out, as text. Several alternatives are unknown."""
    nowhere = made_up("")
    return assembled([Piece(text_of(value), nowhere)])

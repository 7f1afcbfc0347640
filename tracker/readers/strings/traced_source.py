"""Leading from a string that Terraform, Bicep or ARM put together back to where it is written."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from tracker.model.spans import Span
from tracker.readers.literals import Concatenation, first_mark, plain
from tracker.readers.source import Place, Source
from tracker.readers.strings.assembled import AssembledSource, Piece
from tracker.readers.strings.traced import Slice

_Run = tuple[str, Place | None]
"""Text with the place that holds it or its escape. None where it was computed."""

# Any character that one of the languages may escape stands alone.
_TOKEN = re.compile(r"""([^\x00-\x1f"'\\/$%\x7f-\U0010ffff]+)|.""", re.DOTALL)
_ESCAPE = re.compile(r"\\(?:u\{\w+\}|u\w{4}|U\w{8}|.)")
_MOST_SKIPPED = 200
"""How much indentation and quoting there may be between two runs."""


class TracedSource(AssembledSource):
    """An evaluated string, whose pieces may come from anywhere in several files."""

    def __init__(self, text: str, holder: Place) -> None:
        """What has no place of its own is shown at the text before it, or else at `holder`."""
        runs = _Tracer().runs(text)
        places = [place for _, place in runs if place]
        main = max(places, key=lambda place: place.end - place.start, default=holder).source
        self.files: dict[str, Source] = {at.source.name: at.source for at in (holder, *places)}
        anchor = next((place.start for place in places if place.source is main), holder.start)
        pieces = [Piece("", Place(main, anchor, anchor))]
        for part, place in runs:
            pieces.append(Piece(part, place or Place(main, anchor, anchor)))
            anchor = place.end if place and place.source is main else anchor
        super().__init__(pieces)
        self._parts = pieces[1:] or pieces
        self._offsets = list(accumulate((len(piece.text) for piece in self._parts), initial=0))

    def span(self, start: int, end: int) -> Span | None:
        """Of text that is spread over several strings, the part in the first of them."""
        first = min(bisect_right(self._offsets, start), len(self._parts)) - 1
        whole = _narrowed(self._parts[first], start - self._offsets[first], end - start)
        source, reach = whole.source, whole.end
        for number in range(first + 1, bisect_right(self._offsets, end - 1)):
            place = _narrowed(self._parts[number], 0, end - self._offsets[number])
            follows = place.source is source and place.start >= reach
            if follows and source.position(place.start)[0] <= source.position(reach)[0] + 1:
                reach = place.end
        return source.span(whole.start, reach) if reach > whole.start else None

    literal_span = span


def _narrowed(piece: Piece, start: int, length: int) -> Place:
    place = piece.place
    if len(piece.text) != place.end - place.start:
        return place
    return Place(place.source, place.start + start, min(place.start + start + length, place.end))


class _Tracer:
    def __init__(self) -> None:
        self._known: dict[int, list[_Run]] = {}
        """By the identity of a string, since each slice of it asks again."""

    def runs(self, text: str) -> list[_Run]:
        if id(text) not in self._known:
            self._known[id(text)] = list(self._runs(text)) if text else []
        return self._known[id(text)]

    def _runs(self, text: str) -> Iterator[_Run]:
        made_from = first_mark(text)
        if isinstance(made_from, Place):
            yield from _joined(_aligned(plain(text), made_from))
        elif isinstance(made_from, Slice):
            yield from _between(self.runs(made_from.whole), made_from.start, made_from.end)
        elif isinstance(made_from, Concatenation) and "".join(made_from.parts) == text:
            for part in made_from.parts:
                yield from self.runs(part)
        else:
            yield plain(text), None


def _between(runs: Sequence[_Run], start: int, end: int) -> Iterator[_Run]:
    for text, place in runs:
        if start < len(text) and (part := text[max(start, 0) : end]):
            yield part, place and _narrowed(Piece(text, place), max(start, 0), len(part))
        start, end = start - len(text), end - len(text)
        if end <= 0:
            return


def _aligned(text: str, place: Place) -> Iterator[_Run]:
    """Find a string's text among the quotes, escapes and indentation with which it is written."""
    raw, cursor = place.text, 0
    if raw == text:
        yield text, Place(place.source, place.start, place.end)
        return
    for token in _TOKEN.finditer(text):
        part = token[0]
        start = raw.find(part, cursor, cursor + len(part) + _MOST_SKIPPED)
        end = start + len(part)
        if not token[1] and start != cursor:
            ahead = raw[cursor : cursor + _MOST_SKIPPED]
            skipped = cursor + len(ahead) - len(ahead.lstrip(" \t\n'\"$"))
            if start > skipped or start < 0:
                escape = _ESCAPE.match(raw, skipped)
                start, end = escape.span() if escape else (-1, -1)
        if start < 0:
            yield part, None
        else:
            yield part, Place(place.source, place.start + start, place.start + end)
            cursor = end


def _joined(runs: Iterator[_Run]) -> Iterator[_Run]:
    """Make one run of each series that is written just as it reads."""
    series: Place | None = None
    for text, place in runs:
        is_verbatim = place is not None and place.end - place.start == len(text)
        if series and place and is_verbatim and place.start == series.end:
            series = Place(series.source, series.start, place.end)
            continue
        if series:
            yield series.text, series
        series = place if is_verbatim else None
        if not is_verbatim:
            yield text, place
    if series:
        yield series.text, series

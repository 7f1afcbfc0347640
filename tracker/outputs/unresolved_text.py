"""The places that were not checked, and the notes, in a terminal."""

from collections.abc import Iterable, Iterator, Sequence

from tracker.model.phrases import count
from tracker.model.usage import Unresolved
from tracker.outputs.grouping import group_unresolved
from tracker.outputs.terminal import bold, dim, safe, where, where_from, wrap


def unresolved_lines(unresolved: Sequence[Unresolved]) -> Iterator[str]:
    """Yield a line for each reason, but list the files that could not be read."""
    yield from unresolved_text(place for place in unresolved if place.broken)
    for group in group_unresolved(place for place in unresolved if not place.broken):
        first, more = group.places[0], len(group.places) - 1
        places = where(first.location.own) + (f" and {more} more" if more else "")
        yield wrap(f"{group.reason}, at {places}", "unresolved: ")


def unresolved_text(places: Iterable[Unresolved], *, everything: bool = False) -> Iterator[str]:
    for group in group_unresolved(places):
        yield f"{bold('unresolved', 'magenta')}: {safe(group.reason)} ({count(len(group.places), 'place')})"
        complete = everything or group.places[0].broken
        details = list(group.details.items())
        for detail, alike in details[: None if complete else 5]:
            for place in alike[: None if complete else 1]:
                more = "" if complete or len(alike) == 1 else f" and {len(alike) - 1} more"
                yield f"  {where_from(place.location)}{more}  {dim(detail)}"
        if not complete and len(details) > 5:
            yield dim(f"  and {count(len(details) - 5, 'other')}")
        yield ""


def notes_text(notes: Sequence[str], total: int) -> Iterator[str]:
    yield from (wrap(note, "note: ") for note in notes)
    if total > len(notes):
        yield f"note: and {total - len(notes)} more. List them with --all."

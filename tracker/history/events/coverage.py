"""Events about what aztrack could not check: failing sources, unread code and unresolved places."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date

from msgspec.structs import replace

from tracker.history.team_state import (
    Failure,
    RunResult,
    SourceHealth,
    TeamState,
    place_key,
    place_kind,
    place_subject,
)
from tracker.model.coverage import NOT_READ
from tracker.model.phrases import count, some
from tracker.model.report import Freshness
from tracker.model.teams import Event
from tracker.model.usage import REMOTE_MODULE, Unresolved

OUT_OF_DATE = "These sources are out of date"
_MOST_NAMED = 4


def unhealthy_sources(sources: Iterable[Freshness]) -> dict[str, SourceHealth]:
    """Return the failing and stale sources. A source whose sync was never tried counts as neither."""
    return {
        source.name: "stale" if source.stale and source.updated else "failing"
        for source in sources
        if source.error or (source.stale and source.updated)
    }


def source_events(
    before: dict[str, SourceHealth], sources: Sequence[Freshness], today: date
) -> Iterator[Event]:
    """Yield events for the sources that began to fail, went stale or recovered.

    Sources with the same change share an event, since a network fault hits all of them at once.
    """
    now = unhealthy_sources(sources)
    action = (
        "Until `aztrack sync` succeeds, newer retirements go unseen. `aztrack status` has more."
    )
    changed = [source for source in sources if now.get(source.name) != before.get(source.name)]
    if failing := [s for s in changed if now.get(s.name) == "failing"]:
        text = (
            f"These sources fail to sync: {_names(failing)}. {failing[0].name}: {failing[0].error}"
        )
        yield Event("source-failing", today, "warning", text, action)
    if stale := [s for s in changed if now.get(s.name) == "stale"]:
        listed = some([f"{source.name} ({source.updated})" for source in stale], _MOST_NAMED)
        text = f"{OUT_OF_DATE}: {listed}."
        yield Event("source-failing", today, "warning", text, action)
    if recovered := [s for s in changed if s.name not in now]:
        text = f"These sources work again: {_names(recovered)}."
        yield Event("recovered", today, "info", text, subjects=tuple(s.name for s in recovered))


def failure_events(
    before: Sequence[str], failures: Sequence[Failure], today: date
) -> Iterator[Event]:
    """Yield an event for each part of the code that has begun or ceased to fail."""
    action = "Fix it or take it out of the config. Until then its findings stay as last seen."
    for failure in failures:
        if failure.subject not in before:
            yield Event("repository-failing", today, "error", f"The {failure}", action)
    still_failing = {failure.subject for failure in failures}
    for subject in before:
        if subject not in still_failing:
            yield Event(
                "recovered", today, "info", f"The {subject} no longer fails.", subjects=(subject,)
            )


def without_outdated_recoveries(events: Iterable[Event], result: RunResult) -> Iterator[Event]:
    """Drop the `recovered` events of sources and code that fail again now.

    A digest can span several runs, and must not say that these work.
    """
    failing = {failure.subject for failure in result.failures} | unhealthy_sources(
        result.report.sources
    ).keys()
    return (event for event in events if failing.isdisjoint(event.subjects))


def place_events(before: TeamState, after: TeamState) -> Iterator[Event]:
    """Yield events for the unresolved places that are new or whose waiver has ended."""
    reported = Counter(place_key(known.place) for known in before.places if not known.waiver)
    waived = {place_key(known.place) for known in before.places if known.waiver}
    new: list[Unresolved] = []
    no_longer_waived: list[Unresolved] = []
    for known in after.places:
        key = place_key(known.place)
        if not known.waiver:
            reported[key] -= 1
            if reported[key] < 0:
                (no_longer_waived if key in waived else new).append(known.place)
    if new and before.seen is None:
        yield _newly_listed(new, after.as_of)
    else:
        yield from unresolved_events(new, after.as_of)
    for event in unresolved_events(no_longer_waived, after.as_of):
        yield replace(event, kind="waiver-expired", text=f"A waiver has ended. {event.text}")


def unresolved_events(places: Iterable[Unresolved], today: date) -> Iterator[Event]:
    """Yield one event for each `place_kind`, with all the places that are of it."""
    groups: dict[str, list[Unresolved]] = defaultdict(list)
    for place in places:
        groups[place_kind(place)].append(place)
    for kind, alike in groups.items():
        text, remedy = f"Cannot be judged: {kind}.", "Fix the cause"
        if kind == NOT_READ:
            files = count(len({place.location.file for place in alike}), "file")
            text = f"Not read: {files} that may deploy to Azure."
            remedy = "Check it another way, exclude it"
        elif kind == REMOTE_MODULE:
            text = f"Cannot be judged: {count(len(alike), 'call')} of a remote module."
            remedy = "Add the module's own code to this team"
            if any(place.module for place in alike):
                remedy = "Set fetch_modules or [[modules]] in the config"
            text += f" By source: {_most_common(map(place_subject, alike))}."
        if any(causes := [*map(_cause, alike)]):
            text += f" By cause: {_most_common(filter(None, causes))}."
        if kind == REMOTE_MODULE and all(causes):
            remedy = "Fix the cause"  # Each ends with its own remedy.
        yield _about_places(alike, today, text, remedy)


def _cause(place: Unresolved) -> str:
    """Return what a place's reason, or a module's detail, adds to its kind and its source."""
    added = place.detail.removeprefix(place.module[0]).strip() if place.module else ""
    in_brackets = added[1:-1] if added.startswith("(") else ""
    return place.reason.removeprefix(place_kind(place)).lstrip(" :;,") or in_brackets


def _newly_listed(places: Sequence[Unresolved], today: date) -> Event:
    """Return one event for all that the first run after an upgrade adds. Most was always there."""
    text = (
        f"Cannot be judged: {count(len(places), 'place')} that aztrack did not list before it was "
        f"upgraded. By reason: {_most_common(map(place_kind, places))}."
    )
    return _about_places(places, today, text, "The report gives each cause. Fix it")


def _about_places(places: Sequence[Unresolved], today: date, text: str, remedy: str) -> Event:
    action = f"A retirement there would go unseen. {remedy}, or waive it."
    where = tuple(map(own_line, places))
    return Event("unresolved", today, "warning", text, action, places=where)


def own_line(place: Unresolved) -> str:
    at = place.location.own
    return f"{at.file}:{at.line}"


def _most_common(names: Iterable[str]) -> str:
    counted = Counter(names).most_common()
    return some([f"{name} ({times})" for name, times in counted], _MOST_NAMED)


def _names(sources: Iterable[Freshness]) -> str:
    return ", ".join(source.name for source in sources)

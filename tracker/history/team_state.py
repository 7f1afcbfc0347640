"""What one run saw of a team, and what the next remembers of it."""

from datetime import date
from typing import Literal

from tracker.model.base import Value
from tracker.model.findings import Finding
from tracker.model.lifecycle import Lifecycle
from tracker.model.report import Report, Waiver
from tracker.model.usage import Unresolved


class Failure(Value, frozen=True):
    """A part of a team's code or watch list that could not be read."""

    subject: str
    """Such as `repository network`."""
    cause: str
    covers: str | None = None
    """The file or folder, as in `Location.file`, whose findings it may hide."""

    def __str__(self) -> str:
        return f"{self.subject} could not be read: {self.cause}"


class RunResult(Value, frozen=True):
    report: Report
    watched: dict[str, Lifecycle] = {}
    """By the entry as it is written in the config."""
    failures: tuple[Failure, ...] = ()


class KnownFinding(Value, frozen=True):
    finding: Finding
    waiver: Waiver | None = None
    accepted: dict[str, date | None] = {}
    """See `waivers.Accepted`."""
    hidden_by: tuple[str, ...] = ()
    """The `place_key` of each unresolved place that has kept it from view."""


class KnownPlace(Value, frozen=True):
    place: Unresolved
    waiver: Waiver | None = None


SourceHealth = Literal["failing", "stale"]


class TeamState(Value, frozen=True):
    as_of: date
    findings: dict[str, KnownFinding] = {}
    places: tuple[KnownPlace, ...] = ()
    failures: tuple[str, ...] = ()
    """Their subjects."""
    sources: dict[str, SourceHealth] = {}
    previews: tuple[str, ...] = ()
    """The finding ids of features in use that are not yet stable."""
    milestones: dict[str, tuple[str, ...]] = {}
    """For each watch entry, those that have been told."""
    posts: tuple[str, ...] = ()


def place_key(place: Unresolved) -> str:
    """The same wherever in its file the place is."""
    return f"{place.location.file}|{place.location.address}|{place.reason}"

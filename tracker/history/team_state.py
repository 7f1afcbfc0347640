"""The result of one run for a team, and the state that is stored for the next run."""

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
    """This names what failed, such as `repository network`."""
    cause: str
    covers: str | None = None
    """Findings in this file or folder, named as in `Location.file`, may be hidden by the failure."""

    def __str__(self) -> str:
        return f"{self.subject} could not be read: {self.cause}"


class RunResult(Value, frozen=True):
    report: Report
    watched: dict[str, Lifecycle] = {}
    """The keys are the watch entries as they are written in the config."""
    failures: tuple[Failure, ...] = ()


class KnownFinding(Value, frozen=True):
    finding: Finding
    waiver: Waiver | None = None
    accepted: dict[str, date | None] = {}
    """The retirement date that each waiver accepted: see `waivers.Accepted`."""
    hidden_by: tuple[str, ...] = ()
    """The `place_key` of each unresolved place that has kept the finding out of the report."""


class KnownPlace(Value, frozen=True):
    place: Unresolved
    waiver: Waiver | None = None


SourceHealth = Literal["failing", "stale"]


class TeamState(Value, frozen=True):
    """What a team's last run found. The next run is compared with it."""

    as_of: date
    findings: dict[str, KnownFinding] = {}
    places: tuple[KnownPlace, ...] = ()
    failures: tuple[str, ...] = ()
    """The `subject` of each failure."""
    sources: dict[str, SourceHealth] = {}
    previews: tuple[str, ...] = ()
    """The finding ids of features in use that are not yet stable."""
    milestones: dict[str, tuple[str, ...]] = {}
    """For each watch entry, the `milestone_key` of each milestone that has been reported."""
    posts: tuple[str, ...] = ()
    """The ids of the news posts that have been reported."""


def place_key(place: Unresolved) -> str:
    """Return a key for an unresolved place that stays the same when its line moves."""
    return f"{place.location.file}|{place.location.address}|{place.reason}"

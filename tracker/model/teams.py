"""A team's report, with what changed since its last run."""

from datetime import date
from typing import Literal

from tracker.model.base import Value
from tracker.model.findings import SEVERITIES, Finding, Severity
from tracker.model.lifecycle import Lifecycle
from tracker.model.report import Report

WATCH_LIST = "watch list"
"""The root and the file of a finding that comes from a watch entry."""

EventKind = Literal[
    "new",
    "worse",
    "date-announced",
    "date-moved",
    "countdown",
    "retired",
    "became-stable",
    "fix-shipped",
    "waiver-expired",
    "resolved",
    "source-failing",
    "repository-failing",
    "recovered",
    "unresolved",
    "watch",
    "news",
]


class Event(Value, frozen=True):
    kind: EventKind
    on: date
    severity: Severity
    text: str
    """What happened."""
    action: str = ""
    """What to do."""
    finding: Finding | None = None
    """Left out when the event is stored; the fields below keep what a digest needs."""
    url: str | None = None
    finding_id: str | None = None
    deadline: date | None = None
    places: tuple[str, ...] = ()
    """Each `file:line`."""
    subjects: tuple[str, ...] = ()
    """For a recovery, the sources or the code that work again."""


def event_urgency(event: Event) -> tuple[bool, int, date]:
    """Sort key: the most severe first, then the nearest date; news comes last.

    A failure leads its severity, so that it is never what a long digest leaves out.
    """
    when = date.min if event.kind.endswith("-failing") else event.deadline or date.max
    return event.kind == "news", SEVERITIES.index(event.severity), when


def team_page(name: str) -> str:
    """The file name of a team's page in the report folder."""
    letters = ((c if c.isascii() else f"{ord(c):x}") if c.isalnum() else "-" for c in name.lower())
    return f"team-{''.join(letters)[:200]}.html"


class TeamReport(Value, frozen=True):
    name: str
    report: Report
    events: tuple[Event, ...] = ()
    """What this run noticed, most urgent first."""
    watched: tuple[Lifecycle, ...] = ()
    failures: tuple[str, ...] = ()
    """Why some of the team's code could not be read. Its findings are from the last good run."""
    links: dict[str, str] = {}
    """A prefix of `Location.file`, to the web address that replaces it in a link."""

    @property
    def page(self) -> str:
        return team_page(self.name)

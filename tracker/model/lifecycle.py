"""The dated history of a type, API version, property, resource or argument."""

from collections.abc import Iterable
from datetime import date
from typing import Literal

from tracker.model.base import Value
from tracker.model.retirements import Precision

Stage = Literal[
    "preview",  # first in a preview API version
    "stable",  # first in a stable API version
    "dropped",  # gone from the API, or for a version from the list that ARM gives
    "imported",  # that version entered the provider's SDK
    "added",  # first in the tool
    "deprecated",
    "removed",  # gone from the tool
    "returned",  # back in the tool, perhaps renamed
    "announced",  # a retirement was announced, moved or withdrawn
    "retires",  # the announced end
    "estimated",  # the estimated end
]


class Milestone(Value, frozen=True):
    on: date
    stage: Stage
    text: str
    url: str | None = None
    precision: Precision = "day"


class VersionRange(Value, frozen=True):
    """Consecutive releases in which a resource calls the same versions of its own type."""

    first: str
    last: str
    api_versions: tuple[str, ...]


class ClientRow(Value, frozen=True):
    """What an API notice says of the releases of one client."""

    notice: str
    tool: str
    package: str | None
    commands: tuple[str, ...]
    affected: str | None
    """The releases that are known to be affected, in words."""
    only: str | None
    first_safe: str | None
    replacement: str | None
    url: str


class Lifecycle(Value, frozen=True):
    name: str
    kind: Literal[
        "type",
        "version",
        "property",
        "resource",
        "argument",
        "command",
        "package",
        "tool",
        "notice",
    ]
    summary: str
    """A few sentences on its status on the day asked about."""
    milestones: tuple[Milestone, ...]
    """The steps, by date. Only `retires` and `estimated` can lie after the day asked about."""
    ranges: tuple[VersionRange, ...] = ()
    clients: tuple[ClientRow, ...] = ()


def by_date(steps: Iterable[Milestone]) -> tuple[Milestone, ...]:
    return tuple(sorted(dict.fromkeys(steps), key=lambda step: step.on))

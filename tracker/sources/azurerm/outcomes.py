"""What an analysis of some releases is given, and what it gives back."""

from tracker.model.arm import ArmType
from tracker.model.base import Value
from tracker.model.resources import ResourceHistory


class Job(Value, frozen=True):
    folder: str
    commits: dict[str, str]
    """By release, in number order."""
    types: list[ArmType]


class Outcome(Value, frozen=True):
    releases: list[str]
    """Those that were understood."""
    histories: list[ResourceHistory]
    """Their spans count only `releases`."""
    problems: dict[str, list[str]]
    """The releases that have each problem."""

"""The input and the output of analysing a range of azurerm releases."""

from tracker.model.arm import ArmType
from tracker.model.base import Value
from tracker.model.next_major import NextMajor
from tracker.model.resources import ResourceHistory


class Job(Value, frozen=True):
    folder: str
    commits: dict[str, str]
    """Commit ids by release, in version order."""
    types: list[ArmType]


class Outcome(Value, frozen=True):
    releases: list[str]
    """The releases that could be analysed."""
    histories: list[ResourceHistory]
    """The history of each resource. Its spans cover only `releases`."""
    problems: dict[str, list[str]]
    """The releases that have each problem."""
    next_major: list[NextMajor]

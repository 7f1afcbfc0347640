"""What has been done of one task, and why a task is stopped."""

from dataclasses import dataclass, field
from typing import NamedTuple

from tracker.model.fix_result import Status
from tracker.model.tasks import Edit, Task


class Stop(NamedTuple):
    """Why a task gets no edit at all."""

    status: Status
    reason: str


class Planned(NamedTuple):
    """An edit, with the text of its location's file at the time, or None if that is as on disk."""

    edit: Edit
    text: str | None


@dataclass
class Work:
    task: Task
    """As it was first planned."""
    root: str
    """The name of its `Root`."""
    target: str | None = None
    """The release that the root is judged as, once the edits are made."""
    made: list[Planned] = field(default_factory=list)
    manual: list[Planned] = field(default_factory=list)
    held: dict[Edit, Stop] = field(default_factory=dict)
    """The edits that could be written but are not, as last planned."""
    waiting: list[Planned] = field(default_factory=list)
    """The edits that overlapped another in the last round."""
    dropped: list[Planned] = field(default_factory=list)
    """The edits that overlapped another, and were not planned again."""


def moves(task: Task) -> bool:
    """Whether it takes its root to another release."""
    return task.to_version not in (None, task.from_version)

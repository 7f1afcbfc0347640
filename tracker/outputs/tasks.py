"""The wording of tasks that the text and Markdown reports share."""

from collections import Counter
from collections.abc import Sequence
from typing import get_args

from tracker.model.phrases import count
from tracker.model.tasks import Blocker, State, Task


def task_tally(tasks: Sequence[Task]) -> str:
    """Return a phrase such as `2 automatic, 1 blocked`."""
    states = Counter(task.state for task in tasks)
    return ", ".join(f"{states[state]} {state}" for state in get_args(State) if states[state])


def task_details(task: Task) -> str:
    """Return a phrase such as `due 2027-02-27, 3 edits`."""
    due = f"due {task.due}" if task.due else ""
    return ", ".join(filter(None, (due, count(len(task.edits), "edit") if task.edits else "")))


def blocker_advice(blocker: Blocker) -> str:
    lowest = blocker.unblocked_by
    return blocker.summary + (f" Its lowest version that works is {lowest}." if lowest else "")

"""Leaving one task for each root and change."""

from collections.abc import Iterable

from msgspec.structs import replace

from tracker.model.tasks import Task


def merged_tasks(tasks: Iterable[Task]) -> tuple[Task, ...]:
    by_id: dict[str, Task] = {}
    for task in tasks:
        first = by_id.setdefault(task.id, task)
        by_id[task.id] = replace(
            first,
            findings=tuple(dict.fromkeys((*first.findings, *task.findings))),
            edits=tuple(dict.fromkeys((*first.edits, *task.edits))),
        )
    return tuple(by_id.values())

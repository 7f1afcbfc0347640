"""The task of a root that will take a major release on the day that it comes out."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from tracker.fixes.tasks.blockers import at_own_line
from tracker.fixes.tasks.merging import manual_edits, new_task
from tracker.fixes.tasks.root import Item
from tracker.model.tasks import Task


def next_major_tasks(items: Iterable[Item]) -> Iterator[Task]:
    """`items` are about releases that are not out, so nothing is rewritten for them."""
    by_release: dict[tuple[str, str, str | None], list[Item]] = defaultdict(list)
    for item in items:
        if item.urgent:
            by_release[item.finding.root, item.finding.tool, item.finding.unreleased].append(item)
    for (root, tool, release), alike in by_release.items():
        yield new_task(
            root,
            f"prepare {tool} {release}",
            f"Prepare for {tool} {release}, which is not out yet",
            tool,
            (item.finding for item in alike),
            (at_own_line(edit) for item in alike for edit in manual_edits(item.part)),
        )

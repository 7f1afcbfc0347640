"""Making roots agree on the API version of a declaration in a module that they share.

Each root plans with its own inputs, and the edit that suits one can be wrong for another.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from tracker.model.findings import id_of
from tracker.model.tasks import SAFETIES, Edit, Task

API_VERSIONS = "api versions"
"""The change that the task of a root's API versions makes."""


def with_shared_edits(tasks: Sequence[Task]) -> Iterator[Task]:
    """Give every root the most careful of the edits that are planned for a declaration."""
    own = {task.id for task in tasks if task.id == id_of(task.root, f"task {API_VERSIONS}")}
    planned: dict[object, list[tuple[str, Edit]]] = defaultdict(list)
    for task in (each for each in tasks if each.id in own):
        for edit in task.edits:
            planned[edit.location.position].append((task.root, edit))
    for task in tasks:
        if task.id in own:
            edits = (_most_careful(e, task.root, planned[e.location.position]) for e in task.edits)
            task = replace(task, edits=tuple(edits))
        yield task


def _most_careful(edit: Edit, root: str, planned: list[tuple[str, Edit]]) -> Edit:
    for other_root, other in planned:
        if other_root == root or edit.safety == "manual":
            continue
        ours, theirs = set(edit.replacements), set(other.replacements)
        if not theirs or not (ours <= theirs or theirs <= ours):
            reason = f"{other_root} uses the same declaration, and needs another change"
            summary = f"{edit.summary} It cannot be written for you: {reason}."
            return Edit(edit.location, "manual", summary)
        if SAFETIES.index(other.safety) > SAFETIES.index(edit.safety):
            edit = replace(edit, safety=other.safety, summary=other.summary)
        if ours < theirs:
            edit = replace(edit, replacements=other.replacements, summary=other.summary)
    return edit

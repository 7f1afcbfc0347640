"""Planning each root's tasks while its code is at hand."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from tracker.analysis.findings import Judged
from tracker.analysis.pins import RootPins
from tracker.analysis.scope import Scope
from tracker.catalog.view import CatalogView
from tracker.model.findings import Finding
from tracker.model.report import Report
from tracker.model.requirements import Requirements
from tracker.model.tasks import Task
from tracker.model.tools import CLIENT_TOOLS
from tracker.rules.runner import merge, own_cause

if TYPE_CHECKING:
    from tracker.readers.tree import Tree


class Planning(NamedTuple):
    """What tasks need besides findings."""

    tree_of: "Callable[[str], Tree | None]"
    """Returns the files that hold a root."""
    waive: Callable[[Report], Report]
    """Sets aside the findings that are waived, which make no task."""


def plan_roots(
    judged: Sequence[tuple[Scope, list[Judged]]],
    requirements: Sequence[Requirements],
    view: CatalogView,
    upgrade_to: Mapping[str, str],
    root_pins: RootPins,
    planning: Planning,
) -> Iterator[Task]:
    """Yield the tasks of one reading's roots. A root that is pinned by itself keeps that target."""
    required = {each.root: each for each in requirements}
    by_root: dict[str, list[tuple[Scope, list[Judged]]]] = defaultdict(
        list, {r: [] for r in required}
    )
    for scope, own in judged:
        by_root[scope.subjects[0].root].append((scope, own))
    for root, pairs in by_root.items():
        parts = [found for _, own in pairs for found, _ in own]
        has_work = upgrade_to or root_pins or any(found.severity != "info" for found in parts)
        if not (has_work and (tree := planning.tree_of(root))):
            continue
        from tracker.fixes.tasks.planner import plan  # Code with no task never imports it.
        from tracker.fixes.tasks.root import Item

        merged = merge(parts)
        still_open = {f.id for f in planning.waive(Report(view.as_of, tuple(merged))).findings}
        by_cause = {found.cause: found for found in merged}
        items = [
            Item(found, part, subject, scope)
            for scope, own in pairs
            for part, subject in own
            if (found := _merged_into(part, by_cause)) and found.id in still_open
        ]

        def asked(tool: str, package: str, root: str = root) -> str | None:
            name = package.lower() if package and tool in CLIENT_TOOLS else tool
            return root_pins.get((root, tool, package)) or upgrade_to.get(name)

        scopes = [scope for scope, _ in pairs]
        yield from plan(root, scopes, items, required.get(root), asked, view, tree)


def _merged_into(part: Finding, by_cause: Mapping[str, Finding]) -> Finding | None:
    return by_cause.get(own_cause(part)) or by_cause.get(part.cause)

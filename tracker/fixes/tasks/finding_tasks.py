"""The tasks that need no other release: changing API versions, and leaving what retires."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from tracker.fixes.edits import finding_edits
from tracker.fixes.tasks.blockers import at_own_line, calls_leading_to
from tracker.fixes.tasks.merging import change_and_title, manual_edits, new_task
from tracker.fixes.tasks.root import Item
from tracker.fixes.tasks.shared_declarations import API_VERSIONS
from tracker.model.findings import urgency
from tracker.model.phrases import count
from tracker.model.requirements import RemoteCall
from tracker.model.rulebook import rule_named
from tracker.model.tasks import Blocker, Edit, Task
from tracker.readers.tree import Tree


def finding_tasks(items: Sequence[Item], calls: Sequence[RemoteCall], tree: Tree) -> Iterator[Task]:
    """`items` are those of a root's open findings that no release's task ends."""
    by_change: dict[tuple[str, str], list[Item]] = defaultdict(list)
    versions = []
    for item in sorted(items, key=lambda item: urgency(item.finding)):
        if _changes_a_version(item):
            versions.append(item)
        else:
            by_change[change_and_title(item.finding)].append(item)
    if versions and versions[0].urgent:
        yield _api_version_task(versions, calls, tree)
    for (change, title), alike in by_change.items():
        if (first := alike[0]).urgent:
            edits = (at_own_line(edit) for item in alike for edit in _edits(item, tree))
            findings = (item.finding for item in alike)
            yield new_task(first.finding.root, change, title, first.finding.tool, findings, edits)


def _changes_a_version(item: Item) -> bool:
    is_api = rule_named(item.finding.rule).family == "api"
    return is_api and not item.subject.timeline and bool(item.finding.fix.api_version)


def _edits(item: Item, tree: Tree) -> list[Edit]:
    if item.rule.about_release:
        return manual_edits(item.part)
    return finding_edits(item.part, item.subject, item.scope, tree) or manual_edits(item.part)


def _api_version_task(items: Sequence[Item], calls: Sequence[RemoteCall], tree: Tree) -> Task:
    planned = [(item, _edits(item, tree)) for item in items if item.urgent]
    planned += _info_included([item for item in items if not item.urgent], planned, tree)
    edits, blockers = [], []
    for edit in (edit for _, own in planned for edit in own):
        if edit.replacements or not edit.location.via:
            edits.append(edit)
            continue
        summary = at_own_line(edit).summary
        for call in calls_leading_to(edit.location, calls):
            blockers.append(Blocker(call.location, call.source, summary, version=call.version))
    findings = [item.finding for item, _ in planned]
    versions = {f"{found.arm_type}@{found.api_version}": found for found in findings}
    title = f"Change {count(len(versions), 'API version')}"
    first = findings[0]
    if len(versions) == 1:
        title = f"Change {first.arm_type} from {first.api_version} to {first.fix.api_version}"
    return new_task(
        first.root,
        API_VERSIONS,
        title,
        first.tool,
        findings,
        edits,
        blockers=tuple(dict.fromkeys(blockers)),
    )


def _info_included(
    info: Sequence[Item], urgent: Sequence[tuple[Item, list[Edit]]], tree: Tree
) -> list[tuple[Item, list[Edit]]]:
    """Return the info findings that the task's edits end, or that share a deadline and are safe."""
    planned = {each for _, edits in urgent for edit in edits for each in edit.replacements}
    versions = {item.part.api_version for item, _ in urgent}
    deadlines = {item.part.retires_on for item, _ in urgent} - {None}
    included, left = [], set()
    for item in info:
        same_deadline = item.part.retires_on in deadlines
        edits = _edits(item, tree) if same_deadline or item.part.api_version in versions else []
        if edits and all(
            (same_deadline and edit.safety == "safe")
            or (edit.replacements and planned.issuperset(edit.replacements))
            for edit in edits
        ):
            included.append((item, edits))
        else:
            left.add(item.finding.id)
    return [(item, edits) for item, edits in included if item.finding.id not in left]

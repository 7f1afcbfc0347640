"""Making tasks from findings and edits, and leaving one for each root and change."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import Any, TypeVar

from msgspec.structs import replace

from tracker.fixes.tasks.shared_declarations import with_shared_edits
from tracker.model.arm import namespace_of
from tracker.model.deadlines import deadline_of
from tracker.model.findings import SEVERITIES, Finding, urgency
from tracker.model.releases import release_order
from tracker.model.rulebook import rule_named
from tracker.model.tasks import Edit, Task, task_id
from tracker.model.tools import CLIENT_TOOLS
from tracker.model.usage import Location

T = TypeVar("T")


def new_task(
    root: str,
    change: str,
    title: str,
    tool: str,
    findings: Iterable[Finding],
    edits: Iterable[Edit],
    **details: Any,
) -> Task:
    """`change` tells it from the root's other tasks. Ids are hashed from it, so it must never change."""
    by_id = {found.id: found for found in findings}
    task = Task(
        id=task_id(root, change),
        title=title,
        root=root,
        tool=tool,
        severity="info",
        findings=tuple(by_id),
        edits=tuple(edits),
        **details,
    )
    return _completed(task, by_id)


def change_and_title(found: Finding) -> tuple[str, str]:
    """Name the task of a finding that neither another release nor another API version ends."""
    rule, what = rule_named(found.rule), found.argument or found.property
    if found.feature:
        return f"feature {found.feature}", f"Move off {found.feature}"
    if rule.about_api_version:
        version = f"{namespace_of(found.arm_type or '')}@{found.api_version}"
        return f"leave {version}", f"Move off API version {found.api_version} of {_service(found)}"
    subject = f"{what} of {found.resource}" if what else found.resource
    verb = "Replace the preview-only" if found.rule == "preview-only" else "Decide about"
    return f"finding {found.id}", f"{verb} {subject}"


def manual_edits(found: Finding) -> list[Edit]:
    """Return the finding's own advice at each place that declares it."""
    leading = {at.via for at in found.locations}
    places = [at for at in found.locations if at not in leading] or [Location(found.root)]
    return [Edit(at, "manual", found.fix.summary) for at in places]


def final_tasks(tasks: Iterable[Task], findings: Sequence[Finding]) -> tuple[Task, ...]:
    """Return the tasks in order of urgency, with each error and warning in exactly one.

    Those that share an id are merged. A task whose errors and warnings are all gone is dropped.
    """
    by_id = {found.id: found for found in findings}
    unclaimed, kept = dict(by_id), []
    for task in sorted(_merged(tasks), key=lambda task: task.to_version is None):
        own = [unclaimed.pop(each) for each in task.findings if each in unclaimed]
        is_needed = any(found.severity != "info" for found in own)
        if is_needed or task.requested:
            kept.append(replace(task, findings=tuple(found.id for found in own)))
    for found in unclaimed.values():
        if found.severity != "info":
            edits = (replace(e, location=e.location.own) for e in manual_edits(found))
            kept.append(new_task(found.root, *change_and_title(found), found.tool, [found], edits))
    tasks = with_shared_edits(list(_merged(kept)))
    return tuple(sorted((_completed(task, by_id) for task in tasks), key=_urgency))


def _service(found: Finding) -> str:
    return (found.arm_type or found.resource).partition("/")[0]


def _merged(tasks: Iterable[Task]) -> Iterable[Task]:
    """Teams that share a root may pin it differently. The higher target serves them all.

    Roots that share the pin of a client share its task, which the first of them has.
    """
    by_id: dict[str, Task] = {}
    for task in sorted(tasks, key=lambda task: task.root):
        first = by_id.setdefault(task.id, task)
        if first is task:
            continue
        if release_order(task.to_version or "0") > release_order(first.to_version or "0"):
            first, task = task, first
        alike = first.to_version == task.to_version
        edits = first.edits + task.edits if alike else first.edits
        if task.tool in CLIENT_TOOLS and task.to_version:
            edits = _one_for_each_pin(edits, task.edits)
        by_id[task.id] = replace(
            first,
            findings=_unique(first.findings, task.findings),
            owners=_unique(first.owners, task.owners),
            edits=edits,
            blockers=_unique(first.blockers, task.blockers if alike else ()),
            follow_ups=_unique(first.follow_ups, task.follow_ups if alike else ()),
        )
    return by_id.values()


def _one_for_each_pin(edits: Sequence[Edit], others: Sequence[Edit]) -> tuple[Edit, ...]:
    """Of a pin's edits the longest has a notice's caveat. `others` count for further pins."""
    in_order = (*others, *sorted(edits, key=lambda edit: len(edit.summary)))
    by_place = {edit.location.position: edit for edit in in_order}
    return tuple(by_place[place] for place in sorted(by_place))


def _completed(task: Task, by_id: Mapping[str, Finding]) -> Task:
    """Fill in what follows from a task's findings and edits, and drop repeated edits.

    Edits keep their order, since of two that overlap the first is made.
    """
    findings = sorted((by_id[each] for each in task.findings), key=urgency)
    dated = [found for found in findings if deadline_of(found)]
    deciding = [found for found in dated if found.severity != "info"] or dated
    first = min(filter(None, map(deadline_of, deciding)), default=None)
    # A module that is called twice has each edit under two addresses.
    edits: dict[object, Edit] = {}
    for edit in task.edits:
        edits.setdefault(
            (edit.location.position, edit.summary, edit.replacements, edit.snippet), edit
        )
    return replace(
        task,
        severity=findings[0].severity if findings else "info",
        due=first.day if first else None,
        due_text=first.date_text + first.doubt if first else "",
        findings=tuple(found.id for found in findings),
        owners=_unique(task.owners, *(found.owners for found in findings)),
        edits=tuple(edits.values()),
        follow_ups=_unique(task.follow_ups, *(edit.follow_ups for edit in task.edits)),
    )


def _urgency(task: Task) -> tuple[int, date, str, str, str]:
    return SEVERITIES.index(task.severity), task.due or date.max, task.root, task.title, task.id


def _unique(*groups: Iterable[T]) -> tuple[T, ...]:
    return tuple(dict.fromkeys(item for group in groups for item in group))

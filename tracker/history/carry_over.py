"""Keeping findings open while the code that they are in cannot be read."""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import date

from msgspec.structs import asdict, replace

from tracker.fixes.tasks.merging import manual_edits
from tracker.history.locations import declaring, folder_of, is_within
from tracker.history.team_state import (
    Failure,
    KnownFinding,
    KnownTask,
    TeamState,
    place_key,
    place_kind,
)
from tracker.history.waivers.apply import IN_CONFIG
from tracker.model.coverage import NOT_READ
from tracker.model.findings import Finding, urgency
from tracker.model.report import Report, Waived, Waiver
from tracker.model.tasks import Task
from tracker.model.usage import Unresolved


def find_hidden(
    state: TeamState, report: Report, failures: Sequence[Failure]
) -> dict[str, KnownFinding]:
    """Return the known findings that are missing from the report but may still be in the code."""
    present = {finding.id for finding in report.findings}
    known_places = {place_key(known.place) for known in state.places}
    places = {place_key(place): place for place in report.unresolved}
    hidden = {}
    for finding_id, known in state.findings.items():
        if finding_id in present:
            continue
        # A place that was already unresolved while the finding was reported cannot be hiding it.
        candidates = (places.keys() - known_places) | (places.keys() & known.hidden_by)
        causes = sorted(key for key in candidates if _may_hide(places[key], known.finding))
        if causes or is_in_failing_code(known, failures):
            hidden[finding_id] = replace(known, hidden_by=tuple(causes) or known.hidden_by)
    return hidden


def is_in_failing_code(known: KnownFinding, failures: Sequence[Failure]) -> bool:
    files = [known.root, *(location.file for location in known.finding.locations)]
    return any(_is_unread(file, failures) for file in files)


def still_in_force(waiver: Waiver | None, today: date) -> Waiver | None:
    """Keep the waiver comment of code that is not read. The config's waivers are applied afresh."""
    return waiver if waiver and waiver.origin != IN_CONFIG and waiver.expires >= today else None


def vanished_files(state: TeamState, report: Report, is_listed: Callable[[str], bool]) -> list[str]:
    """Return the files of the known findings that the report lacks, except files reported as broken.

    `is_listed` says whether a root is still in the team's paths.
    """
    present = {finding.id for finding in report.findings}
    gone = (known.finding for key, known in state.findings.items() if key not in present)
    files = {
        location.file
        for finding in gone
        if is_listed(finding.root)
        for location in finding.locations
    }
    return sorted(files - {place.location.file for place in report.unresolved if place.broken})


def carry_over(
    state: TeamState, report: Report, hidden: Sequence[KnownFinding], failures: Sequence[Failure]
) -> Report:
    """Return the report with the hidden findings, and the unread code's unresolved places, put back."""
    findings, unresolved, waived = [*report.findings], [*report.unresolved], [*report.waived]
    for known in hidden:
        if waiver := still_in_force(known.waiver, report.as_of):
            waived.append(Waived(waiver, finding=known.finding))
        else:
            findings.append(known.finding)
    present = {place_key(place) for place in report.unresolved}
    for old in state.places:
        if place_key(old.place) not in present and _is_unread(old.place.location.file, failures):
            if waiver := still_in_force(old.waiver, report.as_of):
                waived.append(Waived(waiver, unresolved=old.place))
            else:
                unresolved.append(old.place)
    note = f"Findings kept as last seen, because their code cannot be judged now: {len(hidden)}."
    return replace(
        report,
        findings=tuple(sorted(findings, key=urgency)),
        unresolved=tuple(unresolved),
        waived=tuple(waived),
        tasks=(*report.tasks, *_kept_tasks(state, report, hidden)),
        notes=(*report.notes, note) if hidden else report.notes,
    )


def known_tasks(report: Report) -> tuple[KnownTask, ...]:
    return tuple(
        KnownTask(*(getattr(task, name) for name in KnownTask.__struct_fields__))
        for task in report.tasks
        if task.to_version
    )


def _kept_tasks(state: TeamState, report: Report, hidden: Sequence[KnownFinding]) -> Iterator[Task]:
    """Yield the last tasks of the hidden findings. No edit can be planned in unread code."""
    by_id = {known.finding.id: known.finding for known in hidden}
    planned = {task.id for task in report.tasks}
    for known in state.tasks:
        own = [by_id[key] for key in known.findings if key in by_id]
        if own and known.id not in planned:
            edits = (edit for found in own for edit in manual_edits(found))
            at_own_lines = (replace(e, location=e.location.own) for e in edits)
            yield Task(**asdict(known), severity=own[0].severity, edits=tuple(at_own_lines))


def _is_unread(file: str, failures: Sequence[Failure]) -> bool:
    return any(failure.covers and is_within(file, failure.covers) for failure in failures)


def _may_hide(place: Unresolved, finding: Finding) -> bool:
    """Whether an unresolved place could be the reason that a finding is no longer reported."""
    file, address = place.location.file, place.location.address
    if place_kind(place) == NOT_READ:
        return False  # It gives nothing to the code that is read.
    folders = {folder_of(location.file) for location in finding.locations}
    # Where a finding is reached through modules, any file may be on the way to it.
    through_modules = not folders <= {finding.root, folder_of(finding.root)}
    near = folder_of(file) in (finding.root, *folders) or is_within(finding.root, file)
    if place.broken:
        return near or through_modules
    if not address:
        return near
    # The place must be the finding's own declaration, or a module call that leads to it.
    leads_to = re.compile(re.escape(address) + r"(?![\w-])").match
    return (near or through_modules) and any(
        leads_to(at.address) for at in declaring(finding.locations)
    )

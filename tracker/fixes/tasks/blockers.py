"""What stops a release's task and is in a remote module, where the team cannot edit it."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from tracker.analysis.blocking_modules import constraint_blockers
from tracker.analysis.incompatibilities import Incompatibility
from tracker.analysis.incompatibilities.references import BrokenReference
from tracker.analysis.subject import Subject
from tracker.analysis.wording import listed
from tracker.fixes.tasks.root import PinnedTool
from tracker.model.requirements import RemoteCall
from tracker.model.tasks import Blocker, Edit
from tracker.model.usage import Location

_ABOUT_THE_VALUE = ("value", "case", "id", "invalid")


def refused_in_modules(tool: PinnedTool) -> Iterator[tuple[Subject, Incompatibility, Location]]:
    """Yield what some release refuses in downloaded code, but not a value that the team passes in."""
    calls = {call.location.position for call in _calls(tool)}
    for subject, each in tool.incompatibilities():
        if not each.certain or (isinstance(each, BrokenReference) and each.guard):
            continue
        for at in each.locations:
            if at.via and (each.kind not in _ABOUT_THE_VALUE or at.via.position in calls):
                yield subject, each, at


def blockers_and_edits(
    tool: PinnedTool, target: str, edits: Iterable[Edit]
) -> tuple[list[Blocker], list[Edit]]:
    """Return a blocker for each call whose module will not work, and the edits that are the team's.

    An edit in a module that is no refusal, such as a changed default, moves to the team's line.
    """
    release = tool.releases.only(target)
    refused: dict[Location, list[str]] = defaultdict(list)
    for subject, each, at in refused_in_modules(tool):
        if each.fails_on.overlaps(release):
            whole = each.kind == "resource"
            refused[at].append(subject.resource if whole else f"{each.label} of {subject.resource}")

    blockers = {b.location: b for b in constraint_blockers(tool.requirements, tool.tool, target)}
    by_call: dict[RemoteCall, list[str]] = defaultdict(list)
    for at, labels in refused.items():
        for call in calls_leading_to(at, _calls(tool)):
            by_call[call] += labels
    for call, labels in by_call.items():
        summary = f"{tool.name} {target} does not accept its use of {listed(labels, 3)}."
        known = blockers.get(call.location)
        blockers[call.location] = (
            replace(known, summary=f"{known.summary} Also, {summary}")
            if known
            else Blocker(call.location, call.source, summary, version=call.version)
        )

    kept = []
    for edit in edits:
        if edit.replacements or not edit.location.via:
            kept.append(edit)
        elif not all(c.location in blockers for c in calls_leading_to(edit.location, _calls(tool))):
            kept.append(at_own_line(edit))
    return sorted(blockers.values(), key=lambda blocker: blocker.location), kept


def at_own_line(edit: Edit) -> Edit:
    """Move a manual edit in a downloaded module to the team's line that leads there."""
    at = edit.location
    if at.via is None:
        return edit
    return replace(edit, location=at.via, summary=f"In {at.file}:{at.line}: {edit.summary}")


def unread_edits(tool: PinnedTool, target: str) -> list[Edit]:
    return [
        Edit(
            part.location,
            "manual",
            f"Check that {part.name} works with {tool.name} {target}. It was not read, so it may "
            "block the upgrade.",
            unread=True,
        )
        for part in (tool.requirements.unread if tool.requirements else ())
    ]


def _calls(tool: PinnedTool) -> Sequence[RemoteCall]:
    return tool.requirements.calls if tool.requirements else ()


def calls_leading_to(at: Location, calls: Sequence[RemoteCall]) -> list[RemoteCall]:
    """`via` is the call, or else the line that gives a value, with the call's address."""
    via = at.own
    folder, name = posixpath.dirname(at.file), via.address.rpartition(".")[2]
    reaching = [call for call in calls if folder in call.folders]
    for matching in (
        [call for call in calls if call.location.position == via.position],
        [call for call in reaching if call.location.address == via.address],
        [call for call in reaching if call.location.address.rpartition(".")[2] == name],
        reaching,
    ):
        if matching:
            return matching
    return [RemoteCall(via, folder, "")]

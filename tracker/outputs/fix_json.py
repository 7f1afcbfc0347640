"""The result of `fix` as the JSON document of `model.printed_fix`."""

from tracker.model import printed_fix
from tracker.model.fix_result import FixResult, TaskResult
from tracker.model.tasks import Blocker, Edit
from tracker.outputs.json import Document, _document, _fill, _unresolved, printed_coverage


def fix_document(result: FixResult) -> Document:
    return _document(
        printed_fix.FixResult,
        result,
        files=[change.file for change in result.files],
        tasks=list(map(_task, result.tasks)),
        unresolved=list(map(_unresolved, result.unresolved)),
        coverage=printed_coverage(result.coverage),
    )


def _task(result: TaskResult) -> printed_fix.Task:
    return _fill(
        printed_fix.Task,
        result.task,
        status=result.status,
        reasons=result.reasons,
        made=list(map(_edit, result.made)),
        left=list(map(_edit, result.left)),
        blockers=list(map(_blocker, result.task.blockers)),
        follow_ups=result.follow_ups,
        verification=result.verification,
    )


def _edit(edit: Edit) -> printed_fix.Edit:
    said = {"safety": edit.safety, "summary": edit.summary, "snippet": edit.snippet or None}
    return _fill(printed_fix.Edit, edit.location, **said)


def _blocker(blocker: Blocker) -> printed_fix.Blocker:
    return _fill(
        printed_fix.Blocker, blocker, file=blocker.location.file, line=blocker.location.line
    )

"""Judging the base as the work tree was judged, and marking the report."""

from dataclasses import replace
from pathlib import Path

from tracker.catalog.view import CatalogView
from tracker.model.report import Report
from tracker.pipeline.against.base_commit import Against
from tracker.pipeline.against.base_copy import base_copy
from tracker.pipeline.against.change import find_change
from tracker.pipeline.against.comparison import Side, compared
from tracker.pipeline.against.renames import Renames
from tracker.pipeline.local_code import LocalCode, Selection
from tracker.pipeline.local_report import judge_paths
from tracker.pipeline.report import Policy
from tracker.pipeline.workspace import Workspace
from tracker.readers.tree import Tree
from tracker.support.progress import step


def judge_against(
    against: Against,
    report: Report,
    tree: Tree,
    workspace: Workspace,
    selection: Selection,
    view: CatalogView,
    policy: Policy,
) -> Report:
    """Return the report of `tree` with its findings marked, and with `Report.against`."""
    change = find_change(against.bases, tree)
    renames = Renames(change)
    now = Side(report, tree.text_of, tree.path)
    if not (change.before or change.added):
        return compared(against, now, now, tree, change, renames)
    with step("Checking the base"), base_copy(change, renames, tree) as copy:
        code = LocalCode(workspace, selection, start=False, base=copy)
        only_findings = replace(policy, inventory=False, background=False, tasks=False)
        base_report = judge_paths(workspace, code, view, only_findings)

        def path_of(name: str) -> Path:
            return copy.in_work_tree(copy.tree.path(name))

        base = Side(base_report, copy.tree.text_of, path_of)
        return compared(against, base, now, tree, change, renames)

"""The edits that a task takes, gathered from each language's own module.

Each module is imported when it is needed, so that a check pays only for the languages that it meets.
"""

from tracker.analysis.scope import Scope
from tracker.analysis.subject import Subject
from tracker.model.findings import Finding
from tracker.model.tasks import Edit
from tracker.readers.tree import Tree


def release_edits(scope: Scope, target: str, tree: Tree) -> list[Edit]:
    """Return all that the scope's code needs to work on a release, which may be the pinned one.

    Terraform's version constraints are not among them: they are planned with the task's blockers.
    """
    if scope.subjects[0].tool not in ("azurerm", "azapi"):
        from tracker.fixes.versions_and_values.releases import package_edits

        return package_edits(scope, target, tree)
    from tracker.fixes.terraform.edits import body_edits
    from tracker.fixes.terraform.references.edits import reference_edits

    # References come last, so that an edit which deletes or moves the same text wins.
    bodies = body_edits(scope, target, tree)
    return bodies + reference_edits(scope, target, tree, bodies)


def finding_edits(finding: Finding, subject: Subject, scope: Scope, tree: Tree) -> list[Edit]:
    """Return the edits that end a finding which needs no other release, if any are known."""
    if finding.feature:
        from tracker.fixes.versions_and_values.successors import successor_edits

        return successor_edits(finding, subject, scope, tree)
    if finding.rule != "stranded" and finding.fix.api_version:
        from tracker.fixes.versions_and_values.api_versions import api_version_edits

        return api_version_edits(finding, subject, scope, tree)
    return []

"""The edits that the bodies of a root's azurerm declarations need for a release."""

from tracker.analysis.scope import Scope
from tracker.fixes.terraform.evidence import declarations_to_change
from tracker.model.tasks import Edit
from tracker.readers.tree import Tree


def body_edits(scope: Scope, target: str, tree: Tree) -> list[Edit]:
    """Return an edit for everything that the release refuses, and for each default that it changes."""
    declarations = declarations_to_change(scope, target)
    if not declarations:
        return []
    from tracker.fixes.terraform.hcl.edits import edits_of  # Most checks never need the rewriter.

    library = bool(scope.requirements and scope.requirements.library)
    edits = edits_of(declarations, tree, library=library)
    return sorted(dict.fromkeys(edits), key=lambda edit: edit.location)

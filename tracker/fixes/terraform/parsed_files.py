"""The Terraform files that a root's edits are planned in."""

from functools import lru_cache

from tracker.readers.terraform.files import Files
from tracker.readers.tree import Tree


@lru_cache(1)
def files_of(tree: Tree) -> Files:
    """The edits of bodies and those of constraints share them, so that each is parsed once."""
    return Files(tree)

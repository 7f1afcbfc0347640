"""The roots beyond the given paths that use a file which is being edited."""

from collections.abc import Callable, Set
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from tracker.catalog.view import CatalogView
from tracker.pipeline.local_code import LocalCode, Selection
from tracker.pipeline.report import Policy
from tracker.pipeline.workspace import Workspace
from tracker.readers.tree import Tree
from tracker.rewrite.roots import Roots


@dataclass
class OutsideRoots:
    """They are looked for in all that a scan may read: the repository, or else the working directory.

    Excluded roots and those of other teams are among them.
    """

    workspace: Workspace
    selection: Selection
    tree: Tree
    view: CatalogView
    inside: Roots
    path_of: Callable[[str], Path]
    _judged: set[str] = field(default_factory=set)

    def reading(self, edited: Set[Path]) -> Roots | None:
        """Return roots among which are all that read one of the files, or None if none does."""
        if not (edited and self._roots):
            return None
        sharing = {name for name, files in self._files.items() if not files.isdisjoint(edited)}
        if not sharing <= self._judged:
            self._judged |= sharing
            self._roots.judge_disk(self._judged.__contains__)
        return self._roots if sharing else None

    @cached_property
    def _files(self) -> dict[str, set[Path]]:
        roots = self._roots
        return roots.files_by_root(lambda name: name not in self.inside.on_disk) if roots else {}

    @cached_property
    def _roots(self) -> Roots | None:
        selection, home = self.selection, Path("~").expanduser()
        # A home folder, or one above it, is no project.
        bounds = map(Path, self.tree.bounds)
        folders = {at for at in bounds if not home.is_relative_to(at) or (at / ".git").exists()}
        if folders <= set(self.tree.paths) and not (selection.exclude or self.workspace.config):
            return None
        workspace = replace(self.workspace, config=None, fetch_modules=False)
        whole = Selection(sorted({*folders, *self.tree.paths}), parallel=selection.parallel)
        code = LocalCode(workspace, whole, start=False)
        return Roots(workspace, code, self.view, Policy(selection.pins), self.path_of)

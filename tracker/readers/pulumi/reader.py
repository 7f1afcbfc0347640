"""Pulumi programs, with or without a Pulumi.yaml."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from tracker.model.usage import Observation
from tracker.readers.pulumi.files import ProgramFiles
from tracker.readers.tree import Tree


class PulumiReader:
    """Most source files have nothing to do with Pulumi, so no parser is imported until a root is read."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._files = ProgramFiles(tree)

    def roots(self) -> Sequence[Path]:
        return sorted(self._files.by_root)

    def read(self, root: Path) -> Iterator[Observation]:
        from tracker.readers.pulumi.root import Root

        return Root(self._tree, self._files, root).observations()

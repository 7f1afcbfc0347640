"""Pulumi programs, with or without a Pulumi.yaml."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from tracker.model.usage import Observation
from tracker.readers.pulumi.files import ProgramFiles
from tracker.readers.tree import Tree

if TYPE_CHECKING:
    from tracker.readers.pulumi.pins import ProjectPins


class PulumiReader:
    """Most source files have nothing to do with Pulumi, so no parser is imported until a root is read."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._files = ProgramFiles(tree)

    def roots(self) -> Sequence[Path]:
        return sorted(self._files.by_root)

    def read(self, root: Path) -> Iterator[Observation]:
        from tracker.readers.pulumi.root import Root

        return Root(self._tree, self._files, self._project_pins, root).observations()

    @cached_property
    def _project_pins(self) -> "ProjectPins":
        from tracker.readers.pulumi.pins import ProjectPins

        return ProjectPins(self._tree, self._files.projects)

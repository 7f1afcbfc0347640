"""Scripts in files of their own, and in pipelines, Dockerfiles, Makefiles and the like."""

import os
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from tracker.model.usage import Observation
from tracker.readers.code_files import is_passed_over_by_name
from tracker.readers.host_names import format_of
from tracker.readers.tree import Tree

if TYPE_CHECKING:
    from tracker.readers.scripts.observations import HostReader


class ScriptReader:
    """A root is a folder."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._files: dict[Path, list[Path]] = defaultdict(list)
        for file in tree:
            if (
                format_of(file.rpartition(os.sep)[2])
                and tree.mentions_azure(file)
                and not is_passed_over_by_name(file, tree.paths)
            ):
                self._files[Path(file).parent].append(Path(file))

    def roots(self) -> list[Path]:
        return sorted(self._files)

    def read(self, root: Path) -> Iterator[Observation]:
        for path in self._files[root]:
            if self._tree.name(path) not in self._tree.embedded_scripts:
                yield from self._hosts.read(path)

    @cached_property
    def _hosts(self) -> "HostReader":
        from tracker.readers.scripts.observations import HostReader

        return HostReader(self._tree, [path for paths in self._files.values() for path in paths])

"""Finding the manifests and lock files around a project, and reading each once."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from tracker.readers.base import BadFile
from tracker.readers.packages import xml_nodes
from tracker.readers.source import Source
from tracker.readers.tree import Tree

_INCLUDE = re.compile(r"^[ \t]*(-r|-c|--requirement|--constraint)[ =]*(\S+)", re.MULTILINE)


class PackageFiles:
    def __init__(self, tree: Tree) -> None:
        self.problems: dict[Path, BadFile] = {}
        self._tree = tree
        self._sources: dict[tuple[Path, bool], Source] = {}
        self._documents: dict[Path, xml_nodes.Node] = {}

    def above(self, folder: Path, *patterns: str) -> Iterator[Path]:
        """Matching files in a folder and its parents, nearest first, since a workspace has one lock file."""
        for place in (folder, *folder.parents):
            if not self._tree.allows(place):
                return
            for pattern in patterns:
                yield from sorted(place.glob(pattern))

    def exists(self, file: Path) -> bool:
        return self._tree.allows(file) and os.path.isfile(file)  # noqa: PTH113 - it never raises

    def source(self, file: Path, *, generated: bool = False) -> Source:
        """Raises BadFile."""
        if (file, generated) not in self._sources:
            self._sources[file, generated] = self._tree.source(file, generated=generated)
        return self._sources[file, generated]

    def xml(self, file: Path) -> xml_nodes.Node:
        """Raises BadFile."""
        if file not in self._documents:
            self._documents[file] = xml_nodes.parse(self.source(file))
        return self._documents[file]

    def with_includes(self, file: Path) -> dict[Path, bool]:
        """A requirements file and those that it includes, each with whether it only constrains."""
        found = {file: False}
        pending = [file]
        while pending:
            current = pending.pop()
            for option, name in _INCLUDE.findall(self.source(current).text):
                if not self.exists(included := current.parent / name):
                    continue
                included = included.resolve()
                constrains = found[current] or option in ("-c", "--constraint")
                if included not in found or (found[included] and not constrains):
                    found[included] = constrains
                    pending.append(included)
        return found

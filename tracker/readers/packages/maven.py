"""The dependencies of a pom.xml, with its parents and the BOMs that are in the repository."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

from tracker.readers.base import BadFile
from tracker.readers.packages.files import PackageFiles
from tracker.readers.packages.properties import Filled, Properties
from tracker.readers.packages.xml_nodes import Node
from tracker.readers.source import Place

FindPom = Callable[[str], Path | None]
"""Gives the repository's pom.xml that has an artifact id."""


class Pom:
    """What a profile sets is an alternative. Raises BadFile."""

    def __init__(self, file: Path, files: PackageFiles, find: FindPom) -> None:
        self._files = files
        self._find = find
        self._lineage = [files.xml(file)]
        while (parent := self._parent(self._lineage[-1])) and parent not in self._lineage:
            self._lineage.append(parent)
        self._properties = Properties(r"\$\{([^{}]*)\}", self._values())

    def dependencies(self) -> Iterator[tuple[str, Place, list[Filled]]]:
        """Each that the file itself declares: its name, its place and the versions it may have."""
        for node in _with_profiles(self._lineage[0], "dependencies", "dependency"):
            if place := node.value("artifactId"):
                name, version = self._name(node), node.value("version")
                yield (
                    name,
                    place,
                    self._properties.fill(version) if version else self._managed(name, set()),
                )

    def _managed(self, name: str, seen: set[Path]) -> list[Filled]:
        path = ("dependencyManagement", "dependencies", "dependency")
        managed = [node for pom in self._lineage for node in _with_profiles(pom, *path)]
        for node in managed:
            if self._name(node) == name and (version := node.value("version")):
                return self._properties.fill(version)
        for node in managed:
            is_bom = node.text_of("scope") == "import"
            file = self._find(self._name(node).partition(":")[2]) if is_bom else None
            if file and file not in seen:
                seen.add(file)
                if versions := Pom(file, self._files, self._find)._managed(name, seen):
                    return versions
        return []

    def _name(self, dependency: Node) -> str:
        parts = (dependency.value(part) for part in ("groupId", "artifactId"))
        return ":".join(map(self._properties.text, parts))

    def _parent(self, pom: Node) -> Node | None:
        for parent in pom.all("parent"):
            wanted = parent.text_of("artifactId")
            near = pom.source.path.parent / (parent.text_of("relativePath") or "..")
            file = next(filter(self._files.exists, (near, near / "pom.xml")), None)
            found = self._document(file, wanted) or self._document(self._find(wanted), wanted)
            if found:
                return found
        return None

    def _document(self, file: Path | None, artifact: str) -> Node | None:
        if file is None:
            return None
        try:
            pom = self._files.xml(file.resolve())
        except BadFile as error:
            self._files.problems[file.resolve()] = error
            return None
        return pom if pom.text_of("artifactId") == artifact else None

    def _values(self) -> dict[str, list[Place]]:
        values: dict[str, list[Place]] = defaultdict(list)
        for pom in reversed(self._lineage):
            for group in pom.all("properties"):
                values |= {node.tag.lower(): [node.content()] for node in group.children}
            for group in pom.all("profiles", "profile", "properties"):
                for node in group.children:
                    values[node.tag.lower()].append(node.content())
        return values


def _with_profiles(pom: Node, *path: str) -> list[Node]:
    return pom.all(*path) + pom.all("profiles", "profile", *path)

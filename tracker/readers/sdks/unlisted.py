"""Packages that programs import and that no scanned manifest lists.

They come through another package, a base image or a manifest elsewhere, and are called all the same.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from tracker.model.releases import Pin
from tracker.model.usage import FilesRead, Observation
from tracker.readers.base import BadFile
from tracker.readers.file_kinds.copies import is_built, is_installed
from tracker.readers.packages.files import PackageFiles
from tracker.readers.packages.pins import NPM, NUGET, PYTHON, Pins
from tracker.readers.packages.projects import project_folder
from tracker.readers.sdks.imports import PASS_ON_PACKAGES, comes_with, imported
from tracker.readers.sdks.projects import Dependency, package_usage
from tracker.readers.source import Place
from tracker.readers.tree import Tree

_ECOSYSTEMS = {"azure-sdk-for-python": PYTHON, "azure-sdk-for-js": NPM, "azure-sdk-for-net": NUGET}


class UnlistedPackages:
    def __init__(
        self,
        tree: Tree,
        programs: Mapping[str, Sequence[Path]],
        projects: Mapping[str, set[Path]],
        listed_in: Callable[[Path, str], list[str]],
    ) -> None:
        """By tool, the programs and the folders with a manifest; and a folder's packages of a tool."""
        self._tree = tree
        self._projects = projects
        self._listed_in = listed_in
        self._pins = Pins(PackageFiles(tree))
        self.roots: dict[Path, list[tuple[str, Path]]] = defaultdict(list)
        root_of = cache(lambda folder: project_folder(folder, tree))
        for tool, files in programs.items():
            for file in files:
                self.roots[root_of(file.parent)].append((tool, file))

    def read(self, root: Path) -> Iterator[Observation]:
        """One usage for each package, at its first import."""
        found: dict[tuple[str, Pin | None], Dependency] = {}
        listed_for = cache(self._listed_for)
        for tool, file in self.roots.get(root, ()):
            project = None if tool in PASS_ON_PACKAGES else self._project_of(file, tool)
            with suppress(BadFile):
                for name, place in self._imports(file, tool, root):
                    own = self._pins.of_script(file, name) if file.suffix == ".py" else None
                    if own or not comes_with(name, listed_for(project, tool)):
                        pin = own or self._pin(name, tool, root)
                        found.setdefault((name, pin), Dependency(name, place, pin))
        yield from (package_usage(each, self._tree.name(root)) for each in found.values())
        if files := {each.place.source.name for each in found.values()}:
            yield FilesRead(tuple(sorted(files)))

    def _imports(self, file: Path, tool: str, root: Path) -> Iterator[tuple[str, Place]]:
        source = self._tree.source(file)
        if not (is_installed(file, self._tree.paths, root) or is_built(file, source.text, root)):
            yield from imported(source, tool)

    def _project_of(self, file: Path, tool: str) -> Path | None:
        return next((folder for folder in file.parents if folder in self._projects[tool]), None)

    def _listed_for(self, project: Path | None, tool: str) -> list[str]:
        """The packages of the manifests in and above a project, or with none, of all."""
        near = (
            folder
            for folder in self._projects[tool]
            if not project or folder.is_relative_to(project) or project.is_relative_to(folder)
        )
        return [name for folder in near for name in self._listed_in(folder, tool)]

    def _pin(self, name: str, tool: str, folder: Path) -> Pin | None:
        ecosystem = _ECOSYSTEMS.get(tool)
        return self._pins.find(ecosystem, folder, name.lower()) if ecosystem else None

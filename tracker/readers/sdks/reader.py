"""Finding the manifests of each language, and making a usage of each management package in them."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from tracker.model.usage import FilesRead, Location, Observation, Unresolved, Usage
from tracker.readers.packages.pins import Pins
from tracker.readers.sdks import ENDINGS
from tracker.readers.sdks.projects import Projects
from tracker.readers.sdks.python import PythonProjects
from tracker.readers.tree import Tree

_LANGUAGES: tuple[type[Projects], ...] = (PythonProjects,)
_OTHERS_FOLDERS = re.compile(r"/(?:vendor|site-packages|\.python_packages|\.tox|[^/]*\.egg-info)/")
_NOT_PARSED = "a package manifest or lock file could not be parsed"


class SdkReader:
    """A root is the folder of a project's manifests."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._pins = Pins(tree)
        self._manifests: dict[Path, dict[Projects, list[Path]]] = defaultdict(dict)
        files = {
            file: _from_scanned_path(file, tree) for file in tree if file.lower().endswith(ENDINGS)
        }
        for language in _LANGUAGES:
            names = re.compile(rf"/(?:{language.names})$")
            manifests = [
                Path(file)
                for file, path in files.items()
                if names.search(path) and not _OTHERS_FOLDERS.search(path)
            ]
            projects = language(tree, self._pins, manifests)
            for manifest in filter(projects.may_use_azure, manifests):
                self._manifests[projects.root_of(manifest)].setdefault(projects, []).append(
                    manifest
                )

    def roots(self) -> list[Path]:
        return sorted(self._manifests)

    def read(self, root: Path) -> Iterator[Observation]:
        name = self._tree.name(root)
        for projects, manifests in self._manifests[root].items():
            self._pins.problems.clear()
            seen: set[tuple[str, Location]] = set()
            for found in projects.read(manifests):
                if isinstance(found, Unresolved):
                    yield found
                    continue
                package, place, pin = found
                location = place.location(package)
                if (package, location) not in seen:
                    seen.add((package, location))
                    owned = place.source.owned
                    yield Usage(
                        projects.tool,
                        package,
                        name,
                        location,
                        pin,
                        package,
                        complete=False,
                        owned=owned,
                    )
            for file, error in self._pins.problems.items():
                if self._tree.mentions_azure(file):
                    at = Location(self._tree.name(file), error.line, error.column)
                    yield Unresolved(at, _NOT_PARSED, error.cause)
            if files := dict.fromkeys(location.file for _, location in seen):
                yield FilesRead(tuple(sorted(files)))


def _from_scanned_path(file: str, tree: Tree) -> str:
    """From the scanned folder's own name on, so that a `vendor` above it hides nothing."""
    scanned = max((str(path) for path in tree.paths if file.startswith(str(path))), key=len)
    above = os.path.dirname(scanned) if scanned != file else os.path.dirname(os.path.dirname(file))  # noqa: PTH120 - a Path for each file is slow
    return "/" + file[len(above) :].replace(os.sep, "/").lstrip("/").lower()

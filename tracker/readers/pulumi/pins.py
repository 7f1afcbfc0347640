"""Which release of an SDK a folder's code uses: by its lock file, else by its manifest."""

import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from tracker.model.releases import Pin
from tracker.model.usage import Unresolved
from tracker.readers.base import BadFile
from tracker.readers.packages import manifests
from tracker.readers.packages.go_mod import GoMod
from tracker.readers.pulumi.sdk import CLASSIC, NATIVE
from tracker.readers.tree import Tree

_Formats = Mapping[str, Callable[[str, str], list[Pin]]]
"""Parsers by file name or pattern, best first."""
_INCLUDE = re.compile(r"^(?:-r|-c|--requirement|--constraint)[ =]*(\S+)", re.MULTILINE)


class Ecosystem(NamedTuple):
    packages: Mapping[str, str]
    """By tool."""
    locks: _Formats
    manifests: _Formats


NPM = Ecosystem(
    {NATIVE: "@pulumi/azure-native", CLASSIC: "@pulumi/azure"},
    {
        "npm-shrinkwrap.json": manifests.npm_lock,
        "package-lock.json": manifests.npm_lock,
        "yarn.lock": manifests.yarn_lock,
        "pnpm-lock.yaml": manifests.pnpm_lock,
    },
    {"package.json": manifests.package_json},
)
PYTHON = Ecosystem(
    {NATIVE: "pulumi-azure-native", CLASSIC: "pulumi-azure"},
    {
        "uv.lock": manifests.toml_lock,
        "poetry.lock": manifests.toml_lock,
        "pdm.lock": manifests.toml_lock,
        "Pipfile.lock": manifests.pipfile_lock,
    },
    {
        "requirements.txt": manifests.requirements,
        "pyproject.toml": manifests.python_project,
        "Pipfile": manifests.python_project,
    },
)
NUGET = Ecosystem(
    {NATIVE: "pulumi.azurenative", CLASSIC: "pulumi.azure"},
    {"packages.lock.json": manifests.nuget_lock},
    {
        "*.csproj": manifests.msbuild,
        "Directory.Packages.props": manifests.msbuild,
        "Directory.Build.props": manifests.msbuild,
    },
)


class Pins:
    def __init__(self, tree: Tree) -> None:
        self.problems: dict[Path, Unresolved] = {}
        self._tree = tree
        self._found: dict[tuple[Path, str], Pin | None] = {}

    def find(self, ecosystem: Ecosystem, folder: Path, tool: str) -> Pin | None:
        package = ecosystem.packages[tool]
        if (folder, package) not in self._found:
            self._found[folder, package] = self._choose(ecosystem, folder, package)
        return self._found[folder, package]

    def go_mod(self, folder: Path) -> GoMod:
        file = next(self.files_above(folder, "go.mod"), None)
        try:
            return GoMod(self._tree.text(file) if file else "")
        except BadFile as error:
            assert file
            self.problems[file] = self._tree.broken(file, error)
            return GoMod()

    def files_above(self, folder: Path, *patterns: str) -> Iterator[Path]:
        """In a folder and those that hold it, nearest first. A workspace has one lock file on top."""
        for place in (folder, *folder.parents):
            if not self._tree.allows(place):
                return
            for pattern in patterns:
                yield from sorted(place.glob(pattern))

    def _choose(self, ecosystem: Ecosystem, folder: Path, package: str) -> Pin | None:
        manifest, asked = self._nearest(ecosystem.manifests, folder, package)
        lock, locked = self._nearest(ecosystem.locks, folder, package)
        if not asked:
            return locked[0] if locked else None
        wanted = next((pin for pin in asked if pin.exact), asked[0])
        for pin in locked:
            if pin.exact and wanted.allows(pin.exact) and wanted.exact in (None, pin.exact):
                return pin
        # A lock file further up that disagrees with the manifest belongs to another project.
        return locked[0] if locked and lock.is_relative_to(manifest) else wanted

    def _nearest(self, formats: _Formats, folder: Path, package: str) -> tuple[Path, list[Pin]]:
        for file in self.files_above(folder, *formats):
            parse = next(parse for pattern, parse in formats.items() if file.match(pattern))
            try:
                text = self._text(file)
                # Most lock files above a project have nothing to do with it.
                if "pulumi" in text.lower() and (pins := parse(text, package)):
                    return file.parent, pins
            except BadFile as error:
                self.problems[file] = self._tree.broken(file, error)
        return folder, []

    def _text(self, file: Path) -> str:
        """A requirements file comes with those that it includes."""
        texts = {file: self._tree.text(file)}
        pending = [file] if file.suffix == ".txt" else []
        while pending:
            current = pending.pop()
            for name in _INCLUDE.findall(texts[current]):
                included = current.parent / name
                readable = self._tree.allows(included) and included.is_file()
                if readable and (included := included.resolve()) not in texts:
                    texts[included] = self._tree.text(included)
                    pending.append(included)
        return "\n".join(texts.values())

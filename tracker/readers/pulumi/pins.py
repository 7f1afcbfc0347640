"""Which release of an SDK a folder's code uses: by its lock file, else by its manifest."""

import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from tracker.model.releases import Pin
from tracker.model.spans import COMPUTED
from tracker.model.usage import Unresolved
from tracker.readers.base import BadFile
from tracker.readers.packages import manifests
from tracker.readers.packages.go_mod import GoMod
from tracker.readers.packages.origins import version_origins
from tracker.readers.pulumi.sdk import CLASSIC, NATIVE
from tracker.readers.source import Place, Source
from tracker.readers.tree import Tree

_Formats = Mapping[str, Callable[[str, str], list[manifests.Listed]]]
"""Parsers by file name or pattern, best first."""
_INCLUDE = re.compile(r"^(?:-r|-c|--requirement|--constraint)[ =]*(\S+)", re.MULTILINE)
_SCRIPT_BLOCK = re.compile(r"^# /// script\n(?:#.*\n)+", re.MULTILINE)


class Ecosystem(NamedTuple):
    packages: Mapping[str, str]
    """Each tool's package name."""
    locks: _Formats
    manifests: _Formats


NPM = Ecosystem(
    {NATIVE: "@pulumi/azure-native", CLASSIC: "@pulumi/azure"},
    {
        "npm-shrinkwrap.json": manifests.npm_lock,
        "package-lock.json": manifests.npm_lock,
        "yarn.lock": manifests.yarn_lock,
        "pnpm-lock.yaml": manifests.pnpm_lock,
        "bun.lock": manifests.bun_lock,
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
        "setup.py": manifests.quoted_requirements,
        "setup.cfg": manifests.requirements,
        "requirements*.txt": manifests.requirements,
        "requirements/*.txt": manifests.requirements,
        "requirements.in": manifests.requirements,
        "environment.y*ml": manifests.conda_environment,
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

    def of_script(self, file: Path, tool: str) -> Pin | None:
        """What a Python script's own `# /// script` block asks for. Raises BadFile."""
        source, package = self._tree.source(file), PYTHON.packages[tool]
        block = _SCRIPT_BLOCK.search(source.text)
        listed = manifests.quoted_requirements(block[0], package) if block else []
        if not (block and listed):
            return None
        place = Place(source, *block.span()).find(listed[0].text)
        return replace(listed[0].pin, origins=(place.origin() if place else COMPUTED,))

    def go_mod(self, folder: Path) -> GoMod:
        file = next(self.files_above(folder, "go.mod"), None)
        try:
            return GoMod(self._tree.source(file) if file else None)
        except BadFile as error:
            assert file
            self.problems[file] = self._tree.broken(file, error)
            return GoMod()

    def files_above(self, folder: Path, *patterns: str) -> Iterator[Path]:
        """Matching files in a folder and its parents, nearest first, since a workspace has one lock file."""
        for place in (folder, *folder.parents):
            if not self._tree.allows(place):
                return
            for pattern in patterns:
                yield from sorted(place.glob(pattern))

    def _choose(self, ecosystem: Ecosystem, folder: Path, package: str) -> Pin | None:
        manifest, asked = self._nearest(ecosystem.manifests, folder, package, generated=False)
        lock, locked = self._nearest(ecosystem.locks, folder, package, generated=True)
        if not asked:
            return locked[0] if locked else None
        wanted = next((pin for pin in asked if pin.exact), asked[0])
        fitting = [
            pin
            for pin in locked
            if pin.exact and wanted.allows(pin.exact) and wanted.exact in (None, pin.exact)
        ]
        # A lock file further up that disagrees with the manifest belongs to another project.
        chosen = fitting or (locked if lock.is_relative_to(manifest) else [])
        return replace(chosen[0], origins=chosen[0].origins + wanted.origins) if chosen else wanted

    def _nearest(
        self, formats: _Formats, folder: Path, package: str, *, generated: bool
    ) -> tuple[Path, list[Pin]]:
        for file in self.files_above(folder, *formats):
            parse = next(parse for pattern, parse in formats.items() if file.match(pattern))
            try:
                sources = self._sources(file, generated)
                text = "\n".join(source.text for source in sources)
                # Most lock files above a project have nothing to do with it.
                if "pulumi" in text.lower() and (found := parse(text, package)):
                    return file.parent, [
                        replace(pin, origins=version_origins(sources, under or package, version))
                        for pin, version, under in found
                    ]
            except BadFile as error:
                self.problems[file] = self._tree.broken(file, error)
        return folder, []

    def _sources(self, file: Path, generated: bool) -> list[Source]:
        """A file, and for a requirements file those that it includes."""
        sources = {file: self._tree.source(file, generated=generated)}
        pending = [file] if file.suffix == ".txt" else []
        while pending:
            current = pending.pop()
            for name in _INCLUDE.findall(sources[current].text):
                included = current.parent / name
                readable = self._tree.allows(included) and included.is_file()
                if readable and (included := included.resolve()) not in sources:
                    sources[included] = self._tree.source(included)
                    pending.append(included)
        return list(sources.values())

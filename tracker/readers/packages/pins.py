"""Which release of a package a folder's code uses: by its lock file, else by its manifest."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from tracker.model.releases import Pin, release_order
from tracker.readers.base import BadFile
from tracker.readers.packages import npm, nuget, python
from tracker.readers.packages.listed import Listed
from tracker.readers.packages.origins import version_origins
from tracker.readers.source import Source
from tracker.readers.tree import Tree

Parser = Callable[[str], list[Listed]]
Formats = Mapping[str, Parser]
"""Parsers by file name or pattern, best first."""
_INCLUDE = re.compile(r"^[ \t]*(-r|-c|--requirement|--constraint)[ =]*(\S+)", re.MULTILINE)


class Ecosystem(NamedTuple):
    name: str
    locks: Formats
    manifests: Formats


NPM = Ecosystem(
    "npm",
    {
        "npm-shrinkwrap.json": npm.npm_lock,
        "package-lock.json": npm.npm_lock,
        "yarn.lock": npm.yarn_lock,
        "pnpm-lock.yaml": npm.pnpm_lock,
        "bun.lock": npm.bun_lock,
    },
    {"package.json": npm.package_json},
)
PYTHON = Ecosystem(
    "python",
    {
        "uv.lock": python.toml_lock,
        "poetry.lock": python.toml_lock,
        "pdm.lock": python.toml_lock,
        "pylock.toml": python.toml_lock,
        "Pipfile.lock": python.pipfile_lock,
    },
    {
        "requirements.txt": python.requirements,
        "pyproject.toml": python.python_project,
        "Pipfile": python.python_project,
        "setup.py": python.quoted_requirements,
        "setup.cfg": python.setup_cfg,
        "requirements*.txt": python.requirements,
        "requirements/*.txt": python.requirements,
        "requirements.in": python.requirements,
        "environment.y*ml": python.conda_environment,
    },
)
NUGET = Ecosystem(
    "nuget",
    {"packages.lock.json": nuget.nuget_lock},
    {
        "*.csproj": nuget.msbuild,
        "Directory.Packages.props": nuget.msbuild,
        "Directory.Build.props": nuget.msbuild,
    },
)


class Entry(NamedTuple):
    """A package as one file lists it."""

    source: Source
    listed: Listed

    @property
    def pin(self) -> Pin | None:
        """With its origins."""
        listed, pin = self.listed, self.listed.pin
        name = listed.under or listed.name
        return pin and replace(pin, origins=version_origins(self.source, name, listed.text))


def with_lock(wanted: Pin | None, locked: Pin | None) -> Pin | None:
    """The lock file's release, with the manifest's origins after its own."""
    if wanted and locked:
        return replace(locked, origins=locked.origins + wanted.origins)
    return locked or wanted


class Pins:
    def __init__(self, tree: Tree) -> None:
        self.problems: dict[Path, BadFile] = {}
        self._tree = tree
        self._sources: dict[tuple[Path, bool], Source] = {}
        self._parsed: dict[Source, list[Listed]] = {}
        self._found: dict[tuple[Path, str], Pin | None] = {}

    def find(self, ecosystem: Ecosystem, folder: Path, package: str) -> Pin | None:
        """By the nearest files that list the package."""
        if (folder, package) not in self._found:
            asked = self._nearest(ecosystem.manifests, folder, package, generated=False)
            exact = (entry for entry in asked if (pin := entry.listed.pin) and pin.exact)
            wanted = next(exact, asked[0] if asked else None)
            locked = self.locked(ecosystem.locks, folder, package, wanted)
            self._found[folder, package] = with_lock(wanted.pin if wanted else None, locked)
        return self._found[folder, package]

    def locked(self, locks: Formats, folder: Path, package: str, asked: Entry | None) -> Pin | None:
        """The release that the nearest lock file gives for a manifest's entry."""
        entries = self._nearest(locks, folder, package, generated=True)
        if not entries:
            return None
        lock = entries[0].source.path.parent
        manifest = asked.source.path.parent if asked else folder
        member = Path(os.path.relpath(manifest, lock)).as_posix()
        wanted = asked.listed.pin if asked else None
        own = {member, asked.listed.text if asked else member}

        def preference(entry: Entry) -> tuple[object, ...]:
            locked_for = entry.listed.locked_for
            return not own.isdisjoint(locked_for), "." in locked_for, release_order(_exact(entry))

        entries.sort(key=preference, reverse=True)
        fitting = [entry for entry in entries if not wanted or _fits(_exact(entry), wanted)]
        # A lock file further up that disagrees with the manifest belongs to another project.
        chosen = fitting or (entries if lock.is_relative_to(manifest) else [])
        return chosen[0].pin if chosen else None

    def files_above(self, folder: Path, *patterns: str) -> Iterator[Path]:
        """Matching files in a folder and its parents, nearest first, since a workspace has one lock file."""
        for place in (folder, *folder.parents):
            if not self._tree.allows(place):
                return
            for pattern in patterns:
                yield from sorted(place.glob(pattern))

    def source(self, file: Path, *, generated: bool = False) -> Source:
        """Raises BadFile."""
        if (file, generated) not in self._sources:
            self._sources[file, generated] = self._tree.source(file, generated=generated)
        return self._sources[file, generated]

    def entries(self, source: Source, parse: Parser) -> list[Entry]:
        """Raises BadFile."""
        if source not in self._parsed:
            self._parsed[source] = parse(source.text)
        return [Entry(source, listed) for listed in self._parsed[source]]

    def with_includes(self, file: Path) -> dict[Path, bool]:
        """A requirements file and those that it includes, each with whether it only constrains."""
        found = {file: False}
        pending = [file]
        while pending:
            current = pending.pop()
            for option, name in _INCLUDE.findall(self.source(current).text):
                included = current.parent / name
                constrains = found[current] or option in ("-c", "--constraint")
                if not (self._tree.allows(included) and os.path.isfile(included)):  # noqa: PTH113 - it never raises
                    continue
                included = included.resolve()
                if included not in found or (found[included] and not constrains):
                    found[included] = constrains
                    pending.append(included)
        return found

    def _nearest(
        self, formats: Formats, folder: Path, package: str, *, generated: bool
    ) -> list[Entry]:
        # Most lock files above a project have nothing to do with it.
        first_word = re.compile(re.findall("[a-z]+", package)[0], re.IGNORECASE)
        for file in self.files_above(folder, *formats):
            parse = next(parse for pattern, parse in formats.items() if file.match(pattern))
            try:
                files = self.with_includes(file) if file.suffix == ".txt" else [file]
                sources = (self.source(each, generated=generated) for each in files)
                found = [
                    entry
                    for source in sources
                    if first_word.search(source.text)
                    for entry in self.entries(source, parse)
                    if entry.listed.name == package and entry.listed.pin
                    if not generated or _exact(entry)
                ]
            except BadFile as error:
                self.problems[file] = error
                continue
            if found:
                return found
        return []


def _exact(entry: Entry) -> str:
    pin = entry.listed.pin
    return (pin and pin.exact) or ""


def _fits(release: str, wanted: Pin) -> bool:
    return wanted.allows(release) and wanted.exact in (None, release)

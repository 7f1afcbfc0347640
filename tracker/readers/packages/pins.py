"""Which release of a package a folder's code uses: by its lock file, else by its manifest."""

import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from tracker.model.releases import Pin, release_order
from tracker.readers.base import BadFile
from tracker.readers.packages import npm, nuget, python
from tracker.readers.packages.files import PackageFiles
from tracker.readers.packages.listed import Listed
from tracker.readers.packages.origins import version_origins
from tracker.readers.packages.properties import Filled
from tracker.readers.source import Place, Source

Parser = Callable[[str], list[Listed]]
Formats = Mapping[str, Parser]
"""Parsers by file name or pattern, best first."""
_SCRIPT_BLOCK = re.compile(r"^# /// script\n(?:#.*\n)+", re.MULTILINE)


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
NUGET = Ecosystem("nuget", {"packages.lock.json": nuget.nuget_lock}, {})
"""Its manifests import one another, so `msbuild.Project` reads them."""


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
    def __init__(self, files: PackageFiles) -> None:
        self.files = files
        self._parsed: dict[Source, list[Listed]] = {}

    def find(self, ecosystem: Ecosystem, folder: Path, package: str) -> Pin | None:
        """By the nearest files that list the package."""
        asked = self._nearest(ecosystem.manifests, folder, package, generated=False)
        if not asked:
            return self.locked(ecosystem.locks, folder, package, None)
        entry = next(filter(_exact, asked), asked[0])
        manifest = entry.source.path.parent
        return self.locked(ecosystem.locks, folder, package, entry.pin, entry.listed.text, manifest)

    def locked(
        self,
        locks: Formats,
        folder: Path,
        package: str,
        wanted: Pin | None,
        written: str = "",
        manifest: Path | None = None,
    ) -> Pin | None:
        """The nearest lock file's release for what a manifest wants, or else `wanted` itself.

        `manifest` is the manifest's folder, where that is above `folder`.
        """
        entries = self._nearest(locks, folder, package, generated=True)
        if not entries:
            return wanted
        lock, manifest = entries[0].source.path.parent, manifest or folder
        own = {Path(os.path.relpath(manifest, lock)).as_posix(), written}

        def preference(entry: Entry) -> tuple[object, ...]:
            picked_by = entry.listed.picked_by
            return not own.isdisjoint(picked_by), "." in picked_by, release_order(_exact(entry))

        entries.sort(key=preference, reverse=True)
        fitting = [entry for entry in entries if fits(entry, wanted)]
        # A lock file further up that disagrees with the manifest belongs to another project.
        chosen = fitting or (entries if lock.is_relative_to(manifest) else [])
        return with_lock(wanted, chosen[0].pin if chosen else None)

    def of_script(self, file: Path, package: str) -> Pin | None:
        """What a Python script's own `# /// script` block asks for. Raises BadFile."""
        source = self.files.source(file)
        block = _SCRIPT_BLOCK.search(source.text)
        start = block.start() if block else 0
        for listed in python.quoted_requirements(re.sub("(?m)^#", " ", block[0]) if block else ""):
            if listed.name == package and listed.text:
                at = source.text.index(listed.text, start + (listed.offset or 0))
                return Filled(listed.text, Place(source, at, at + len(listed.text))).pin(
                    listed.parse
                )
        return None

    def entries(self, source: Source, parse: Parser) -> list[Entry]:
        """Raises BadFile."""
        if source not in self._parsed:
            self._parsed[source] = parse(source.text)
        return [Entry(source, listed) for listed in self._parsed[source]]

    def _nearest(
        self, formats: Formats, folder: Path, package: str, *, generated: bool
    ) -> list[Entry]:
        # Most lock files above a project have nothing to do with it.
        first_word = re.compile(re.findall("[a-z]+", package)[0], re.IGNORECASE)
        for file in self.files.above(folder, *formats):
            parse = next(parse for pattern, parse in formats.items() if file.match(pattern))
            try:
                files = self.files.with_includes(file) if file.suffix == ".txt" else [file]
                sources = (self.files.source(each, generated=generated) for each in files)
                found = [
                    entry
                    for source in sources
                    if first_word.search(source.text)
                    for entry in self.entries(source, parse)
                    if entry.listed.name == package and entry.listed.pin
                    if not generated or _exact(entry)
                ]
            except BadFile as error:
                self.files.problems[file] = error
                continue
            if found:
                return found
        return []


def _exact(entry: Entry) -> str:
    pin = entry.listed.pin
    return (pin and pin.exact) or ""


def fits(locked: Entry, wanted: Pin | None) -> bool:
    release = _exact(locked)
    return bool(release) and (
        not wanted or (wanted.allows(release) and wanted.exact in (None, release))
    )

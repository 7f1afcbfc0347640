"""The management packages of Gradle projects."""

import re
from collections.abc import Iterator
from pathlib import Path

from tracker.model.releases import Pin
from tracker.readers.base import BadFile
from tracker.readers.packages import gradle
from tracker.readers.packages.pins import Entry
from tracker.readers.packages.properties import Properties
from tracker.readers.packages.ranges import maven_range
from tracker.readers.sdks.projects import Dependency, Projects
from tracker.readers.source import Place

_CATALOGS = "gradle/*.versions.toml"
_LOCKS = {"gradle.lockfile": gradle.lockfile}
_ACCESSOR = re.compile(
    r"""\b(\w+)\.(?:find(Library|Bundle)\(\s*["']([\w.-]+)|([\w.]+?)(?:\.get\b|\.asProvider\b|(?![\w.])))"""
)


class GradleProjects(Projects):
    tool = "azure-sdk-for-java"

    def may_use_azure(self, manifest: Path) -> bool:
        files = (manifest, *self.files.above(manifest.parent, _CATALOGS))
        return any(map(self.tree.mentions_azure, files))

    def read_manifest(self, manifest: Path) -> Iterator[Dependency]:
        folder = manifest.parent
        script = gradle.Script(self.files.source(manifest))
        others = self.files.above(folder, "*.gradle", "*.gradle.kts", "gradle/*.gradle")
        scripts = [script, *(gradle.Script(self.files.source(f)) for f in others if f != manifest)]
        constants = self._constants(scripts, folder)
        for name, place, pins in (
            *self._declared(script, constants, only_constraints=False),
            *self._from_catalogs(script, folder),
        ):
            if not pins:
                managed = (
                    versions
                    for each in scripts
                    for other, _, versions in self._declared(each, constants, only_constraints=True)
                    if other == name
                )
                pins = next(managed, [])
            for pin in pins or [None]:
                yield Dependency(name, place, self.pins.locked(_LOCKS, folder, name, pin))

    def _declared(
        self, script: gradle.Script, constants: Properties, *, only_constraints: bool
    ) -> Iterator[tuple[str, Place, list[Pin | None]]]:
        for each in script.declared():
            name = f"{constants.text(each.group)}:{constants.text(each.artifact)}"
            if each.only_constrains == only_constraints and self.is_management(name):
                named = constants.named(each.constant) if each.constant else []
                versions = constants.fill(each.version) if each.version else named
                yield name, each.artifact, [version.pin(maven_range) for version in versions]

    def _from_catalogs(
        self, script: gradle.Script, folder: Path
    ) -> Iterator[tuple[str, Place, list[Pin | None]]]:
        libraries = list(self._libraries(folder))
        for match in _ACCESSOR.finditer(script.code) if libraries else ():
            catalog, kind, alias, accessor = match.groups()
            accessor = accessor or ("bundles." if kind == "Bundle" else "") + gradle.accessor(alias)
            for entry in () if script.only_constrains(match.start()) else libraries:
                is_named = kind or entry.source.path.name == f"{catalog}.versions.toml"
                if is_named and accessor in entry.listed.picked_by:
                    place = Place(script.source, *match.span())
                    yield entry.listed.name, place, [entry.pin] if entry.listed.text else []

    def _libraries(self, folder: Path) -> Iterator[Entry]:
        nearest = {f.name: f for f in reversed(list(self.files.above(folder, _CATALOGS)))}
        for file in nearest.values():
            try:
                entries = self.pins.entries(self.files.source(file), gradle.version_catalog)
            except BadFile as error:
                self.files.problems[file] = error
                continue
            yield from (entry for entry in entries if self.is_management(entry.listed.name))

    def _constants(self, scripts: list[gradle.Script], folder: Path) -> Properties:
        """The nearest file that sets a constant decides it."""
        settings = map(self.files.source, self.files.above(folder, "gradle.properties"))
        files = [*(script.constants() for script in scripts), *map(gradle.properties, settings)]
        values = {name.lower(): [place] for file in reversed(files) for name, place in file}
        return Properties(gradle.REFERENCE, values)

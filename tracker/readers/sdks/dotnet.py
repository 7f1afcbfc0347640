"""The management packages of .NET projects."""

from collections.abc import Iterator
from pathlib import Path

from tracker.readers.packages.msbuild import Project
from tracker.readers.packages.pins import NUGET
from tracker.readers.packages.properties import Filled
from tracker.readers.packages.ranges import exactly, nuget_range
from tracker.readers.sdks.projects import Dependency, Projects


class DotnetProjects(Projects):
    tool = "azure-sdk-for-net"

    def read_manifest(self, manifest: Path) -> Iterator[Dependency]:
        if manifest.name.lower() == "packages.config":
            yield from self._packages_config(manifest)
            return
        project = Project(manifest, self.files)
        # A file that many projects import is a manifest of its own.
        for name, place, version in project.references:
            if self.is_management(name) and place.source.path == manifest.resolve():
                for pin in [v.pin(nuget_range) for v in project.versions(name, version)] or [None]:
                    locked = self.pins.locked(NUGET.locks, manifest.parent, name.lower(), pin)
                    yield Dependency(name, place, locked)

    def _packages_config(self, manifest: Path) -> Iterator[Dependency]:
        for package in self.files.xml(manifest).all("package"):
            place, version = package.value("id"), package.value("version")
            if place and self.is_management(place.text):
                pin = Filled(version.text, version).pin(exactly) if version else None
                yield Dependency(place.text, place, pin)

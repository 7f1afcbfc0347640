"""The management packages of Maven projects."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from tracker.readers.base import BadFile
from tracker.readers.packages.maven import Pom
from tracker.readers.packages.ranges import maven_range
from tracker.readers.sdks.projects import Dependency, Projects


class MavenProjects(Projects):
    tool = "azure-sdk-for-java"

    def read_manifest(self, manifest: Path) -> Iterator[Dependency]:
        pom = Pom(manifest, self.files, lambda artifact: self._by_artifact.get(artifact))
        for name, place, versions in pom.dependencies():
            if self.is_management(name):
                for pin in [version.pin(maven_range) for version in versions] or [None]:
                    yield Dependency(name, place, pin)

    @cached_property
    def _by_artifact(self) -> dict[str, Path]:
        """The POMs that may give an Azure package its version."""
        found: dict[str, Path] = {}
        for file in filter(self.tree.mentions_azure, self.manifests):
            with suppress(BadFile):  # Its own root reports it.
                found.setdefault(self.files.xml(file).text_of("artifactId"), file)
        return found

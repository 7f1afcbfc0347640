"""Which release of a Pulumi SDK a folder's code uses."""

from collections.abc import Collection
from pathlib import Path

from tracker.model.releases import Pin
from tracker.readers.base import BadFile
from tracker.readers.packages import msbuild, pins
from tracker.readers.packages.files import PackageFiles
from tracker.readers.packages.go_mod import GoMod
from tracker.readers.packages.ranges import nuget_range
from tracker.readers.pulumi.sdk import CLASSIC, NATIVE
from tracker.readers.tree import Tree

_PACKAGES = {
    "npm": {NATIVE: "@pulumi/azure-native", CLASSIC: "@pulumi/azure"},
    "python": {NATIVE: "pulumi-azure-native", CLASSIC: "pulumi-azure"},
    "nuget": {NATIVE: "pulumi.azurenative", CLASSIC: "pulumi.azure"},
}


class Pins:
    def __init__(self, tree: Tree) -> None:
        self.files = PackageFiles(tree)
        self._pins = pins.Pins(self.files)
        self._found: dict[tuple[Path, str], Pin | None] = {}

    def find(self, ecosystem: pins.Ecosystem, folder: Path, tool: str) -> Pin | None:
        package = _PACKAGES[ecosystem.name][tool]
        if (folder, package) not in self._found:
            self._found[folder, package] = (
                self._of_dotnet(folder, package)
                if ecosystem is pins.NUGET
                else self._pins.find(ecosystem, folder, package)
            )
        return self._found[folder, package]

    def of_script(self, file: Path, tool: str) -> Pin | None:
        """Raises BadFile."""
        return self._pins.of_script(file, _PACKAGES["python"][tool])

    def go_mod(self, folder: Path) -> GoMod:
        file = next(self.files.above(folder, "go.mod"), None)
        try:
            return GoMod(self.files.source(file) if file else None)
        except BadFile as error:
            assert file
            self.files.problems[file] = error
            return GoMod()

    def _of_dotnet(self, folder: Path, package: str) -> Pin | None:
        """A project may get the package from another one, and so have only a central version."""
        for file in self.files.above(folder, "*.csproj", *msbuild.BEFORE_PROJECT):
            try:
                project = msbuild.Project(file, self.files)
            except BadFile as error:
                self.files.problems[file] = error
                continue
            own = (each.version for each in project.references if each.name.lower() == package)
            versions = project.versions(package, next(own, None))
            if wanted := next(filter(None, (each.pin(nuget_range) for each in versions)), None):
                return self._pins.locked(pins.NUGET.locks, folder, package, wanted, "", file.parent)
        return self._pins.locked(pins.NUGET.locks, folder, package, None)


class ProjectPins:
    """The pins of all the projects in a tree. Many libraries ask for them, so they are kept."""

    def __init__(self, tree: Tree, projects: Collection[Path]) -> None:
        self._tree = tree
        self._projects = projects
        self._found: dict[tuple[str, str], tuple[tuple[Pin, ...], dict[Path, BadFile]]] = {}

    def of(
        self, ecosystem: pins.Ecosystem, tool: str
    ) -> tuple[tuple[Pin, ...], dict[Path, BadFile]]:
        """Return the distinct pins, and the manifests that could not be read."""
        key = ecosystem.name, tool
        if key not in self._found:
            finder = Pins(self._tree)
            found = (finder.find(ecosystem, folder, tool) for folder in sorted(self._projects))
            self._found[key] = tuple(dict.fromkeys(filter(None, found))), finder.files.problems
        return self._found[key]

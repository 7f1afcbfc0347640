"""What the readers of each language's manifests share."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import ClassVar, NamedTuple

from tracker.model.releases import Pin
from tracker.model.usage import FilesRead, Location, Observation, Unresolved, Usage
from tracker.readers.base import BadFile
from tracker.readers.packages.files import PackageFiles
from tracker.readers.packages.origins import name_places
from tracker.readers.packages.pins import Entry, Pins
from tracker.readers.sdks.names import tool_of
from tracker.readers.source import Place
from tracker.readers.tree import Tree

_NOT_PARSED = "a package manifest or lock file could not be parsed"


class Dependency(NamedTuple):
    """A management package that a manifest asks for itself."""

    name: str
    place: Place
    pin: Pin | None


def package_usage(dependency: Dependency, root: str) -> Usage:
    name, place, pin = dependency
    tool, location = tool_of(name) or "", place.location(name)
    return Usage(tool, name, root, location, pin, name, complete=False, owned=place.source.owned)


class Projects:
    """The manifests of one language."""

    tool: ClassVar[str]

    def __init__(self, tree: Tree, manifests: Sequence[Path]) -> None:
        self.tree = tree
        self.files = PackageFiles(tree)
        self.pins = Pins(self.files)
        self.manifests = manifests

    def root_of(self, manifest: Path) -> Path:
        return manifest.parent

    def may_use_azure(self, manifest: Path) -> bool:
        return self.tree.mentions_azure(manifest)

    def observe(self, root: Path, manifests: Sequence[Path]) -> Iterator[Observation]:
        self.files.problems.clear()
        found = dict.fromkeys(
            package_usage(each, self.tree.name(root)) if isinstance(each, Dependency) else each
            for each in self.read(manifests)
        )
        yield from found
        for file, error in self.files.problems.items():
            if self.tree.mentions_azure(file):
                location = Location(self.tree.name(file), error.line, error.column)
                yield Unresolved(location, _NOT_PARSED, error.cause)
        if files := {each.location.file for each in found if isinstance(each, Usage)}:
            yield FilesRead(tuple(sorted(files)))

    def read(self, manifests: Sequence[Path]) -> Iterator[Dependency | Unresolved]:
        """The dependencies in the manifests of one root."""
        for manifest in manifests:
            try:
                yield from self.read_manifest(manifest)
            except BadFile as error:
                self.files.problems[manifest] = error

    def read_manifest(self, manifest: Path) -> Iterator[Dependency | Unresolved]:
        raise NotImplementedError

    def is_management(self, name: str) -> bool:
        return tool_of(name) == self.tool


def places_of(entry: Entry) -> list[Place]:
    """Where an entry's name is. A file can list a package in the same way more than once."""
    source, listed = entry
    if listed.offset is None:
        return name_places(source, listed.name, listed.text)
    return [Place(source, listed.offset, listed.offset + len(listed.name))]

"""What the readers of each language's manifests share."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import ClassVar, NamedTuple

from tracker.model.releases import Pin
from tracker.model.usage import Unresolved
from tracker.readers.base import BadFile
from tracker.readers.packages.origins import name_places
from tracker.readers.packages.pins import Entry, Pins
from tracker.readers.source import Place
from tracker.readers.tree import Tree


class Dependency(NamedTuple):
    """A management package that a manifest asks for itself."""

    name: str
    place: Place
    pin: Pin | None


class Projects:
    """The manifests of one language. Files that cannot be parsed go in `pins.problems`."""

    tool: ClassVar[str]
    names: ClassVar[str]
    """A pattern for the end of a manifest's path, in lower case and with `/`."""

    def __init__(self, tree: Tree, pins: Pins, manifests: Sequence[Path]) -> None:
        self.tree = tree
        self.pins = pins
        self.manifests = manifests

    def root_of(self, manifest: Path) -> Path:
        return manifest.parent

    def may_use_azure(self, manifest: Path) -> bool:
        return self.tree.mentions_azure(manifest)

    def read(self, manifests: Sequence[Path]) -> Iterator[Dependency | Unresolved]:
        """The dependencies in the manifests of one root."""
        for manifest in manifests:
            try:
                yield from self.read_manifest(manifest)
            except BadFile as error:
                self.pins.problems[manifest] = error

    def read_manifest(self, manifest: Path) -> Iterator[Dependency | Unresolved]:
        raise NotImplementedError


def places_of(entry: Entry) -> list[Place]:
    """Where an entry's name is. A file can list a package in the same way more than once."""
    source, listed = entry
    if listed.offset is None:
        return name_places(source, listed.name, listed.text)
    return [Place(source, listed.offset, listed.offset + len(listed.name))]

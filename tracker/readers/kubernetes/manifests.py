"""Finding the objects in a file: whole documents, embedded ones, and those inside strings."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from tracker.model.spans import COMPUTED, Origin
from tracker.model.usage import Location
from tracker.readers.base import BadFile
from tracker.readers.kubernetes.placeholders import MASK, mask
from tracker.readers.literals import origin_of
from tracker.readers.source import Place, Source
from tracker.readers.yaml_nodes import Fields, Node, Text, documents, walk
from tracker.readers.yaml_places import YamlPlaces

_VERSION_LINE = re.compile(r"""([ -]*)["']?apiVersion["']? *: *["']?([^\s"',#]*)""")
_KIND_LINE = re.compile(r"""["']?kind["']? *: *["']?([^\s"',#]+)""")
_RELEVANT = re.compile(rf"azure\.com/|azure\.microsoft\.com/|cluster\.x-k8s\.io/|{MASK}")
_REFERENCE_LINE = re.compile(r"""["']?(?:name|matchResources)["']? *:""")


class Manifest(NamedTuple):
    """A Kubernetes object. `api_version` and `kind` may hold `MASK`."""

    api_version: str
    kind: str
    location: Location
    fields: Fields
    complete: bool
    places: YamlPlaces

    def version_origin(self, spelling: str) -> Origin:
        """Where a part of `apiVersion` is written."""
        node = self.fields.get("apiVersion")
        return (
            origin_of(self.places.constant(node), spelling) if isinstance(node, Text) else COMPUTED
        )

    @property
    def name(self) -> str:
        return self.fields.text("metadata", "name") or ""


class ManifestFile:
    def __init__(self, source: Source) -> None:
        self._source = source
        text = source.text
        self._masked = mask(text)
        self._seen_lines: set[int] = set()
        self.error: BadFile | None = None
        """Why the file is malformed. A template need not parse before it is filled in."""
        self.manifests: list[Manifest] = []
        try:
            for document in documents(self._masked.text, branches=self._masked.templated):
                self.manifests += self._objects(document)
        except BadFile as error:
            self.error = None if self._masked.templated or "{{" in text else error
        self.manifests += self._stray_objects()
        self.manifests.sort(key=lambda manifest: manifest.location)

    def _objects(self, document: Node) -> Iterator[Manifest]:
        for node in walk(document):
            if isinstance(node, Fields) and isinstance(version := node.get("apiVersion"), Text):
                key = node.entries["apiVersion"][0]
                self._seen_lines.add(key.line)
                kind = node.text("kind") or MASK
                if _declares(node, embedded=node is not document):
                    places = YamlPlaces(self._source)
                    at = _location(places.of_entry(node, "apiVersion"), kind, node)
                    yield Manifest(version.text, kind, at, node, not self._masked.templated, places)

    def _stray_objects(self) -> Iterator[Manifest]:
        """The objects that parsing the whole file missed, each read from the lines around its version."""
        lines = self._masked.text.split("\n")
        latest: dict[int, _Block] = {}
        for number, line in enumerate(lines):
            match = _VERSION_LINE.match(line)
            if match and _RELEVANT.search(match[2]) and number + 1 not in self._seen_lines:
                indent = len(match[1])
                if indent not in latest or number >= latest[indent].end:
                    latest[indent] = _block(lines, number, indent)
                block = latest[indent]
                if block.declares:
                    start = self._source.offset(number + 1)
                    place = Place(self._source, start + indent, start + len(line.rstrip()))
                    at = _location(place, block.kind, block.fields)
                    places = YamlPlaces(self._source, block.start)
                    yield Manifest(match[2], block.kind, at, block.fields, False, places)


def _location(place: Place, kind: str, fields: Fields) -> Location:
    name = fields.text("metadata", "name") or MASK
    return place.location("/".join(part for part in (kind, name) if MASK not in part))


def _declares(fields: Fields, *, embedded: bool) -> bool:
    """False for a reference to an object, and for a patch that deletes one."""
    if fields.text("$patch") == "delete":
        return False
    return not embedded or "spec" in fields.entries or "metadata" in fields.entries


class _Block(NamedTuple):
    """The lines of one mapping, counted from 0."""

    start: int
    end: int
    kind: str
    fields: Fields
    """Empty where the lines do not parse."""
    declares: bool


def _block(lines: list[str], inside: int, indent: int) -> _Block:
    def belongs(line: str) -> bool:
        return not line[:indent].strip() and not line.lstrip().startswith("---")

    def opens(line: str) -> bool:
        return "-" in line[:indent] and not line[:indent].strip(" -")

    start = end = inside
    while (
        start and not opens(lines[start]) and (belongs(lines[start - 1]) or opens(lines[start - 1]))
    ):
        start -= 1
    while end == inside or (end < len(lines) and belongs(lines[end])):
        end += 1
    own = [line[indent:] for line in lines[start:end]]
    kind = next((match[1] for line in own if (match := _KIND_LINE.match(line))), MASK)
    with suppress(BadFile):
        for fields in documents("\n".join(" " * indent + line for line in own), branches=True):
            if isinstance(fields, Fields):
                return _Block(start, end, kind, fields, _declares(fields, embedded=indent > 0))
    declares = not any(map(_REFERENCE_LINE.match, own))
    return _Block(start, end, kind, Fields(1, 1, {}), declares)

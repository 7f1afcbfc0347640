"""Finding the objects in YAML: whole documents, embedded ones, and those inside strings."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from tracker.model.usage import Unresolved
from tracker.readers.base import BadFile
from tracker.readers.kubernetes.manifests import (
    Manifest,
    declares,
    location_of,
    manifests_of,
    masked_text,
    objects_in,
    only_names_object,
)
from tracker.readers.kubernetes.placeholders import MASK, mask
from tracker.readers.literals import written
from tracker.readers.source import Place, Source
from tracker.readers.values import HOLE, Array, Field, Object, PartialString, Value
from tracker.readers.yaml_nodes import Fields, Items, Node, PastLimit, documents
from tracker.readers.yaml_places import YamlPlaces

_VERSION_LINE = re.compile(r"""([ -]*)["']?apiVersion["']? *: *["']?([^\s"',#]*)""")
_KIND_LINE = re.compile(r"""["']?kind["']? *: *["']?([^\s"',#]+)""")
_RELEVANT = re.compile(rf"azure\.com/|azure\.microsoft\.com/|cluster\.x-k8s\.io/|{MASK}")
_REFERENCE_LINE = re.compile(r"""["']?(?:name|matchResources)["']? *:""")
_ASO_KEY_LINE = re.compile(r" +(azureName|location|operatorSpec|owner):")
_NOT_YAML = "the template is not YAML until it is rendered, so only the object's version was read"


class YamlFile:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._masked = mask(source.text)
        self._seen_lines: set[int] = set()
        self.error: BadFile | None = None
        """Why the file is malformed. A template need not parse before it is filled in."""
        self.manifests: list[Manifest] = []
        self.referenced: set[str] = set()
        """The `apiVersion` of each reference to an object."""
        self.unread: list[Unresolved] = []
        """A place for each object whose fields could not be read."""
        try:
            for document in documents(self._masked.text, branches=self._masked.templated):
                self.manifests += self._objects(document)
        except BadFile as error:
            is_template = self._masked.templated or "{{" in source.text
            self.error = None if is_template and not isinstance(error, PastLimit) else error
        self.manifests += self._stray_objects()
        self.manifests.sort(key=lambda manifest: manifest.location)

    def _objects(self, document: Node) -> Iterator[Manifest]:
        first_line = self._source.position(0)[0]
        for body, embedded in objects_in(value_of(document, YamlPlaces(self._source))):
            version = body.fields["apiVersion"]
            if version.place and not isinstance(version.value, Array | Object):
                self._seen_lines.add(self._source.position(version.place.start)[0] - first_line)
                if declares(body, embedded=embedded):
                    yield from manifests_of(
                        body, version.place, complete=not self._masked.templated
                    )
                elif only_names_object(body):
                    self.referenced.add(masked_text(version.value))

    def _stray_objects(self) -> Iterator[Manifest]:
        """The objects that parsing the whole file missed, each read from the lines around its version."""
        lines = self._masked.text.split("\n")
        latest: dict[int, _Block] = {}
        for number, line in enumerate(lines):
            match = _VERSION_LINE.match(line)
            if not match or not _RELEVANT.search(match[2]) or number in self._seen_lines:
                continue
            indent = len(match[1])
            if indent not in latest or number >= latest[indent].end:
                latest[indent] = _block(lines, number, indent, self._source)
            block = latest[indent]
            if not block.declares:
                self.referenced.add(match[2])
                continue
            start = self._source.offset(number + 1)
            place = Place(self._source, start + indent, start + len(line.rstrip()))
            at = location_of(place, block.kind, block.body)
            version = written(
                match[2], Place(self._source, start + match.start(2), start + match.end(2))
            )
            yield Manifest(version, block.kind, at, block.body, False, self._source.owned)
            if not block.parsed and not self.error:
                self.unread.append(Unresolved(at, _NOT_YAML))


def value_of(node: Node, places: YamlPlaces) -> Value:
    if isinstance(node, Items):
        return Array([value_of(item, places) for item in node.items])
    if isinstance(node, Fields):
        return Object(
            {
                name: Field(name, value_of(inner, places), places.of_entry(node, name))
                for name, (_, inner) in node.entries.items()
            }
        )
    if MASK in node.text:
        return PartialString(node.text.replace(MASK, HOLE))
    return places.constant(node)


class _Block(NamedTuple):
    """The lines of one mapping."""

    end: int
    kind: str
    body: Object
    declares: bool
    parsed: bool


def _block(lines: list[str], inside: int, indent: int, source: Source) -> _Block:
    def belongs(line: str) -> bool:
        return not line[:indent].strip() and not line.lstrip().startswith("---")

    def opens(line: str) -> bool:
        starts_string = line[indent:].startswith(("|", ">"))
        return "-" in line[:indent] and not line[:indent].strip(" -") and not starts_string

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
        for node in documents("\n".join(" " * indent + line for line in own), branches=True):
            if isinstance(body := value_of(node, YamlPlaces(source, start)), Object):
                return _Block(end, kind, body, declares(body, embedded=indent > 0), True)
    # These keys tell an ASO object whose version is a placeholder. Their values stay unread.
    keys = {match[1]: Field(match[1], None) for line in own if (match := _ASO_KEY_LINE.match(line))}
    body = Object({"spec": Field("spec", Object(keys))} if keys else {})
    return _Block(end, kind, body, not any(map(_REFERENCE_LINE.match, own)), False)

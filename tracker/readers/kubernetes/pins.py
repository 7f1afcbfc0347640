"""The CAPZ release, which its objects never show, from the files that install it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from tracker.model.releases import Pin, release_order
from tracker.model.spans import Origin
from tracker.readers.base import BadFile
from tracker.readers.kubernetes.placeholders import mask
from tracker.readers.literals import origin_of
from tracker.readers.source import Place, Source
from tracker.readers.yaml_nodes import Fields, Node, Text, documents, walk
from tracker.readers.yaml_places import YamlPlaces

MAY_PIN = re.compile(r"cluster-api-(?:provider-)?azure|InfrastructureProvider|infrastructure:")

_NUMBER = r"v?(\d{1,9}\.\d{1,9}\.\d{1,9})(?![\w.])"
_IMAGE = "cluster-api-azure-controller"
_IN_TEXT = re.compile(
    rf"(?:{_IMAGE}(?:-\w+)?:"
    r"|cluster-api-provider-azure/releases/(?:download/)?"
    rf"|\binfrastructure: *[\"']?(?:[\w.:;-]*[;:])?azure:){_NUMBER}"
)


def releases_in(source: Source) -> dict[str, list[Origin]]:
    """Each CAPZ release that a file installs, with the places that name it."""
    masked = source.changed_to(mask(source.text).text)
    without_comments = re.sub(r" #.*", lambda comment: " " * len(comment[0]), masked.text)
    found: dict[str, list[Origin]] = defaultdict(list)
    for match in _IN_TEXT.finditer(without_comments):
        found[match[1]].append(Place(masked, *match.span(1)).origin())
    with suppress(BadFile):
        nodes = (node for document in documents(masked.text) for node in walk(document))
        for tag in (tag for node in nodes if isinstance(node, Fields) for tag in _tags(node)):
            if isinstance(tag, Text) and (number := re.fullmatch(_NUMBER, tag.text)):
                found[number[1]].append(origin_of(YamlPlaces(source).constant(tag), number[1]))
    return found


def _tags(fields: Fields) -> Iterator[Node | None]:
    yield fields.get("infrastructure", "azure", "version")
    if (
        fields.text("kind") == "InfrastructureProvider"
        and fields.text("metadata", "name") == "azure"
    ):
        yield fields.get("spec", "version")
    values = (value for _, value in fields.entries.values())
    if any(isinstance(value, Text) and value.text.endswith(_IMAGE) for value in values):
        yield fields.get("newTag") or fields.get("tag")


def nearest(folder: Path, releases: Mapping[Path, Mapping[str, list[Origin]]]) -> list[Pin]:
    """The releases of the closest enclosing folder that has any: its own files, else all beneath it."""
    origins: dict[str, list[Origin]] = defaultdict(list)
    for around in (folder, *folder.parents):
        beneath = [file for file in releases if file.is_relative_to(around)]
        for file in [file for file in beneath if file.parent == around] or beneath:
            for release, found in releases[file].items():
                origins[release] += found
        if beneath:
            break
    return [Pin(each, origins=tuple(origins[each])) for each in sorted(origins, key=release_order)]

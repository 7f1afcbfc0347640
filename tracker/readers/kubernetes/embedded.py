"""ASO and CAPZ objects that another tool applies, such as Terraform's `kubernetes_manifest`."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from tracker.model.spans import COMPUTED
from tracker.model.usage import Location, Observation, Setting, Unresolved, Usage
from tracker.readers.kubernetes.detect import is_about_azure, may_be_about_azure
from tracker.readers.kubernetes.files import ManifestFile
from tracker.readers.kubernetes.manifests import Manifest, declares, manifests_of, objects_in
from tracker.readers.kubernetes.placeholders import MASK
from tracker.readers.kubernetes.usages import usages_of
from tracker.readers.literals import Written
from tracker.readers.source import EmbeddedSource, Place, Source
from tracker.readers.values import HOLE, PartialString, Value, options

_HEREDOC = re.compile(r"<<-?\w+\n")


def read_embedded(value: Value, root: str, place: Place, address: str) -> Iterator[Observation]:
    """Yield what is Azure's in an object, a list of objects, or their YAML or JSON text.

    `place` is the declaration that holds the value. A value that is wholly unknown yields nothing.
    """
    for option in options(value):
        if isinstance(option, str | PartialString):
            yield from _from_text(option, root, place, address)
            continue
        manifests: list[Manifest] = []
        for body, embedded in objects_in(option):
            if declares(body, embedded=embedded):
                manifests += manifests_of(body, place, complete=True)
        # Objects inside one declaration are told apart by their own names.
        addressed = [
            m._replace(location=place.location(_address(address, m.location, len(manifests))))
            for m in manifests
        ]
        yield from usages_of(addressed, root, None)


def _from_text(
    value: str | PartialString, root: str, place: Place, address: str
) -> Iterator[Observation]:
    text = value.text.replace(HOLE, MASK) if isinstance(value, PartialString) else str(value)
    template = text.replace(MASK, "${}")
    if not may_be_about_azure(template):
        return
    in_file = _heredoc(value, text, place)
    parsed = ManifestFile(in_file or Source(text))

    def located(inside: Location) -> Location:
        own = _address(address, inside, len(parsed.manifests))
        return replace(inside, address=own) if in_file else place.location(own)

    if parsed.error and is_about_azure(template):
        yield Unresolved(
            place.location(address), "the manifest could not be parsed", parsed.error.cause
        )
    yield from (replace(item, location=located(item.location)) for item in parsed.unresolved())
    owned = place.source.owned
    manifests = [m._replace(location=located(m.location), owned=owned) for m in parsed.manifests]
    for item in usages_of(manifests, root, None):
        if isinstance(item, Usage) and not in_file:
            item = replace(item, settings=tuple(_at(item.location, s) for s in item.settings))
        yield item


def _address(holder: str, own: Location, count: int) -> str:
    return ".".join(filter(None, (holder, own.address))) if count > 1 or not holder else holder


def _at(location: Location, setting: Setting) -> Setting:
    return replace(setting, location=location, origins=(COMPUTED,) * len(setting.values))


def _heredoc(value: str | PartialString, text: str, holder: Place) -> Source | None:
    """The text at its lines in the file, if it is a heredoc that has just those lines."""
    for place in (*(value.places if isinstance(value, Written) else ()), holder):
        if not (isinstance(place, Place) and (opening := _HEREDOC.search(place.text))):
            continue
        if place.text[opening.end() :].rstrip().count("\n") == text.count("\n"):
            line = place.source.position(place.start + opening.end())[0]
            return EmbeddedSource(text, place.source, line)
    return None

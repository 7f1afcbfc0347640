"""Kubernetes objects, whatever they were written in."""

from collections.abc import Iterator
from typing import NamedTuple

from tracker.model.usage import Location
from tracker.readers.kubernetes.placeholders import MASK
from tracker.readers.literals import plain
from tracker.readers.source import Place
from tracker.readers.values import HOLE, Array, Either, Object, PartialString, Value, options

NOT_WRITTEN_OUT = "the object's kind or apiVersion is not written out"

_REFERENCE_KEYS = {
    "apiVersion",
    "blockOwnerDeletion",
    "controller",
    "fieldPath",
    "kind",
    "matchResources",
    "name",
    "namespace",
    "resourceVersion",
    "uid",
}


class Manifest(NamedTuple):
    """A Kubernetes object. `api_version` and `kind` may hold `MASK`."""

    api_version: str
    """A constant that knows where it is written, if it is written out."""
    kind: str
    location: Location
    body: Object
    complete: bool
    owned: bool

    def get(self, *path: str) -> Value:
        return dig(self.body, *path)

    def text(self, *path: str) -> str | None:
        value = self.get(*path)
        return None if value is None else masked_text(value)

    @property
    def name(self) -> str:
        return self.text("metadata", "name") or ""


def dig(value: Value, *path: str) -> Value:
    """None where nothing is written."""
    for key in path:
        holders = (one for one in options(value) if isinstance(one, Object) and key in one.fields)
        value = next((holder.fields[key].value for holder in holders), None)
    return value


def masked_text(value: Value) -> str:
    """A scalar as text, with `MASK` for whatever is unknown."""
    if isinstance(value, PartialString):
        return value.text.replace(HOLE, MASK)
    if isinstance(value, str):
        return value
    return str(plain(value)) if isinstance(value, int | float) else MASK


def location_of(place: Place, kind: str, body: Object) -> Location:
    name = masked_text(dig(body, "metadata", "name"))
    return place.location("/".join(part for part in (kind, name) if MASK not in part))


def declares(body: Object, *, embedded: bool) -> bool:
    """False for a reference to an object, and for a patch that deletes one."""
    if dig(body, "$patch") == "delete":
        return False
    return not embedded or "spec" in body.fields or "metadata" in body.fields


def only_names_object(body: Object) -> bool:
    """Whether it is a reference, an entry of `managedFields` or a patch that deletes."""
    keys = body.fields.keys()
    return ("kind" in keys and keys <= _REFERENCE_KEYS) or not {"manager", "$patch"}.isdisjoint(
        keys
    )


def objects_in(document: Value) -> Iterator[tuple[Object, bool]]:
    """Each object that has an `apiVersion`, in order, and whether it is inside another mapping."""
    pending: list[tuple[Value, bool]] = [(document, False)]
    seen: set[Value] = set()
    while pending:
        value, embedded = pending.pop()
        if not isinstance(value, Array | Either | Object) or value in seen:
            continue
        seen.add(value)
        if isinstance(value, Object):
            if "apiVersion" in value.fields:
                yield value, embedded
            is_list = masked_text(dig(value, "kind")).endswith("List")
            members = reversed(value.fields.values())
            pending += ((f.value, embedded or not (is_list and f.name == "items")) for f in members)
        else:
            inner = value.items if isinstance(value, Array) else value.options
            pending += ((item, embedded) for item in reversed(inner))


def manifests_of(body: Object, place: Place, *, complete: bool) -> Iterator[Manifest]:
    """One for each `apiVersion` and `kind` that the object may have."""
    spec = dig(body, "spec")
    complete &= spec is not None or not body.open
    for version in options(dig(body, "apiVersion")):
        for kind in map(masked_text, options(dig(body, "kind"))):
            at = location_of(place, kind, body)
            yield Manifest(masked_text(version), str(kind), at, body, complete, place.source.owned)

"""The edits of the version at which the az CLI, Az PowerShell or a management package is pinned."""

import re
from collections.abc import Collection, Iterator, Sequence

from tracker.fixes.versions_and_values.changes import Changes
from tracker.fixes.versions_and_values.files import (
    File,
    NeedsPerson,
    editable_spans,
    file_named,
)
from tracker.fixes.versions_and_values.package_pins import moved_pin, regenerate
from tracker.model.releases import Pin, release_order
from tracker.model.spans import Origin, Span
from tracker.model.tasks import Edit
from tracker.model.usage import Location
from tracker.readers.tree import Tree

_DIGEST = re.compile(r"[\w.-]*@sha256:")
_IMAGE = re.compile(r"azure-(cli|powershell):v?$")
_LAST_ON_ALPINE = (2, 63)


def client_pin_edits(
    name: str,
    pin: Pin,
    target: str,
    doubt: str,
    shared: Collection[Span],
    fallback: Location,
    tree: Tree,
) -> Iterator[Edit]:
    """`shared` are the places that pin other packages. `fallback` is for a pin that has no place."""
    locks = [span for each in pin.origins if each.read_only == "generated" for span in each.spans]
    follow_ups = tuple(dict.fromkeys(regenerate(span.file) for span in locks))
    summary = f"Change the version of {name} to {target}."
    edits = [
        edit
        for origin in pin.origins
        if origin.read_only != "generated"
        for edit in _edits(origin, target, summary, doubt, follow_ups, shared, fallback, tree)
    ]
    at = Location.of(locks[0]) if locks else fallback
    yield from edits or [Edit(at, "manual", f"Install {name} {target}.", follow_ups=follow_ups)]


def _edits(
    origin: Origin,
    target: str,
    summary: str,
    doubt: str,
    follow_ups: tuple[str, ...],
    shared: Collection[Span],
    fallback: Location,
    tree: Tree,
) -> Iterator[Edit]:
    for span in origin.spans or (None,):
        at = Location.of(span) if span else fallback
        try:
            editable_spans(origin)
            if span in shared:
                raise NeedsPerson("other packages take their version from the same place")
            changes = _changes(file_named(at.file, tree), span, target) if span else Changes()
        except NeedsPerson as reason:
            yield reason.edit(at, summary, follow_ups)
            continue
        if changes.replacements:
            changes.doubts.insert(0, doubt)
            changes.follow_ups[:0] = follow_ups
            yield changes.edit(at, summary, tree)


def _changes(file: File, span: Span, target: str) -> Changes:
    start, end = file.source.offsets(span)
    old = file.text[start:end]
    before, after = file.text[max(start - 20, 0) : start], file.text[end : end + 80]
    doubts = list(_doubts(old, target, before, after))
    if re.fullmatch(r"\d+\.\d+", old) and after.startswith((".*", "*")):
        major, minor, *_ = release_order(target)
        return Changes([file.replacing(start, end, f"{major}.{minor}")], doubts)
    changes = moved_pin(file, span, target)
    changes.doubts += doubts
    return changes


def _doubts(old: str, target: str, before: str, after: str) -> Sequence[str]:
    """What follows a release, an image's base or a package's revision, stays as it is."""
    if _DIGEST.match(after):
        raise NeedsPerson("the image has a digest, which must change with its tag")
    if _IMAGE.search(before):
        if re.match(r"-\w", after):
            return [f"check that {target} is built on the same base, or else change the tag's end"]
        is_cli = before.rstrip("v").endswith("cli:") and re.fullmatch(r"[\d.]+\d", old)
        if is_cli and release_order(old)[:2] <= _LAST_ON_ALPINE < release_order(target)[:2]:
            return ["the image is no longer based on Alpine, so `apk` and some tools are gone"]
    elif re.match(r"-\d+[~.]\w", after):
        return [f"check that {target} is packaged for that distribution"]
    return []

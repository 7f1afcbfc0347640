"""The edits of the version at which the az CLI, Az PowerShell or a management package is pinned."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from tracker.fixes.versions_and_values.changes import Changes
from tracker.fixes.versions_and_values.files import (
    File,
    NeedsPerson,
    editable_spans,
    file_named,
)
from tracker.fixes.versions_and_values.package_pins import moved_pin, regenerate
from tracker.model.releases import Pin, release_order
from tracker.model.spans import Span
from tracker.model.tasks import Edit
from tracker.model.usage import Location
from tracker.readers.tree import Tree

_DIGEST = re.compile(r"[\w.-]*@sha256:")
_IMAGE = re.compile(r"azure-(cli|powershell):v?$")
_LAST_ON_ALPINE = (2, 63)


class PinChange(NamedTuple):
    name: str
    target: str
    doubt: str
    """Why every such edit is unsafe."""
    caveats: str
    """The notices' sentences, each with a leading space."""
    obstacle: str | None = None
    """Why the code would break, so that the edit is manual."""


def client_pin_edits(
    pin: Pin, change: PinChange, shared: Collection[Span], fallback: Location, tree: Tree
) -> list[Edit]:
    """`shared` are the places that pin other packages. `fallback` is for a pin that has no place."""
    locks = [span for each in pin.origins if each.read_only == "generated" for span in each.spans]
    files = dict.fromkeys(span.file for span in locks)
    follow_ups = tuple(f"{regenerate(file)} Until then, its old release counts." for file in files)
    summary = f"Change the version of {change.name} to {change.target}.{change.caveats}"
    edits = []
    for origin in (each for each in pin.origins if each.read_only != "generated"):
        try:
            if change.obstacle:
                raise NeedsPerson(change.obstacle)
            for span in editable_spans(origin):
                if span in shared:
                    raise NeedsPerson("other packages take their version from the same place")
                changes = _changes(file_named(span.file, tree), span, change.target)
                changes.doubts.insert(0, change.doubt)
                changes.follow_ups[:0] = follow_ups
                if changes.replacements:
                    edits.append(changes.edit(Location.of(span), summary, tree))
        except NeedsPerson as reason:
            places = [Location.of(span) for span in origin.spans] or [fallback]
            written = {edit.location for edit in edits}
            edits += (reason.edit(at, summary, follow_ups) for at in places if at not in written)
    at = Location.of(locks[0]) if locks else fallback
    by_hand = f"Install {change.name} {change.target}.{change.caveats}"
    return edits or [Edit(at, "manual", by_hand, follow_ups=follow_ups)]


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

"""What a change adds to a report, makes worse and takes away."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from tracker.history.locations import folder_of, is_within
from tracker.history.waivers.apply import IN_CONFIG
from tracker.model.findings import Finding, urgency
from tracker.model.phrases import count, some
from tracker.model.report import Comparison, Report
from tracker.model.usage import REMOTE_MODULE, Location, Unresolved
from tracker.pipeline.against.base_commit import Against
from tracker.pipeline.against.change import Change
from tracker.pipeline.against.places import Matcher, Place, TextOf
from tracker.pipeline.against.renames import Renames
from tracker.pipeline.baseline import is_worse, lasting_reason
from tracker.pipeline.incomplete import why_broken
from tracker.readers.tree import Tree


class Side(NamedTuple):
    report: Report
    text_of: TextOf
    path_of: Callable[[str], Path]
    """Returns the path in the work tree for a name in the report."""


def compared(
    against: Against, base: Side, now: Side, tree: Tree, change: Change, renames: Renames
) -> Report:
    """Return today's report with its marks, its `against`, and notes on what could not be compared."""
    comparer = _Comparer(base, now, tree, change, renames)
    marked = [comparer.mark(found) for found in now.report.findings]
    findings = tuple(found for found, _ in marked)
    comparison = Comparison(
        against.ref,
        tuple(each.commit for each in against.bases),
        {found.id: added for found, added in marked if added},
        comparer.new_unresolved,
        tuple(comparer.gone()),
    )
    broken = [place for place in now.report.unresolved if place.broken]
    newly_broken = [place for place in broken if not comparer.was_broken(place)]
    notes = [*comparer.waiver_notes(), *comparer.unread_notes(findings)]
    if old := sorted({p.location.file for p in broken} - {p.location.file for p in newly_broken}):
        notes.append(
            f"Not read, and so not compared: {some(old, 3)}. That was so before this change, "
            "which therefore does not fail for it."
        )
    return replace(
        now.report,
        findings=findings,
        against=comparison,
        notes=(*notes, *now.report.notes),
        incomplete=why_broken(newly_broken) if broken else now.report.incomplete,
    )


class _Comparer:
    def __init__(self, base: Side, now: Side, tree: Tree, change: Change, renames: Renames) -> None:
        self._base, self._now, self._tree = base, now, tree
        self._change, self._renames = change, renames
        self._scanned = set(tree)
        matcher = Matcher(self._renamed, base.text_of, now.text_of)
        # The config is the same on both sides, so only a comment is a waiver that a change removes.
        self._waived_then = _waived_in_comments(base.report)
        self._roots = {root.path for root in now.report.roots}
        self._old = list(filter(self._may_be_here, _places(_all_findings(base.report))))
        places = _places(_all_findings(now.report))
        self._was = matcher.match(self._old, places)
        self._places_of: dict[str, list[Place[Finding]]] = defaultdict(list)
        for place in places:
            self._places_of[place.of.id].append(place)

        in_config = (w.unresolved for w in base.report.waived if w.waiver.origin == IN_CONFIG)
        old = _unresolved([*base.report.unresolved, *filter(None, in_config)])
        new = _unresolved(now.report.unresolved)
        known = matcher.match(old, new)
        self._still_unresolved = {place.of for place in known}
        self.new_unresolved = tuple(place.of for place in new if place not in known)
        matched = set(known.values())
        self._now_read = [place.of for place in old if place not in matched]

    def mark(self, found: Finding) -> tuple[Finding, tuple[Location, ...]]:
        """Return a finding with its mark. Places that make it worse come first, and are returned too."""
        sources = [each for each in self._sources(found) if each.id not in self._waived_then]
        if not sources:
            return replace(found, baseline="new"), ()
        places = self._places_of[found.id]
        added = {place.at: None for place in places if place not in self._was}
        if not any(at.activation == "on" for at in added):
            worse = is_worse(found, min(sources, key=urgency))
            return replace(found, baseline="worse" if worse else "unchanged"), ()
        locations = (*added, *(at for at in found.locations if at not in added))
        return replace(found, baseline="worse", locations=locations), tuple(added)

    def gone(self) -> Iterator[Finding]:
        """Yield the base's findings that have no place left, unless the code may only be unread."""
        left = {place.of.id for place in self._was.values()} | self._places_of.keys()
        waived = (item.unresolved for item in self._now.report.waived if item.unresolved)
        broken = (place for place in self._now.report.unresolved if place.broken)
        unread = {place.location.own.file for place in (*self.new_unresolved, *waived, *broken)}
        folders = set(map(folder_of, unread))
        for found in self._base.report.findings:
            if found.id in left or not self._is_checked(found.root):
                continue
            files = {found.root, *(at.own.file for at in found.locations)}
            near = {self._renamed(name) for name in (*files, *map(folder_of, files - {found.root}))}
            if near.isdisjoint(folders | unread) and not any(map(self._is_left_out, files)):
                yield found

    def was_broken(self, place: Unresolved) -> bool:
        """Whether the base could not read this file either, and the change does not edit it."""
        path = self._tree.path(place.location.file)
        return place in self._still_unresolved and not self._renames.is_edited(path)

    def waiver_notes(self) -> Iterator[str]:
        def names(findings: Iterable[Finding]) -> list[str]:
            named = (f.resource + ("" if f.root == "." else f" in {f.root}") for f in findings)
            return sorted(set(named))

        def was_waived(found: Finding) -> bool:
            return any(each.id in self._waived_then for each in self._sources(found))

        if opened := names(filter(was_waived, self._now.report.findings)):
            yield f"Waived before this change and not after it, and so new: {some(opened, 3)}."
        waived = _waived_in_comments(self._now.report).values()
        if closed := names(found for found in waived if not was_waived(found)):
            yield f"This change waives {some(closed, 3)}."

    def unread_notes(self, findings: Sequence[Finding]) -> Iterator[str]:
        """Say where a finding may count as new only because the base could not be read."""
        causes = {self._tree.name(path): cause for path, cause in self._change.unread.items()}
        for place in self._now_read:
            if place.broken or place.reason == REMOTE_MODULE:
                causes[self._renamed(place.location.own.file)] = place.explanation
        changed = [found for found in findings if found.baseline != "unchanged"]
        for name, cause in sorted(causes.items()):
            if hit := sum(any(is_within(at.file, name) for at in f.locations) for f in changed):
                yield (
                    f"Before this change {name} could not be read in full ({cause}), so "
                    f"{count(hit, 'finding')} there may be older than the change."
                )

    def _sources(self, found: Finding) -> list[Finding]:
        """Return the base's findings that had this one's id, or any of its places."""
        places = (self._was.get(place) for place in self._places_of[found.id])
        same = self._by_id.get(found.id)
        return [*(place.of for place in places if place), *filter(None, [same])]

    @cached_property
    def _by_id(self) -> dict[str, Finding]:
        return {place.of.id: place.of for place in self._old}

    def _renamed(self, name: str) -> str:
        path = self._base.path_of(name)
        return self._tree.name(self._renames.now(path))

    def _is_checked(self, root: str) -> bool:
        """The base also has the roots outside PATH from which a file is moved into it."""
        path, asked = self._base.path_of(root), self._tree.paths
        return (
            any(map(path.is_relative_to, asked))
            or self._tree.name(path) in self._roots
            or any(each.parent == path and each.is_file() for each in asked)
        )

    def _may_be_here(self, old: Place[Finding]) -> bool:
        """Whether a place was in what is checked, or has left the root outside it that had it."""
        paths = (self._base.path_of(name) for name in (old.root, old.at.own.file))
        return self._is_checked(old.root) or any(self._renames.now(at) != at for at in paths)

    def _is_left_out(self, name: str) -> bool:
        """Whether a file is still there, but was moved to where it is not checked."""
        path = self._base.path_of(name)
        moved = self._renames.files.get(path)
        return moved is not None and str(moved) not in self._scanned


def _all_findings(report: Report) -> list[Finding]:
    return [*report.findings, *(item.finding for item in report.waived if item.finding)]


def _waived_in_comments(report: Report) -> dict[str, Finding]:
    waived = (item for item in report.waived if item.waiver.origin != IN_CONFIG)
    return {item.finding.id: item.finding for item in waived if item.finding}


def _places(findings: Iterable[Finding]) -> list[Place[Finding]]:
    return [
        Place(found, (found.cause, at.activation == "on"), found.root, at)
        for found in findings
        for at in found.locations
    ]


def _unresolved(places: Iterable[Unresolved]) -> list[Place[Unresolved]]:
    return [
        Place(p, lasting_reason(p.explanation), folder_of(p.location.own.file), p.location)
        for p in places
    ]

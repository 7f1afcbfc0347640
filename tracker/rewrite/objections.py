"""Comparing each root with its edited self, to find the edits that must not be written."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from tracker.model.findings import Finding
from tracker.model.usage import Unresolved
from tracker.readers.terraform.pins import PROVIDERS, bounds_of
from tracker.rewrite.attempt import Attempt
from tracker.rewrite.editable import Editable
from tracker.rewrite.roots import Root
from tracker.rewrite.work import REFUSAL_RULES, Stop, Work, moves

_WHY_IT_STAYS = {
    "blocked": "is blocked",
    "held-back": "is held back for its unsafe edits",
    "refused": "is refused",
}


class _Harm(NamedTuple):
    file: str
    what: str
    """It continues "With the edits, "."""


def stop_harmful(
    attempt: Attempt,
    editable: Editable,
    on_disk: Mapping[str, Root],
    edited: Mapping[str, Root],
    *,
    outside: bool = False,
) -> None:
    """Stop the tasks whose edits harm a root: its own if it has any, and else those of other roots.

    With `outside`, the roots are not among those that the user asked for.
    """
    files = [(work, attempt.files_of(work)) for work in attempt.active]
    stops = dict(attempt.stops)
    for name, after in edited.items():
        before = on_disk[name]
        own = [work for work, _ in files if work.root == name and (work.made or work.target)]
        harm = next(_harms(before, after, own, attempt), None)
        if harm is None:
            continue
        for work in own:
            attempt.stop(work, Stop("refused", f"With the edits, {harm.what}."))
        if not own:
            why = (
                "is outside the paths that were given" if outside else _why_it_stays(before, stops)
            )
            for work, shared in _culprits(files, editable.path(harm.file), before):
                reason = f"It shares {editable.name(shared)} with {name}, which {why}."
                attempt.stop(work, Stop("refused", f"{reason} With the edits, there {harm.what}."))


def _culprits(
    files: Sequence[tuple[Work, set[Path]]], harmed: Path, root: Root
) -> list[tuple[Work, Path]]:
    """Return the tasks that edit the harmed file, or else those that edit any file of the root."""
    direct = [(work, harmed) for work, paths in files if harmed in paths]
    return direct or [(work, min(both)) for work, paths in files if (both := paths & root.files)]


def _why_it_stays(root: Root, stops: Mapping[str, Stop]) -> str:
    statuses = (stops[task.id].status for task in root.tasks if task.id in stops)
    return _WHY_IT_STAYS.get(next(statuses, ""), "has no such task")


def _harms(before: Root, after: Root, own: Sequence[Work], attempt: Attempt) -> Iterator[_Harm]:
    yield from _unreadable(before, after)
    for file in before.declarations - after.declarations:
        yield _Harm(file, f"a declaration in {file} would be lost")
    yield from _new_errors(before, after, own)
    yield from _excluded_releases(before, after, own, attempt)
    yield from _unguarded_versions(before, after, attempt)


def _unreadable(before: Root, after: Root) -> Iterator[_Harm]:
    def kind(place: Unresolved) -> tuple[str, str]:
        return place.location.file, place.reason

    added = Counter(map(kind, after.unresolved)) - Counter(map(kind, before.unresolved))
    for place in sorted(after.unresolved, key=lambda place: not place.broken):
        if kind(place) in added:
            file = place.location.file
            what = "no longer parse" if place.broken else "no longer be understood"
            yield _Harm(file, f"{file} would {what} ({place.detail or place.reason})")


def _new_errors(before: Root, after: Root, own: Sequence[Work]) -> Iterator[_Harm]:
    """An error is foreseen if the code on disk has its cause, or a manual edit is for its place."""
    known = set(map(_cause, (*before.findings, *before.waived)))
    left = {edit.location.address for work in own for edit, _ in work.manual}
    for found in after.findings:
        # Where the pin is assumed, what the release refuses is only a warning.
        refused = found.rule in REFUSAL_RULES and found.severity != "info"
        if (found.severity == "error" or refused) and _cause(found) not in known:
            places = [at for at in found.locations if not at.via and at.address not in left]
            if places:
                at = places[-1]
                message = found.message.removesuffix(".")
                yield _Harm(at.file, f"{at.file}:{at.line} would have a new error: {message}")


def _cause(found: Finding) -> object:
    """What a later release refuses has another rule and id once the root is at that release."""
    if found.rule in REFUSAL_RULES:
        return found.root, found.resource, found.argument, found.value
    return found.id


def _excluded_releases(
    before: Root, after: Root, own: Sequence[Work], attempt: Attempt
) -> Iterator[_Harm]:
    """A lock file or `--pin` decides the release, so no finding shows a constraint that forbids it."""
    moved = {(work.task.root, work.task.tool) for work in own if moves(work.task)}
    for pinned in before.releases:
        key, release = (pinned.path, pinned.tool), pinned.release
        pin = after.written_pins.get(key)
        if not (pin and release) or pinned.tool not in PROVIDERS or key in moved:
            continue
        for span in (span for origin in pin.origins if origin.editable for span in origin.spans):
            if text := attempt.text(span.file):
                line = text.split("\n")[span.line - 1]
                bounds = bounds_of(line[span.column - 1 : span.end_column - 1].strip('"'))
                if not all(bound.allows(release) for bound in bounds or ()):
                    what = f"{span.file}:{span.line} would not allow {pinned.tool} {release}"
                    yield _Harm(span.file, what)


def _unguarded_versions(before: Root, after: Root, attempt: Attempt) -> Iterator[_Harm]:
    """Declarations can share an API version, which must not change under one whose edits are held."""
    for task in before.tasks:
        work = attempt.work.get(task.id)
        for edit in task.edits:
            address = edit.location.address
            if before.api_versions.get(address) == after.api_versions.get(address):
                continue
            if work and task.id not in attempt.stops:
                left_out = any(held.location.address == address for held in work.held)
            else:
                left_out = bool(edit.replacements) and not attempt.has_made(edit)
            if left_out:
                what = f"{address} would get another API version without the edits that go with it"
                yield _Harm(edit.location.file, what)

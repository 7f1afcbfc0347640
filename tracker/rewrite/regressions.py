"""Comparing each root with its edited self, to find the edits that must not be written."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from tracker.model.findings import Finding
from tracker.model.releases import release_order
from tracker.model.rulebook import rule_named
from tracker.model.tools import CLIENT_TOOLS
from tracker.model.usage import Unresolved
from tracker.rewrite.attempt import Attempt
from tracker.rewrite.editable import Editable
from tracker.rewrite.roots import Root
from tracker.rewrite.work import Stop, Work

_WHY_IT_STAYS = {
    "blocked": "is blocked",
    "held-back": "is held back for its unsafe edits",
    "refused": "is refused",
}


class _Regression(NamedTuple):
    file: str
    what: str
    """It continues "With the edits, "."""


def stop_regressions(
    attempt: Attempt,
    editable: Editable,
    on_disk: Mapping[str, Root],
    edited: Mapping[str, Root],
    *,
    outside: bool = False,
) -> None:
    """Stop the tasks whose edits make a root worse: its own if it has any, and else other roots'.

    With `outside`, the roots are not among those that the user asked for.
    """
    files = [(work, attempt.files_of(work)) for work in attempt.active]
    stops = dict(attempt.stops)
    for name, after in edited.items():
        before = on_disk[name]
        own = [work for work, _ in files if work.root == name and (work.made or work.target)]
        untouched = before.files.isdisjoint(attempt.drafts)
        if untouched and all(before.lock_is_behind(work.task) for work in own):
            continue  # It has moved already, and only seems to be on the locked release.
        regression = next(_regressions(before, after, own, attempt), None)
        if regression is None:
            continue
        for work in own:
            attempt.stop(work, Stop("refused", f"With the edits, {regression.what}."))
        if not own:
            why = (
                "is outside the paths that were given" if outside else _why_it_stays(before, stops)
            )
            for work, shared in _tasks_editing(files, editable.path(regression.file), before):
                reason = f"It shares {editable.name(shared)} with {name}, which {why}."
                attempt.stop(work, Stop("refused", f"{reason} For that root, {regression.what}."))


def _tasks_editing(
    files: Sequence[tuple[Work, set[Path]]], file: Path, root: Root
) -> list[tuple[Work, Path]]:
    """Return the tasks that edit the file, or else those that edit any file of the root."""
    direct = [(work, file) for work, paths in files if file in paths]
    return direct or [(work, min(both)) for work, paths in files if (both := paths & root.files)]


def _why_it_stays(root: Root, stops: Mapping[str, Stop]) -> str:
    statuses = (stops[task.id].status for task in root.tasks if task.id in stops)
    return _WHY_IT_STAYS.get(next(statuses, ""), "has no such task")


def _regressions(
    before: Root, after: Root, own: Sequence[Work], attempt: Attempt
) -> Iterator[_Regression]:
    yield from _unreadable(before, after)
    for file in before.declarations - after.declarations:
        yield _Regression(file, f"a declaration in {file} would be lost")
    yield from _excluded_releases(before, after, own)
    yield from _other_releases(before, after, own)
    yield from _new_errors(before, after, own)
    yield from _unguarded_versions(before, after, attempt)


def _unreadable(before: Root, after: Root) -> Iterator[_Regression]:
    def kind(place: Unresolved) -> tuple[str, str]:
        return place.location.file, place.reason

    added = Counter(map(kind, after.unresolved)) - Counter(map(kind, before.unresolved))
    for place in sorted(after.unresolved, key=lambda place: not place.broken):
        if kind(place) in added:
            file = place.location.file
            what = "no longer parse" if place.broken else "no longer be understood"
            yield _Regression(file, f"{file} would {what} ({place.detail or place.reason})")


def _new_errors(before: Root, after: Root, own: Sequence[Work]) -> Iterator[_Regression]:
    """An error is foreseen if the code on disk has its cause, or a manual edit is for its place."""
    moved = {(work.task.root, work.task.tool) for work in own if work.target}
    known = {
        key
        for found in (*before.findings, *before.waived)
        for key in (found.id, _cause(found))
        if found.severity != "info" or (found.root, found.tool) in moved
    }
    left = {edit.location.address for work in own for edit, _ in work.manual} - {""}
    for found in after.findings:
        # Where the pin is assumed, what the release refuses is only a warning.
        refused = rule_named(found.rule).refusal and found.severity != "info"
        is_old = found.id in known or _cause(found) in known or _only_newly_seen(found, own)
        foreseen = is_old or any(at.address in left for at in found.locations)
        if (found.severity == "error" or refused) and not foreseen:
            at, message = found.locations[0], found.message.removesuffix(".")
            way_out = "" if refused else ". To accept that, waive it"
            yield _Regression(
                at.file, f"{at.file}:{at.line} would have a new error: {message}{way_out}"
            )


def _only_newly_seen(found: Finding, own: Sequence[Work]) -> bool:
    """A new argument's default is what older releases did too, where nothing showed it."""
    since = found.default_since
    return since is not None and any(
        (task.root, task.tool) == (found.root, found.tool)
        and release_order(task.from_version or since) < release_order(since)
        for task in (work.task for work in own)
    )


def _cause(found: Finding) -> object:
    """Return what a finding keeps through a move, which can change its rule, its path and its id."""
    if rule_named(found.rule).refusal:
        return found.root, found.resource, found.argument, found.value
    if found.feature:
        return found.root, found.resource, found.feature
    if found.severity == "error" and rule_named(found.rule).about_api_version:
        return found.root, found.resource, "calls a retired API version"
    return found.id


def _excluded_releases(before: Root, after: Root, own: Sequence[Work]) -> Iterator[_Regression]:
    """A lock file or `--pin` decides the release, so no finding shows a constraint that forbids it."""
    in_use = {(each.path, each.tool): each.release for each in before.releases}
    for unit, required in before.requirements.items():
        in_use |= {(unit, lock.tool): lock.release for lock in required.locks}
    in_use |= {(work.task.root, work.task.tool): work.target for work in own if work.target}
    for unit, required in after.requirements.items():
        earlier = before.requirements.get(unit, required).constraints
        unchanged = {(each.location.file, each.text) for each in earlier}
        for each in required.constraints:
            release, at = in_use.get((unit, each.tool)), each.location
            if release and (at.file, each.text) not in unchanged and not each.allows(release):
                yield _Regression(
                    at.file, f"{at.file}:{at.line} would not allow {each.tool} {release}"
                )


def _other_releases(before: Root, after: Root, own: Sequence[Work]) -> Iterator[_Regression]:
    """A root with no lock file follows a shared constraint, without the edits that go with that."""
    moved = {(work.task.root, work.task.tool, work.task.package) for work in own if work.target}
    earlier = {(each.path, each.tool, each.package, each.release) for each in before.releases}
    for each in after.releases:
        key, required = (each.path, each.tool, each.package), after.requirements.get(each.path)
        is_library = required and required.library
        # A client's release takes no other edit, and one pin often serves many roots.
        is_free = is_library or each.tool in CLIENT_TOOLS
        if not (key in moved or is_free or (*key, each.release) in earlier):
            yield _Regression(
                "",
                f"{each.package or each.tool} would move to {each.release} without its own edits",
            )


def _unguarded_versions(before: Root, after: Root, attempt: Attempt) -> Iterator[_Regression]:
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
                yield _Regression(edit.location.file, what)

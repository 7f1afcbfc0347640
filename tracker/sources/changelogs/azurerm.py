"""azurerm's changelogs from 2.0.0, and its upgrade guides."""

import re
from collections.abc import Iterator, Mapping
from datetime import date

from msgspec.structs import replace

from tracker.model.releases import release_order
from tracker.model.resources import Change
from tracker.sources.base import Context, Harvest, SourceError
from tracker.sources.changelogs.entries import Project, expand_patterns, release_changes, sections
from tracker.sources.changelogs.guides import Subject, first_described, guide_changes, subject_of
from tracker.sources.parsers.file_history import file_history
from tracker.support.documents import document_text
from tracker.support.git_repository import Commit, Repository

PARSER = 2

_PROJECT = Project("azurerm", "hashicorp/terraform-provider-azurerm")
_CHANGELOG = re.compile(r"CHANGELOG(?!-v[01]\.)(-v\d+)?\.md")
# The guide to the next major release grows outside `guides/` until it is published.
_GUIDE = re.compile(r"website/docs/(?:guides/)?(\d+)\.0-upgrade-guide\.html\.markdown")


def harvest(context: Context) -> Harvest:
    repository = context.repository()
    if repository.tip() == context.cursor.get("commit"):
        return Harvest(None)
    head = repository.head()
    files = repository.files(head.id)
    changelogs = {path: blob for path, blob in files.items() if _CHANGELOG.fullmatch(path)}
    guides = {path: int(match[1]) for path in files if (match := _GUIDE.fullmatch(path))}
    blobs = [*changelogs.values(), *(files[path] for path in guides)]
    cursor = {"commit": head.id, "blobs": " ".join(blobs)}
    if cursor["blobs"] == context.cursor.get("blobs"):
        return Harvest(None, cursor, head.day)
    repository.prefetch(blobs)

    context.progress(f"reading {len(changelogs)} changelogs")
    changes, released = _read_changelogs(repository, changelogs)
    problems = []
    for path, major in guides.items():
        context.progress(f"reading the {major}.0 upgrade guide")
        text = repository.required_text(files[path], path)
        entries = guide_changes(_PROJECT, major, text, _PROJECT.file_url(path))
        release = f"{major}.0.0"
        if not entries and release in released:
            problems.append(f"{path} lists no change that was understood")
        days = _described_on(context, repository, head, path, major)
        changes += _dated(entries, days, released.get(release, date.max), head.day)
    return Harvest(changes, cursor, head.day, problems)


def _read_changelogs(
    repository: Repository, changelogs: Mapping[str, str]
) -> tuple[list[Change], dict[str, date]]:
    changes: list[Change] = []
    released: dict[str, date] = {}
    for path, blob in changelogs.items():
        found = sections(repository.required_text(blob, path))
        if not found:
            raise SourceError(f"{path} has no release headings")
        for release, day, body in found:
            changes += release_changes(_PROJECT, release, body, _PROJECT.file_url(path))
            released |= {release: day} if day else {}
    changes.sort(key=lambda change: release_order(change.release))
    return list(expand_patterns(changes)), released


def _described_on(
    context: Context, repository: Repository, head: Commit, path: str, major: int
) -> dict[Subject, date]:
    """Return the day on which each change entered an upgrade guide.

    The days come from the guide's git history in a local repository, and otherwise from the last
    sync.
    """
    if not repository.in_place:
        return {
            subject_of(change): change.known_on
            for change in context.previous(Change)
            if change.known_on and change.release == f"{major}.0.0"
        }
    revisions = (
        (commit.day, document_text(content))
        for commit, _, blob in file_history(repository, head.id, path)
        if blob and (content := repository.read(blob))
    )
    return first_described(_PROJECT, major, revisions)


def _dated(
    entries: list[Change], days: Mapping[Subject, date], released_on: date, today: date
) -> Iterator[Change]:
    """Yield the entries, with `known_on` set on those that the guide listed before their release."""
    for entry in entries:
        day = days.get(subject_of(entry), today)
        yield replace(entry, known_on=day) if day < released_on else entry

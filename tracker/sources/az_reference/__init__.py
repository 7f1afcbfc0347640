"""The az CLI's commands and options, and which are in preview or deprecated, from its reference."""

from collections.abc import Iterator, Mapping
from datetime import date
from itertools import groupby

from msgspec.structs import replace

from tracker.model.az_reference import AzCommand, AzGroup, Mark
from tracker.sources.az_reference.pages import read_page
from tracker.sources.base import Context, Harvest, SourceError
from tracker.support.git_repository import Commit, Repository

PARSER = 1

_FOLDER = "docs-ref-autogen/Latest-version/latest"
_EARLIER_FOLDER = "latest/docs-ref-autogen"
_YEARS_BACK = 3

_MarkKey = tuple[str, str, bool]
"""A command, one of its options or "", and whether the mark is a deprecation."""


def harvest(context: Context) -> Harvest:
    repository = context.repository()
    head = repository.head()
    tree = repository.folder_id(head.id, _FOLDER)
    if not tree:
        raise SourceError(f"{_FOLDER} is gone")
    if tree == context.cursor.get("tree"):
        return Harvest(None, upstream_on=head.day)
    context.progress("reading the CLI's reference")
    pages = dict(_read(repository, head, _pages(repository, head)))
    unread = sorted(page for page, commands in pages.items() if commands is None)
    if len(unread) > len(pages) / 10 or not any(pages.values()):
        raise SourceError(f"the files in {_FOLDER} have changed shape")
    if earlier := [each for group in context.previous(AzGroup) for each in group.commands]:
        since = {key: mark.since for each in earlier for key, mark in _keyed_marks(each)}
    else:
        context.progress("reading since when commands have been in preview or deprecated")
        since = _first_seen(repository, head, pages)
    commands = [_dated(each, since) for page in pages.values() for each in page or ()]
    commands.sort(key=lambda command: (command.group, command.name))
    groups = [AzGroup(name, (*own,)) for name, own in groupby(commands, lambda each: each.group)]
    problems = [f"{page}: it could not be read as a page of the reference" for page in unread]
    return Harvest(groups, {"tree": tree}, head.day, problems)


def _pages(repository: Repository, commit: Commit) -> dict[str, str]:
    """Return the blob of each page, by its path within the reference."""
    files = repository.files(commit.id, _FOLDER) or repository.files(commit.id, _EARLIER_FOLDER)
    return {
        path.removeprefix(_FOLDER).removeprefix(_EARLIER_FOLDER).lstrip("/"): blob
        for path, blob in files.items()
        if path.endswith(".yml") and not path.endswith("/TOC.yml")
    }


def _read(
    repository: Repository, commit: Commit, blobs: Mapping[str, str]
) -> Iterator[tuple[str, list[AzCommand] | None]]:
    repository.prefetch(blobs.values())
    for page, content in zip(blobs, repository.read_many(list(blobs.values())), strict=True):
        yield page, None if content is None else read_page(content, commit.day)


def _first_seen(
    repository: Repository, head: Commit, pages: Mapping[str, list[AzCommand] | None]
) -> dict[_MarkKey, date]:
    """Follow each mark back for as long as the reference has it."""
    repository.fetch([head.id], history=True)
    since: dict[_MarkKey, date] = {}
    followed = {page: _keys(commands) for page, commands in pages.items()}
    for commit in _half_yearly(repository, head):
        blobs = {page: b for page, b in _pages(repository, commit).items() if followed.get(page)}
        followed = {
            page: followed[page] & _keys(commands)
            for page, commands in _read(repository, commit, blobs)
        }
        since |= {key: commit.day for keys in followed.values() for key in keys}
    return since


def _half_yearly(repository: Repository, head: Commit) -> Iterator[Commit]:
    """Yield the last commits before each January and July. Every release rewrites most pages."""
    years = range(head.day.year, head.day.year - _YEARS_BACK - 1, -1)
    for day in (date(year, month, 1) for year in years for month in (7, 1)):
        before = f"--before={day}T00:00:00Z"
        found = repository.git("rev-list", "-1", "--first-parent", before, head.id).decode().strip()
        if found and day <= head.day:
            yield repository.commit(found)


def _keyed_marks(command: AzCommand) -> Iterator[tuple[_MarkKey, Mark]]:
    for mark in command.marks:
        yield (command.name, max(mark.options, key=len, default=""), mark.is_deprecation), mark


def _keys(commands: list[AzCommand] | None) -> set[_MarkKey]:
    return {key for command in commands or () for key, _ in _keyed_marks(command)}


def _dated(command: AzCommand, since: Mapping[_MarkKey, date]) -> AzCommand:
    marks = (replace(m, since=since.get(key, m.since)) for key, m in _keyed_marks(command))
    return replace(command, marks=tuple(marks))

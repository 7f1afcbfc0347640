"""API versions from the file listing of azure-rest-api-specs. No file's content is fetched."""

from collections.abc import Iterator, Sequence
from datetime import date

from tracker.model.arm import PublishedVersion
from tracker.sources.base import Context, Harvest
from tracker.sources.specs.folders import Folder, published_versions, spec_file
from tracker.support.git_repository import Commit, Repository

PARSER = 1

_RECENT_DAYS = 7


def harvest(context: Context) -> Harvest:
    repository = context.repository()
    if repository.tip() == context.cursor.get("commit"):
        return Harvest(None)
    context.progress("fetching the file listing")
    head = repository.head()
    specs = list(filter(None, map(spec_file, repository.files(head.id, "specification"))))
    previous = context.previous(PublishedVersion) if context.cursor else []
    if repository.in_place:
        context.progress("reading the history")
        dated = _from_history(repository, head, specs)
    else:
        dated = _from_last_sync(context.cursor.get("day"), head, specs, previous)
    cursor = {"commit": head.id, "day": head.day.isoformat()}
    return Harvest(published_versions(dated, previous), cursor, head.day)


def _from_history(
    repository: Repository, head: Commit, specs: Sequence[tuple[Folder, str]]
) -> Iterator[tuple[Folder, date | None]]:
    """Yield each spec's folder with the day on which the file was added.

    A file is identified by its name and version, which a move between folders does not change.
    """
    added: dict[tuple[str, str, str], date | None] = {}
    for n, (commit, changes) in enumerate(repository.log(head.id, "specification")):
        for folder, name in filter(None, map(spec_file, changes)):
            # What the first commit holds may be older than a shallow or squashed history.
            added.setdefault(_file_identity(folder, name), commit.day if n else None)
    return ((folder, added.get(_file_identity(folder, name))) for folder, name in specs)


def _file_identity(folder: Folder, name: str) -> tuple[str, str, str]:
    return folder.namespace.lower(), folder.version, name.lower()


def _from_last_sync(
    last_day: str | None,
    head: Commit,
    specs: Sequence[tuple[Folder, str]],
    previous: Sequence[PublishedVersion],
) -> Iterator[tuple[Folder, date | None]]:
    """Yield each spec's folder, dated by the head commit if a recent sync did not have it.

    This is for a remote repository, whose history is too large to fetch.
    """
    recent = last_day and (head.day - date.fromisoformat(last_day)).days <= _RECENT_DAYS
    known = {(fact.namespace.lower(), fact.version) for fact in previous}
    for folder, _ in specs:
        new = (folder.namespace.lower(), folder.version) not in known
        yield folder, head.day if recent and new else None

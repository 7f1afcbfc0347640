"""Listing a file's revisions in git, following renames."""

from posixpath import basename
from typing import NamedTuple

from tracker.support.git_repository import Commit, Repository


class Revision(NamedTuple):
    commit: Commit
    path: str
    blob: str | None
    """The blob id, or None if the commit deleted the file."""


def file_history(repository: Repository, head: str, path: str) -> list[Revision]:
    """Return a file's revisions, oldest first. `path` may be any of the names that it has had."""
    history = _revisions(repository, head, path)
    if not history:
        return []
    seen = {path}
    while (source := _other_name(repository, history[0])) and source not in seen:
        seen.add(source)
        history[:0] = _revisions(repository, history[0].commit.id, source)[:-1]
    while not history[-1].blob and (target := _other_name(repository, history[-1])):
        if target in seen:
            break
        seen.add(target)
        moved = history.pop().commit.id
        history += _revisions(repository, f"{moved}^..{head}", target)
    return history


def _revisions(repository: Repository, commits: str, path: str) -> list[Revision]:
    return [Revision(commit, path, blob) for commit, blob in repository.revisions(commits, path)]


def _other_name(repository: Repository, revision: Revision) -> str | None:
    """Return the path that an added file was moved from, or that a deleted file was moved to.

    Git's own rename detection would fetch every file of the commit, so this goes by content
    that is identical, or else by the name.
    """
    edits = next(edits for _, edits in repository.log(f"{revision.commit.id}^!"))
    own = edits.pop(revision.path)
    opposite = {
        path: edit.before or edit.after
        for path, edit in edits.items()
        if (edit.after if revision.blob else edit.before) is None
    }
    same_content = [path for path, blob in opposite.items() if blob == (own.before or own.after)]
    same_name = [path for path in opposite if basename(path) == basename(revision.path)]
    return next(iter(same_content or same_name), None)

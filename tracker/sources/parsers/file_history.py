"""A file's revisions in git, through its moves."""

from posixpath import basename
from typing import NamedTuple

from tracker.support.git_repository import Commit, Repository


class Revision(NamedTuple):
    commit: Commit
    path: str
    blob: str | None
    """None once the file is deleted."""


def file_history(repository: Repository, head: str, path: str) -> list[Revision]:
    """Oldest first. `path` may be any of the names that the file has had."""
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
    """Where a file came from as it was added, or went as it was deleted.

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

"""A repository's tags as releases."""

import hashlib
from collections.abc import Mapping

import msgspec

from tracker.model.releases import Release, release_order
from tracker.sources.base import SourceError
from tracker.support.git_repository import Repository


def release_tags(repository: Repository, pattern: str = r"v\d+\.\d+\.\d+") -> dict[str, str]:
    """Return commit ids by release, in version order. The default pattern skips pre-releases."""
    tags = repository.tags(pattern)
    if not tags:
        raise SourceError("the repository has no release tags")
    return {tag[1:]: tags[tag] for tag in sorted(tags, key=release_order)}


def dated_releases(
    repository: Repository, tool: str, home: str, commits: Mapping[str, str]
) -> dict[str, Release]:
    """Fetch the commits and return releases dated by them. `home` is the project's GitHub page."""
    repository.fetch(commits.values())
    return {
        version: Release(
            tool, version, repository.commit(commit).day, f"{home}/releases/tag/v{version}"
        )
        for version, commit in commits.items()
    }


def digest(value: object) -> str:
    """Return a hash of the value that is short enough to store in a cursor."""
    return hashlib.sha256(msgspec.json.encode(value)).hexdigest()[:16]

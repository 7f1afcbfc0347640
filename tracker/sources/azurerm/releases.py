"""The provider's tags as releases."""

from collections.abc import Mapping

from tracker.model.releases import Release
from tracker.sources.parsers import tags
from tracker.support.git_repository import Repository

TOOL = "azurerm"

_HOME = "https://github.com/hashicorp/terraform-provider-azurerm"


def tagged_commits(repository: Repository) -> dict[str, str]:
    """Return commit ids by release, in version order, from 2.0.0 on."""
    return tags.release_tags(repository, r"v(?![01]\.)\d+\.\d+\.\d+")


def dated_releases(repository: Repository, commits: Mapping[str, str]) -> list[Release]:
    # The changelog's dates are not used: they are in US time, so a third of them precede their
    # commit.
    return list(tags.dated_releases(repository, TOOL, _HOME, commits).values())


def source_url(release: str, file: str) -> str:
    return f"{_HOME}/blob/v{release}/{file}"

"""The versions to which the call of a remote module could move."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from contextlib import nullcontext, suppress
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qs

from tracker.model.releases import release_order
from tracker.pipeline.modules import limits
from tracker.pipeline.modules.addresses import (
    GitAddress,
    NotFetched,
    RegistryAddress,
    inner_folder,
    parse_source,
)
from tracker.pipeline.modules.cache import TAGS_REPOSITORY
from tracker.pipeline.modules.finder import Modules
from tracker.pipeline.modules.tagged_code import ModuleVersion, in_repository
from tracker.pipeline.modules.versions import exact_version, newest_allowed, tags_by_version
from tracker.readers.remote_modules import ModuleCode, checkout_of
from tracker.support.git_repository import Repository

_NUMBERED = re.compile(r"(.*?)v?(\d{1,9}(?:\.\d{1,9}){0,2})(-[\w.-]+)?", re.ASCII)
_COMMIT = re.compile(r"[0-9a-f]{7,64}")


class Later(NamedTuple):
    checksum: str
    """It changes when the versions do."""
    versions: Iterable[ModuleVersion]
    """Lowest first."""


class LaterVersions:
    """Lists each repository once. Nothing is fetched unless the command fetches modules."""

    def __init__(self, modules: Modules) -> None:
        self._modules = modules
        self._repository = cache(self._find_repository)
        self._tags = cache(lambda folder: Repository(folder, str(folder)).tags(".+"))

    def of(self, source: str, version: str) -> Later | None:
        """Return None where the versions are not at hand."""
        query = parse_qs(source.partition("?")[2].replace("+", "%2B"))
        ref, version = query.get("ref", [""])[0], query.get("version", [version])[0]
        mapped = self._modules.mapped
        if mapped and mapped.has(source):
            folder, template = mapped.with_tags(source)
            subfolder = inner_folder(checkout_of(source, version, Path()).subfolder)
        else:
            address, subfolder = parse_source(source, version)
            if isinstance(address, GitAddress):
                folder, template = self._repository(address._replace(ref="")), None
            elif not isinstance(address, RegistryAddress):
                return None
            elif address.host:
                return self._in_registry(source.partition("?")[0], address)
            else:
                folder, template = self._repository(address.repository), "{version}"
        if folder is None:
            return None
        tags = self._tags(folder)
        commits = tagged_releases(version, tags, template) if template else tags_after(ref, tags)
        if commits is None or len(commits) > limits.MAX_VERSIONS_LISTED:
            return None
        return Later(_checksum(commits), in_repository(folder, commits, subfolder))

    def _find_repository(self, address: GitAddress) -> Path | None:
        """The tags that were fetched last will do if the server does not answer."""
        if self._modules.fetches:
            with suppress(NotFetched):
                return self._modules.fetcher.fetch_tags(address)
        folder = self._modules.cache.tags_folder(address) / TAGS_REPOSITORY
        return folder if folder.is_dir() else None

    def _in_registry(self, source: str, address: RegistryAddress) -> Later | None:
        """A private registry has no repository to look in, so each version is downloaded."""
        if not self._modules.fetches:
            return None
        later = releases_after(address.constraint, self._modules.fetcher.published(address))

        def download(version: str) -> "nullcontext[ModuleCode | None]":
            code = self._modules.find_unrecorded(source, version)
            return nullcontext(code if isinstance(code, ModuleCode) else None)

        return Later(_checksum(later), (ModuleVersion(v, v, partial(download, v)) for v in later))


def tags_after(ref: str, tags: Mapping[str, str]) -> dict[str, str] | None:
    """Return the commits of the later tags that are named as `ref` is, lowest first.

    A commit counts as the tag that points at it. For a branch it is not known which are later.
    """
    ref = ref.removeprefix("refs/").removeprefix("tags/")
    if ref not in tags and _COMMIT.fullmatch(ref):
        at_commit = (tag for tag, commit in tags.items() if commit.startswith(ref))
        ref = max(filter(_NUMBERED.fullmatch, at_commit), key=len, default="")
    current = _NUMBERED.fullmatch(ref) if ref in tags else None
    if current is None:
        return None
    now = release_order(current[2] + (current[3] or ""))
    matches = (m for m in map(_NUMBERED.fullmatch, tags) if m and m[1] == current[1] and not m[3])
    # Of `v2` and `v2.0.0`, the longer one stays where it is.
    later = sorted((release_order(m[2]), -len(m[0]), m[0]) for m in matches)
    return {tag: tags[tag] for order, _, tag in later if order > now}


def releases_after(constraint: str, published: Mapping[str, str]) -> dict[str, str]:
    """Return the registry's versions above the one in use, lowest first, each with its own spelling.

    The newest that a range allows is among them, since an older download may be in use.
    """
    current, exact = newest_allowed(constraint, published), exact_version(constraint)
    if current is None:
        raise NotFetched("the version in use is not among those that are published")
    later = (v for v in published if "-" not in v and release_order(v) >= release_order(current))
    return {v: published[v] for v in sorted(later, key=release_order) if v != exact}


def tagged_releases(constraint: str, tags: Mapping[str, str], template: str) -> dict[str, str]:
    """Like `releases_after`, with commits. `template` is a tag's name with `{version}` in it."""
    later = releases_after(constraint, tags_by_version(tags, template))
    return {version: tags[tag] for version, tag in later.items()}


def _checksum(versions: Mapping[str, str]) -> str:
    return hashlib.sha256(ascii(versions).encode()).hexdigest()[:24]

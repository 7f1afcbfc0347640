"""The modules that the config's `[[modules]]` maps to git repositories."""

from collections.abc import Sequence
from pathlib import Path
from urllib.parse import parse_qs

from tracker.config.teams import REF, ModuleSettings
from tracker.errors import TrackerError
from tracker.pipeline.checkouts import Checkout, Checkouts
from tracker.pipeline.modules.addresses import module_address
from tracker.pipeline.modules.versions import newest_allowed, tags_by_version


class MappedModules:
    def __init__(self, settings: Sequence[ModuleSettings], checkouts: Checkouts) -> None:
        self._remotes = {module_address(module.source): module for module in settings}
        self._checkouts = checkouts

    def get(self, source: str, version: str) -> Checkout | None:
        """Return the clone at the version called, or None if the config has no entry for it."""
        remote = self._remotes.get(module_address(source))
        if remote is None:
            return None
        query = parse_qs(source.partition("?")[2])
        asked, version = query.get("ref", [""])[0], query.get("version", [version])[0]

        def ref() -> str:
            if asked and not REF.fullmatch(asked):
                raise TrackerError("its ref is not the name of a branch, a tag or a commit")
            if asked or not _is_from_registry(source):
                return asked or remote.ref or "HEAD"
            return self._newest_tag(remote, version)

        return self._checkouts.get(remote, asked or version, ref)

    def has(self, source: str) -> bool:
        return module_address(source) in self._remotes

    def with_tags(self, source: str) -> tuple[Path | None, str | None]:
        """Return the git directory with a module's tags and, for a registry's, how they are named."""
        remote = self._remotes[module_address(source)]
        template = (remote.ref or "{version}") if _is_from_registry(source) else None
        is_fixed = template is not None and "{version}" not in template
        return None if is_fixed else self._checkouts.with_tags(remote), template

    def _newest_tag(self, remote: ModuleSettings, constraint: str) -> str:
        if remote.ref and "{version}" not in remote.ref:
            return remote.ref
        published = tags_by_version(self._checkouts.tags(remote), remote.ref or "{version}")
        if (version := newest_allowed(constraint, published)) is None:
            raise TrackerError(f"no tag is a release that meets {constraint or 'any version'!r}")
        return f"refs/tags/{published[version]}"


def _is_from_registry(source: str) -> bool:
    path = source.partition("//")[0]
    return path == "tfr:" or not (":" in path or path.startswith(("github.com/", "bitbucket.org/")))

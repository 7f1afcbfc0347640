"""Reading the remote Terraform modules of the config's `[[modules]]`, at the versions called."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from urllib.parse import parse_qs

from tracker.config.teams import REF, ModuleSettings
from tracker.errors import TrackerError
from tracker.history.team_state import Failure
from tracker.model.releases import Pin, release_order
from tracker.model.usage import Reading
from tracker.pipeline.checkouts import Checkout, Checkouts
from tracker.readers.base import MAX_MODULE_DEPTH
from tracker.readers.scan import scan
from tracker.readers.terraform.pins import bounds_of
from tracker.readers.tree import Tree

ModuleCall = tuple[str, str]
"""A module block's `source` and `version`, as they are written."""


def module_address(source: str) -> str:
    """Return a module source or a git URL without its protocol, login, subfolder and ref."""
    address = re.sub(r"^(\w+::)?(\w+://)?([^/@]+@)?", "", source.partition("?")[0].lower())
    address = address.partition("//")[0].replace(":", "/").rstrip("/").removesuffix(".git")
    return re.sub(r"^registry\.(terraform\.io|opentofu\.org)/", "", address)


class Modules:
    """Finds the code of the remote modules that the config maps to git repositories."""

    def __init__(self, settings: Sequence[ModuleSettings], checkouts: Checkouts) -> None:
        self._remotes = {module_address(module.source): module for module in settings}
        self._checkouts = checkouts

    def scan(
        self, tree: Tree, expected: Iterable[ModuleCall] = (), *, parallel: bool
    ) -> tuple[list[Reading], dict[ModuleCall, Checkout]]:
        """Read a tree with the modules that it calls, and return the readings and each call's clone.

        The calls in `expected` are fetched first, which saves reading the tree again.
        """
        checkouts = {call: self.get(call) for call in expected}
        given = tree
        # Which modules are called is learned by reading, and a module may call others.
        for _ in range(MAX_MODULE_DEPTH):
            folders = {call: found.folder for call, found in checkouts.items() if found.commit}
            if folders:
                tree = Tree(given.paths, replace(given.options, modules=folders))
                tree.bounds = tuple({*tree.bounds, *given.bounds})
                tree.problems = given.problems
            readings = list(scan(tree, parallel=parallel))
            calls = {at.module for reading in readings for at in reading.unresolved if at.module}
            new = [call for call in sorted(calls - checkouts.keys()) if self._is_mapped(call)]
            checkouts |= {call: self.get(call) for call in new}
            if not any(checkouts[call].commit for call in new):
                break
        return readings, checkouts

    def _is_mapped(self, call: ModuleCall) -> bool:
        return module_address(call[0]) in self._remotes

    def get(self, call: ModuleCall) -> Checkout:
        source, version = call
        remote = self._remotes[module_address(source)]
        asked = parse_qs(source.partition("?")[2]).get("ref", [""])[0]

        def ref() -> str:
            if asked and not REF.fullmatch(asked):
                raise TrackerError("its ref is not the name of a branch, a tag or a commit")
            if asked or not _is_from_registry(source):
                return asked or remote.ref or "HEAD"
            return self._newest_tag(remote, version)

        return self._checkouts.get(remote, asked or version, ref)

    def _newest_tag(self, remote: ModuleSettings, version: str) -> str:
        """Return the tag of the newest release that the constraint allows, as Terraform chooses it."""
        if remote.ref and "{version}" not in remote.ref:
            return remote.ref
        before, _, after = (remote.ref or "{version}").partition("{version}")
        shape = re.compile(
            rf"{re.escape(before)}v?(\d{{1,9}}(?:\.\d{{1,9}}){{2}}(?:-[\w.]+)?){re.escape(after)}"
        )
        tags = {
            match[1]: tag for tag in self._checkouts.tags(remote) if (match := shape.fullmatch(tag))
        }
        if (exact := version.lstrip("=v ")) in tags:
            return f"refs/tags/{tags[exact]}"
        if (bounds := bounds_of(version)) is None:
            raise TrackerError("its version is not a version constraint")
        pin = Pin(bounds=tuple(bounds))
        allowed = [release for release in tags if "-" not in release and pin.allows(release)]
        if not allowed:
            raise TrackerError(f"no tag is a release that meets {version or 'any version'!r}")
        return f"refs/tags/{tags[max(allowed, key=release_order)]}"


def module_failures(checkouts: Mapping[ModuleCall, Checkout]) -> list[Failure]:
    """Return a failure for each module that could not be fetched."""
    failures = (
        Failure(f"module {module_address(source)} {version}".strip(), checkout.error)
        for (source, version), checkout in checkouts.items()
        if checkout.error
    )
    return list(dict.fromkeys(failures))


def _is_from_registry(source: str) -> bool:
    path = source.partition("//")[0]
    return ":" not in path and not path.startswith(("github.com/", "bitbucket.org/"))

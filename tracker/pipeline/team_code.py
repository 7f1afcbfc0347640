"""Reading all of a team's code: its folders, its repositories and the modules that they call."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from tracker.config import Config
from tracker.config.teams import RepositorySettings, Team
from tracker.errors import TrackerError
from tracker.history.team_state import Failure
from tracker.model.coverage import NOT_READ
from tracker.model.usage import Reading
from tracker.pipeline.checkouts import Checkout, Checkouts, browsing_address
from tracker.pipeline.modules import ModuleCall, Modules, module_failures
from tracker.pipeline.own_files import OwnFiles
from tracker.pipeline.parse_cache import ParseCache, Parsed, fingerprint, without_secrets
from tracker.pipeline.workspace import Workspace
from tracker.readers.base import BadFile
from tracker.readers.tree import ScanOptions, Tree

_NOTHING = "it holds nothing that aztrack can read"


@dataclass
class TeamCode:
    """Everything that was read of one team's paths and repositories."""

    readings: list[Reading] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    """These name the code that is missing from the readings, or was read from an old clone."""
    trees: list[Tree] = field(default_factory=list)
    links: dict[str, str] = field(default_factory=dict)
    """See `TeamReport.links`."""

    def tree_of(self, name: str) -> Tree | None:
        """Return the tree that holds a file or a root, given its name in the report."""
        holding = [tree for tree in self.trees if f"{name}/".startswith(tree.options.prefix)]
        return max(holding, key=lambda tree: len(tree.options.prefix), default=None)

    def text_of(self, file: str) -> str | None:
        tree = self.tree_of(file)
        return tree.text_of(file) if tree else None

    def unreadable(self, files: Sequence[str]) -> Iterator[Failure]:
        """Yield a failure for each of these files that exists but cannot be opened.

        Readers skip such a JSON, YAML or Go file, since they cannot tell whether it is about Azure.
        """
        for file in files:
            tree = self.tree_of(file)
            if tree and os.path.isfile(path := tree.path(file)):  # noqa: PTH113 - it never raises
                try:
                    tree.text(path)
                except BadFile as error:
                    yield Failure(f"file {file}", error.cause, file)


class CodeReader:
    """Reads teams' code. Unless `online`, repositories come from the clones that the last run left."""

    def __init__(self, workspace: Workspace, config: Config, *, online: bool) -> None:
        self._config = config
        self._own = workspace.own_paths
        self._cache = workspace.code_cache()
        self._checkouts = Checkouts(config, self._cache, online=online)
        self._modules = Modules(config.modules, self._checkouts)

    def read(self, team: Team) -> TeamCode:
        code = TeamCode(links={"": _as_folder(team.link)} if team.link else {})
        if team.paths:
            options = ScanOptions(
                self._config.folder, exclude=team.exclude, withheld=self._config.secret_files
            )
            self._read_paths(
                code, [self._config.resolve(path) for path in team.paths], options, None
            )
        for repository in team.repositories:
            self._read_repository(code, repository, team.exclude)
        return code

    def _read_repository(
        self, code: TeamCode, settings: RepositorySettings, exclude: Sequence[str]
    ) -> None:
        name, checkout = settings.label, self._checkouts.get(settings)
        if checkout.error:
            code.failures.append(Failure(f"repository {name}", checkout.error, name))
        # An old clone is still judged, since the deadlines in it draw nearer all the same.
        if checkout.commit:
            options = ScanOptions(checkout.folder, f"{name}/", exclude)
            paths = [checkout.folder / path for path in settings.paths]
            self._read_paths(code, paths, options, checkout.commit)
            url = settings.url if isinstance(settings.url, str) else ""
            link = settings.link and _as_folder(settings.link.replace("{commit}", checkout.commit))
            # An empty address keeps the team's own `link` from applying to these files.
            code.links[f"{name}/"] = link or browsing_address(url, checkout.commit) or ""

    def _read_paths(
        self, code: TeamCode, paths: Sequence[Path], options: ScanOptions, commit: str | None
    ) -> None:
        def fail(path: Path, cause: str) -> None:
            name = Tree([], options).name(path if commit else path.resolve())
            code.failures.append(Failure(f"path {name}", cause, name))

        present = []
        for path in paths:
            if cause := _why_unreadable(path, options.base if commit else None):
                fail(path, cause)
            else:
                present.append(path)
        if not present:
            return
        tree = Tree(present, replace(options, skip=OwnFiles.beneath(present, self._own)))
        try:
            readings, checkouts = self._parse(tree, commit or fingerprint(tree.bounds, self._own))
        except Exception as error:  # noqa: BLE001 - one team's odd file must not stop the others
            for path in present:
                fail(path, cause_of(error))
            return
        reasons = (place.reason for reading in readings for place in reading.unresolved)
        if not any(r.roots for r in readings) and all(r.startswith(NOT_READ) for r in reasons):
            for path in present:
                fail(path, _NOTHING)
        code.failures += [f for f in module_failures(checkouts) if f not in code.failures]
        code.readings += readings
        code.trees.append(tree)

    def _parse(
        self, tree: Tree, state: str | None
    ) -> tuple[Sequence[Reading], dict[ModuleCall, Checkout]]:
        mapped = [module.source for module in self._config.modules]
        cache = ParseCache(self._cache / "parsed", tree.paths, tree.options, mapped)
        cached = cache.load(state)
        checkouts = {call: self._modules.get(call) for call, _ in cached.modules} if cached else {}
        if cached and cached.modules == _commits(checkouts):
            return cached.readings, checkouts
        found, checkouts = self._modules.scan(tree, checkouts, parallel=True)
        readings = tuple(map(without_secrets, found))
        if state and not any(reading.sensitive for reading in readings):
            cache.save(Parsed(state, _commits(checkouts), readings))
        return readings, checkouts


def cause_of(error: Exception) -> str:
    """Return a description of an error that is safe to show.

    The message of an unexpected error is left out, since it could quote a secret.
    """
    if isinstance(error, TrackerError):
        return str(error)
    return f"internal error ({type(error).__name__}); `aztrack check` on it says more"


def _why_unreadable(path: Path, clone: Path | None) -> str | None:
    try:
        if clone and not path.resolve().is_relative_to(clone.resolve()):
            return "it leads out of the repository"
        if not path.is_file() and next(path.iterdir(), None) is None:
            return _NOTHING  # As when a volume is not mounted.
    except (OSError, RuntimeError) as error:
        return getattr(error, "strerror", None) or "its links form a loop"
    return None


def _commits(checkouts: dict[ModuleCall, Checkout]) -> tuple[tuple[ModuleCall, str | None], ...]:
    return tuple((call, checkout.commit) for call, checkout in checkouts.items())


def _as_folder(url: str) -> str:
    return url.rstrip("/") + "/"

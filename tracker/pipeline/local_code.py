"""Reading the paths that a command was given, with what the config says about them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from tracker.errors import UsageError
from tracker.model.phrases import count, some
from tracker.model.usage import Reading, Unresolved
from tracker.pipeline.workspace import Workspace
from tracker.readers.ignores import patterns_for
from tracker.readers.scan import scan
from tracker.readers.tree import ScanOptions, Tree

if TYPE_CHECKING:
    from tracker.config import Config
    from tracker.pipeline.team_folders import TeamFolder, TeamFolders


@dataclass(frozen=True)
class Selection:
    """Which code a command reads, and how."""

    paths: Sequence[Path] = ()
    """With none, the working directory."""
    exclude: Sequence[str] = ()
    pins: Mapping[str, str] = field(default_factory=dict)
    team: str | None = None
    parallel: bool = False
    """Whether worker processes may be forked."""


class LocalCode:
    """Reading starts at once, so create it before opening the catalog, which takes a while."""

    def __init__(self, workspace: Workspace, selection: Selection) -> None:
        self.notes: list[str] = []
        """Parts of the config that could not be applied. Complete once the code has been read."""
        self._paths = selection.paths or [Path()]
        self._roots = 0
        self._teams: TeamFolders | None = None
        config, base = workspace.config, Path.cwd()
        if config:
            from tracker.pipeline import team_folders

            paths = [path.resolve() for path in self._paths]
            self._teams = team_folders.TeamFolders(config, paths, selection.team)
        elif selection.team:
            raise UsageError("--team names a team of the config, so give --config too")
        own = patterns_for(workspace.own_paths, base) if config else []
        has_excludes = config and any(team.exclude for team in config.teams)
        options = ScanOptions(
            base,
            exclude=(*selection.exclude, *own),
            withheld=config.secret_files if config else (),
            skip=self._teams.excludes if self._teams and has_excludes else None,
        )
        self.tree = Tree(self._paths, options)
        if config and config.modules:
            self._readings = self._read_with_modules(workspace, config, selection.parallel)
        else:
            self._readings = scan(self.tree, parallel=selection.parallel)

    def by_team(self) -> Iterator[tuple["TeamFolder | None", Iterable[Reading]]]:
        """Runs of roots with the team that owns them. A root with two owners comes twice."""
        unowned: dict[str, None] = {}

        def owners_of(reading: Reading) -> "tuple[TeamFolder, ...]":
            self._roots += reading.roots
            owners = self._teams.owners(self.tree.path(reading.root)) if self._teams else ()
            if reading.roots and not owners:
                unowned[reading.root] = None
            return owners

        for owners, readings in groupby(self._readings, owners_of):
            if len(owners) > 1:
                kept = list(readings)
                yield from ((owner, kept) for owner in owners)
            else:
                yield next(iter(owners), None), readings
        if unowned and self._teams and self._teams.have_settings:
            self.notes.append(
                f"No team in the config has {some(list(unowned), 3)} in its paths, so no team's "
                "waivers, pins, thresholds or excludes apply there. Name the team with --team."
            )

    def why_incomplete(self, unresolved: Iterable[Unresolved]) -> str | None:
        """The reason for exit code 3, if there is one. Ask once the code has been read."""
        if broken := {place.location.file for place in unresolved if place.broken}:
            return f"{count(len(broken), 'file')} could not be read, such as {min(broken)}"
        if not self._roots:
            paths = ", ".join(map(str, self._paths))
            return f"nothing to read in {paths}: no file that aztrack knows"
        return None

    def _read_with_modules(
        self, workspace: Workspace, config: "Config", parallel: bool
    ) -> Iterator[Reading]:
        from tracker.pipeline.checkouts import Checkouts
        from tracker.pipeline.modules import Modules, module_failures

        modules = Modules(config.modules, Checkouts(config, workspace.code_cache(), online=False))
        readings, checkouts = modules.scan(self.tree, parallel=parallel)
        self.notes += (f"The {failure}." for failure in module_failures(checkouts))
        return iter(readings)

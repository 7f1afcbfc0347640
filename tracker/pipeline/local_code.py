"""Reading the paths that a command was given, each team's part as `run` reads it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from tracker.errors import UsageError
from tracker.model.phrases import count, some
from tracker.model.usage import Reading, Unresolved
from tracker.pipeline.own_files import OwnFiles
from tracker.pipeline.workspace import Workspace
from tracker.readers.ignores import with_slash
from tracker.readers.scan import scan
from tracker.readers.tree import ScanOptions, Tree, repository_of

if TYPE_CHECKING:
    from tracker.pipeline.modules import Modules
    from tracker.pipeline.team_folders import TeamFolder, TeamFolders


@dataclass(frozen=True)
class Selection:
    """Which code a command reads, and how."""

    paths: Sequence[Path] = ()
    """With no paths, the working directory is read."""
    exclude: Sequence[str] = ()
    pins: Mapping[str, str] = field(default_factory=dict)
    team: str | None = None
    parallel: bool = False
    """Whether worker processes may be forked."""


class _Part(NamedTuple):
    """The files of one team's folder, or those that no team lists."""

    owner: "TeamFolder | None"
    tree: Tree


class LocalCode:
    """The code in a command's paths.

    Reading starts at once, so create this before opening the catalog, which takes a while.
    """

    def __init__(self, workspace: Workspace, selection: Selection) -> None:
        self.notes: list[str] = []
        """These say what in the config could not be applied, once all the code has been read."""
        self._paths = selection.paths or [Path()]
        self._parallel = selection.parallel
        self._roots = 0
        config = workspace.config
        if selection.team and not config:
            raise UsageError("--team names a team of the config, so give --config too")
        options = ScanOptions(
            exclude=selection.exclude,
            withheld=config.secret_files if config else (),
            skip=OwnFiles.beneath(self._paths, workspace.own_paths) if config else None,
        )
        self.tree = Tree(self._paths, options)
        self._modules = _mapped_modules(workspace)
        self._teams_list_code = bool(
            config and any(team.paths or team.repositories for team in config.teams)
        )
        self._parts = [_Part(None, self.tree)]
        if config and (self._teams_list_code or selection.team):
            from tracker.pipeline.team_folders import TeamFolders

            teams = TeamFolders(config, self.tree.paths, selection.team)
            self.notes += teams.notes
            self._parts = self._divide(teams) or [_Part(None, Tree([], options))]
        self._first_readings = self._scan(self._parts[0].tree)

    def by_team(self) -> Iterator[tuple["TeamFolder | None", Iterable[Reading]]]:
        """Yield each team's folder, or None for no team, with its readings. Call it only once.

        Code that two teams list comes once for each.
        """
        for part in self._parts:
            readings = self._first_readings if part is self._parts[0] else self._scan(part.tree)
            if part.owner is None and self._teams_list_code:
                readings = self._unowned(readings, whole=part.tree is self.tree)
            yield part.owner, self._counted(readings)

    def why_incomplete(self, unresolved: Iterable[Unresolved]) -> str | None:
        """Return the reason for exit code 3, if there is one. Ask once the code has been read."""
        if broken := {place.location.file for place in unresolved if place.broken}:
            return f"{count(len(broken), 'file')} could not be read, such as {min(broken)}"
        if not self._roots:
            paths = ", ".join(map(str, self._paths))
            return f"nothing to read in {paths}: no file that aztrack knows"
        return None

    def _divide(self, teams: "TeamFolders") -> list[_Part]:
        """Scan teams apart, as `run` does: a module that another team calls is still a root."""
        whole = self.tree
        files = {str(file) for file in whole.files("")}
        unlistable = {with_slash(whole.path(p.location.file)): p for p in whole.problems}
        groups = teams.divide(sorted(files | unlistable.keys()))
        for owner in filter(None, groups):
            # Outside git, `run` may read modules anywhere beneath the config's folder.
            paths = owner.overlap(whole.paths)
            if any(path.is_relative_to(owner.base) and not repository_of(path) for path in paths):
                whole.bounds += (with_slash(owner.base),)

        def tree_of(owner: "TeamFolder | None", own: set[str]) -> Tree:
            if own == files | unlistable.keys():
                return whole
            paths = owner.overlap(whole.paths) if owner else whole.paths
            tree = Tree(paths, replace(whole.options, exclude=(), skip=lambda f: f not in own))
            tree.bounds = whole.bounds
            tree.problems = [place for folder, place in unlistable.items() if folder in own]
            return tree

        return [_Part(owner, tree_of(owner, own)) for owner, own in groups.items()]

    def _scan(self, tree: Tree) -> Iterator[Reading]:
        if self._modules is None:
            return scan(tree, parallel=self._parallel)
        from tracker.pipeline.modules import module_failures

        readings, checkouts = self._modules.scan(tree, parallel=self._parallel)
        notes = [f"The {failure}." for failure in module_failures(checkouts)]
        self.notes += [note for note in notes if note not in self.notes]
        return iter(readings)

    def _unowned(self, readings: Iterable[Reading], *, whole: bool) -> Iterator[Reading]:
        """Note the roots that no team lists, and drop modules that were read with a team's root."""
        roots: dict[str, None] = {}
        for reading in readings:
            if not reading.roots:
                yield reading
            elif whole or reading.root in self._roots_of_whole_tree:
                roots[reading.root] = None
                yield reading
        if roots:
            self.notes.append(
                f"No team in the config has {some(list(roots), 3)} in its paths, so no team's "
                "waivers, pins, thresholds or excludes apply there. Name the team with --team."
            )

    @cached_property
    def _roots_of_whole_tree(self) -> set[str]:
        return {reading.root for reading in scan(self.tree, parallel=self._parallel)}

    def _counted(self, readings: Iterable[Reading]) -> Iterator[Reading]:
        for reading in readings:
            self._roots += reading.roots
            yield reading


def _mapped_modules(workspace: Workspace) -> "Modules | None":
    config = workspace.config
    if not (config and config.modules):
        return None
    from tracker.pipeline.checkouts import Checkouts
    from tracker.pipeline.modules import Modules

    return Modules(config.modules, Checkouts(config, workspace.code_cache(), online=False))

"""Finding which teams of a config own a path on this machine."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tracker.config import Config
from tracker.config.teams import Team
from tracker.errors import UsageError, did_you_mean
from tracker.readers.ignores import Ignores, ignores_in, is_ignored, with_slash
from tracker.readers.tree import repository_of


@dataclass(frozen=True, eq=False)
class TeamFolder:
    """One of a team's paths, or a local copy of one of its repositories."""

    team: Team
    path: Path
    base: Path
    prefix: str = ""

    def name(self, path: Path) -> str:
        """The name that `run` gives to a path, which is the one that the team's waivers use."""
        relative = os.path.relpath(path, self.base).replace(os.sep, "/")
        return (self.prefix + relative).removesuffix("/.")

    @cached_property
    def excludes(self) -> Ignores:
        return ignores_in([self.base, self.path], self.team.exclude)


class TeamFolders:
    def __init__(self, config: Config, paths: Sequence[Path], team_name: str | None) -> None:
        """`paths` are those being checked. With `team_name`, they all belong to that team."""
        self._paths = paths
        self._teams = [_team_named(config, team_name)] if team_name else config.teams
        self._listed: dict[Path, list[TeamFolder]] = defaultdict(list)
        for team in self._teams:
            for folder in _listed_folders(config, team):
                self._listed[folder.path].append(folder)
        self._assigned = [_as_copy(self._teams[0], path) for path in paths if team_name]

    @property
    def have_settings(self) -> bool:
        """Whether it matters to a check which team owns the code."""
        return any(t.waivers or t.pins or t.thresholds or t.exclude for t in self._teams)

    def owners(self, path: Path) -> tuple[TeamFolder, ...]:
        """One folder for each team that owns a file or a root."""
        found = [f for above in (path, *path.parents) for f in self._listed.get(above, ())]
        found = found or self._owners_of_files.get(path, [])
        found = found or [f for f in self._assigned if path.is_relative_to(f.path)]
        return tuple({folder.team.name: folder for folder in found or self._assigned}.values())

    def excludes(self, file: str) -> bool:
        """Whether every team that owns a file excludes it. A path that was asked for is read."""
        owners = self.owners(Path(file))
        if not owners or not all(is_ignored(file, owner.excludes) for owner in owners):
            return False
        asked_for = (
            with_slash(path) if path.is_dir() else str(path)
            for path in self._paths
            if Path(file).is_relative_to(path)
        )
        return not any(is_ignored(path, owners[0].excludes) for path in asked_for)

    @cached_property
    def _owners_of_files(self) -> dict[Path, list[TeamFolder]]:
        """A team can list single files of a root that is a folder."""
        owners: dict[Path, list[TeamFolder]] = defaultdict(list)
        for path, folders in self._listed.items():
            if path.is_file():
                owners[path.parent] += folders
        return owners


def _team_named(config: Config, name: str) -> Team:
    teams = {team.name.lower(): team for team in config.teams}
    if name.lower() not in teams:
        hint = did_you_mean(name, (team.name for team in config.teams), 1)
        raise UsageError(f"{config.path} has no team {name!r}.{hint}")
    return teams[name.lower()]


def _listed_folders(config: Config, team: Team) -> Iterator[TeamFolder]:
    for path in team.paths:
        yield TeamFolder(team, Path(os.path.realpath(config.resolve(path))), config.folder)
    for repository in team.repositories:
        if top := config.local_folder(repository):
            for path in repository.paths:
                yield TeamFolder(team, top / path, top, f"{repository.label}/")


def _as_copy(team: Team, path: Path) -> TeamFolder:
    """Take a path as part of the team's repository of that name, or of its only one."""
    top = repository_of(path) or (path if path.is_dir() else path.parent)
    labels = [repository.label for repository in team.repositories]
    label = top.name if top.name in labels else labels[0] if len(labels) == 1 else None
    return TeamFolder(team, top, top, f"{label}/" if label else "")

"""Reading the paths that a command was given, each team's part as `run` reads it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from tracker.errors import UsageError
from tracker.model.phrases import some
from tracker.model.usage import Reading, Unresolved
from tracker.pipeline.gitmodules import list_empty_submodules
from tracker.pipeline.incomplete import excludes_azure_code, why_broken
from tracker.pipeline.own_files import OwnFiles
from tracker.pipeline.team_parts import CodeCopy, Part, divide
from tracker.pipeline.workspace import Workspace
from tracker.readers.remote_modules import ModuleCode
from tracker.readers.scan import scan, scanning_ahead
from tracker.readers.shared_work import SharedWork
from tracker.readers.tree import ScanOptions, Tree
from tracker.support.progress import counted

if TYPE_CHECKING:
    from tracker.pipeline.modules.finder import Lookup, Modules
    from tracker.pipeline.team_folders import TeamFolder

_MANY_FILES = 100
"""With fewer, there is too little to overlap for a reading process."""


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


class LocalCode:
    """The code in a command's paths.

    Reading much code starts at once, so create this before importing the rules and opening the
    catalog, and close it. Without `start`, it waits until the readings are asked for. With `base`,
    the selected code is read in that copy, as it was before a change.
    """

    def __init__(
        self,
        workspace: Workspace,
        selection: Selection,
        *,
        start: bool = True,
        base: CodeCopy | None = None,
    ) -> None:
        self.notes: list[str] = []
        """These say what in the config could not be applied, once all the code has been read."""
        self._paths = selection.paths or [Path()]
        self._parallel = selection.parallel
        self._roots = 0
        self._found_any = False
        self._only: Callable[[str], bool] | None = None
        self._on_reading: Callable[[Reading], None] = lambda _: None
        self._workspace = workspace
        config = workspace.config
        if selection.team and not config:
            raise UsageError("--team names a team of the config, so give --config too")
        self.tree = base.tree if base else self._tree_of(selection)
        list_empty_submodules(self.tree)
        self._teams_list_code = bool(
            config and any(team.paths or team.repositories for team in config.teams)
        )
        self._parts = [Part(None, self.tree)]
        if config and (self._teams_list_code or selection.team):
            self._parts, self.notes = divide(self.tree, config, selection.team, base)
        self._reading = ExitStack()
        self._lookups: list[Lookup] = []
        self._downloads = workspace.fetches_modules or bool(config and config.modules)
        if self._downloads and not base:
            self._lookups = self._reading.enter_context(self.modules.refreshing(self.tree.paths))
        self._started = self._start() if start else None

    def close(self) -> None:
        """Stop any reading that `by_team` has not finished."""
        self._reading.close()

    @property
    def files(self) -> set[str]:
        """The files that are scanned, without those that the options or a team exclude."""
        return {file for part in self._parts for file in part.tree}

    @property
    def is_as_asked(self) -> bool:
        """Whether all its roots are read, and not only those that `fix` chooses."""
        return self._only is None

    def again(
        self,
        contents: Mapping[Path, bytes],
        only: Callable[[str], bool] | None,
        on_reading: Callable[[Reading], None],
    ) -> Self:
        """Return the same code to be read anew, with other `contents` for some files.

        `only` chooses roots by name, and `on_reading` is shown each reading before it is judged.
        """
        code = copy(self)
        code.tree = self.tree.with_contents(contents)
        code._parts = [
            Part(owner, code.tree if tree is self.tree else tree.with_contents(contents))
            for owner, tree in self._parts
        ]
        code.notes, code._roots, code._started = [*self.notes], 0, None
        code._only, code._on_reading = only, on_reading
        return code

    def by_team(self) -> Iterator[tuple["TeamFolder | None", Iterable[Reading]]]:
        """Yield each team's folder, or None for no team, with its readings. Call it only once.

        Code that two teams list comes once for each.
        """
        with self._reading:
            parts: Iterable[Part] = self._parts
            if len(self._parts) > 1:
                parts = counted(parts, "Checking", "folders", name=lambda part: part.name)
            for part, readings in zip(parts, self._started or self._start(), strict=True):
                if part.owner is None and self._teams_list_code:
                    readings = self._unowned(readings, whole=part.tree is self.tree)
                yield part.owner, self._counted(readings)
        self.notes += dict.fromkeys(lookup.note for lookup in self._lookups if lookup.note)
        if self._roots and self._is_all_excluded:
            self.notes.append(
                f"Nothing was judged in {self._named}: all its Azure code is excluded."
            )

    def why_incomplete(self, unresolved: Iterable[Unresolved]) -> str | None:
        """Return the reason for exit code 3, if there is one. Ask once the code has been read."""
        if reason := why_broken(unresolved):
            return reason
        if self._roots:
            return None
        cause = (
            "all its Azure code is excluded"
            if self._is_all_excluded
            else "no file that aztrack knows"
        )
        return f"nothing to read in {self._named}: {cause}"

    @property
    def _named(self) -> str:
        return ", ".join(map(str, self._paths))

    @property
    def _is_all_excluded(self) -> bool:
        if self._found_any or self._only:
            return False
        return excludes_azure_code(self.tree, self._workspace.config)

    def _tree_of(self, selection: Selection) -> Tree:
        config = self._workspace.config
        own_files = OwnFiles.beneath(self._paths, self._workspace.own_paths)
        options = ScanOptions(
            exclude=selection.exclude,
            withheld=config.secret_files if config else (),
            skip=own_files if own_files.prefixes else None,
            find_module=self._find_module,
            shared=SharedWork(),
        )
        return Tree(self._paths, options)

    def _start(self) -> Iterator[Iterator[Reading]]:
        """Return the readings of each part.

        Code whose modules may be downloaded is read here. A command refreshes each module once, and
        stops git when it is interrupted, so both must stay in its own process.
        """
        trees = [part.tree for part in self._parts]
        is_much = sum(len(tree.named("")) for tree in trees) >= _MANY_FILES
        if self._parallel and is_much and not (self._only or self._downloads):
            return self._reading.enter_context(scanning_ahead(trees))
        return map(self._scan, trees)

    def _scan(self, tree: Tree) -> Iterator[Reading]:
        return scan(tree, parallel=self._parallel, only=self._only)

    @cached_property
    def modules(self) -> "Modules":
        from tracker.pipeline.modules.finder import Modules

        return Modules(self._workspace)

    def _find_module(self, source: str, version: str) -> ModuleCode | str:
        """Code that calls no remote module never imports what finds them."""
        return self.modules.find(source, version)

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
        return {reading.root for reading in self._scan(self.tree)}

    def _counted(self, readings: Iterable[Reading]) -> Iterator[Reading]:
        for reading in readings:
            self._roots += reading.roots
            self._found_any |= bool(reading.all_usages or reading.unresolved)
            self._on_reading(reading)
            yield reading

"""Reading one Pulumi project or library."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from tracker.model.releases import Pin
from tracker.model.usage import (
    FilesRead,
    Location,
    Observation,
    SensitiveValue,
    Unresolved,
    Usage,
)
from tracker.readers.base import BadFile
from tracker.readers.cuts import CUT_SHORT, recording_cuts
from tracker.readers.file_kinds.code_files import JAVASCRIPT_SUFFIXES
from tracker.readers.includes import reachable
from tracker.readers.packages.pins import NPM, NUGET, PYTHON, Ecosystem
from tracker.readers.pulumi import yaml_program
from tracker.readers.pulumi.declarations import HANDED_OVER, Declaration, Found, Unfollowed
from tracker.readers.pulumi.files import ProgramFiles
from tracker.readers.pulumi.languages import MSBUILD, READ, UNREAD, YAML
from tracker.readers.pulumi.observations import observations_of
from tracker.readers.pulumi.pins import Pins, ProjectPins
from tracker.readers.pulumi.unread_text import unread_in
from tracker.readers.pulumi.workspace import Workspace
from tracker.readers.tree import Tree

_ECOSYSTEMS: dict[str, Ecosystem] = {".py": PYTHON, ".cs": NUGET} | dict.fromkeys(
    JAVASCRIPT_SUFFIXES, NPM
)
_UNREAD_LANGUAGE = "the Pulumi program is in a language that is not read"
_INDIRECT = (
    "the Pulumi project is set up for Azure, but its own code declares nothing there; "
    "check a stack export to see what installed components declare"
)
_SDK_IMPORT = re.compile(
    r"""(?:\b(?:import|from|using) [\w .=]*|(?:from |require\()["']@|"github\.com/pulumi/)"""
    r"pulumi[-_./]azure",
    re.IGNORECASE,
)


class Root:
    def __init__(
        self, tree: Tree, files: ProgramFiles, project_pins: ProjectPins, folder: Path
    ) -> None:
        self._tree = tree
        self._files = files
        self._project_pins = project_pins
        self._folder = folder
        self._pins = Pins(tree)
        self._workspace = Workspace(tree, files, self._pins)
        self._understood = list(files.copies.get(folder, ()))
        self._versions: set[str] = set()
        """The API versions that are written out in what has been read."""

    def observations(self) -> Iterator[Observation]:
        files = self._with_global_usings(self._files.by_root[self._folder])
        yield from self._not_read(files)
        for file in files:
            if file.suffix in (*READ, *YAML):
                yield from self._file(file)
            elif file.name.lower().endswith(MSBUILD):
                self._understood.append(file)
        yield from self._handovers(files)
        for file in self._understood:
            if file in self._files.azure and (program := self._workspace.programs.get(file)):
                yield from unread_in(program, self._versions, self._tree)
        yield from (self._tree.broken(*problem) for problem in self._pins.files.problems.items())
        for config in self._workspace.configs.values():
            yield from config.problems
        if self._workspace.knows_secret:
            yield SensitiveValue()
        yield FilesRead(tuple(map(self._tree.name, self._understood)))

    def _with_global_usings(self, files: Sequence[Path]) -> list[Path]:
        """Add the C# files that get an SDK from a `global using` or from their project file."""
        found = set(files)
        for file in files:
            is_shared = file.suffix == ".props"
            members = self._files.beneath(file.parent, ".csproj") if is_shared else [file]
            for member in members:
                if member.suffix in (".cs", ".csproj") and self._workspace.sees_sdk_globally(
                    member
                ):
                    found.update(self._workspace.group_of(member))
        return sorted(found)

    def _not_read(self, files: Sequence[Path]) -> Iterator[Unresolved]:
        project = self._files.projects.get(self._folder)
        unread = ((project or file, UNREAD[file.suffix]) for file in files if file.suffix in UNREAD)
        for file, language in dict.fromkeys(unread):
            yield Unresolved(Location(self._tree.name(file)), _UNREAD_LANGUAGE, language)
        if sign := self._files.indirect.get(self._folder):
            yield Unresolved(Location(self._tree.name(sign)), _INDIRECT)

    def _file(self, file: Path) -> list[Observation]:
        seen: dict[Observation, None] = {}
        with recording_cuts() as cuts:
            try:
                for found in self._found_in(file):
                    seen |= dict.fromkeys(self._observe(found, file))
                self._understood.append(file)
            except RecursionError:
                seen[self._tree.broken(file, BadFile("it is nested too deeply"))] = None
            except BadFile as error:
                broken = bool(seen) or self._is_surely_a_program(file)
                seen[replace(self._tree.broken(file, error), broken=broken)] = None
        usages = [item for item in seen if isinstance(item, Usage)]
        self._versions.update(usage.api_version for usage in usages if usage.api_version)
        at = Location(self._tree.name(file))
        return [*seen, *(Unresolved(at, CUT_SHORT, cause) for cause in sorted(cuts))]

    def _found_in(self, file: Path) -> Iterator[Found]:
        """A file with a syntax error gives what could be read, and then raises BadFile."""
        if file.suffix in YAML:
            project = self._files.projects.get(self._folder)
            yield from yaml_program.declarations(
                self._tree.source(file),
                self._tree.source(project) if project else None,
                self._workspace.config(file),
            )
            return
        program = self._workspace.program(file)
        yield from program.found()
        if error := program.syntax_error():
            raise error

    def _is_surely_a_program(self, file: Path) -> bool:
        """A file that only mentions an SDK, or only imports a program, fails no check."""
        if file.suffix in YAML:
            return file.name.lower() in ("pulumi.yaml", "pulumi.yml", "main.yaml")
        program = self._workspace.programs.get(file)
        if file not in self._files.azure and file.suffix != ".cs":
            return False
        in_project = self._folder in self._files.projects
        return in_project or bool(program and _SDK_IMPORT.search(program.source.text))

    def _observe(self, found: Found, file: Path) -> Iterator[Observation]:
        pins = self._pins_of(found, file) if isinstance(found, Declaration) else [None]
        deployed = found.optional and bool(self._workspace.config(file).stack_files)
        for pin in pins:
            for item in observations_of(found, self._tree, self._tree.name(self._folder), pin):
                if found.optional and isinstance(item, Usage) and item.activation != "off":
                    item = replace(item, activation="optional", deployed=deployed)
                yield item

    def _pins_of(self, declaration: Declaration, file: Path) -> list[Pin | None]:
        """A library that allows several releases runs on those of the programs that import it."""
        ecosystem, tool = _ECOSYSTEMS.get(file.suffix), declaration.member.tool
        if not ecosystem:
            return [declaration.pin]
        is_script = ecosystem is PYTHON and "# /// script" in declaration.place.source.text
        own = self._pins.of_script(file, tool) if is_script else None
        own = own or self._pins.find(ecosystem, file.parent, tool)
        if own and own.exact:
            return [own]
        importers = sorted(reachable([file], self._files.importers))
        outside = (f for f in importers if self._files.root_of(f) != self._folder)
        theirs = dict.fromkeys(self._pins.find(ecosystem, f.parent, tool) for f in outside)
        fitting = [p for p in theirs if p and (not own or (p.exact and own.allows(p.exact)))]
        return [*fitting] or [own or self._pin_of_projects(ecosystem, tool)]

    def _pin_of_projects(self, ecosystem: Ecosystem, tool: str) -> Pin | None:
        """A library with no manifest that nothing imports is assumed to run on a project's release."""
        if self._folder in self._files.projects:
            return None
        among, problems = self._project_pins.of(ecosystem, tool)
        self._pins.files.problems |= problems
        return Pin(among=among) if among else None

    def _handovers(self, files: Sequence[Path]) -> Iterator[Observation]:
        """Read the helpers that were given a module or a class, and report those that led nowhere."""
        handovers = self._workspace.handovers
        if not all(handover.followed for handover in handovers):
            for helper in sorted(self._workspace.programs.keys() - set(files)):
                if helper not in self._files.by_root.get(self._files.root_of(helper), ()):
                    yield from (item for item in self._file(helper) if isinstance(item, Usage))
        for handover in handovers:
            if not handover.followed and handover.place.source.path in files:
                yield from self._observe(Unfollowed(HANDED_OVER, handover.place), self._folder)

"""The parsed files of one root, and those that they lead to."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from tracker.readers.base import BadFile
from tracker.readers.file_kinds.code_files import JAVASCRIPT_SUFFIXES
from tracker.readers.includes import reachable
from tracker.readers.pulumi.config import StackConfig
from tracker.readers.pulumi.files import ProgramFiles
from tracker.readers.pulumi.languages import READ
from tracker.readers.pulumi.pins import Pins
from tracker.readers.pulumi.references import Handover
from tracker.readers.tree import Tree

if TYPE_CHECKING:
    from tracker.readers.pulumi.csharp_names import ProjectNames
    from tracker.readers.pulumi.evaluator import Evaluator
    from tracker.readers.pulumi.program import Program


class Workspace:
    """A file is parsed when it is first needed, and a grammar is loaded with its first file."""

    def __init__(self, tree: Tree, files: ProgramFiles, pins: Pins) -> None:
        self.handovers: list[Handover] = []
        self.knows_secret = False
        self.programs: dict[Path, Program] = {}
        self.configs: dict[Path | None, StackConfig] = {}
        self._tree = tree
        self._files = files
        self._pins = pins
        self._csharp: dict[Path, ProjectNames] = {}
        self._groups: dict[tuple[Path, str], list[Path]] = {}

    def program(self, file: Path) -> Program:
        """Raises BadFile."""
        if file.suffix == ".cs":
            self._csharp_names(file)
        if file not in self.programs:
            self.programs[file] = self._parse(file)
        return self.programs[file]

    def imported(self, importer: Path, specifier: str) -> list[Evaluator]:
        return self._parsed(self._files.local_imports.resolve(importer, specifier))

    def neighbours(self, file: Path) -> list[Evaluator]:
        return self._parsed(other for other in self.group_of(file) if other != file)

    def importers(self, file: Path) -> list[Evaluator]:
        return self._parsed(sorted(reachable([file], self._files.importers) - {file}))

    def config(self, file: Path) -> StackConfig:
        folder = self._files.project_of(file)
        if folder not in self.configs:
            project = folder and self._files.projects[folder]
            self.configs[folder] = StackConfig(self._tree, project, self.note_secret)
        return self.configs[folder]

    def note_secret(self) -> None:
        self.knows_secret = True

    def group_of(self, file: Path) -> list[Path]:
        """The files of a Go package or of a C# project."""
        if file.suffix not in (".go", ".cs", ".csproj"):
            return []
        suffix = ".go" if file.suffix == ".go" else ".cs"
        home = self._home_of(file)
        if (home, suffix) not in self._groups:
            self._groups[home, suffix] = [
                other
                for other in self._files.beneath(home, suffix)
                if self._home_of(other) == home
                and {"bin", "obj"}.isdisjoint(other.relative_to(home).parts)
            ]
        return self._groups[home, suffix]

    def sees_sdk_globally(self, file: Path) -> bool:
        """Whether every file of a C# project can name an SDK's classes without a `using` of its own."""
        usings = self._csharp_names(file).usings
        opened = (*usings.namespaces, *usings.aliases.values())
        return any(".".join(name).startswith("Pulumi.Azure") for name in opened)

    def _home_of(self, file: Path) -> Path:
        if file.suffix == ".go":
            return file.parent
        project = next(self._pins.files.above(file.parent, "*.csproj"), None)
        return project.parent if project else self._files.root_of(file)

    def _parsed(self, files: Iterable[Path]) -> list[Evaluator]:
        """A file that cannot be read leaves its values unknown. Its own root reports it."""
        found: list[Evaluator] = []
        for file in files:
            with suppress(BadFile):
                found += [self.program(file)] if file.suffix in READ else []
        return found

    def _parse(self, file: Path) -> Program:
        source = self._tree.source(file)
        if file.suffix == ".py":
            from tracker.readers.pulumi.python import Python

            return Python(source, self)
        if file.suffix in JAVASCRIPT_SUFFIXES:
            from tracker.readers.pulumi.typescript import TypeScript

            return TypeScript(source, self)
        if file.suffix == ".go":
            from tracker.readers.pulumi.go import Go

            return Go(source, self, self._pins.go_mod(file.parent))
        from tracker.readers.pulumi.csharp import CSharp

        return CSharp(source, self, self._csharp_names(file))

    def _csharp_names(self, file: Path) -> ProjectNames:
        """Parse the whole project, since any file can add a type or a `global using`."""
        from tracker.readers.pulumi.csharp_names import ProjectNames

        home = self._home_of(file)
        if home not in self._csharp:
            names = self._csharp[home] = ProjectNames()
            props = self._pins.files.above(home, "Directory.Build.props")
            for project in (*home.glob("*.csproj"), *props):
                try:
                    for node in self._pins.files.xml(project).walk():
                        if node.tag == "Using":
                            names.usings.add(node.text_of("Include"), node.text_of("Alias"))
                except BadFile as error:
                    self._pins.files.problems[project] = error
            self._parsed(self.group_of(file))
        return self._csharp[home]

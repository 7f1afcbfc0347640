"""Finding Pulumi projects, and reading each file with its language's parser."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from tracker.model.usage import Location, Observation, Unresolved
from tracker.readers.base import BadFile
from tracker.readers.packages import manifests
from tracker.readers.pulumi import python, yaml_program
from tracker.readers.pulumi.declarations import Found, Unfollowed
from tracker.readers.pulumi.pins import NPM, NUGET, PYTHON, Ecosystem, Pins
from tracker.readers.tree import Tree

if TYPE_CHECKING:
    from tracker.readers.pulumi.csharp import CSharp

_PROJECTS = ("pulumi.yaml", "pulumi.yml")
_PROGRAMS = (*_PROJECTS, "main.yaml")
_SCRIPTS = (".ts", ".mts", ".cts", ".js", ".mjs", ".cjs")
_ECOSYSTEMS: dict[str, Ecosystem] = {".py": PYTHON, ".cs": NUGET} | dict.fromkeys(_SCRIPTS, NPM)
_UNREAD = {".java": "Java", ".kt": "Kotlin", ".scala": "Scala", ".fs": "F#", ".vb": "Visual Basic"}
_MANIFESTS = ("package.json", "pyproject.toml", "requirements.txt", "go.mod", "*.csproj")
_INSTALLED = {"site-packages", "vendor"}
_BUILT = {"bin", "dist", "obj"}
_AZURE_SDK = re.compile(r"pulumi[-_./]azure(?:native|(?![a-z]))", re.IGNORECASE)
_AZURE_TOKEN = re.compile(r"azure(?:-native\w*)?:\w+[:/]")


class PulumiReader:
    """A root is a project's folder, or that of a component library outside any project."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._projects = {
            file.parent: file for file in tree.files(*_PROJECTS) if file.name.lower() in _PROJECTS
        }

    def roots(self) -> Sequence[Path]:
        return sorted(self._azure_files)

    def read(self, root: Path) -> Iterator[Observation]:
        pins = Pins(self._tree)
        files = self._azure_files[root]
        if unread := [file for file in files if file.suffix in _UNREAD]:
            location = Location(self._tree.name(self._projects.get(root, unread[0])))
            reason = "the Pulumi program is in a language that is not read"
            yield Unresolved(location, reason, _UNREAD[unread[0].suffix])
        programs: dict[Path, CSharp] = {}
        if any(file.suffix in (".cs", ".csproj") for file in files):
            programs = self._csharp(root, pins)
        for file in sorted({*files, *programs}):
            try:
                found = (
                    programs[file].declarations() if file in programs else self._parse(file, pins)
                )
                for item in found:
                    yield from self._observations(item, file, root, pins)
            except BadFile as error:
                yield self._tree.broken(file, error)
            except RecursionError:
                yield self._tree.broken(file, BadFile("it is nested too deeply"))
        yield from pins.problems.values()

    def _observations(
        self, found: Found, file: Path, root: Path, pins: Pins
    ) -> Sequence[Observation]:
        if isinstance(found, Unfollowed):
            return [Unresolved(found.place.location(), found.reason)]
        ecosystem = _ECOSYSTEMS.get(file.suffix)
        pin = pins.find(ecosystem, file.parent, found.member.tool) if ecosystem else found.pin
        return found.usages(self._tree.name(root), pin)

    def _parse(self, file: Path, pins: Pins) -> Iterator[Found]:
        # Each grammar is loaded only for a project in its language.
        source = self._tree.source(file)
        if file.suffix == ".py":
            yield from python.declarations(source)
        elif file.suffix in _SCRIPTS:
            from tracker.readers.pulumi import typescript

            yield from typescript.declarations(source)
        elif file.suffix == ".go":
            from tracker.readers.pulumi import go

            yield from go.declarations(source, pins.go_mod(file.parent))
        elif file.name.lower() in _PROGRAMS:
            project = self._projects.get(self._project_of(file) or file, file)
            yield from yaml_program.declarations(source, self._tree.source(project))

    def _csharp(self, root: Path, pins: Pins) -> dict[Path, "CSharp"]:
        """The files that can see an Azure SDK, which with a `global using` is all of them."""
        from tracker.readers.pulumi.csharp import CSharp, Imports

        imports: dict[Path, Imports] = defaultdict(Imports)
        programs: dict[Path, tuple[CSharp, Imports]] = {}
        for file in self._sources[root]:
            if file.suffix not in (".cs", ".csproj"):
                continue
            shared = imports[next(pins.files_above(file.parent, "*.csproj"), root / "-").parent]
            try:
                source = self._tree.source(file)
                if file.suffix == ".cs":
                    programs[file] = CSharp(source, shared), shared
                    continue
                for tag, element in manifests.msbuild_elements(source.text):
                    if tag == "Using":
                        shared.add(element.get("Include", ""), element.get("Alias", ""))
            except BadFile as error:
                if file.suffix == ".csproj":
                    pins.problems[file] = self._tree.broken(file, error)
        return {
            file: program
            for file, (program, shared) in programs.items()
            if shared.namespaces or shared.aliases or file in self._azure_files[root]
        }

    @cached_property
    def _sources(self) -> dict[Path, list[Path]]:
        """The team's own source files, by root."""
        sources = defaultdict(list)
        libraries: dict[Path, Path] = {}
        pins = Pins(self._tree)
        for file in self._tree.files(*_ECOSYSTEMS, *_UNREAD, *_PROGRAMS, ".go", ".csproj"):
            root = self._project_of(file)
            if file.suffix.lower() in (".yaml", ".yml"):
                if not root or file.name not in ("Main.yaml", self._projects[root].name):
                    continue
            elif not root:
                if file.parent not in libraries:
                    manifest = next(pins.files_above(file.parent, *_MANIFESTS), file)
                    libraries[file.parent] = manifest.parent
                root = libraries[file.parent]
            if not _is_generated(file, root):
                sources[root].append(file)
        return sources

    @cached_property
    def _azure_files(self) -> dict[Path, list[Path]]:
        found = {
            root: [file for file in files if self._mentions_azure(file, root)]
            for root, files in self._sources.items()
        }
        return {root: files for root, files in found.items() if files}

    def _project_of(self, file: Path) -> Path | None:
        return next((folder for folder in file.parents if folder in self._projects), None)

    def _mentions_azure(self, file: Path, root: Path) -> bool:
        pattern = _AZURE_TOKEN if file.name.lower() in _PROGRAMS else _AZURE_SDK
        try:
            return bool(pattern.search(self._tree.text(file)))
        except BadFile:
            return root in self._projects  # Reading it will say what is wrong.


def _is_generated(file: Path, root: Path) -> bool:
    folders = file.parent.relative_to(root).parts
    if _INSTALLED.intersection(file.parts[-len(folders) - 2 : -1]) or file.name.endswith(".d.ts"):
        return True
    if any(folder.startswith("azure-native_") for folder in folders):  # From `pulumi package add`.
        return True
    if file.suffix == ".js":
        compiled = _BUILT.intersection(folders) and (root / "tsconfig.json").exists()
        return bool(compiled) or file.with_suffix(".ts").exists()
    return file.suffix == ".cs" and bool(_BUILT.intersection(folders))

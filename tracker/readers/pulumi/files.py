"""Finding the files of Pulumi programs that use Azure, by their text, and sorting them into roots."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from tracker.readers.base import BadFile
from tracker.readers.file_kinds import copies
from tracker.readers.file_kinds.code_files import JAVASCRIPT_SUFFIXES
from tracker.readers.file_kinds.pulumi_signs import PULUMI_SDK, names_pulumi_sdk
from tracker.readers.includes import reachable
from tracker.readers.packages.projects import MANIFESTS, project_folder
from tracker.readers.pulumi.languages import ENDINGS, MSBUILD, UNREAD, YAML
from tracker.readers.tree import Tree
from tracker.support.paths import with_slash

if TYPE_CHECKING:
    from tracker.readers.pulumi.imports import LocalImports

PROJECT_FILES = ("pulumi.yaml", "pulumi.yml")

# These are compiled only once a file has the word "pulumi" or a token's start.
_YAML_TOKEN = (
    r"""(?:(?:type|function)["']?: *["']?|fn::)"""
    r"(?:az(?:ure(?:-native\w*|rm)?|api):\w+[:/]|kubernetes:[\w.]+\.azure\.com/)"
)
_JVM_OR_DOTNET_SDK = r"""(?i)pulumi[._]azure(?:_?native|rm)?\b|type: *"azure(?:-native)?:"""
_JVM_ARTIFACT = r"com\.pulumi\W+(?:groupId\W+artifactId>)?azure\b"
_CONFIG_KEY = r"(?m)^ +azure(?:-native)?:\w+:"


class ProgramFiles:
    """A root is a project's folder. Outside any project, it is that of the nearest manifest."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        named = tree.files(*PROJECT_FILES)
        self.projects = {file.parent: file for file in named if file.name.lower() in PROJECT_FILES}
        """Each project's Pulumi.yaml, by its folder."""
        self.azure: set[Path] = set()
        """The team's own files that name an Azure SDK or one of its resources."""
        self.copies: dict[Path, list[Path]] = defaultdict(list)
        """By root, the generated SDKs and compiled output that do."""
        self.imports: dict[Path, set[Path]] = {}
        self._library_roots: dict[Path, Path] = {}
        for file in tree.about_azure(*ENDINGS, or_unreadable=True):
            self._sort(file)
        if self.projects or self.azure:
            self._follow_imports()

    def beneath(self, folder: Path, suffix: str) -> list[Path]:
        """The files of one language that are scanned or imported, in a folder and those below it."""
        prefix = with_slash(folder)
        start = bisect_left(self._sorted_names, prefix)
        end = bisect_right(self._sorted_names, prefix, start, key=lambda name: name[: len(prefix)])
        return [Path(name) for name in self._sorted_names[start:end] if name.endswith(suffix)]

    @cached_property
    def _sorted_names(self) -> list[str]:
        return sorted({*self._tree.named(*ENDINGS), *map(str, self.imports)})

    @cached_property
    def by_root(self) -> dict[Path, list[Path]]:
        """The files to read: those that name an SDK, and those that may get it from one of these."""
        found: dict[Path, list[Path]] = {root: [] for root in (*self.copies, *self.indirect)}
        for file in sorted(reachable(self.azure, self.importers)):
            if file in self.azure or (
                file.suffix in (".py", *JAVASCRIPT_SUFFIXES) and self._is_own(file)
            ):
                found.setdefault(self.root_of(file), []).append(file)
        return found

    @cached_property
    def indirect(self) -> dict[Path, Path]:
        """The projects that are set up for Azure, but reach no code that uses it. With the sign of it."""
        users = {self.project_of(file) for file in reachable(self.azure, self.importers)}
        signs = {folder: self._set_up_by(folder) for folder in self.projects.keys() - users}
        return {folder: file for folder, file in signs.items() if file}

    @cached_property
    def importers(self) -> dict[Path, set[Path]]:
        found = defaultdict(set)
        for importer, files in self.imports.items():
            for file in files:
                found[file].add(importer)
        return found

    @cached_property
    def local_imports(self) -> "LocalImports":
        from tracker.readers.pulumi.imports import LocalImports

        return LocalImports(self._tree, self._tree.named(*ENDINGS))

    def project_of(self, file: Path) -> Path | None:
        return next((folder for folder in file.parents if folder in self.projects), None)

    def root_of(self, file: Path) -> Path:
        if project := self.project_of(file):
            return project
        if file.parent not in self._library_roots:
            self._library_roots[file.parent] = project_folder(file.parent, self._tree)
        return self._library_roots[file.parent]

    def _sort(self, file: Path) -> None:
        try:
            text = self._tree.text(file)
        except BadFile:
            # Reading it will say what is wrong.
            is_program = file.suffix not in YAML or file.name.lower() in PROJECT_FILES
            if is_program and self.project_of(file) and self._is_own(file):
                self.azure.add(file)
            return
        if not _uses_azure(file, text) or self._is_installed(file):
            return
        root = self.root_of(file)
        if not copies.is_built(file, text, root):
            self.azure.add(file)
        elif ".azure.com/v" not in text:  # What ASO's generated classes make is not read.
            self.copies[root].append(file)

    def _is_installed(self, file: Path) -> bool:
        return copies.is_installed(file, self._tree.paths, self.project_of(file))

    def _is_own(self, file: Path) -> bool:
        return not (
            self._is_installed(file)
            or copies.is_built(file, self._tree.text_or_empty(file), self.root_of(file))
        )

    def _follow_imports(self) -> None:
        """Note who imports what, and add what programs import from outside the scanned paths."""
        inside = tuple(with_slash(folder) for folder in self.projects)
        names = self._tree.named(*ENDINGS)
        programs = [*self.azure, *(Path(name) for name in names if name.startswith(inside))]
        languages = {_language(file) for file in programs} - {None}
        endings = [e for e in ENDINGS if _language(Path(f"a{e}")) in languages]
        sources = (f for f in self._tree.files(*endings) if _language(f) in languages)
        self._note_imports(file for file in sources if "site-packages" not in file.parts)
        known = set(names)
        while outside := {f for f in reachable(programs, self.imports) if str(f) not in known}:
            known.update(map(str, outside))
            self._note_imports(outside)
            for file in outside:
                self._sort(file)

    def _note_imports(self, files: Iterable[Path]) -> None:
        for file in files:
            self.imports[file] = self.local_imports.of(file, self._tree.text_or_empty(file))

    def _set_up_by(self, project: Path) -> Path | None:
        """A manifest that lists an Azure SDK, or a file that configures its provider."""
        if any(project.glob("*.tf")):  # A program in HCL, which the Terraform reader reads.
            return None
        for pattern in (*MANIFESTS, "Pulumi*.y*ml"):
            for file in sorted(project.glob(pattern)):
                text = self._tree.text_or_empty(file)
                configures = file.suffix in YAML and re.search(f"{_CONFIG_KEY}|/azurerm\\b", text)
                if configures or re.search(PULUMI_SDK, text) or re.search(_JVM_ARTIFACT, text):
                    return file
        return None


def _language(file: Path) -> str | None:
    """The same for files that can import each other."""
    if file.suffix in JAVASCRIPT_SUFFIXES:
        return JAVASCRIPT_SUFFIXES[0]
    return file.suffix if file.suffix in (".py", ".go", ".csproj") else None


def _uses_azure(file: Path, text: str) -> bool:
    """Most files are passed over by one search for a fixed word."""
    if file.suffix in YAML:
        return ("azure" in text or "azapi" in text) and bool(re.search(_YAML_TOKEN, text))
    if "ulumi" not in text and file.suffix != ".cue":
        return False
    if file.suffix in UNREAD:
        return bool(re.search(_JVM_OR_DOTNET_SDK, text))
    if file.name.lower().endswith(MSBUILD):
        return bool(re.search(r'<Using\s[^>]*"Pulumi\.Azure(?:Native|\b)', text))
    return names_pulumi_sdk(text)

"""The values that variable files give to a root."""

import re
from collections.abc import Collection, Iterable
from functools import cache
from pathlib import Path

from tracker.readers.base import BadFile
from tracker.readers.terraform.files import VARIABLES, Files
from tracker.readers.terraform.hcl.evaluate import Scope
from tracker.readers.terraform.hcl.limits import Limits
from tracker.readers.terraform.hcl.operations import FAILED, Deferred, either, member
from tracker.readers.terraform.hcl.syntax import Block
from tracker.readers.terraform.module import Module
from tracker.readers.test_folders import is_test_or_example
from tracker.readers.values import UNKNOWN, Value, options

_DEFAULT_FILES = ("terraform.tfvars", "terraform.tfvars.json")
_AUTOMATIC = (".auto.tfvars", ".auto.tfvars.json")
_VARIABLE = re.compile(r'^[ \t]*variable\s+"?([\w-]+)', re.MULTILINE)


def is_automatic(name: str) -> bool:
    return name in _DEFAULT_FILES or name.endswith(_AUTOMATIC)


def automatic_files(files: Files, folder: Path) -> list[Path]:
    """The variable files that Terraform loads without `-var-file`, lowest precedence first."""
    names = sorted(filter(is_automatic, files.names(folder)), key=lambda n: n not in _DEFAULT_FILES)
    return [folder / name for name in names]


class OptionalFiles:
    """The variable files that a root may be given with `-var-file`."""

    def __init__(self, files: Files, code_folders: Collection[Path]) -> None:
        self._files = files
        self._code_folders = code_folders
        self._variables = cache(self._declared_variables)
        self._owned: dict[Path, list[Path]] = {}
        """Variable files by the nearest folder with code at or above them, as for `env/prod.tfvars`."""
        self._loose: dict[Path, list[Path]] = {}
        """The others, by the nearest folder above them with code somewhere beneath it."""
        paths = files.tree.files(*VARIABLES)
        above_code = {above for folder in code_folders for above in folder.parents} if paths else ()
        for path in paths:
            for found, folders in ((self._owned, code_folders), (self._loose, above_code)):
                if folder := next((above for above in path.parents if above in folders), None):
                    found.setdefault(folder, []).append(path)
                    break

    def of(self, root: Module) -> list[Path]:
        folder = root.folder
        beside = (folder / n for n in self._files.names(folder) if n.lower().endswith(VARIABLES))
        fitting = (
            path
            for above in folder.parents
            for path in self._loose.get(above, ())
            if self._fits(path, root, above)
        )
        return sorted({*beside, *self._owned.get(folder, ()), *fitting})

    def _fits(self, path: Path, root: Module, above: Path) -> bool:
        """Terraform only warns of an undeclared variable, so a file need not fit in full."""
        file = self._files.parsed(path)
        if isinstance(file, BadFile):
            return False
        names = file.attributes.keys()
        declared = sum(("variable", name) in root.declarations for name in names)
        if not declared or declared * 2 > len(names):
            return bool(declared)
        rivals = (folder for folder in self._code_folders if folder.is_relative_to(above))
        return all(len(names & self._variables(folder)) <= declared for folder in rivals)

    def _declared_variables(self, folder: Path) -> set[str]:
        texts = filter(None, map(self._files.text_if_any, self._files.code(folder)))
        return {name for text in texts for name in _VARIABLE.findall(text)}


class RootInputs:
    """A root's variable values. It may be deployed with any one choice of them, or with none."""

    def __init__(self, files: Files, limits: Limits, root: Path) -> None:
        self.paths: list[Path] = []
        self.broken: dict[Path, BadFile] = {}
        self._files = files
        self._root = root
        self._scope = Scope(lambda _: UNKNOWN, limits)
        self._layers: list[Value] = []
        self._choices: list[Value] = []
        self._for_tests: list[Value] = []
        self._has_automatic_file = False

    @property
    def deploys(self) -> bool:
        """Whether there are values for a deployment, and not only for tests and examples."""
        return self._has_automatic_file or bool(self._choices)

    def add_layer(self, values: Value) -> None:
        """Add an object of values that are always given, and replace those added before."""
        self._layers.append(values)

    def add_choice(self, values: Value) -> None:
        """Add an object of values that one deployment may be given, over the layers."""
        self._choices.append(values)

    def add_files(self, automatic: Iterable[Path], optional: Iterable[Path]) -> None:
        for path in automatic:
            self._has_automatic_file = True
            self.add_layer(self.values_in(self.parse(path)))
        for path in optional:
            for_tests = is_test_or_example(path.parent, self._root) or "example" in path.name
            (self._for_tests if for_tests else self._choices).append(
                self.values_in(self.parse(path))
            )

    def parse(self, path: Path) -> Block | BadFile:
        self.paths.append(path)
        if isinstance(file := self._files.parsed(path), BadFile):
            self.broken[path] = file
        return file

    def values_in(self, file: Block | BadFile) -> Value:
        attributes = {} if isinstance(file, BadFile) else file.attributes
        return Deferred(lambda name: self._scope.value(attributes.get(name), FAILED))

    def __call__(self, name: str) -> Value:
        found = [self._layered(name), *([UNKNOWN] if self.broken else [])]
        for values in (*self._choices, *self._for_tests):
            found += (option for option in options(member(values, name)) if option is not FAILED)
        return either(found)

    def given_everywhere(self, name: str) -> Value:
        """Like a call, except that a variable which every choice sets is not left at its default."""
        given = self(name)
        if not self._choices or any(FAILED in options(member(c, name)) for c in self._choices):
            return given
        return either(option for option in options(given) if option is not FAILED)

    def _layered(self, name: str) -> Value:
        value: Value = FAILED
        for layer in self._layers:
            value = either(value if new is FAILED else new for new in options(member(layer, name)))
        return value

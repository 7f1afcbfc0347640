"""The values that variable files give to a root."""

from collections.abc import Collection, Sequence
from pathlib import Path

from tracker.readers.base import BadFile
from tracker.readers.terraform.files import VARIABLES, Files
from tracker.readers.terraform.hcl.evaluate import Scope
from tracker.readers.terraform.hcl.limits import Limits
from tracker.readers.terraform.hcl.operations import FAILED, either, member
from tracker.readers.terraform.module import Module
from tracker.readers.values import UNKNOWN, Value

_DEFAULT_FILES = ("terraform.tfvars", "terraform.tfvars.json")
_AUTOMATIC = (".auto.tfvars", ".auto.tfvars.json")


def automatic_files(files: Files, folder: Path) -> list[Path]:
    """The variable files that Terraform loads without `-var-file`, lowest precedence first."""
    names = files.names(folder)
    chosen = [name for name in names if name in _DEFAULT_FILES]
    return [folder / name for name in chosen + [n for n in names if n.endswith(_AUTOMATIC)]]


class OptionalFiles:
    """The variable files that a root may be given with `-var-file`."""

    def __init__(self, files: Files, code_folders: Collection[Path]) -> None:
        self._files = files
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
        near = (path for above in folder.parents for path in self._loose.get(above, ()))
        fitting = (path for path in near if self._fits(path, root))
        return sorted({*beside, *self._owned.get(folder, ()), *fitting})

    def _fits(self, path: Path, root: Module) -> bool:
        file = self._files.parsed(path)
        return not isinstance(file, BadFile) and all(
            ("variable", name) in root.declarations for name in file.attributes
        )


class RootInputs:
    """A root's variable values. It may be deployed with any one `optional` file, or with none."""

    def __init__(
        self,
        files: Files,
        limits: Limits,
        automatic: Sequence[Path],
        optional: Sequence[Path],
        environment: Value = FAILED,
    ) -> None:
        self._automatic = [files.parsed(path) for path in automatic]
        self._optional = [files.parsed(path) for path in optional]
        self._environment = environment
        self._scope = Scope(lambda _: UNKNOWN, limits)
        parsed = zip([*automatic, *optional], self._automatic + self._optional, strict=True)
        self.broken = {path: file for path, file in parsed if isinstance(file, BadFile)}

    def __call__(self, name: str) -> Value:
        value = member(self._environment, name)
        for file in self._automatic:
            if not isinstance(file, BadFile):
                value = self._scope.value(file.attributes.get(name), value)
        found = [value, UNKNOWN] if self.broken else [value]
        for file in self._optional:
            if not isinstance(file, BadFile) and name in file.attributes:
                found.append(self._scope.value(file.attributes[name]))
        return either(found)

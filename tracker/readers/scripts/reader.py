"""Scripts in files of their own."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from tracker.model.usage import FilesRead, Observation
from tracker.readers.base import BadFile
from tracker.readers.code_files import is_passed_over_by_name
from tracker.readers.tree import Tree

_SHELL = (".sh", ".bash", ".zsh", ".ksh", ".azcli")
_POWERSHELL = (".ps1", ".psm1")
_SHEBANG = r"#![^\n]*\b(?:(?:ba|z|k|da|a)?sh|(pwsh|powershell))\b"


class ScriptReader:
    """A root is a folder."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._files: dict[Path, list[Path]] = defaultdict(list)
        for file in tree:
            name = file.rpartition("/")[2].lower()
            if "." in name and not name.endswith(_SHELL + _POWERSHELL):
                continue
            if not is_passed_over_by_name(file, tree.paths) and tree.mentions_azure(file):
                path = Path(file)
                if "." in name or re.match(_SHEBANG, tree.opening(path)):
                    self._files[path.parent].append(path)

    def roots(self) -> list[Path]:
        return sorted(self._files)

    def read(self, root: Path) -> Iterator[Observation]:
        from tracker.readers.scripts.commands import Script
        from tracker.readers.scripts.usages import script_usages

        for file in self._files[root]:
            try:
                source = self._tree.source(file)
            except BadFile:
                continue
            shebang = re.match(_SHEBANG, source.text)
            is_powershell = file.suffix.lower() in _POWERSHELL or (shebang and shebang[1])
            script = Script(source, "powershell" if is_powershell else "shell")
            yield from script_usages(script, self._tree.name(root))
            yield FilesRead((source.name,))

"""The units that a `terragrunt.stack.hcl` generates."""

import os
from pathlib import Path

from tracker.model.usage import Unresolved
from tracker.readers.base import MAX_MODULE_CALLS, BadFile
from tracker.readers.literals import plain
from tracker.readers.terraform.files import Files
from tracker.readers.terraform.hcl.evaluate import Scope
from tracker.readers.terraform.hcl.operations import truth
from tracker.readers.terraform.hcl.syntax import Block
from tracker.readers.terraform.sources import UNKNOWN_SOURCE, Missing, without_credentials
from tracker.readers.terraform.terragrunt.unit import UNIT_FILES, Unit
from tracker.readers.values import UNKNOWN, Object, Value

STACK_FILE = "terragrunt.stack.hcl"
_GENERATED_FOLDER = ".terragrunt-stack"


class Stack:
    def __init__(self, files: Files, path: Path) -> None:
        self.units: list[Unit] = []
        self.sources: set[Path] = set()
        """The units' folders and the stack files that it copies, which are no roots themselves."""
        self.unread: list[Unresolved] = []
        self.file_names: tuple[str, ...] = ()
        self._files = files
        self._add_stack(path, path.parent, UNKNOWN, ())

    def _add_stack(self, path: Path, folder: Path, values: Value, above: tuple[Path, ...]) -> None:
        """The file at `path` is read as if it had been copied to `folder`."""
        reader = Unit(self._files, folder, path, values)
        for block in reader.own.file.blocks:
            if block.kind in ("unit", "stack"):
                try:
                    self._add_block(block, reader.own.scope, folder, (*above, path))
                except BadFile as error:
                    reader.limits.refuse(block.place, error)
        tree = self._files.tree
        self.file_names += tuple(tree.name(config) for config, _ in reader.configs)
        self.unread += (tree.broken(config, error) for config, error in reader.broken.items())
        self.unread += reader.limits.unresolved()

    def _add_block(self, block: Block, scope: Scope, folder: Path, above: tuple[Path, ...]) -> None:
        source, path, in_place = (
            scope.value(block.attributes.get(name))
            for name in ("source", "path", "no_dot_terragrunt_stack")
        )
        file = self._find(source, block.kind, above[-1].parent)
        if isinstance(file, Missing):
            self.unread.append(file.at(block.place.location(".".join([block.kind, *block.labels]))))
            return
        if file in above:
            raise BadFile("its stacks include each other in a cycle")
        if len(self.units) + len(self.file_names) > MAX_MODULE_CALLS:
            raise BadFile(f"it makes over {MAX_MODULE_CALLS:,} units")
        name = plain(path) if isinstance(path, str) else "".join(block.labels)
        parent = folder if in_place and truth(in_place) else folder / _GENERATED_FOLDER
        target = Path(os.path.normpath(parent / name.lstrip("/")))
        values = scope.value(block.attributes.get("values"), Object({}))
        if block.kind == "stack":
            self.sources.add(file)
            self._add_stack(file, target, values, above)
        else:
            self.sources |= {file.parent, target}
            self.units.append(Unit(self._files, target, file, values))

    def _find(self, source: Value, kind: str, folder: Path) -> Path | Missing:
        if not isinstance(source, str) or "\0" in source:
            return UNKNOWN_SOURCE
        local = Path(os.path.normpath(folder / source))
        for name in UNIT_FILES if kind == "unit" else [STACK_FILE]:
            if name in self._files.names(local):
                return local / name
        return Missing(
            f"the source of a Terragrunt {kind} is not in the scanned tree; "
            "run `terragrunt stack generate` and check its output",
            without_credentials(source),
        )

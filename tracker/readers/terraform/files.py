"""Finding and parsing the files of a configuration, each once while it is in use."""

import os
from functools import lru_cache
from pathlib import Path

from tracker.readers.base import BadFile
from tracker.readers.source import Source
from tracker.readers.terraform.hcl import json_syntax, native
from tracker.readers.terraform.hcl.syntax import Block
from tracker.readers.tree import Tree

CODE = (
    ".tf",
    ".tofu",
    ".tf.json",
    ".tofu.json",
    ".tfquery.hcl",
    ".tfcomponent.hcl",
    ".tfstack.hcl",
)
STACK_DEPLOYMENTS = ".tfdeploy.hcl"
LOCK_FILE = ".terraform.lock.hcl"
VARIABLES = (".tfvars", ".tfvars.json")


class Files:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.source = lru_cache(2048)(self._source)
        self.parsed = lru_cache(512)(self._parse)
        self.names = lru_cache(2048)(self._names)
        self.code = lru_cache(2048)(self._code)

    def text(self, path: Path) -> str:
        return self.source(path).text

    def text_if_any(self, path: Path) -> str | None:
        """None if it cannot be read, which whoever parses it will report."""
        try:
            return self.text(path)
        except BadFile:
            return None

    def _source(self, path: Path) -> Source:
        return self.tree.source(path, generated=path.name == LOCK_FILE)

    def _code(self, folder: Path) -> list[Path]:
        """A module's files, as Terraform and OpenTofu choose them: `main.tofu` replaces `main.tf`."""
        names = self.names(folder)
        shadowed = {".tf".join(name.rsplit(".tofu", 1)) for name in names if ".tofu" in name}
        return [
            folder / name
            for name in names
            if name.lower().endswith(CODE) and name not in shadowed and not name.startswith(".")
        ]

    def not_loaded(self, folder: Path) -> list[Path]:
        """The `.tf` files that a `.tofu` file replaces, and hidden ones, which are never loaded."""
        paths = (folder / name for name in self.names(folder) if name.lower().endswith(CODE))
        return [path for path in paths if path not in self.code(folder)]

    def _names(self, folder: Path) -> list[str]:
        if not self.tree.allows(folder):
            return []
        try:
            with os.scandir(folder) as entries:
                return sorted(e.name for e in entries if not e.is_dir(follow_symlinks=False))
        except OSError:
            return []

    def _parse(self, path: Path) -> Block | BadFile:
        try:
            return parse(self.source(path), path.name)
        except BadFile as error:
            return error
        except RecursionError:
            return BadFile("it is nested too deeply")


def parse(source: Source, name: str) -> Block:
    """Parse in the syntax that the file's name calls for."""
    if name.lower().endswith(".json"):
        return json_syntax.parse(source, variables=name.lower().endswith(VARIABLES))
    return native.parse(source)

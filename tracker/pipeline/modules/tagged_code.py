"""Reading a module at each of its repository's tags, without checking any out."""

import os
import posixpath
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, closing, contextmanager
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from tracker.pipeline.modules.addresses import NotFetched
from tracker.pipeline.modules.git import TREE_ENTRY, write_entries
from tracker.pipeline.modules.unpack import Package
from tracker.readers.base import MAX_FILE_BYTES
from tracker.readers.remote_modules import ModuleCode
from tracker.readers.terraform.files import CODE
from tracker.support.git_repository import Repository

_LOCAL_CALL = re.compile(rb'\bsource"?\s*[=:]\s*"(\.\.?(?:/[ !#-~]*)?)"')

Entry = tuple[str, ...]
"""A file's mode, blob, size and path."""


class ModuleVersion(NamedTuple):
    name: str
    """As the call would give it: a tag, or a registry's version."""
    identity: object
    """Versions with the same code have the same identity."""
    code: Callable[[], AbstractContextManager[ModuleCode | None]]
    """It gives None where the code cannot be had."""


def in_repository(
    folder: Path, commits: Mapping[str, str], subfolder: str
) -> Iterator[ModuleVersion]:
    """Yield the versions that have the module. Only its Terraform files are ever written out."""
    with closing(Repository(folder, str(folder))) as repository:
        files = _ModuleFiles(repository)
        for name, commit in commits.items():
            if entries := files.at(commit, subfolder):
                yield ModuleVersion(name, entries, partial(_written, folder, entries, subfolder))


class _ModuleFiles:
    """Lists the files of a module, and of the modules in its repository that it calls."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._listed: dict[tuple[str, bytes], list[Entry]] = {}
        self._local_calls = cache(self._find_local_calls)

    def at(self, commit: str, subfolder: str) -> tuple[Entry, ...]:
        folders, entries = [subfolder], []
        for folder in folders:
            for entry in self._code_in(commit, folder):
                entries.append(entry)
                for source in self._local_calls(entry[1], int(entry[2])):
                    callee = posixpath.normpath(posixpath.join(folder, source))
                    if callee not in folders and callee.partition("/")[0] != "..":
                        folders.append(callee)
        return tuple(entries)

    def _code_in(self, commit: str, folder: str) -> list[Entry]:
        prefix = "" if folder == "." else f"{folder}/"
        name = f"{commit}:{prefix}"
        tree = self._repository.read(name)
        if tree is None:
            return []
        if (folder, tree) not in self._listed:
            listing = os.fsdecode(self._repository.git("ls-tree", "-l", "-z", name))
            self._listed[folder, tree] = [
                (mode, blob, size, prefix + file)
                for mode, blob, size, file in TREE_ENTRY.findall(listing)
                if size.isdecimal() and file.lower().endswith(CODE)
            ]
        return self._listed[folder, tree]

    def _find_local_calls(self, blob: str, size: int) -> list[str]:
        content = self._repository.read(blob) if size <= MAX_FILE_BYTES else None
        return [source.decode() for source in _LOCAL_CALL.findall(content or b"")]


@contextmanager
def _written(
    folder: Path, entries: tuple[Entry, ...], subfolder: str
) -> Iterator[ModuleCode | None]:
    with TemporaryDirectory() as scratch:
        package = Path(scratch, "code").resolve()
        try:
            write_entries(list(entries), folder, Package(package))
        except (NotFetched, OSError):
            yield None
        else:
            yield ModuleCode(package, "", subfolder)

"""Reading the folders of one commit at a time. A folder that two commits share is read once."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from tracker.sources.base import SourceError
from tracker.support.documents import document_text
from tracker.support.git_repository import Repository


class Folder(NamedTuple):
    folders: dict[str, str]
    files: dict[str, str]
    """Blob ids by name, for `go.mod` and the Go sources that are not tests."""


_EMPTY = Folder({}, {})


class Checkout:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._trees: dict[str, Folder] = {}
        self._earlier_trees: dict[str, Folder] = {}
        self._ids: dict[str, str | None] = {}
        self._listed: set[str] = set()

    def move_to(self, commit: str) -> None:
        header = self._repository.read(commit)
        if header is None:
            raise SourceError(f"commit {commit} is missing")
        self._ids = {"": header.split(maxsplit=2)[1].decode()}
        self._earlier_trees, self._trees = self._trees, {}

    def tree_id(self, path: str) -> str | None:
        if path not in self._ids:
            parent, _, name = path.rpartition("/")
            self._ids[path] = self.folder(parent).folders.get(name)
        return self._ids[path]

    def folder(self, path: str) -> Folder:
        tree = self.tree_id(path)
        if tree is None:
            return _EMPTY
        if tree not in self._trees:
            self._trees[tree] = self._earlier_trees.get(tree) or self._read_tree(tree)
        return self._trees[tree]

    def texts(self, blobs: Sequence[str]) -> list[str | None]:
        """Return the text of each blob, or None for one that the repository lacks."""
        contents = self._repository.read_many(blobs)
        return [None if content is None else document_text(content) for content in contents]

    def new_blobs(self, wanted: Callable[[str], bool], path: str = "") -> Iterator[str]:
        """Yield the blob ids of the wanted packages, skipping folders that an earlier call listed."""
        key = f"{path} {self.tree_id(path)}"
        if key in self._listed:
            return
        self._listed.add(key)
        folder = self.folder(path)
        if wanted(path):
            yield from folder.files.values()
        for name in folder.folders:
            yield from self.new_blobs(wanted, f"{path}/{name}" if path else name)

    def _read_tree(self, tree: str) -> Folder:
        content = self._repository.read(tree)
        if content is None:
            raise SourceError(f"tree {tree} is missing")
        folder = Folder({}, {})
        entry = rb"(?s)(\d+) ([^\0]+)\0(.{%d})" % (len(tree) // 2)
        for mode, name, object_id in re.findall(entry, content):
            if mode == b"40000":
                folder.folders[name.decode(errors="replace")] = object_id.hex()
            elif name == b"go.mod" or (name.endswith(b".go") and not name.endswith(b"_test.go")):
                folder.files[name.decode(errors="replace")] = object_id.hex()
        return folder

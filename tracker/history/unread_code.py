"""Searching a team's folders as text, to tell a deleted declaration from one that is not read."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property
from itertools import islice
from pathlib import Path

from tracker.history.outcomes import Outcome, not_checked
from tracker.readers.base import BadFile
from tracker.readers.ignores import ignores_in, is_ignored, with_slash
from tracker.readers.sdks.names import tool_of
from tracker.readers.tree import Tree

_NOT_ENTERED = {
    *(".git", ".terraform", ".terragrunt-cache"),
    *(".venv", "__pycache__", "node_modules", "site-packages"),
}
_NOT_CODE = re.compile(r"(\.(md|mdx|rst|adoc|html|log|csv|sarif|backup|diff|patch)|changelog)$")
_ENDINGS = r"\.(tf|tofu|tfvars|tfstate|hcl|bicep|bicepparam|jsonc?|ya?ml|[cm]?[tj]s|py|go|cs)"
_WITH_CALLS = (
    r"\.((ba|z|k)?sh|azcli|ps[md]?1|mk|http|rest|[tj]sx|(cs|fs|vb)proj|props|toml|mod|gradle|kts)"
    r"|(docker|container|make|pip)file|requirements[\w.-]*\.(txt|in)|pom\.xml"
)
_CODE_ENDING = re.compile(rf"({_ENDINGS}|{_WITH_CALLS})$|dockerfile[^/]*$")
_CODE = re.compile(rf"({_ENDINGS}|{_WITH_CALLS})(\.|$)")
_COMMENT = re.compile(r"^[ \t]*(?:(?:#|//)[^\n]*|/\*.*?(?:\*/|\Z))", re.MULTILINE | re.DOTALL)
_AZURE_WORDS = ("azure", "azapi", "microsoft.", "avm/", "az ", "-az")
_MOST_FILES = 200_000
_MOST_BYTES = 4 << 20


class FileSearch:
    """The files of the folders that were last searched. Teams that share a folder share the work."""

    def __init__(self, own_paths: Sequence[Path]) -> None:
        self._own = {str(path) for path in own_paths}
        self._sizes: dict[str, dict[str, int]] = {}
        self._texts: dict[str, str] = {}
        self._counts: dict[tuple[str, str], int] = {}

    def keep_only(self, folders: set[str]) -> None:
        if not self._sizes.keys() <= folders:
            kept = tuple(folders)
            self._sizes = {top: sizes for top, sizes in self._sizes.items() if top in folders}
            self._texts = {
                path: text for path, text in self._texts.items() if path.startswith(kept)
            }
            self._counts = {}

    def sizes(self, folder: str) -> dict[str, int]:
        if folder not in self._sizes:
            self._sizes[folder] = dict(islice(self._walk(folder), _MOST_FILES))
        return self._sizes[folder]

    def text(self, tree: Tree, path: str) -> str:
        """Return a file in lower case without its comment lines, if it is about Azure."""
        if path not in self._texts:
            self._texts[path] = ""
            with suppress(BadFile):
                text = tree.text(Path(path)).lower()
                if any(word in text for word in _AZURE_WORDS):
                    self._texts[path] = _COMMENT.sub("", text)
        return self._texts[path]

    def count(self, path: str, resource: str) -> int:
        """Return how often a file that `text` has read seems to declare a resource."""
        text = self._texts[path]
        word, pattern = _spelling(resource)
        if word not in text:
            return 0
        if (path, resource) not in self._counts:
            self._counts[path, resource] = len(re.findall(pattern, text))
        return self._counts[path, resource]

    def _walk(self, top: str) -> Iterator[tuple[str, int]]:
        for folder, folders, files in os.walk(top):
            inside = with_slash(folder)
            folders[:] = sorted(
                name
                for name in folders
                if name not in _NOT_ENTERED and inside + name not in self._own
            )
            for name in files:
                if not _NOT_CODE.search(name.lower()):
                    with suppress(OSError):
                        yield inside + name, os.lstat(inside + name).st_size


@cache
def _spelling(resource: str) -> tuple[str, str]:
    """Return a word that a file must hold to declare a resource, and a pattern for each declaration."""
    if re.fullmatch(r"microsoft\.[\w.]+/.+", resource):
        # A child's type can be written without its parent's.
        parts = resource.split("/")
        types = "|".join(re.escape("/".join(parts[start:])) for start in range(len(parts)))
        return parts[0], rf"""["'](?:{types})(?:@|"(?!\s*:)|'\s*(?:existing\s*)?=)"""
    if resource.startswith("az "):
        words = resource.split()
        return words[-1], r"\b" + r"""[\s\\`"',]+""".join(map(re.escape, words)) + r"(?![\w-])"
    if tool_of(resource) == "azure-sdk-for-net":  # Other packages end in the same word.
        return resource, rf"\b{re.escape(resource)}(?![\w.])"
    word = re.split(r"[./:]", resource)[-1]
    if word.startswith(("azurerm_", "azapi_")):
        return word, rf'"{word}"|\b(?:resource|data)\s+{word}\b'
    return word, rf"(?:\b|new){re.escape(word)}\b"


class UnreadCode:
    """The files in and around a team's paths, whether or not they were scanned, by their names."""

    def __init__(self, trees: Sequence[Tree], search: FileSearch) -> None:
        self._trees = {tree.options.prefix: tree for tree in trees}
        self._search = search
        self._mentions: dict[str, dict[str, int]] = {}
        self._texts: dict[str, str] = {}
        search.keep_only({folder for tree in trees for folder in tree.bounds})

    def prefix_of(self, name: str) -> str:
        return max((p for p in self._trees if f"{name}/".startswith(p)), key=len, default="")

    def lists(self, name: str) -> bool:
        """Whether a file or a root is in the team's paths."""
        tree, path = self._locate(name)
        return tree is not None and _is_listed(tree, str(path))

    def can_search(self, name: str, prefix: str) -> bool:
        """Whether the search covers the place of a root that was read under `prefix`."""
        tree, path = self._locate(name)
        return tree is not None and tree.options.prefix == prefix and tree.allows(path)

    def mentions(self, resource: str) -> dict[str, int]:
        """Return how often each file seems to declare a resource, given in lower case."""
        if resource not in self._mentions:
            counts = (
                (name, self._search.count(path, resource)) for name, path in self._azure_files
            )
            self._mentions[resource] = {name: count for name, count in counts if count}
        return self._mentions[resource]

    def text_of(self, name: str) -> str:
        if name not in self._texts:
            tree, _ = self._locate(name)
            self._texts[name] = (tree and tree.text_of(name)) or ""
        return self._texts[name]

    @cached_property
    def sizes(self) -> dict[str, int]:
        return {name: size for name, (_, _, size) in self._files.items()}

    @cached_property
    def scanned(self) -> set[str]:
        return {tree.name(path) for tree in self._trees.values() for path in tree.files("")}

    def is_unread(self, name: str) -> bool:
        """Whether a file exists, but is left out of the scan or is not named like code."""
        return name in self.sizes and not (name in self.scanned and self.has_reader(name))

    def has_reader(self, name: str) -> bool:
        if _CODE_ENDING.search(name.lower()):
            return True
        tree, path = self._locate(name)
        return tree is not None and not path.suffix and tree.opening(path).startswith("#!")

    def code_of(self, name: str) -> str:
        """Return a file in lower case without its comment lines."""
        return _COMMENT.sub("", self.text_of(name).lower())

    def why_not_scanned(self, name: str) -> Outcome | None:
        tree, path = self._locate(name)
        if tree is None or name in self.scanned:
            return None
        if not _is_listed(tree, str(path)):
            return not_checked(f"{name} is outside the team's paths", deliberate=True)
        excludes = ignores_in([tree.options.base.resolve(), *tree.paths], tree.options.exclude)
        if any(is_ignored(at, excludes) for at in (str(path), *map(with_slash, path.parents))):
            return not_checked(f"{name} is excluded in the config", deliberate=True)
        return not_checked(f"{name} is ignored by .gitignore")

    def _locate(self, name: str) -> tuple[Tree | None, Path]:
        tree = self._trees.get(self.prefix_of(name))
        if tree is None:
            return None, Path()
        return tree, tree.path(f"{name}/" if f"{name}/" == tree.options.prefix else name)

    @cached_property
    def _files(self) -> dict[str, tuple[Tree, str, int]]:
        """Any file in the team's paths, and those around them that are named like code."""
        return {
            tree.name(Path(path)): (tree, path, size)
            for tree in self._trees.values()
            for folder in sorted(tree.bounds)
            for path, size in self._search.sizes(folder).items()
            if _CODE.search(path.rpartition(os.sep)[2].lower()) or _is_listed(tree, path)
        }

    @cached_property
    def _azure_files(self) -> list[tuple[str, str]]:
        return [
            (name, path)
            for name, (tree, path, size) in self._files.items()
            if size <= _MOST_BYTES and self._search.text(tree, path)
        ]


def _is_listed(tree: Tree, path: str) -> bool:
    return with_slash(path).startswith(tuple(map(with_slash, tree.paths)))

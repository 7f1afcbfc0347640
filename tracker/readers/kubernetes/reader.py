"""Sorting YAML files into roots, and reading each."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from tracker.model.usage import Observation
from tracker.readers.base import BadFile
from tracker.readers.tree import Tree

if TYPE_CHECKING:
    from tracker.readers.kubernetes.roots import KubernetesRoots

_API_VERSION = r"""apiVersion["']? *: *["']?"""
_ASO = re.compile(
    rf"{_API_VERSION}(?:[\w.]+\.azure\.com/(?:v\w*\d{{8}}|\w*[${{])|azure\.microsoft\.com/v1)"
)
_PLACEHOLDER_VERSION = re.compile(rf"{_API_VERSION}[${{]")
_CAPZ_KIND = re.compile(r"""kind["']? *: *["']?Azure(?:ASOManaged|Managed|Cluster|Machine)""")
_CLUSTER_API = re.compile(rf"{_API_VERSION}[\w.]*cluster\.x-k8s\.io/")


class KubernetesReader:
    """A root is a folder. Until one is found, the YAML parser is not even imported."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._files: dict[Path, list[Path]] = defaultdict(list)
        for file in tree.files(".yaml", ".yml"):
            with suppress(BadFile):
                if _about_azure(tree.text(file)):
                    self._files[file.parent].append(file)

    def roots(self) -> list[Path]:
        return sorted(self._files)

    def read(self, root: Path) -> Iterator[Observation]:
        return self._roots.read(root, self._files[root])

    @cached_property
    def _roots(self) -> "KubernetesRoots":
        from tracker.readers.kubernetes.roots import KubernetesRoots

        return KubernetesRoots(self._tree)


def _about_azure(text: str) -> bool:
    if _ASO.search(text):
        return True
    if _CAPZ_KIND.search(text):
        return bool(_CLUSTER_API.search(text) or _PLACEHOLDER_VERSION.search(text))
    return "azureName:" in text and bool(_PLACEHOLDER_VERSION.search(text))

"""The templates that the Azure Developer CLI deploys, as its azure.yaml names them."""

import os
from contextlib import suppress
from pathlib import Path

from tracker.readers.base import BadFile
from tracker.readers.includes import beside
from tracker.readers.tree import Tree


class AzdProjects:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._modules: dict[Path, frozenset[Path]] = {}

    def deploys(self, template: Path) -> bool:
        return template.with_suffix("") in self._modules_around(template.parent)

    def _modules_around(self, folder: Path) -> frozenset[Path]:
        """What the projects in a folder and above it deploy, as paths with no extension."""
        if folder not in self._modules:
            modules: set[Path] = set()
            for file in (folder / "azure.yaml", folder / "azure.yml"):
                if os.path.lexists(file):
                    with suppress(BadFile):  # Then its template counts as a library.
                        modules.update(_modules_in(file, self._tree.text(file)))
            if folder.parent != folder and self._tree.allows(folder.parent):
                modules |= self._modules_around(folder.parent)
            self._modules[folder] = frozenset(modules)
        return self._modules[folder]


def _modules_in(file: Path, text: str) -> list[Path]:
    from tracker.readers.yaml_nodes import Fields, Items, documents

    project = next(documents(text), None)
    if not isinstance(project, Fields) or project.text("name") is None:
        return []
    infra, layers = project.get("infra"), project.get("infra", "layers")
    parts = layers.items if isinstance(layers, Items) else [infra]
    return [
        beside(file, f"{part.text('path') or 'infra'}/{part.text('module') or 'main'}")
        if isinstance(part, Fields)
        else beside(file, "infra/main")
        for part in parts
    ]

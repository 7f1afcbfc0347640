"""The templates that the Azure Developer CLI deploys, as its azure.yaml names them."""

from contextlib import suppress
from functools import cached_property
from pathlib import Path

from tracker.readers.base import BadFile
from tracker.readers.includes import beside
from tracker.readers.tree import Tree

_NAMES = ("azure.yaml", "azure.yml")


class AzdProjects:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree

    def deploys(self, template: Path) -> bool:
        return template.with_suffix("") in self._modules

    @cached_property
    def _modules(self) -> set[Path]:
        """What the projects in the tree and around it deploy, as paths with no extension."""
        tree = self._tree
        above = {folder / name for path in tree.paths for folder in path.parents for name in _NAMES}
        files = {file for file in tree.files(*_NAMES) if file.name in _NAMES}
        files.update(file for file in above if tree.allows(file) and file.is_file())
        modules: set[Path] = set()
        for file in files:
            with suppress(BadFile):  # Then its template counts as a library.
                modules.update(_modules_in(file, tree.text(file)))
        return modules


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

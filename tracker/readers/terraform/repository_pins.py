"""The provider pins of a repository's roots, at which a module that nothing calls is judged."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path

from tracker.model.releases import Pin
from tracker.readers.terraform.files import CODE, LOCK_FILE, Files
from tracker.readers.terraform.hcl.limits import Limits
from tracker.readers.terraform.hcl.operations import FAILED
from tracker.readers.terraform.instance import Deployment, Instance
from tracker.readers.terraform.module import Module
from tracker.readers.terraform.pins import read_lock_file
from tracker.readers.terraform.providers import Providers
from tracker.readers.terraform.roots import configures_deployment
from tracker.readers.tree import Tree, repository_of


class RepositoryPins:
    def __init__(self, files: Files, load: Callable[[Path], Module]) -> None:
        self._files = files
        self._load = load
        self._pins_in = cache(self._find)

    def of(self, module: Path, tool: str) -> tuple[Pin, ...]:
        found = (pins.get(tool) for pins in self._pins_in(repository_of(module)))
        return tuple(dict.fromkeys(Pin(p.exact, p.bounds) for p in found if p and p != Pin()))

    def _find(self, repository: Path | None) -> list[dict[str, Pin]]:
        """Outside git, what is being scanned stands for the repository."""
        tree = self._files.tree
        if repository and repository not in tree.paths:
            tree = Tree([repository], replace(tree.options, exclude=(), skip=None))
        folders = sorted({path.parent for path in tree.files(*CODE, LOCK_FILE, "terragrunt.hcl")})
        return [self._pins(folder) for folder in folders if repository_of(folder) == repository]

    def _pins(self, folder: Path) -> dict[str, Pin]:
        if LOCK_FILE in self._files.names(folder):
            return read_lock_file(self._files, folder)[0]
        if not configures_deployment(self._files, folder):
            return {}
        deployment = Deployment(self._files, folder, folder, self._load, Limits())
        return Providers(Instance(deployment, self._load(folder), lambda _: FAILED), {}).pins

"""The releases that a repository gives its developers, which a loose script is assumed to run at."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from tracker.model.releases import Pin
from tracker.readers.base import BadFile
from tracker.readers.scripts.commands import ClientPins
from tracker.readers.scripts.pins.listed import requirements_pins, tool_pins
from tracker.readers.scripts.pins.versions import changed, distinct_pins
from tracker.readers.tree import Tree

_DEV_CONTAINERS = (
    ".devcontainer.json",
    ".devcontainer/devcontainer.json",
    ".devcontainer/*/devcontainer.json",
)
_LISTS = {
    ".tool-versions": tool_pins,
    "*mise.toml": tool_pins,
    ".config/mise.toml": tool_pins,
    ".mise/config.toml": tool_pins,
    "*requirements*.txt": requirements_pins,
    "pyproject.toml": requirements_pins,
}


def tooling_pins(tree: Tree, folder: Path) -> ClientPins:
    """For each client, those of the nearest folder at or above this one that pins it."""
    return _tooling_of(tree).pins(folder)


class _Tooling:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._pins: dict[Path, ClientPins] = {}

    def pins(self, folder: Path) -> ClientPins:
        for each in reversed(self._tree.folders_above(folder)):
            if each not in self._pins:
                self._pins[each] = {**self._pins.get(each.parent, {}), **self._in_folder(each)}
        return self._pins.get(folder, {})

    def _in_folder(self, folder: Path) -> ClientPins:
        found = defaultdict(list)
        for pins in self._written_in(folder):
            for client, pin in pins.items():
                found[client].append(pin)
        return {client: Pin(among=tuple(distinct_pins(pins))) for client, pins in found.items()}

    def _written_in(self, folder: Path) -> Iterator[ClientPins]:
        for path in (path for name in _DEV_CONTAINERS for path in sorted(folder.glob(name))):
            from tracker.readers.scripts.hosts.files import HostFiles
            from tracker.readers.scripts.hosts.steps import Context
            from tracker.readers.scripts.runs import Runs

            yield changed({}, Runs(HostFiles(self._tree)).outcome(path, Context()).installed)
        for pattern, read in _LISTS.items():
            for path in filter(self._tree.mentions_azure, sorted(folder.glob(pattern))):
                try:
                    yield read(self._tree.source(path))
                except BadFile:
                    continue


_tooling_of = lru_cache(maxsize=1)(_Tooling)

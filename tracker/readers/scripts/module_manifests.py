"""The releases of Az that a PowerShell module, or a function app, requires for its scripts."""

from contextlib import suppress
from pathlib import Path

from tracker.model.releases import Pin
from tracker.readers.base import BadFile
from tracker.readers.file_kinds.code_files import POWERSHELL_SUFFIXES
from tracker.readers.scripts.commands import ClientPins
from tracker.readers.tree import Tree


class ModuleManifests:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._by_folder: dict[Path, ClientPins] = {}

    def pins_for(self, script: Path) -> ClientPins:
        """Those of the nearest folder, at or above the script's, whose `.psd1` files have any."""
        if not script.name.lower().endswith(POWERSHELL_SUFFIXES):
            return {}
        return next(filter(None, map(self._in_folder, self._tree.folders_above(script.parent))), {})

    def _in_folder(self, folder: Path) -> ClientPins:
        from tracker.readers.scripts.powershell.modules import data_file_pins

        if folder not in self._by_folder:
            pins: dict[tuple[str, str], Pin] = {}
            for path in filter(self._tree.mentions_azure, sorted(folder.glob("*.psd1"))):
                with suppress(BadFile):
                    pins |= data_file_pins(self._tree.source(path))
            self._by_folder[folder] = pins
        return self._by_folder[folder]

"""Reading Bicep."""

from collections.abc import Sequence
from pathlib import Path

from tracker.readers.deployments.root import RootReader
from tracker.readers.deployments.template_files import is_bicep


class BicepReader(RootReader):
    def roots(self) -> Sequence[Path]:
        # ArmReader is not run for a tree whose only template is one that a .bicepparam file names.
        has_json = self._tree.has(".json", ".jsonc")
        return sorted(root for root in self.layout.roots if is_bicep(root) or not has_json)

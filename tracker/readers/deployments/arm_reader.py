"""Reading ARM templates, and other JSON that holds one."""

from collections.abc import Sequence
from pathlib import Path

from tracker.readers.deployments.root import RootReader
from tracker.readers.deployments.template_files import is_bicep


class ArmReader(RootReader):
    def roots(self) -> Sequence[Path]:
        return sorted(root for root in self.layout.roots if not is_bicep(root))

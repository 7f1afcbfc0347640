"""The management packages of Go modules."""

from collections.abc import Iterator
from pathlib import Path

from tracker.model.releases import Pin
from tracker.readers.packages.go_mod import GoMod
from tracker.readers.sdks.names import GO_SDK, canonical
from tracker.readers.sdks.projects import Dependency, Projects


class GoProjects(Projects):
    tool = "azure-sdk-for-go"

    def read_manifest(self, manifest: Path) -> Iterator[Dependency]:
        go_mod = GoMod(self.files.source(manifest))
        for module, required in go_mod.requirements.items():
            if required.is_direct and module.startswith(GO_SDK) and self.is_management(module):
                yield Dependency(canonical(module), required.module, sdk_pin(go_mod, module))


def sdk_pin(go_mod: GoMod, package: str) -> Pin | None:
    """A fork numbers its own releases, so it has none."""
    replacement = go_mod.replacement(package)
    return go_mod.pin(package) if not replacement or replacement.startswith(GO_SDK) else None

"""Telling at little cost which declarations of a root may run a script or hold an ARM URL."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from tracker.model.usage import Location
from tracker.readers.terraform.files import Files
from tracker.readers.terraform.hcl.syntax import Block

if TYPE_CHECKING:
    from tracker.readers.scripts.commands import ClientPins


class CallSigns:
    """What all the passes over one root share."""

    def __init__(self, files: Files, folder: Path, paths: Sequence[Path]) -> None:
        """`paths` are its variable files and the code of its modules."""
        texts = [files.text_if_any(path) or "" for path in paths]
        self.urls = any("api-version" in text for text in texts)
        self.in_use: set[Location] = set()
        """The declarations that were read, and so are not switched off."""
        self.scripts_read = False
        self._azapi_scripts = any("eploymentScripts" in text for text in texts)
        self._tree = files.tree
        self._folder = folder

    def may_run_script(self, block: Block) -> bool:
        kind = block.labels[0]
        return (
            kind == "external"
            or kind.startswith("azurerm_resource_deployment_script_")
            or (kind == "azapi_resource" and self._azapi_scripts)
            or any(child.kind == "provisioner" for child in block.blocks)
        )

    @cached_property
    def local_pins(self) -> "ClientPins":
        """The releases that the machine which runs Terraform probably has."""
        return {}

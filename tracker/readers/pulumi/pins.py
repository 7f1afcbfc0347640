"""Which release of a Pulumi SDK a folder's code uses."""

import re
from pathlib import Path

from msgspec.structs import replace

from tracker.model.releases import Pin
from tracker.model.spans import COMPUTED
from tracker.readers.base import BadFile
from tracker.readers.packages import pins, python
from tracker.readers.packages.go_mod import GoMod
from tracker.readers.pulumi.sdk import CLASSIC, NATIVE
from tracker.readers.source import Place

_PACKAGES = {
    "npm": {NATIVE: "@pulumi/azure-native", CLASSIC: "@pulumi/azure"},
    "python": {NATIVE: "pulumi-azure-native", CLASSIC: "pulumi-azure"},
    "nuget": {NATIVE: "pulumi.azurenative", CLASSIC: "pulumi.azure"},
}
_SCRIPT_BLOCK = re.compile(r"^# /// script\n(?:#.*\n)+", re.MULTILINE)


class Pins(pins.Pins):
    def of_tool(self, ecosystem: pins.Ecosystem, folder: Path, tool: str) -> Pin | None:
        return self.find(ecosystem, folder, _PACKAGES[ecosystem.name][tool])

    def of_script(self, file: Path, tool: str) -> Pin | None:
        """What a Python script's own `# /// script` block asks for. Raises BadFile."""
        source, package = self.source(file), _PACKAGES["python"][tool]
        if not (block := _SCRIPT_BLOCK.search(source.text)):
            return None
        for listed in python.quoted_requirements(re.sub("(?m)^#", "", block[0])):
            if listed.name == package and listed.text and (pin := listed.pin):
                place = Place(source, *block.span()).find(listed.text)
                return replace(pin, origins=(place.origin() if place else COMPUTED,))
        return None

    def go_mod(self, folder: Path) -> GoMod:
        file = next(self.files_above(folder, "go.mod"), None)
        try:
            return GoMod(self.source(file) if file else None)
        except BadFile as error:
            assert file
            self.problems[file] = error
            return GoMod()

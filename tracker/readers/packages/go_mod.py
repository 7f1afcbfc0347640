"""The requirements and replacements of a go.mod."""

import re

from msgspec.structs import replace

from tracker.model.releases import Pin
from tracker.readers.packages.origins import version_origins
from tracker.readers.packages.ranges import exactly
from tracker.readers.source import Source

_DIRECTIVE = re.compile(r"^\s*(require|replace)\s*(?:\(([^)]*)\)|(.*))", re.MULTILINE)


class GoMod:
    def __init__(self, source: Source | None = None) -> None:
        self._source = source or Source("")
        text = self._source.text
        self._versions: dict[str, str] = {}
        self._replacements: dict[str, list[str]] = {}
        for verb, block, single in _DIRECTIVE.findall(re.sub(r'//.*|"', "", text)):
            for line in (block or single).splitlines():
                old, _, new = (side.split() for side in line.partition("=>"))
                if verb == "require" and len(old) == 2:
                    self._versions[old[0]] = old[1]
                elif old and new:
                    self._replacements[old[0]] = new

    def replacement(self, package: str) -> str:
        """The folder or module that stands in for a package's own; empty if none does."""
        return self._replacements.get(self._module(package), [""])[0]

    def pin(self, package: str) -> Pin | None:
        module = self._module(package)
        if replacement := self._replacements.get(module):
            module, version = replacement if len(replacement) == 2 else ("", "")
        else:
            version = self._versions.get(module, "")
        pin = exactly(version)
        return pin and replace(pin, origins=version_origins(self._source, module, version))

    def _module(self, package: str) -> str:
        modules = (*self._versions, *self._replacements)
        return max((m for m in modules if f"{package}/".startswith(f"{m}/")), key=len, default="")

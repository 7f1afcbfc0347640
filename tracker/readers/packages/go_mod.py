"""The requirements and replacements of a go.mod."""

import re
from typing import NamedTuple

from msgspec.structs import replace

from tracker.model.releases import Pin
from tracker.readers.packages.ranges import exactly
from tracker.readers.source import Place, Source

_LINE = re.compile(r"^(.*?)(?://(.*))?$", re.MULTILINE)
_WORD = re.compile(r'=>|[()]|[^\s"`()]+')


class Requirement(NamedTuple):
    module: Place
    version: Place
    is_direct: bool


class GoMod:
    def __init__(self, source: Source | None = None) -> None:
        self.requirements: dict[str, Requirement] = {}
        self._replacements: dict[tuple[str, str], list[Place]] = {}
        """By the module and the one version that is replaced, or "" for all."""
        source, block = source or Source(""), ""
        for line in _LINE.finditer(source.text):
            words = [Place(source, *w.span()) for w in _WORD.finditer(source.text, *line.span(1))]
            texts = [word.text for word in words]
            if texts[1:] == ["("] or texts == [")"]:
                block = texts[0].strip(")")
            elif words:
                self._add(block or texts[0], words if block else words[1:], line[2] or "")

    def replacement(self, package: str) -> str:
        """The folder or module that stands in for a package's own; empty if none does."""
        return next((word.text for word in self._replacement(self.module(package))), "")

    def pin(self, package: str) -> Pin | None:
        module = self.module(package)
        required = self.requirements.get(module)
        version = required.version if required else None
        if replacement := self._replacement(module):
            version = replacement[1] if len(replacement) == 2 else None
        pin = exactly(version.text) if version else None
        return replace(pin, origins=(version.origin(),)) if pin and version else None

    def module(self, package: str) -> str:
        """The module that holds a package; empty if none is named."""
        modules = (*self.requirements, *(module for module, _ in self._replacements))
        return max((m for m in modules if f"{package}/".startswith(f"{m}/")), key=len, default="")

    def _replacement(self, module: str) -> list[Place]:
        required = self.requirements.get(module)
        of_version = self._replacements.get((module, required.version.text)) if required else None
        return of_version or self._replacements.get((module, ""), [])

    def _add(self, verb: str, words: list[Place], comment: str) -> None:
        texts = [word.text for word in words]
        if verb == "require" and len(words) == 2:
            is_direct = not re.match(r"\s*indirect\b", comment)
            self.requirements[texts[0]] = Requirement(words[0], words[1], is_direct)
        elif verb == "replace" and "=>" in texts[1:3]:
            arrow = texts.index("=>")
            self._replacements[texts[0], texts[1] if arrow == 2 else ""] = words[arrow + 1 :]

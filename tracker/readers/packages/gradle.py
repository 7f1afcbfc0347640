"""Gradle's scripts in Groovy and Kotlin, its version catalogs and its lock file.

A script is a program, so only the usual ways of writing a dependency and a constant are read.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tracker.readers.jsonc import get
from tracker.readers.packages.listed import Listed, elements, listed, load_toml, members
from tracker.readers.packages.ranges import maven_range
from tracker.readers.source import Place, Source
from tracker.support.text import blanked, closing_bracket

REFERENCE = (
    r"""\$\{[\w.]*(?:[pP]roperty\(|\[)["']([\w.-]+)["'][\])]\}"""
    r"|\$\{(?:\w+\.)*(\w+)\}|\$(?:\w+\.)*(\w+)"
)
"""A use of a constant in a string. It is known by its last word: `azure` in `versions.azure`."""

_STRING_OR_COMMENT = re.compile(
    r""""(?:\$\{[^{}\n]*\}|\\.|[^"\n])*+"?|'(?:\\.|[^'\n])*+'?|//.*|/\*(?s:.*?)(?:\*/|\Z)"""
)
_COORDINATES = re.compile(
    r"""["'](?P<group>[\w.${}-]+):(?P<artifact>[\w.${}-]+)"""
    r"""(?::(?P<version>(?:\$\{[^{}\n]*\}|[^"':@\n])*+))?[^"'\n]*["']"""
    r"""(?:\s*\+\s*(?:\w+\.)*(?P<constant>\w+))?"""
)
_NAMED_PARTS = re.compile(
    r"""\bgroup\s*[:=]\s*["'](?P<group>[^"'\n]+)["']\s*,\s*name\s*[:=]\s*["'](?P<artifact>[^"'\n]+)["']"""
    r"""(?:\s*,\s*version\s*[:=]\s*(?:["'](?P<version>[^"'\n]*)["']|(?:\w+\.)*(?P<constant>\w+)))?"""
)
_ARGUMENTS = re.compile(
    r"""\(\s*["'](?P<group>com\.[\w.-]+)["']\s*,\s*["'](?P<artifact>[\w.-]+)["']"""
    r"""\s*,\s*(?:["'](?P<version>[^"'\n]*)["']|(?:\w+\.)*(?P<constant>\w+))"""
)
_RICH_VERSION = re.compile(
    r"""\)?\s*\{\s*version\s*\{\s*(?:strictly|require|prefer)[ (]+["']([^"'\n]*)"""
)
_ONLY_VERSIONS = re.compile(r"\b(?:constraints|dependencyManagement|resolutionStrategy)\s*\{")
_ONLY_A_VERSION = re.compile(r"\b(?:force|substitute|module|useTarget|classpath)\b[ (]*$")
_CONSTANT = re.compile(
    r"""\b(\w++)(?:["']\]?)?\s*+(?::\s*String\s*)?(?:[=:,]|by\s+extra\s*[({])\s*["']([^"'\n]*)["']"""
)
_PROPERTY = re.compile(r"^[ \t]*([\w.-]+)[ \t]*[=:][ \t]*(.*?)[ \t]*$", re.MULTILINE)
_LOCKED = re.compile(r"^([\w.-]+:[\w.-]+):([^=\s]+)", re.MULTILINE)


class Declared(NamedTuple):
    group: Place
    artifact: Place
    version: Place | None
    constant: str | None
    """The name of the constant that is the version."""
    only_constrains: bool


class Script:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.code = _STRING_OR_COMMENT.sub(_blank_comment, source.text)
        """The text, with spaces for its comments."""
        self._constraints: list[range] = []
        end = 0
        while block := _ONLY_VERSIONS.search(self.code, end):
            end = closing_bracket(self.code, block.end() - 1) or len(self.code)
            self._constraints.append(range(block.start(), end))

    def declared(self) -> Iterator[Declared]:
        for form in (_COORDINATES, _NAMED_PARTS, _ARGUMENTS):
            for match in form.finditer(self.code):
                rich = _RICH_VERSION.match(self.code, match.end())
                version = self._place(match, "version") if match["version"] else None
                yield Declared(
                    self._place(match, "group"),
                    self._place(match, "artifact"),
                    self._place(rich, 1) if rich else version,
                    match["constant"],
                    self.only_constrains(match.start()),
                )

    def only_constrains(self, offset: int) -> bool:
        before = self.code[max(offset - 20, 0) : offset]
        in_block = any(offset in block for block in self._constraints)
        return in_block or bool(_ONLY_A_VERSION.search(before))

    def constants(self) -> Iterator[tuple[str, Place]]:
        return ((match[1], self._place(match, 2)) for match in _CONSTANT.finditer(self.code))

    def _place(self, match: re.Match[str], group: str | int) -> Place:
        return Place(self.source, *match.span(group))


def properties(source: Source) -> Iterator[tuple[str, Place]]:
    """Those of a gradle.properties."""
    return ((match[1], Place(source, *match.span(2))) for match in _PROPERTY.finditer(source.text))


def accessor(alias: str) -> str:
    return re.sub(r"[-_]", ".", alias)


def version_catalog(text: str) -> list[Listed]:
    """Each library, once for its own accessor and once for each bundle's."""
    catalog = load_toml(text)
    bundles = {
        name: [accessor(str(alias)) for alias in elements(aliases)]
        for name, aliases in members(get(catalog, "bundles"))
    }
    found = []
    for alias, library in members(get(catalog, "libraries")):
        module = get(library, "module") or f"{get(library, 'group')}:{get(library, 'name')}"
        group, artifact, *rest = f"{library if isinstance(library, str) else module}:".split(":")
        version = get(library, "version") or next(iter(rest), "")
        under = get(version, "ref")
        if isinstance(under, str):
            version = get(catalog, "versions", under)
        rich = (get(version, kind) for kind in ("strictly", "require", "prefer"))
        [each] = listed([(f"{group}:{artifact}", next(filter(None, rich), version))], maven_range)
        holders = (name for name, held in bundles.items() if accessor(alias) in held)
        accessors = (accessor(alias), *(f"bundles.{accessor(name)}" for name in holders))
        found.append(
            each._replace(under=under if isinstance(under, str) else artifact, picked_by=accessors)
        )
    return found


def lockfile(text: str) -> list[Listed]:
    return listed(_LOCKED.findall(text))


def _blank_comment(match: re.Match[str]) -> str:
    return blanked(match[0]) if match[0][0] == "/" else match[0]

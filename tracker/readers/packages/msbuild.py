"""The packages of an MSBuild project, with the files that it imports."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tracker.readers.base import BadFile
from tracker.readers.packages.files import PackageFiles
from tracker.readers.packages.properties import Filled, Properties
from tracker.readers.packages.xml_nodes import Node
from tracker.readers.source import Place

BEFORE_PROJECT = ("Directory.Build.props", "Directory.Packages.props")
_AFTER_PROJECT = "Directory.Build.targets"
_OWN_FOLDER = re.compile(r"(?i)\$\(MSBuild(?:ThisFile|Project)Directory\)[\\/]?")
_FILE_ABOVE = re.compile(
    r"(?i)Get(?:PathOf|DirectoryNameOf)FileAbove.*?([\w.-]+\.(?:props|targets))"
)
_ONLY_IF_UNSET = re.compile(r"\s*'?\$\((\w+)\)'?\s*==\s*''\s*")


class Reference(NamedTuple):
    name: str
    place: Place
    version: Place | None


class Project:
    """Conditions are not evaluated, so what is under one is an alternative. Raises BadFile."""

    def __init__(self, file: Path, files: PackageFiles) -> None:
        self.references: list[Reference] = []
        self._files = files
        self._values: dict[str, list[Place]] = defaultdict(list)
        self._items: list[tuple[Node, bool]] = []
        self._central: dict[str, list[Place]] = defaultdict(list)
        self._updates: dict[str, list[Place]] = defaultdict(list)
        self._imported: set[Path] = set()
        files.xml(file)
        for name in BEFORE_PROJECT:
            self._import(next(files.above(file.parent, name), None))
        self._import(file)
        self._import(next(files.above(file.parent, _AFTER_PROJECT), None))
        # MSBuild works out every property before any item.
        self._properties = Properties(r"\$\(([^()]*)\)", self._values)
        for item, is_conditional in self._items:
            self._add(item, is_conditional)

    def versions(self, name: str, own: Place | None) -> list[Filled]:
        """Those of a reference that has this version of its own, or none."""
        key = name.lower()
        places = self._updates.get(key) or ([own] if own else self._central.get(key, []))
        return [filled for place in places for filled in self._properties.fill(place)]

    def _import(self, file: Path | None) -> None:
        if file is None or (file := file.resolve()) in self._imported:
            return
        self._imported.add(file)
        try:
            self._read(self._files.xml(file), file, is_conditional=False)
        except BadFile as error:
            self._files.problems[file] = error

    def _read(self, parent: Node, file: Path, *, is_conditional: bool) -> None:
        for node in parent.children:
            condition = node.attributes.get("condition", "")
            maybe = is_conditional or bool(condition) or node.tag == "Otherwise"
            if parent.tag == "PropertyGroup":
                unset = _ONLY_IF_UNSET.fullmatch(condition)
                if not (unset and unset[1] == node.tag and self._values.get(node.tag.lower())):
                    _assign(self._values[node.tag.lower()], node.content(), maybe)
            elif node.tag.lower() in ("packagereference", "packageversion"):
                self._items.append((node, maybe))
            elif node.tag == "Import":
                self._import(self._imported_file(node.attributes.get("project", ""), file))
            else:
                self._read(node, file, is_conditional=maybe)

    def _imported_file(self, path: str, importer: Path) -> Path | None:
        if above := _FILE_ABOVE.search(path):
            found = self._files.above(importer.parent, above[1])
            return next((file for file in found if file != importer), None)
        file = importer.parent / _OWN_FOLDER.sub("", path).replace("\\", os.sep)
        return file if self._files.exists(file) else None

    def _add(self, item: Node, is_conditional: bool) -> None:
        tag = item.tag.lower()
        version = item.value("VersionOverride") or item.value("Version")
        if tag == "packagereference":
            self.references += (Reference(*each, version) for each in self._names(item, "Include"))
        if version:
            is_central = tag == "packageversion"
            names = (
                *self._names(item, "Update"),
                *(self._names(item, "Include") if is_central else ()),
            )
            for name, _ in names:
                versions = self._central if is_central else self._updates
                _assign(versions[name.lower()], version, is_conditional)

    def _names(self, item: Node, attribute: str) -> Iterator[tuple[str, Place]]:
        if place := item.value(attribute):
            for name in filter(None, map(str.strip, self._properties.text(place).split(";"))):
                yield name, place.find(name) or place


def _assign(values: list[Place], value: Place, is_conditional: bool) -> None:
    values[:] = [*values, value] if is_conditional else [value]

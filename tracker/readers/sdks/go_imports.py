"""Go files that import azure-sdk-for-go's management packages."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from tracker.model.arm import API_VERSION
from tracker.model.usage import FilesRead, Observation, Unresolved, Usage
from tracker.readers.base import BadFile
from tracker.readers.file_kinds.copies import is_installed
from tracker.readers.literals import origin_of, written
from tracker.readers.packages.go_mod import GoMod
from tracker.readers.sdks.go import sdk_pin
from tracker.readers.sdks.names import GO_SDK, tool_of
from tracker.readers.sdks.projects import Dependency, package_usage
from tracker.readers.sdks.services import go_clients, service_types
from tracker.readers.source import Place
from tracker.readers.tree import Tree

if TYPE_CHECKING:
    from tree_sitter import Node

_MANAGEMENT = re.compile(
    rf"{re.escape(GO_SDK)}(?:(?:services|profiles)/[\w./-]{{1,80}}?/mgmt/|sdk/resourcemanager/)"
)
_MODULE = re.compile(
    rf"{re.escape(GO_SDK)}(?P<name>sdk/resourcemanager/[\w-]+/\w+|sdk/resourcemanager/)(?:/v\d+\b)?"
)
_VERSIONED = re.compile(
    r"(?P<resource>services/(?:preview/)?(?P<folder>[\w/-]+)/mgmt/(?P<version>[^/]+))"
    r"/(?P<name>\w+)(?:/\w+)?"
)


class GoSdkReader:
    """A root is a Go module, or the folder of a file that is in none."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._files: dict[Path, list[Path]] = defaultdict(list)
        for file in tree.about_azure(".go"):
            names_sdk = _MANAGEMENT.search(tree.text_or_empty(file))
            if names_sdk and not is_installed(file, tree.paths, None):
                self._files[self._module_of(file)].append(file)

    def roots(self) -> list[Path]:
        return sorted(self._files)

    def read(self, root: Path) -> Iterator[Observation]:
        go_mod = self._go_mod(root / "go.mod")
        for file in self._files[root]:
            try:
                yield from self._read_file(file, self._tree.name(root), go_mod)
            except BadFile as error:
                yield self._tree.broken(file, error)
            else:
                yield FilesRead((self._tree.name(file),))

    def _go_mod(self, file: Path) -> GoMod:
        try:
            return GoMod(self._tree.source(file))
        except BadFile:
            return GoMod()

    def _module_of(self, file: Path) -> Path:
        modules = (folder for folder in file.parents if (folder / "go.mod").exists())
        module = next(modules, file.parent)
        return module if self._tree.allows(module) else file.parent

    def _read_file(self, file: Path, root: str, go_mod: GoMod) -> Iterator[Observation]:
        from tracker.readers.syntax.parsers import parse_go

        source = self._tree.source(file)
        for spec in _imports(parse_go(source.text)):
            path, alias = (_field(spec, name).strip('"`') for name in ("path", "name"))
            if _MANAGEMENT.match(path):
                place = Place(
                    source, source.from_utf8(spec.start_byte), source.from_utf8(spec.end_byte)
                )
                if module := _MODULE.match(path):
                    yield from self._unless_required(module, go_mod, root, place)
                else:
                    yield from _observe(path.removeprefix(GO_SDK), alias, root, place)

    def _unless_required(
        self, module: re.Match[str], go_mod: GoMod, root: str, place: Place
    ) -> Iterator[Usage]:
        """The usage is in go.mod, unless that is not scanned, lacks it or calls it indirect."""
        required, name = go_mod.requirements.get(module[0]), module["name"]
        is_scanned = required and any(
            map(required.module.source.path.is_relative_to, self._tree.paths)
        )
        if tool_of(name) and not (required and required.is_direct and is_scanned):
            yield package_usage(Dependency(name, place, sdk_pin(go_mod, module[0])), root)


def _observe(package: str, alias: str, root: str, place: Place) -> Iterator[Observation]:
    location, text = place.location(package), place.source.text
    match = _VERSIONED.fullmatch(package)
    if not match or not API_VERSION.fullmatch(match["version"]):
        yield Unresolved(location, "the Go package's path does not name an API version", package)
        return
    for arm_type in _arm_types(match["folder"], match["name"], alias, text):
        yield Usage(
            "azure-sdk-for-go",
            match["resource"],
            root,
            location,
            arm_type=arm_type,
            api_version=match["version"].lower(),
            naming="properties",
            complete=False,
            version_origin=origin_of(written(package, place), match["version"]),
            owned=place.source.owned,
        )


def _arm_types(folder: str, name: str, alias: str, text: str) -> list[str | None]:
    """The types of the clients that a file names where those matter, else the namespace."""
    arm_types = service_types(f"{folder}/{name}" if folder == "resources" else folder)
    namespace = arm_types[0].partition("/")[0] if arm_types else None
    if not (clients := go_clients(folder)):
        return [namespace]
    qualifier = "" if alias == "." else rf"{re.escape(alias or name)}\."
    named = re.findall(rf"\b{qualifier}(?:New)?([A-Z]\w*)Client", text)
    types = sorted({clients[client] for client in named if client in clients})
    return [f"{namespace}/{each}" for each in types or [next(iter(clients.values()))]]


def _imports(source: "Node") -> Iterator["Node"]:
    for declaration in source.named_children:
        if declaration.type in ("import_declaration", "ERROR") and declaration.has_error:
            if GO_SDK.encode() in (declaration.text or b""):
                raise BadFile("its imports are not valid Go", declaration.start_point.row + 1)
        elif declaration.type == "import_declaration":
            for child in declaration.named_children:
                specs = child.named_children if child.type == "import_spec_list" else [child]
                yield from (spec for spec in specs if spec.type == "import_spec")


def _field(node: "Node", name: str) -> str:
    child = node.child_by_field_name(name)
    return child.text.decode() if child and child.text else ""

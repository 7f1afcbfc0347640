"""Flattening the graph of types in one `types.json` into each resource's property paths."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import msgspec

STEP = "\0"
"""The separator in property paths. It is not a dot, since names such as `@odata.type` contain one."""

_READ_ONLY = 2
_ENVELOPE = ("id", "name", "type", "apiVersion")
_SCALARS = ("IntegerType", "BooleanType", "NullType")


class _Reference(msgspec.Struct, gc=False):
    target: str = msgspec.field(name="$ref")

    @property
    def index(self) -> int:
        return int(self.target.removeprefix("#/"))


class _Property(msgspec.Struct, gc=False):
    type: _Reference
    flags: int = 0


class _Node(msgspec.Struct, rename="camel", gc=False):
    kind: str = msgspec.field(name="$type")
    name: str = ""
    value: str = ""
    body: _Reference | None = None
    item_type: _Reference | None = None
    additional_properties: _Reference | None = None
    properties: dict[str, _Property] = {}
    base_properties: dict[str, _Property] = {}
    elements: list[_Reference] | dict[str, _Reference] = []


_decode = msgspec.json.Decoder(list[_Node]).decode


@dataclass
class Surface:
    """The properties and values that one API version accepts. Each part of a path starts with `STEP`."""

    paths: set[str] = field(default_factory=set)
    values: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    free_text: set[str] = field(default_factory=set)
    opaque: set[str] = field(default_factory=set)


def resource_types(content: bytes) -> Iterator[tuple[str, str, Surface]]:
    """Yield each resource type's name, API version and properties.

    A file with another layout raises ValueError or IndexError.
    """
    nodes = _decode(content)
    for node in nodes:
        if node.kind == "ResourceType":
            name, _, version = node.name.partition("@")
            if not (version and node.body):
                raise ValueError(f"the resource type {name!r} has no version or no body")
            walk = _Walk(nodes)
            walk.visit(node.body, "")
            yield name, version.lower(), walk.surface


class _Walk:
    def __init__(self, nodes: list[_Node]) -> None:
        self.surface = Surface()
        self._nodes = nodes
        self._enclosing: set[int] = set()

    def visit(self, reference: _Reference, path: str) -> None:
        index = reference.index
        node = self._nodes[index]
        if node.kind == "StringType":
            self.surface.free_text.add(path)
        elif node.kind == "StringLiteralType":
            self.surface.values[path].add(node.value)
        elif index in self._enclosing:
            self._accept_anything(path)
        elif node.kind not in _SCALARS:
            self._enclosing.add(index)
            self._descend(node, path)
            self._enclosing.remove(index)

    def _descend(self, node: _Node, path: str) -> None:
        if node.item_type:
            self.visit(node.item_type, path)
        elif isinstance(node.elements, dict):
            self._properties(node.base_properties, path)
            for variant in node.elements.values():
                self.visit(variant, path)
        elif node.elements:
            self._union(node.elements, path)
        elif node.properties:
            self._properties(node.properties, path)
            if node.additional_properties:
                self.surface.opaque.add(path)
        else:
            self._accept_anything(path)

    def _union(self, elements: list[_Reference], path: str) -> None:
        # Nearly every Azure enum is declared extensible, which adds `string` to its literals.
        kinds = [self._nodes[element.index].kind for element in elements]
        for element, kind in zip(elements, kinds, strict=True):
            if kind != "StringType" or "StringLiteralType" not in kinds:
                self.visit(element, path)

    def _properties(self, properties: dict[str, _Property], parent: str) -> None:
        for name, member in properties.items():
            if parent or name not in _ENVELOPE:
                path = f"{parent}{STEP}{name}"
                self.surface.paths.add(path)
                if member.flags & _READ_ONLY:
                    self._accept_anything(path)
                else:
                    self.visit(member.type, path)

    def _accept_anything(self, path: str) -> None:
        self.surface.opaque.add(path)
        self.surface.free_text.add(path)

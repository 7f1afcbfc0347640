"""Files in HCL's JSON syntax: `.tf.json` and `.tfvars.json`."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from tracker.readers import jsonc
from tracker.readers.base import BadFile
from tracker.readers.jsonc import Json, JsonObject
from tracker.readers.literals import written
from tracker.readers.source import Place, Source
from tracker.readers.terraform.hcl import syntax
from tracker.readers.terraform.hcl.native import parse_template
from tracker.readers.terraform.hcl.syntax import Attribute, Block, Expression

# JSON does not tell a block from an object. These are the kinds of block, with their label counts.
_DECLARATIONS = {"resource": 2, "data": 2, "ephemeral": 2, "action": 2}
_BLOCKS = {
    "": _DECLARATIONS
    | dict.fromkeys(("variable", "output", "module", "provider", "check"), 1)
    | dict.fromkeys(("generate", "feature", "component", "deployment"), 1)
    | dict.fromkeys(("locals", "terraform", "include", "required_providers"), 0),
    "check": {"data": 2},
    "terraform": {"required_providers": 0, "backend": 1, "cloud": 0, "extra_arguments": 1},
}
_IN_RESOURCES = dict.fromkeys(("dynamic", "provisioner"), 1) | dict.fromkeys(
    ("content", "lifecycle", "identity", "config"), 0
)
_MAPS = {"tags", "for_each", "triggers", "body", "sensitive_body"}
_ARGUMENT = re.compile(r"[a-z][a-z0-9_]*|//")
_COMMENT = "//"


def parse(source: Source, *, variables: bool = False) -> Block:
    """In a file of `variables` every member is an attribute, and no string is a template."""
    document = jsonc.parse(source)
    if not isinstance(document.value, JsonObject):
        raise BadFile("a JSON object was expected")
    whole = Block("variables" if variables else "", [], Place(source, 0, 0))
    return _Converter(source).fill(whole, document.value, in_resource=False)


class _Converter:
    def __init__(self, source: Source) -> None:
        self._source = source

    def fill(self, block: Block, body: JsonObject, *, in_resource: bool) -> Block:
        kinds = _IN_RESOURCES if in_resource else _BLOCKS.get(block.kind, {})
        for name, value, place in self._members(body):
            if (name in kinds and _objects(value)) or (in_resource and _is_block(name, value)):
                inside = in_resource or name in _DECLARATIONS
                for labels, inner, at in self._labelled(value, kinds.get(name, 0), place):
                    if not block.kind:
                        at = Place(at.source, at.start, at.start + len([name, *labels][-1]) + 2)
                    block.blocks.append(
                        self.fill(Block(name, labels, at), inner, in_resource=inside)
                    )
                continue
            value_place = jsonc.value_place(self._source, body, name)
            if block.kind == "variable" and name == "type" and isinstance(value, str):
                expression = parse_template(f"${{{value}}}", value_place)
            else:
                literal = not in_resource and block.kind in ("variable", "variables")
                expression = self._expression(value, value_place, literal=literal)
            block.attributes[name] = Attribute(place, expression)
        return block

    def _labelled(
        self, value: Json, count: int, place: Place
    ) -> Iterator[tuple[list[str], JsonObject, Place]]:
        for body in _objects(value):
            if not count:
                yield [], body, place
                continue
            for label, inner, at in self._members(body):
                for labels, content, innermost in self._labelled(inner, count - 1, at):
                    yield [label, *labels], content, innermost

    def _members(self, body: JsonObject) -> Iterator[tuple[str, Json, Place]]:
        for name, value in body.items():
            if name != _COMMENT:
                yield name, value, jsonc.member_place(self._source, body, name)

    def _expression(self, value: Json, place: Place, *, literal: bool) -> Expression:
        if isinstance(value, JsonObject):
            return syntax.ObjectOf(
                [
                    (
                        self._expression(name, replace(at, computed=True), literal=literal),
                        self._expression(
                            member, jsonc.value_place(self._source, value, name), literal=literal
                        ),
                        at,
                    )
                    for name, member, at in self._members(value)
                ]
            )
        if isinstance(value, list):
            items = jsonc.items_of(self._source, value)
            return syntax.Sequence(
                [self._expression(v, at or place, literal=literal) for v, at in items]
            )
        if isinstance(value, str) and not literal:
            return parse_template(value, place)
        return syntax.Constant(written(value, place))


def _objects(value: Json) -> list[JsonObject]:
    candidates = value if isinstance(value, list) else [value]
    return [candidate for candidate in candidates if isinstance(candidate, JsonObject)]


def _is_block(name: str, value: Json) -> bool:
    """A map mistaken for a block does no harm: beneath a map, the catalog accepts every name."""
    bodies = _objects(value)
    if name in _MAPS or not bodies:
        return False
    return all(_ARGUMENT.fullmatch(key) for body in bodies for key in body)

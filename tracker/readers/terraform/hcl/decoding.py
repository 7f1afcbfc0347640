"""JSON and YAML text as values."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from tracker.readers import jsonc
from tracker.readers.base import BadFile
from tracker.readers.literals import plain, written
from tracker.readers.source import Place, Source
from tracker.readers.terraform.hcl.operations import Encoded, as_number, object_of
from tracker.readers.values import HOLE, UNKNOWN, Array, PartialString, Value

if TYPE_CHECKING:
    from tracker.readers.yaml_nodes import Node

_STRING_OR_HOLE = re.compile(rf'"[^"\\]*+(?:\\.[^"\\]*+)*+"?|{HOLE}+')
_YAML_FRACTION = re.compile(r"-?\d+\.\d+")
_YAML_FLAGS = {
    **dict.fromkeys(("y", "yes", "on"), True),
    **dict.fromkeys(("n", "no", "off"), False),
}


def decode_json(value: Value, embed: Callable[[str], Source] | None = None) -> Value:
    """Members get places if `embed` can say where in a file the text is."""
    if isinstance(value, Encoded):
        return value.value
    if isinstance(value, PartialString):
        value = _STRING_OR_HOLE.sub(lambda m: m[0] if m[0][0] == '"' else f'"{HOLE}"', value.text)
    if not isinstance(value, str):
        return UNKNOWN
    try:
        document, source = jsonc.parse(embed(value) if embed else value)
    except BadFile:
        return UNKNOWN

    def convert(item: jsonc.Json, place: Place | None) -> Value:
        if isinstance(item, list):
            return Array([convert(*pair) for pair in jsonc.items_of(source, item)])
        if isinstance(item, str) and HOLE in item:
            return PartialString(written(item, place) if place else item)
        if not isinstance(item, jsonc.JsonObject):
            return written(item, place) if place else item
        members = {key: convert(item[key], jsonc.value_place(source, item, key)) for key in item}
        places = {key: jsonc.member_place(source, item, key) for key in item if embed}
        others = [members.pop(key) for key in item if HOLE in key]
        return object_of(members, places, others)

    return convert(document, None)


def decode_yaml(value: Value) -> Value:
    from tracker.readers import yaml_nodes

    def convert(node: "Node") -> Value:
        if isinstance(node, yaml_nodes.Items):
            return Array([convert(item) for item in node.items])
        if isinstance(node, yaml_nodes.Fields):
            return object_of({key: convert(item) for key, (_, item) in node.entries.items()})
        if node.plain and _YAML_FRACTION.fullmatch(node.text):
            return as_number(node.text)
        return _YAML_FLAGS.get(node.text.lower(), node.value) if node.plain else node.text

    if not isinstance(value, str):
        return value.value if isinstance(value, Encoded) else UNKNOWN
    try:
        return next(map(convert, yaml_nodes.documents(plain(value))), None)
    except BadFile:
        return UNKNOWN

"""JSON and YAML text as values."""

import re
from typing import TYPE_CHECKING

from tracker.readers import jsonc
from tracker.readers.base import BadFile
from tracker.readers.terraform.hcl.operations import (
    HOLE,
    UNKNOWN,
    Encoded,
    Fields,
    Fragment,
    Items,
    Val,
    as_number,
)
from tracker.readers.terraform.hcl.syntax import Place

if TYPE_CHECKING:
    from tracker.readers.yaml_nodes import Node

_STRING_OR_HOLE = re.compile(rf'"[^"\\]*+(?:\\.[^"\\]*+)*+"?|{HOLE}+')
_YAML_FRACTION = re.compile(r"-?\d+\.\d+")
_YAML_FLAGS = {
    **dict.fromkeys(("y", "yes", "on"), True),
    **dict.fromkeys(("n", "no", "off"), False),
}


def decode_json(value: Val, start: Place | None = None) -> Val:
    """Keys get places if it is known where the text starts."""
    if isinstance(value, Encoded):
        return value.value
    if isinstance(value, Fragment):
        value = _STRING_OR_HOLE.sub(lambda m: m[0] if m[0][0] == '"' else f'"{HOLE}"', value.text)
    if not isinstance(value, str):
        return UNKNOWN
    try:
        document = jsonc.parse(value)
    except BadFile:
        return UNKNOWN

    def convert(item: jsonc.Json) -> Val:
        if isinstance(item, list):
            return Items([convert(inner) for inner in item])
        if not isinstance(item, jsonc.JsonObject):
            return Fragment(item) if isinstance(item, str) and HOLE in item else item
        places = {}
        if start:
            for key, offset in item.key_offsets.items():
                line, column = document.positions.at(offset)
                places[key] = start[0], start[1] + line - 1, start[2] + column - 1
        members = {key: convert(inner) for key, inner in item.items() if HOLE not in key}
        return Fields(members, places, [convert(item[key]) for key in item if HOLE in key])

    return convert(document.value)


def decode_yaml(value: Val) -> Val:
    from tracker.readers import yaml_nodes

    def convert(node: "Node") -> Val:
        if isinstance(node, yaml_nodes.Items):
            return Items([convert(item) for item in node.items])
        if isinstance(node, yaml_nodes.Fields):
            return Fields({key: convert(item) for key, (_, item) in node.entries.items()})
        if node.plain and _YAML_FRACTION.fullmatch(node.text):
            return as_number(node.text)
        return _YAML_FLAGS.get(node.text.lower(), node.value) if node.plain else node.text

    if not isinstance(value, str):
        return UNKNOWN
    try:
        return next(map(convert, yaml_nodes.documents(value)), None)
    except BadFile:
        return UNKNOWN

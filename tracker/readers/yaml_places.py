"""Giving YAML nodes their places in a file."""

import re
from typing import NamedTuple

from msgspec.structs import replace

from tracker.readers.literals import written
from tracker.readers.source import Place, Source
from tracker.readers.values import Value
from tracker.readers.yaml_nodes import Fields, Position, Text

_ANCHOR_OR_TAG = re.compile(r"(?:[&!]\S*\s+)+")


class YamlPlaces(NamedTuple):
    source: Source
    lines_above: int = 0
    """To add to the nodes' lines, where they were parsed from a part of the file."""

    def of(self, node: Text) -> Place:
        return self._place(node, node.end)

    def of_entry(self, fields: Fields, name: str) -> Place:
        """From the start of a key to the end of its value."""
        return self._place(fields.entries[name][0], fields.ends[name])

    def constant(self, node: Text) -> Value:
        place = self.of(node)
        if properties := _ANCHOR_OR_TAG.match(place.text):
            place = replace(place, start=place.start + properties.end())
        return written(node.value, place)

    def _place(self, first: Text, end: Position) -> Place:
        offset = self.source.offset
        start = offset(first.line + self.lines_above, first.column)
        stop = offset(end[0] + self.lines_above, end[1])
        # The text differs where it has escapes or is folded. The lines differ after U+2028, at
        # which only YAML starts a new one.
        verbatim = self.source.text.find(first.text, start, stop) >= 0
        return Place(self.source, start, stop, computed=not verbatim)

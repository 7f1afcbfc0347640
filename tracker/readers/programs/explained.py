"""Keeping track of the text that a program's usages explain, so that the rest can be listed."""

import re

from tree_sitter import Node

from tracker.readers.programs.texts import Text
from tracker.readers.source import Place

_REACH = 200


class Explained:
    def __init__(self) -> None:
        self._places: set[Place] = set()
        self.expressions: set[Node] = set()
        """Those that have been read as calls."""

    def add(self, found: Text, *read_at: Node) -> None:
        self.expressions.update(read_at)
        # Text that a reader adds, such as `?api-version=`, has the place of a whole call.
        pieces = {piece for each in (found, *found.sources()) for piece in each.pieces}
        self._places.update(place for text, place in pieces if text == place.text)

    def covers(self, offset: int) -> bool:
        return any(place.start <= offset < place.end for place in self._places)


def version_after(text: str, offset: int, version: str | None) -> int:
    """Where the date is that `named_versions` saw at an offset, which is that of its key."""
    found = version and re.compile(re.escape(version), re.I).search(text, offset, offset + _REACH)
    return found.start() if found else offset

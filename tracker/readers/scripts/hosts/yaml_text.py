"""The text of YAML scalars in any style, with each character traced to the file."""

import re
from collections.abc import Iterator

from tracker.readers.scripts.hosts.text import assembled, part, replaced
from tracker.readers.source import Place, Source
from tracker.readers.strings.assembled import Piece
from tracker.readers.yaml_nodes import Text
from tracker.readers.yaml_places import YamlPlaces

_OPENING = r"(?:[&!]\S*\s+)*+(?:([\"'])|[|>][^\n]*\n?)?"
# White space is folded, and other characters stay, so only these runs can differ from the value.
_RUNS = {
    None: r"(?P<space>[ \t\n]+)",
    "'": r"(?P<space>[ \t\n]+)|''",
    '"': r"(?P<space>(?:[ \t\n]|\\[nt \t\n])+)|\\(?:x..|u.{4}|U.{8}|.)",
}
_SPACE = re.compile(r"[ \t\n]*")


def scalar_text(source: Source, node: Text) -> Place:
    place = YamlPlaces(source).of(node)
    place = Place(source, place.start, place.end)
    opening = re.match(_OPENING, place.text)
    assert opening
    body = part(place, opening.end(), len(place.text) - bool(opening[1]))
    found = replaced(body, _differences(body.text, node.text, _RUNS[opening[1]]))
    return found if found.text == node.text else assembled([Piece(node.text, place)])


def _differences(raw: str, value: str, runs: str) -> Iterator[tuple[int, int, str]]:
    shift = 0
    for run in re.finditer(runs, raw):
        at = run.start() + shift
        space = _SPACE.match(value, at) if run["space"] else None
        text = space[0] if space else value[at : at + 1]
        shift += len(text) - len(run[0])
        if text != run[0]:
            yield *run.span(), text

"""The calls to Azure that a script makes."""

from collections.abc import Iterator

from tracker.model.usage import Observation
from tracker.readers.scripts.commands import Parsed, Script


def parse(script: Script) -> Parsed:
    return Parsed([], [], [])


def script_usages(script: Script, root: str) -> Iterator[Observation]:
    """Never raises BadFile, since a script that does not parse fails no check."""
    yield from ()

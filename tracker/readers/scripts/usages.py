"""The calls to Azure that a script makes."""

import re
from collections.abc import Iterator

from tracker.model.usage import Observation, SensitiveValue, Unresolved, Usage
from tracker.readers.scripts.az import az_usages, is_az
from tracker.readers.scripts.commands import ClientPins, Parsed, Script
from tracker.readers.scripts.requests import Request, usages_of_requests

UNPARSED = "part of a script that mentions Azure could not be parsed"

_MENTIONS_AZURE = r"(?i)(?<![\w./$-])az(?:\.cmd)? +[a-z]|\w-Az[A-Z]|management\.azure|api-version"


def parse(script: Script) -> Parsed:
    return Parsed([], [], [])


def script_usages(script: Script, root: str) -> Iterator[Observation]:
    """Never raises BadFile, since a script that does not parse fails no check."""
    has_settings = False
    for found in _observations(parse(script), script.pins, root):
        has_settings |= isinstance(found, Usage) and bool(found.settings)
        yield found
    if has_settings:
        yield SensitiveValue()


def _observations(parsed: Parsed, pins: ClientPins, root: str) -> Iterator[Observation]:
    requests: list[Request] = []
    for command in parsed.commands:
        if is_az(command):
            yield from az_usages(command, root, pins.get(("az", "")))
    yield from usages_of_requests(requests, parsed.strings, root)
    for place in parsed.unparsed:
        if re.search(_MENTIONS_AZURE, place.text):
            yield Unresolved(place.location(), UNPARSED)

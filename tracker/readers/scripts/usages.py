"""The calls to Azure that a script makes."""

import re
from collections.abc import Iterator

from tracker.model.usage import Observation, SensitiveValue, Unresolved, Usage
from tracker.readers.scripts.az import az_usages
from tracker.readers.scripts.az_requests import az_requests
from tracker.readers.scripts.commands import ClientPins, Parsed, Script, program_name
from tracker.readers.scripts.http_clients import http_requests, passed_strings, quoted_urls
from tracker.readers.scripts.pins.installs import installed_by
from tracker.readers.scripts.pins.versions import changed
from tracker.readers.scripts.requests import usages_of_requests
from tracker.readers.source import Place

UNPARSED = "part of a script that mentions Azure could not be parsed"

_MENTIONS_AZURE = (
    r"(?<![\w./$-])az(?:\.cmd)? +[a-z]|(?i:\w-Az[a-z]|management\.azure|/providers/microsoft\.)"
)
_MAY_BE_CMDLET = r"(?i)^[a-z]+-az|^(?:invoke-\w+|irm|iwr|curl|wget)$"
_MOST_NESTING = 4


def parse(script: Script, depth: int = 0) -> Parsed:
    """With the commands of the scripts that it passes to a shell of the other language."""
    parsed = _parse_one(script)
    for inner in parsed.scripts:
        if depth == _MOST_NESTING:
            parsed.unparsed.append(Place(inner.source, 0, len(inner.source.text)))
            continue
        found = parse(inner, depth + 1)
        parsed.commands.extend(c._replace(pins={**inner.pins, **c.pins}) for c in found.commands)
        parsed.strings.extend(found.strings)
        parsed.unparsed.extend(found.unparsed)
    return parsed


def script_usages(script: Script, root: str) -> Iterator[Observation]:
    """Never raises BadFile, since a script that does not parse fails no check."""
    holds_values = False
    parsed = parse(script)
    for found in _observations(parsed, changed(script.pins, installed_by(parsed.commands)), root):
        holds_values |= isinstance(found, Usage) and (bool(found.settings) or found.tool == "az")
        yield found
    if holds_values:
        yield SensitiveValue()


def _parse_one(script: Script) -> Parsed:
    if script.language == "shell":
        from tracker.readers.scripts.shell import evaluator

        return evaluator.parse(script)
    from tracker.readers.scripts.powershell.evaluator import parse as parse_powershell

    return parse_powershell(script)


def _observations(parsed: Parsed, pins: ClientPins, root: str) -> Iterator[Observation]:
    az = [command for command in parsed.commands if program_name(command.name) == "az"]
    yield from az_usages(az, pins, root)
    requests = [request for command in az for request in az_requests(command)]
    requests += (request for command in parsed.commands for request in http_requests(command))
    if any(re.search(_MAY_BE_CMDLET, command.name) for command in parsed.commands):
        from tracker.readers.scripts.powershell.cmdlets import cmdlet_usages
        from tracker.readers.scripts.powershell.requests import cmdlet_requests

        yield from cmdlet_usages(parsed.commands, pins, root)
        requests += (request for command in parsed.commands for request in cmdlet_requests(command))
    passed = [word for command in parsed.commands for word in passed_strings(command)]
    passed += (word for command in parsed.commands for word in quoted_urls(command, requests))
    yield from usages_of_requests(requests, [*parsed.strings, *passed], root)
    for place in dict.fromkeys(parsed.unparsed):
        if re.search(_MENTIONS_AZURE, re.sub(r"(?m)^\s*#.*", "", place.text)):
            yield Unresolved(place.location(), UNPARSED)

"""The calls to Azure that a script makes."""

import re
from collections.abc import Iterator

from tracker.model.usage import Observation, SensitiveValue, Unresolved, Usage
from tracker.readers.not_read.named_commands import ARM_URL, named_commands
from tracker.readers.not_read.signs import COMMAND
from tracker.readers.scripts.az import az_usages
from tracker.readers.scripts.az_requests import az_requests
from tracker.readers.scripts.commands import (
    ClientPins,
    Command,
    Language,
    Parsed,
    Script,
    program_name,
)
from tracker.readers.scripts.http_clients import http_requests, passed_strings, quoted_urls
from tracker.readers.scripts.pins.installs import installed_by, installed_packages
from tracker.readers.scripts.pins.versions import changed
from tracker.readers.scripts.requests import usages_of_requests
from tracker.readers.source import Place
from tracker.readers.strings import text_of
from tracker.readers.strings.traced import concatenate
from tracker.readers.strings.traced_source import TracedSource
from tracker.readers.values import HOLE, Value, options

UNPARSED = "part of a script that mentions Azure could not be parsed"

_MENTIONS_AZURE = (
    r"(?<![\w./$-])az(?:\.cmd)? +[a-z]|(?i:\w-Az[a-z]|management\.azure|/providers/microsoft\.)"
)
_MAY_BE_CMDLET = r"(?i)^[a-z]+-az|^(?:invoke-\w+|irm|iwr|curl|wget)$"
_SENDS_SCRIPTS = r"(?:az|kubectl)$|[a-z]+-az"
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


def script_arguments(line: str, place: Place, language: Language) -> dict[str, Value]:
    """The arguments that a host gives a script as one string, by their numbers."""
    if not line.strip(f"{HOLE} "):
        return {}
    source = TracedSource(concatenate(("run ", line)), place)
    commands = _parse_one(Script(source, language)).commands
    words = next((each.arguments for each in commands if each.name == "run"), ())
    return {str(number): word.value for number, word in enumerate(words, 1)}


def _parse_one(script: Script) -> Parsed:
    if script.language == "shell":
        from tracker.readers.scripts.shell import evaluator

        return evaluator.parse(script)
    from tracker.readers.scripts.powershell.evaluator import parse as parse_powershell

    return parse_powershell(script)


def _observations(parsed: Parsed, pins: ClientPins, root: str) -> Iterator[Observation]:
    az = [command for command in parsed.commands if program_name(command.name) == "az"]
    yield from az_usages(az, pins, root)
    yield from (each for command in parsed.commands for each in installed_packages(command, root))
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
    yield from dict.fromkeys(each for command in parsed.commands for each in _sent_away(command))
    for place in dict.fromkeys(parsed.unparsed):
        if re.search(_MENTIONS_AZURE, re.sub(r"(?m)^\s*#.*", "", place.text)):
            yield Unresolved(place.location(), UNPARSED)


def _sent_away(command: Command) -> Iterator[Unresolved]:
    """The commands in text that a VM or a cluster is given, as by `az vm run-command invoke`."""
    if re.match(_SENDS_SCRIPTS, program_name(command.name)):
        for word in filter(None, (*command.arguments, command.stdin)):
            texts = (text for text in map(text_of, options(word.value)) if " " in text)
            kinds = (kind for text in texts for _, kind in named_commands(text) if kind != ARM_URL)
            if kind := next(kinds, None):
                yield Unresolved(word.place.location(), COMMAND, kind, only_version=True)

"""Reading one source file."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from pkgutil import resolve_name

from tracker.model.arm import API_VERSION
from tracker.model.named_calls import describe_call, written_version
from tracker.model.spans import Span
from tracker.model.usage import Observation, SensitiveValue, Unresolved, Usage
from tracker.readers.not_read.named_commands import AZ_COMMAND, CMDLET
from tracker.readers.programs import forms
from tracker.readers.programs.clients import Clients
from tracker.readers.programs.code import Code
from tracker.readers.programs.commands import scripts_in
from tracker.readers.programs.evaluator import Evaluator
from tracker.readers.programs.explained import Explained, version_after
from tracker.readers.programs.purposes import is_only_text, purposes
from tracker.readers.programs.requests import Requests
from tracker.readers.programs.texts import Text
from tracker.readers.rest.requests import UNKNOWN_VERSION
from tracker.readers.scripts.commands import ClientPins
from tracker.readers.scripts.usages import script_usages
from tracker.readers.source import Source
from tracker.readers.syntax.nodes import errors, text_of

UNPARSED = "part of a program that runs az could not be parsed"

_LANGUAGES = {
    ".py": "python:PYTHON",
    ".go": "go:GO",
    **dict.fromkeys((".cs", ".csx"), "csharp:CSHARP"),
    **dict.fromkeys((".ts", ".mts", ".cts"), "typescript:TYPESCRIPT"),
    **dict.fromkeys((".tsx", ".js", ".mjs", ".cjs", ".jsx"), "typescript:WITH_JSX"),
}
_RUNS_AZ = r"""["'`]az["'` ]"""


class Program:
    """Raises BadFile or RecursionError if following its names would take too long."""

    def __init__(
        self, source: Source, root: str, pins: ClientPins, *, is_test: bool, is_mocked: bool
    ) -> None:
        self._code = code = Code(source, _language(source.path))
        self._explained = explained = Explained()
        evaluator = Evaluator(code)
        self._is_mocked = is_mocked
        found: list[Observation] = []
        in_commands: set[Text] = set()
        for script, (line, at, _) in scripts_in(evaluator, pins):
            explained.add(line, at)
            in_commands.update((line, *line.sources()))
            found += () if is_mocked else script_usages(script, root)
        clients = Clients(evaluator, explained, root)
        found += clients.observations(is_mocked=is_mocked)
        requests = Requests(evaluator, explained, root, is_test=is_test, is_mocked=is_mocked)
        found += requests.observations(in_commands, clients.calls)
        found = [*_without_guessed_pairs(found)]
        unparsed = (each for each in errors(code.root) if re.search(_RUNS_AZ, text_of(each)))
        found += (Unresolved(code.place(each).location(), UNPARSED) for each in unparsed)
        if any(isinstance(each, Usage) and each.settings for each in found):
            found.append(SensitiveValue())
        self.observations = list({_identity(each): each for each in reversed(found)}.values())[::-1]

    def explains(self, offset: int, detail: str) -> bool:
        """Whether a version, URL or command that a search of the text gives was read, or is no call."""
        code = self._code
        date = version_after(code.source.text, offset, written_version(detail))
        node = code.node_at(date)
        around = (node, *code.ancestors(node))
        string = next((each for each in around if type(code.form(each)) is forms.String), None)
        if not string:
            return "comment" in node.type
        if not self._explained.covers(date):
            return (self._is_mocked and detail in (AZ_COMMAND, CMDLET)) or is_only_text(
                code, string
            )
        if self._is_mocked or not API_VERSION.fullmatch(text_of(string)[1:-1]):
            return True
        # A constant may also go to a function of another file, for a call that was not read.
        others = purposes(code, string, self._explained.expressions)
        return not any(each.call for each in others)


def _without_guessed_pairs(found: Sequence[Observation]) -> Iterator[Observation]:
    """Where each of several types would meet each of several versions, what pairs them was not seen."""
    pairs: dict[Span | None, set[tuple[str | None, str]]] = defaultdict(set)
    for usage in found:
        if isinstance(usage, Usage) and usage.api_version:
            pairs[usage.location.span].add((usage.arm_type, usage.api_version))
    for each in found:
        if isinstance(each, Usage) and each.api_version:
            here = pairs[each.location.span]
            types, versions = (len(set(part)) for part in zip(*here, strict=True))
            if min(types, versions) > 1 and len(here) == types * versions:
                detail = describe_call(each.arm_type, None)
                yield Unresolved(each.location, UNKNOWN_VERSION, detail, only_version=True)
                continue
        yield each


def _identity(found: Observation) -> object:
    """Several ways through the code can lead to one call, or leave the same thing unknown."""
    if isinstance(found, Usage) and found.api_version:
        return found.location.line, found.resource, found.api_version, found.version_origin
    return (found.location.line, found.explanation) if isinstance(found, Unresolved) else found


def _language(file: Path) -> forms.Language:
    name = _LANGUAGES[file.suffix.lower()]
    language: forms.Language = resolve_name(f"tracker.readers.programs.languages.{name}")
    return language

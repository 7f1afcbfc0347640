"""The requests of curl, wget and armclient, and the URLs that other commands are given."""

import re
from collections.abc import Iterator, Sequence

from tracker.readers.scripts.bodies import json_in
from tracker.readers.scripts.commands import Command, Word, only_prints, program_name
from tracker.readers.scripts.requests import Request, version_among
from tracker.readers.source import Place
from tracker.readers.strings import literal, substring, text_of
from tracker.readers.strings.assembled import source_of
from tracker.readers.values import UNKNOWN, Value, options

_METHOD = ("-X", "--request", "--method")
_DATA = (
    *("-d", "--data", "--data-raw", "--data-binary", "--data-ascii", "--data-urlencode", "--json"),
    *("--body-data", "--body-file", "--post-data", "--post-file"),
)
_QUERY = "--url-query"
_NOT_THE_URL = ("-H", "--header", "-e", "--referer", "-o", "--output", "-w", "--write-out", "-T")
_WITH_VALUE = (*_METHOD, *_DATA, _QUERY, *_NOT_THE_URL)
_QUOTED_URL = r"""["']([^\s"'?]+\?[^\s"']*api-version=[^\s"'\\]*)\\?["']"""
_TAKES_TEXT = r"grep|^(?:sed|awk|jq|yq|test|git|rg|select-string|open|xdg-open)$"


def http_requests(command: Command) -> Iterator[Request]:
    name, arguments = program_name(command.name), command.arguments
    if name == "armclient" and len(arguments) > 1:
        body = json_in(arguments[2]) if len(arguments) > 2 else None
        yield Request(arguments[1], arguments[0].value, None, body, to_arm=True)
    # In Windows PowerShell both are also names of Invoke-WebRequest.
    elif name in ("curl", "wget") and "-uri" not in (text_of(w.value).lower() for w in arguments):
        given, urls = _split(arguments, is_curl=name == "curl")
        data = [word for option, word in given if option in _DATA]
        in_query = any(re.fullmatch(r"--get|-[a-zA-Z]*G[a-zA-Z]*", text_of(w.value)) for w in urls)
        query = [word for option, word in given if option == _QUERY] + (data if in_query else [])
        method = next((word.value for option, word in given if option in _METHOD), None)
        body = json_in(data[0]) if data else None
        for url in urls:
            yield Request(
                url, method or _implied_method(given, command), version_among(query), body
            )


def passed_strings(command: Command) -> Sequence[Word]:
    """The arguments of a command that may send a URL among them, such as the script's own function."""
    name = program_name(command.name)
    is_known = name in ("az", "curl", "wget", "armclient") or re.search(_TAKES_TEXT, name)
    return () if is_known or only_prints(name) else command.arguments


def quoted_urls(command: Command, requests: Sequence[Request]) -> Iterator[Word]:
    """The URLs inside what a command is given, as in a batch request or a heredoc for Python."""
    name = program_name(command.name)
    if only_prints(name) or re.search(_TAKES_TEXT, name):
        return
    for word in filter(None, (*command.arguments, command.stdin)):
        for value in options(word.value):
            if "api-version=" not in text_of(value):
                continue
            source = source_of([(value, word.place)])
            sent = {text_of(url) for request in requests for url in options(request.url.value)}
            for found in re.finditer(_QUOTED_URL, source.text):
                if found[1] not in sent:
                    place = Place(source, *found.span(1))
                    yield Word(literal(place), place)


def _split(
    arguments: Sequence[Word], *, is_curl: bool
) -> tuple[list[tuple[str, Word]], list[Word]]:
    """The options that matter with their values, and all other words."""
    given, others = [], []
    words = iter(arguments)
    for word in words:
        text = text_of(word.value)
        found = re.match(r"(--[\w-]+)=?", text)
        if is_curl and not found:  # Short options can be joined, as in `-sXPUT`.
            found = re.match(r"-[sSfLkivg]*([XdHeowT])", text)
        option = (found[1] if text.startswith("--") else f"-{found[1]}") if found else ""
        if not found or option not in _WITH_VALUE:
            others.append(word)
        elif found.end() < len(text):
            given.append((option, Word(substring(word.value, found.end()), word.place)))
        elif value := next(words, None):
            given.append((option, value))
    return given, others


def _implied_method(given: Sequence[tuple[str, Word]], command: Command) -> Value:
    """Data without a method is a POST, which declares no more than a GET does."""
    if any(option == "-T" for option, _ in given):
        return "put"
    return "get" if command.complete else UNKNOWN

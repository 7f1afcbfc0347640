"""The requests of a script as usages, each at the place where its URL is written whole."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from tracker.model.resource_ids import ARM_HOST
from tracker.model.usage import Observation
from tracker.readers.literals import Concatenation, marks_of
from tracker.readers.rest.requests import request_usages
from tracker.readers.rest.urls import parse_url
from tracker.readers.scripts.commands import Word
from tracker.readers.source import Place
from tracker.readers.strings import substring, text_of
from tracker.readers.values import UNKNOWN, Value, either, options

_CALLS_ARM = (
    rf"(?i){ARM_HOST}|/providers/microsoft\.|"
    r"get-access-token|Get-AzAccessToken|resourceManager(?:Url|Endpoint)?\b"
)


class Request(NamedTuple):
    url: Word
    method: Value = UNKNOWN
    version: Value = None
    """Where it is given apart from the URL."""
    body: Value = None
    to_arm: bool = False
    """The command sends it to ARM, unless the URL names another host."""


def usages_of_requests(
    requests: Sequence[Request], strings: Sequence[Word], root: str
) -> Iterator[Observation]:
    """`strings` are those that are assigned or passed on. Each that no request uses counts as one."""
    urls = [word for word in strings if any(parse_url(text) for text in _texts(word))]
    if not (requests or urls):
        return
    calls_arm = bool(re.search(_CALLS_ARM, (urls or [requests[0].url])[0].place.source.text))
    assigned: dict[object, Word] = {}
    for word in urls:
        for text in _texts(word):
            for mark in marks_of(text):
                assigned.setdefault(mark, word)
    used = {mark for word in urls for text in _texts(word) for mark in _marks_inside(text)}
    sent = [text for request in requests for text in _texts(request.url)]
    used.update(mark for text in sent for mark in (*marks_of(text), *_marks_inside(text)))
    unused = [
        Request(Word(option, word.place), UNKNOWN if _has_arm_host(option) else None)
        for word in urls
        for option in options(word.value)
        if not _is_used(text_of(option), used, sent)
    ]
    found: dict[Observation, None] = {}
    for request in (*requests, *unused):
        for url in options(request.url.value):
            observed = request_usages(
                url,
                _where_whole(text_of(url), assigned) or request.url.place,
                root,
                version=request.version,
                body=request.body,
                method=request.method,
                to_arm=request.to_arm or calls_arm,
            )
            found.update(dict.fromkeys(observed))
    yield from found


def version_among(parameters: Iterable[Word]) -> Value:
    """The API version in query parameters that are given as `name=value` or as JSON."""
    found = [
        substring(text, *named.span(1))
        for word in parameters
        for text in _texts(word)
        if (named := re.search(r"""(?i)(?<![\w-])api-version(?:=|["']: *["'])([^&"']*)""", text))
    ]
    return either(found) if found else None


def _where_whole(url: str, assigned: dict[object, Word]) -> Place | None:
    """The innermost of the assigned strings in a URL that already has its type and version."""
    whole = parse_url(url)
    if not whole or whole.version is None:
        return None
    place = None
    for text in (url, *_parts(url)):
        word = next((assigned[mark] for mark in marks_of(text) if mark in assigned), None)
        part = parse_url(text) if word else None
        if word and part and (part.arm_type, part.version) == (whole.arm_type, whole.version):
            place = word.place
    return place


def _is_used(text: str, used: set[Place | Concatenation], sent: Sequence[str]) -> bool:
    """A string that a function computed has no marks, and is told by its text."""
    marks = marks_of(text)
    return used.issuperset(marks) if marks else any(text in url for url in sent)


def _has_arm_host(value: Value) -> bool:
    url = parse_url(text_of(value))
    return bool(url and url.is_arm == "by host" and url.arm_type and "/" in url.arm_type)


def _texts(word: Word) -> Iterable[str]:
    return map(text_of, options(word.value))


def _marks_inside(text: str) -> Iterator[Place | Concatenation]:
    return (mark for part in _parts(text) for mark in marks_of(part))


def _parts(text: str) -> list[str]:
    """All the strings that one was joined from, outermost first."""
    found, seen = [text], set()
    for each in found:
        for mark in marks_of(each):
            if isinstance(mark, Concatenation) and mark not in seen:
                seen.add(mark)
                found += mark.parts
    return found[1:]

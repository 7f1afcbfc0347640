"""The requests of `az rest`, and of `az resource` where it names an API version."""

import re
from collections.abc import Iterator, Sequence

from tracker.model.resource_ids import ARM_HOST
from tracker.readers.scripts.az import Option, asks_for_help, split_arguments
from tracker.readers.scripts.bodies import json_in
from tracker.readers.scripts.commands import Command, Word
from tracker.readers.scripts.requests import Request, version_among
from tracker.readers.strings import joined, substring, text_of
from tracker.readers.values import HOLE, UNKNOWN, Field, Object, Value, options

_ARM_AUDIENCE = rf"(?i){ARM_HOST}|management\.core\.|{HOLE}"
# In Microsoft Graph's `$HOST/applications/$ID`, the last part is a name and holds no query.
_OPEN_END = rf"(?<![A-Za-z]/){HOLE}\Z"
_METHODS = {"create": "put", "update": "put", "patch": "patch"}


def az_requests(command: Command) -> Iterator[Request]:
    leading, given = split_arguments(command)
    if asks_for_help(given):
        return
    match [text_of(word.value) for word in leading]:
        case ["rest", *_]:
            yield from _rest(given, command)
        case ["resource", verb, *_]:
            yield from _resource(verb, given, command)


def _rest(given: Sequence[Option], command: Command) -> Iterator[Request]:
    audience = _words(given, "--resource")
    to_arm = not audience or bool(re.search(_ARM_AUDIENCE, text_of(audience[0].value)))
    version = version_among(_words(given, "--url-parameters", "--uri-parameters"))
    methods, bodies = _words(given, "--method", "-m"), _words(given, "--body", "-b")
    method = methods[0].value if methods else "get" if command.complete else UNKNOWN
    body = json_in(bodies[0]) if bodies else None
    urls = _words(given, "--url", "--uri", "-u")[:1] or [Word(UNKNOWN, command.place)]
    for url in options(urls[0].value):
        may_hide_version = version is None and re.search(_OPEN_END, text_of(url))
        hidden = UNKNOWN if may_hide_version else version
        yield Request(Word(url, urls[0].place), method, hidden, body, to_arm)


def _resource(verb: str, given: Sequence[Option], command: Command) -> Iterator[Request]:
    if not (versions := _words(given, "--api-version")):
        return
    method = UNKNOWN if verb == HOLE else _METHODS.get(verb, "get")
    ids = [word.value for word in _words(given, "--ids", "--id")] or list(_ids(given))
    for each in ids:
        yield Request(Word(each, command.place), method, versions[0].value, _body(given), True)


def _ids(given: Sequence[Option]) -> Iterator[Value]:
    """Ids for the types that `--namespace`, `--parent` and `--resource-type` name together."""
    namespaces, parents, types = (
        [word.value for word in _words(given, name)[:1]]
        for name in ("--namespace", "--parent", "--resource-type")
    )
    for full_type in options(types[0] if types else UNKNOWN):
        names = text_of(full_type).split("/")
        namespace = names.pop(0) if "." in names[0] else namespaces[0] if namespaces else UNKNOWN
        parent = [parents[0], "/"] if parents else []
        # A parent may be named in both places, and only the last type is the resource's own.
        path = "/name/".join(names[-1:] if parents else names)
        yield joined(["/providers/", namespace, "/", *parent, path, "/name"])


def _body(given: Sequence[Option]) -> Value:
    if properties := _words(given, "--properties", "-p"):
        body = json_in(properties[0])
        is_whole = any(option.name == "--is-full-object" for option in given)
        return body if is_whole else Object({"properties": Field("properties", body)})
    fields = {}
    for word in _words(given, "--set"):
        if found := re.match(r"([A-Za-z][\w.]*)=", text_of(word.value)):
            fields[found[1]] = Field(found[1], substring(word.value, found.end()), word.place)
    return Object(fields, open=True)


def _words(given: Sequence[Option], *names: str) -> list[Word]:
    return [word for option in given if option.name in names for word in option.values]

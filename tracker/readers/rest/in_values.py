"""The requests in a resource's properties, such as a Logic App's HTTP actions."""

import re
from collections.abc import Iterator

from tracker.model.usage import Observation
from tracker.readers import jsonc
from tracker.readers.arm.operations import from_json
from tracker.readers.base import BadFile
from tracker.readers.literals import written
from tracker.readers.rest.requests import request_usages
from tracker.readers.source import Place
from tracker.readers.strings import from_text, text_of
from tracker.readers.strings.traced import concatenate, cut, rewritten
from tracker.readers.strings.traced_source import TracedSource
from tracker.readers.values import HOLE, Array, Either, Field, Object, Value, either, options

_SIGN = "api-version"
_PROSE = frozenset(("description", "displayname", "display_name", "metadata", "tags"))
_TO_URL = ("uri", "url", "value")
"""Data Factory wraps an expression as a `value`."""
_URL = re.compile(rf"\s*(?:https?://|/|{HOLE})[^\s?]*(?:\?.*)?\s*")
# The expressions of Logic Apps and Data Factory, which are worked out when a workflow runs.
_INTERPOLATION = re.compile(r"@\{(?>(?:'[^']*'|[^{}']+)*)\}")
_CONCAT = re.compile(r"\s*@\{?concat\(")
_TOKEN = re.compile(r"'[^']*'|[(),]|[^'(),\s]+")
_UP_TO_HOLE = re.compile(rf'((?>(?:"(?>(?:[^"\\]+|\\.)*)"?|[^"{HOLE}]+)*))({HOLE}*)')


class Requests:
    """Finds the strings that are ARM URLs. One that only has a URL in it, as prose may, is no call."""

    def __init__(self, root: str, holder: Place) -> None:
        self._root = root
        self._visited: set[Value] = set()
        self.files = {holder.source.name: holder.source}
        """Those in which what was found is written."""

    def within(self, value: Value, place: Place, method: Value = None) -> Iterator[Observation]:
        """`method` is that of the request, if the value is its URL."""
        if isinstance(value, (Array, Either, Object)):
            if value not in self._visited:
                self._visited.add(value)
                yield from self._in_members(value, place, method)
        elif _SIGN in (text := text_of(value)):
            if text.lstrip().startswith(("{", "[")):
                yield from self.within(self._json(text, place), place)
            else:
                yield from request_usages(self._url(text, place), place, self._root, method=method)

    def _in_members(
        self, value: Array | Either | Object, place: Place, method: Value
    ) -> Iterator[Observation]:
        if not isinstance(value, Object):
            for item in value.items if isinstance(value, Array) else value.options:
                yield from self.within(item, place, method)
            return
        if "method" in value.fields:
            method = value.fields["method"].value
        for key, field in value.fields.items():
            if key.lower() not in _PROSE:
                if field.place:
                    self.files.setdefault(field.place.source.name, field.place.source)
                yield from self.within(
                    field.value, field.place or place, method if key in _TO_URL else None
                )
        uri, queries = value.fields.get("uri"), value.fields.get("queries")
        if uri and queries:
            yield from self._with_queries(uri, queries.value, uri.place or place, method)

    def _with_queries(
        self, uri: Field, queries: Value, place: Place, method: Value
    ) -> Iterator[Observation]:
        """An HTTP action of a Logic App may give its API version apart."""
        for each in options(queries):
            if isinstance(each, Object) and (given := each.fields.get(_SIGN)):
                url = either(self._url(text_of(one), place) for one in options(uri.value))
                version = either(_evaluated(text_of(one)) for one in options(given.value))
                yield from request_usages(url, place, self._root, version=version, method=method)

    def _url(self, text: str, place: Place) -> Value:
        text = text_of(_evaluated(text))
        if not _URL.fullmatch(text):
            return None
        source = self._traced(text, place)
        return from_text(written(source.text, Place(source, 0, len(source.text))))

    def _json(self, text: str, place: Place) -> Value:
        """Where a whole value is unknown, it is read as null."""
        whole = rewritten(
            text,
            _UP_TO_HOLE,
            lambda m: concatenate([cut(text, *m.span(1)), "null" if m[2] else ""]),
        )
        source = self._traced(whole, place)
        try:
            return from_json(jsonc.parse(source).value, source)
        except BadFile:
            return None

    def _traced(self, text: str, place: Place) -> TracedSource:
        source = TracedSource(text, place)
        self.files = source.files | self.files
        return source


def _evaluated(text: str) -> Value:
    """A workflow's string, with a hole for each part that is only known when it runs."""
    if call := _CONCAT.match(text):
        return from_text(concatenate(_arguments(text, call.end())))
    if "@{" not in text:
        return from_text(HOLE if text.startswith("@") else text)
    return from_text(rewritten(text, _INTERPOLATION, lambda _: HOLE))


def _arguments(text: str, start: int) -> Iterator[str]:
    depth = 0
    for token in _TOKEN.finditer(text, start):
        depth += (token[0] == "(") - (token[0] == ")")
        if depth < 0:
            return
        if depth == 0 and token[0][0] == "'":
            yield cut(text, token.start() + 1, token.end() - 1)
        elif depth == 0 and token[0][0].isalnum():
            yield HOLE

"""The requests of a `.http` or `.rest` file, as Visual Studio and its REST Client extension run them."""

import re
from collections.abc import Iterator

from tracker.model.named_calls import written_version
from tracker.model.usage import Observation
from tracker.readers.not_read.named_versions import calls_arm
from tracker.readers.programs.explained import Explained, version_after
from tracker.readers.programs.texts import Text, constant, is_another_service, join
from tracker.readers.rest.requests import request_usages
from tracker.readers.source import Place, Source
from tracker.readers.values import HOLE

_VARIABLE = r"(?m)^[ \t]*@([\w.-]+)[ \t]*=[ \t]*(\S(?:.*\S)?)"
_SEPARATOR = r"(?m)^###.*"
# After comments and variables comes the request's line, which indented lines or a query continue.
_REQUEST = (
    r"(?:\s*+(?:#|//|@).*+)*+\s*+(?:(?P<method>[A-Za-z]{3,7})[ \t]+)?"
    r"(?P<url>\S.*(?:\n(?:[ \t]*[?&]|[ \t]+/).*)*)"
)
_LINE = r"(?!HTTP/\d)(\S++(?:[ \t]++(?!HTTP/\d)\S++)*+).*"
_REFERENCE = r"\{\{%?([^{}]*)\}\}"
_DEEPEST_REFERENCE = 16


class HttpFile:
    def __init__(self, source: Source, root: str) -> None:
        self._source = source
        self._explained = Explained()
        self._variables: dict[str, list[Place]] = {}
        self._filled: dict[Place, Text] = {}
        for found in re.finditer(_VARIABLE, source.text):
            self._variables.setdefault(found[1], []).append(Place(source, *found.span(2)))
        self.observations = list(self._requests(root))

    def explains(self, offset: int, detail: str) -> bool:
        """Whether a version that `named_versions` gives is part of a request that has been read."""
        date = version_after(self._source.text, offset, written_version(detail))
        return self._explained.covers(date)

    def _requests(self, root: str) -> Iterator[Observation]:
        source, request = self._source, re.compile(_REQUEST)
        edges = [at for found in re.finditer(_SEPARATOR, source.text) for at in found.span()]
        to_arm = calls_arm(source.text)
        for start, end in zip([0, *edges[1::2]], [*edges[::2], len(source.text)], strict=True):
            if not (found := request.match(source.text, start, end)):
                continue
            lines = re.compile(_LINE).finditer(source.text, *found.span("url"))
            places = [Place(source, *line.span(1)) for line in lines]
            url = join([self._fill(place) for place in places])
            place, method = Place(source, *found.span("url")), found["method"] or "GET"
            calls = [*request_usages(url.as_value(), place, root, method=method, to_arm=to_arm)]
            if calls or is_another_service(url):
                self._explained.add(url)
            yield from calls

    def _fill(self, place: Place, depth: int = 0) -> Text:
        if place not in self._filled:
            whole, start = constant(place.text, place), 0
            parts = []
            for found in re.finditer(_REFERENCE, place.text):
                defined = (
                    self._variables.get(found[1].strip(), []) if depth < _DEEPEST_REFERENCE else []
                )
                above = [each for each in defined if each.start < place.start] or defined
                value = self._fill(above[-1], depth + 1) if above else constant(HOLE, place)
                parts += [whole.cut(start, found.start()), value]
                start = found.end()
            self._filled[place] = join([*parts, whole.cut(start)])
        return self._filled[place]

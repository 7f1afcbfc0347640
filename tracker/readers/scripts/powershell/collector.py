"""Collecting what a script runs and assigns."""

import re
from collections.abc import Iterator

from tracker.readers.literals import marks_of
from tracker.readers.scripts.commands import Command, Parsed, Script, Word
from tracker.readers.source import Place
from tracker.readers.strings import substring, text_of
from tracker.readers.strings.assembled import source_of
from tracker.readers.values import HOLE, Value, options

_LONGEST_URL = 4_000
_MAY_BE_URL = re.compile(r"(?i)/|api-version")
# As in the body of a request to ARM's `/batch`.
_URL_IN_JSON = re.compile(r"""(?i)url(["'])\s*:\s*\1(?P<url>(?:(?!\1).){1,4000})\1""")


class Collector:
    def __init__(self) -> None:
        self.unparsed: dict[Place, None] = {}
        self.commands: list[Command] = []
        """A function or a loop can run one command several times."""
        self._strings: list[Word] = []
        self._templates: set[object] = set()
        self._scripts: dict[tuple[str, Place], Script] = {}

    def shell_script(self, code: Value, place: Place) -> None:
        for each in options(code):
            if text_of(each).strip(HOLE):
                self._scripts[text_of(each), place] = Script(source_of([(each, place)]), "shell")

    def string(self, value: Value, place: Place) -> None:
        texts = list(map(text_of, options(value)))
        if any(len(text) < _LONGEST_URL and _MAY_BE_URL.search(text) for text in texts):
            self._strings.append(Word(value, place))
        for text in texts:
            for url in _URL_IN_JSON.finditer(text) if "api-version=" in text else ():
                inside = Place(source_of([(text, place)]), *url.span("url"))
                self._strings.append(Word(substring(text, *url.span("url")), inside))

    def template(self, value: Value) -> None:
        """A string that is filled in counts only as its result."""
        self._templates.update(_marks(value))

    def parsed(self) -> Parsed:
        commands = sorted(self.commands, key=lambda c: c.place.source.position(c.place.start))
        strings = [word for word in self._strings if self._templates.isdisjoint(_marks(word.value))]
        return Parsed(commands, strings, list(self.unparsed), list(self._scripts.values()))


def _marks(value: Value) -> Iterator[object]:
    for text in map(text_of, options(value)):
        yield from marks_of(text)

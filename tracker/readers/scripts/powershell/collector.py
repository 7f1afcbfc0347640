"""Collecting what a script runs and assigns. A function or a loop can run one command many times."""

from collections.abc import Iterator
from itertools import takewhile

from tracker.readers.choices import one_of, question_of
from tracker.readers.literals import Written
from tracker.readers.scripts.commands import Command, Parsed, Script, Word
from tracker.readers.scripts.powershell.operations import NAMES_A_CALL
from tracker.readers.source import Place
from tracker.readers.strings import source_of, text_of
from tracker.readers.values import HOLE, Value, either, options

_LONGEST_URL = 4_000


class Collector:
    def __init__(self) -> None:
        self.unparsed: dict[Place, None] = {}
        self._runs: dict[object, list[Command]] = {}
        self._strings: dict[Word, None] = {}
        self._templates: set[object] = set()
        self._scripts: dict[tuple[str, Place], Script] = {}

    def shell_script(self, code: Value, place: Place) -> None:
        for each in options(code):
            if text_of(each).strip(HOLE):
                self._scripts[text_of(each), place] = Script(source_of([(each, place)]), "shell")

    def command(self, command: Command) -> None:
        """Runs that differ only in their options' values become one command with alternatives."""
        texts = [tuple(map(text_of, options(word.value))) for word in command.arguments]
        leading = len(list(takewhile(lambda each: not each[0].startswith("-"), texts)))
        words = [
            each if n < leading or each[0][:1] == "-" or any(map(NAMES_A_CALL.search, each)) else ()
            for n, each in enumerate(texts)
        ]
        key = (command.place, command.name, command.complete, *words)
        self._runs.setdefault(key, []).append(command)

    def string(self, value: Value, place: Place) -> None:
        if any(0 < len(text_of(each).strip(HOLE)) < _LONGEST_URL for each in options(value)):
            self._strings.setdefault(Word(value, place))

    def template(self, value: Value) -> None:
        """A string that is filled in counts only as its result."""
        self._templates.update(_marks(value))

    def parsed(self) -> Parsed:
        commands = [_as_one(runs) for runs in self._runs.values()]
        commands.sort(key=lambda command: command.place.source.position(command.place.start))
        strings = [word for word in self._strings if self._templates.isdisjoint(_marks(word.value))]
        return Parsed(commands, strings, list(self.unparsed), list(self._scripts.values()))


def _marks(value: Value) -> Iterator[object]:
    for text in map(text_of, options(value)):
        yield from text.places if isinstance(text, Written) else ()


def _as_one(runs: list[Command]) -> Command:
    if len(runs) == 1:
        return runs[0]
    question = question_of(("runs", runs[0].place.start))
    arguments = [
        Word(
            one_of([(word.value, ((question, n),)) for n, word in enumerate(words)], either),
            words[0].place,
        )
        for words in zip(*(run.arguments for run in runs), strict=True)
    ]
    return runs[0]._replace(arguments=tuple(arguments))

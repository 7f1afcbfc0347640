"""The usages of the az CLI's commands, whichever shell runs them."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from tracker.model.releases import Pin
from tracker.model.usage import Observation, Unresolved, Usage
from tracker.readers.literals import written
from tracker.readers.scripts.commands import Command, Word
from tracker.readers.settings import Settings
from tracker.readers.source import Place
from tracker.readers.strings import substring, text_of
from tracker.readers.values import HOLE, Array, Value, either, options

UNKNOWN_COMMAND = "the az command is only known when the script runs"

_OPTION = r"(--?[A-Za-z][\w.-]*)(=|\Z)"
_NAME_WORD = r"[a-z][a-z0-9-]{0,59}"
_GLOBAL_FLAGS = ("--debug", "--verbose", "--only-show-errors")
_GLOBAL_OPTIONS = ("--output", "-o", "--query", "--subscription")
_MOST_NAMES = 32


class Option(NamedTuple):
    name: str
    values: list[Word]
    place: Place


def is_az(command: Command) -> bool:
    return bool(re.fullmatch(r"(?i)(?:.*[/\\])?az(?:\.cmd|\.exe|\.bat)?", command.name))


def split_arguments(command: Command) -> tuple[list[Word], list[Option]]:
    """Return the words before the command's first option, and its options."""
    words = list(command.arguments)
    while words and (first := text_of(words[0].value)) in _GLOBAL_FLAGS + _GLOBAL_OPTIONS:
        del words[: 1 if first in _GLOBAL_FLAGS else 2]
    leading: list[Word] = []
    found: list[Option] = []
    for word in words:
        matches = [re.match(_OPTION, text_of(each)) for each in options(word.value)]
        if not (match := matches[0]) or not all(m and m[0] == match[0] for m in matches):
            (found[-1].values if found else leading).append(word)
        elif match[2]:
            value = either(substring(each, match.end()) for each in options(word.value))
            found.append(Option(match[1], [Word(value, word.place)], word.place))
        else:
            found.append(Option(match[1], [], word.place))
    return leading, found


def asks_for_help(given: Sequence[Option]) -> bool:
    return any(option.name in ("--help", "-h") for option in given)


def az_usages(command: Command, root: str, pin: Pin | None) -> Iterator[Observation]:
    leading, given = split_arguments(command)
    if asks_for_help(given):
        return
    named = list(takewhile(_is_name, leading))
    names = ["az"]
    for word in named:
        names = [f"{name} {each}" for name in names for each in options(word.value)][:_MOST_NAMES]
    follows = text_of(leading[len(named)].value) if len(named) < len(leading) else ""
    cut_short = follows == HOLE or not (follows or given or command.complete)
    if cut_short or len(names) == _MOST_NAMES or (follows and len(named) < 2 and HOLE in follows):
        for name in names if named else ():
            yield _usage(name, command, given, root, pin, open_name=True)
        if not named:
            yield Unresolved(command.place.location("az"), UNKNOWN_COMMAND, only_version=True)
    elif named:
        yield from (_usage(name, command, given, root, pin) for name in names)


def _is_name(word: Word) -> bool:
    return all(re.fullmatch(_NAME_WORD, text_of(each)) for each in options(word.value))


def _usage(
    name: str,
    command: Command,
    given: Sequence[Option],
    root: str,
    pin: Pin | None,
    open_name: bool = False,
) -> Usage:
    settings = Settings()
    for option in given:
        end = option.values[-1].place if option.values else option.place
        place = option.place
        if end.source is place.source and place.end <= end.start <= place.end + 200:
            place = Place(place.source, place.start, end.end)
        settings.add_argument(option.name, _value(option), place)
    location = command.place.location("az")
    return Usage(
        "az",
        name,
        root,
        location,
        pin,
        settings=settings.finish(location),
        complete=command.complete and not open_name,
    )


def _value(option: Option) -> Value:
    if not option.values:
        return written(True, option.place)
    values = [word.value for word in option.values]
    return values[0] if len(values) == 1 else Array(values)

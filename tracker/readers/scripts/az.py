"""The usages of the az CLI's commands, whichever shell runs them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from tracker.model.az_reference import UP_TO_VERB
from tracker.model.releases import Pin
from tracker.model.usage import Location, Observation, Unresolved, Usage
from tracker.readers.base import BadFile
from tracker.readers.literals import written
from tracker.readers.scripts.commands import ClientPins, Command, Word
from tracker.readers.settings import Settings
from tracker.readers.source import Place
from tracker.readers.strings import substring, text_of
from tracker.readers.values import HOLE, UNKNOWN, Array, either, options

UNKNOWN_COMMAND = "the az command is only known when the script runs"

# A short option's value can follow it directly, as in `-otsv`.
_OPTION = r"(--[A-Za-z][\w.-]*(?![^=])|-[A-Za-z])(=|(?=\S+\Z)|\Z)"
_NAME_WORD = r"[a-z][a-z0-9-]{0,59}"
_GLOBAL_FLAGS = ("--debug", "--verbose", "--only-show-errors")
_GLOBAL_OPTIONS = ("--output", "-o", "--query", "--subscription")
_MOST_NAMES = 32
_MOST_RUNS = 200


class Option(NamedTuple):
    name: str
    values: list[Word]
    place: Place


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
        elif match[2] or match.end() < len(match.string):
            value = either(substring(each, match.end()) for each in options(word.value))
            found.append(Option(match[1], [Word(value, word.place)], word.place))
        else:
            found.append(Option(match[1], [], word.place))
    return leading, found


def asks_for_help(given: Sequence[Option]) -> bool:
    return any(option.name in ("--help", "-h") for option in given)


def az_usages(commands: Iterable[Command], pins: ClientPins, root: str) -> Iterator[Observation]:
    """A command that runs several times, as in a function, is one usage with a copy for each run."""
    runs: dict[tuple[Location, str, Pin | None], list[Settings]] = {}
    unknown: dict[Location, None] = {}
    for command in commands:
        leading, given = split_arguments(command)
        if asks_for_help(given):
            continue
        pin = {**pins, **command.pins}.get(("az", ""))
        names, is_whole = _names(leading, ends=bool(given) or command.complete)
        if not (names or is_whole):
            unknown[command.place.location("az")] = None
        for name in names:
            location = command.place.location(_address(name))
            copies = runs.setdefault((location, name, pin), [])
            if len(copies) < _MOST_RUNS:
                copies.append(_settings(given))
                copies[-1].complete = is_whole and command.complete and not _has_loose_word(given)
            else:
                copies[-1].complete = False
    for (location, name, pin), (settings, *copies) in runs.items():
        for copy in copies:
            settings.add_copy(copy)
        found = settings.finish(location)
        yield Usage("az", name, root, location, pin, settings=found, complete=settings.complete)
    yield from (Unresolved(location, UNKNOWN_COMMAND) for location in unknown)


def _names(leading: Sequence[Word], *, ends: bool) -> tuple[list[str], bool]:
    """The names that a command may have, and whether no unknown word may continue them."""
    names = [""]
    for word in leading:
        texts = [text_of(each) for each in options(word.value)]
        known = [text for text in texts if re.fullmatch(_NAME_WORD, text)]
        longer = [f"{name} {text}" for name in names for text in known]
        if len(known) < len(texts) or len(longer) > _MOST_NAMES:
            ends = not any(re.fullmatch(f"[a-z0-9{HOLE}-]+", text) for text in texts)
            break
        names = longer
    return [f"az{name}" for name in names if name], ends


def _address(name: str) -> str:
    """A positional argument may be a secret, so with no common verb only the group is kept."""
    found = re.match(UP_TO_VERB, name)
    return found[0] if found else " ".join(name.split()[:2])


def _has_loose_word(given: Sequence[Option]) -> bool:
    """An unknown word after an option's value may be more options."""
    return any(UNKNOWN in options(word.value) for each in given for word in each.values[1:])


def _settings(given: Sequence[Option]) -> Settings:
    settings = Settings()
    last = {option.name: option for option in given}
    for option in given:
        name, words, place = option
        # Of an option that is given twice the last counts, but `--set a=b` and the like add up.
        if last[name] is not option and not any("=" in text_of(word.value) for word in words):
            continue
        values = [word.value for word in words] or [written(True, place)]
        end = words[-1].place if words else place
        is_beside = end.source is place.source and place.end <= end.start <= place.end + 200
        whole = Place(place.source, place.start, end.end) if is_beside else place
        try:
            settings.add_argument(name, values[0] if len(values) == 1 else Array(values), whole)
        except BadFile:
            settings.add_argument(name, UNKNOWN, whole)
    return settings

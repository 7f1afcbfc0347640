"""Matching a command's words to its parameters."""

import re
from collections.abc import Container, Sequence
from typing import NamedTuple

from tracker.readers.literals import written
from tracker.readers.scripts.commands import Word
from tracker.readers.source import Place
from tracker.readers.values import Value

_NAME = re.compile(r"-[A-Za-z_]\w*")


class Parameter(NamedTuple):
    name: str
    """As it is written, with its dash."""
    word: Word
    place: Place
    """From its name to the end of its value."""


class Parameters:
    def __init__(self, words: Sequence[Word], switches: Container[str] = ()) -> None:
        """Any name takes the value after it, apart from the `switches`, which are in lower case."""
        self.named: list[Parameter] = []
        self.positional: list[Word] = []
        is_waiting = False
        for word in words:
            if isinstance(word.value, str) and _NAME.fullmatch(word.value):
                flag = Word(written(True, word.place), word.place)
                self.named.append(Parameter(str(word.value), flag, word.place))
                is_waiting = word.value[1:].lower() not in switches or _has_value(word.place)
            elif is_waiting:
                name, _, place = self.named[-1]
                end = max(place.end, word.place.end if word.place.source is place.source else 0)
                self.named[-1] = Parameter(name, word, Place(place.source, place.start, end))
                is_waiting = False
            else:
                self.positional.append(word)

    def word(self, *names: str, position: int | None = None) -> Word | None:
        """A name may be cut short, down to what is before any `|` in it."""
        for name in map(str.lower, names):
            shortest, whole = name.partition("|")[0], name.replace("|", "")
            for each in self.named:
                given = each.name[1:].lower()
                if given.startswith(shortest) and whole.startswith(given):
                    return each.word
        if position is not None and position < len(self.positional):
            return self.positional[position]
        return None

    def value(self, *names: str, position: int | None = None) -> Value:
        word = self.word(*names, position=position)
        return word.value if word else None


def _has_value(name: Place) -> bool:
    """As in `-Force:$false`, and in a splatted hashtable."""
    return name.source.text.startswith(":", name.end) or "=" in name.text or "," in name.text

"""Bounding the time and memory that one root may take."""

from tracker.model.usage import Unresolved
from tracker.readers.base import MAX_EXPANSION, BadFile
from tracker.readers.source import Place
from tracker.readers.terraform.hcl.operations import Encoded, size_of, too_large
from tracker.readers.values import Array, Compound, Either, Object, PartialString, Value, measure

# What each kind of work counts for, so that the limit is a few seconds whichever kind reaches it.
_PER_TURN = 2
_VALUES_PER_UNIT = 4
_CHARACTERS_PER_UNIT = 256


class Limits:
    """Counts a root's work. Past the limit, only work too small to count is allowed, so the rest is read."""

    def __init__(self, most: int | None = None) -> None:
        self.refusals: dict[str, Place] = {}
        """The first place of each cause."""
        self._most = self._left = most or MAX_EXPANSION

    def loop(self, turns: int) -> None:
        self._spend(turns * _PER_TURN)

    def walk(self, value: Value) -> None:
        """Count the work of going through all of a value."""
        if isinstance(value, Compound):
            self._spend(measure(value)[0] // _VALUES_PER_UNIT)
        elif isinstance(value, Encoded):
            self.walk(value.value)
        else:
            self.make(value)

    def make(self, value: Value) -> None:
        """Count the work of making a value, whose members are shared with older ones."""
        if isinstance(value, str):
            self._spend(len(value) // _CHARACTERS_PER_UNIT)
        elif isinstance(value, PartialString):
            self.make(value.text)
        elif isinstance(value, (Object, Array)):
            self._spend(size_of(value) // _VALUES_PER_UNIT**2)
        elif isinstance(value, Either):
            for option in value.options:
                self.make(option)

    def refuse(self, place: Place, error: BadFile | RecursionError) -> None:
        cause = error.cause if isinstance(error, BadFile) else "it is nested too deeply"
        self.refusals.setdefault(cause, place)

    def unresolved(self) -> list[Unresolved]:
        return [
            Unresolved(place.location(), "file could not be worked out", cause, broken=True)
            for cause, place in self.refusals.items()
        ]

    def _spend(self, amount: int) -> None:
        self._left -= amount
        if amount > 0 > self._left:
            raise too_large(self._most)

"""Bounding the time and memory that one root may take."""

from tracker.readers.base import MAX_EXPANSION, BadFile
from tracker.readers.terraform.hcl.operations import (
    Either,
    Encoded,
    Fields,
    Fragment,
    Items,
    Val,
    too_large,
)
from tracker.readers.terraform.hcl.syntax import Place

# What each kind of work counts for, so that the limit is a few seconds whichever kind reaches it.
_PER_TURN = 2
_VALUES_PER_UNIT = 4
_CHARACTERS_PER_UNIT = 256


class Limits:
    """Once all is spent, small work still goes ahead, so that the rest of the root is read."""

    def __init__(self) -> None:
        self.refusals: dict[str, Place] = {}
        """The first place of each cause."""
        self._left = MAX_EXPANSION

    def loop(self, turns: int) -> None:
        self._spend(turns * _PER_TURN)

    def walk(self, value: Val) -> None:
        """For going through all of a value."""
        if isinstance(value, (Either, Fields, Items)):
            self._spend(value.size // _VALUES_PER_UNIT)
        elif isinstance(value, Encoded):
            self.walk(value.value)
        else:
            self.make(value)

    def make(self, value: Val) -> None:
        """For a new value, whose members are shared with older ones."""
        if isinstance(value, str):
            self._spend(len(value) // _CHARACTERS_PER_UNIT)
        elif isinstance(value, Fragment):
            self.make(value.text)
        elif isinstance(value, (Fields, Items)):
            self._spend(len(value.members) // _VALUES_PER_UNIT**2)
        elif isinstance(value, Either):
            for option in value.options:
                self.make(option)

    def refuse(self, place: Place, error: BadFile | RecursionError) -> None:
        cause = error.cause if isinstance(error, BadFile) else "it is nested too deeply"
        self.refusals.setdefault(cause, place)

    def _spend(self, amount: int) -> None:
        self._left -= amount
        if amount > 0 > self._left:
            raise too_large()

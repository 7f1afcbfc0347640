"""One deployment of one template, and which of its declarations are in use."""

from collections.abc import Callable, Iterable
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from tracker.model.usage import Location
from tracker.readers.arm.evaluate import Scope
from tracker.readers.arm.operations import truth
from tracker.readers.arm.syntax import Declaration, Guard, Repeat
from tracker.readers.source import Place
from tracker.readers.values import Value

Expression = Callable[[Scope], Value]
"""Something to work out in either scope of a frame."""


class Frame(NamedTuple):
    """In the `usual` scope parameters keep their defaults; in `possible` they may be anything.

    Code is on if it deploys in `usual`, and optional if it does only in `possible`. The two are one
    object where optional code is not looked for.
    """

    usual: Scope
    possible: Scope
    location: Location
    """The declaration that led here. The addresses inside it start with its address."""
    chain: tuple[Path | None, ...] = ()
    """The templates that led here; None for a nested one."""
    owned: bool = True
    optional: bool = False
    remediation: bool = False

    def enter(self, declared: Declaration, separator: str = ".") -> "list[Frame]":
        """The frames in which a declaration may deploy. As a rule, one stands for all of a loop."""
        repeat = declared.repeat
        passes = self._passes(repeat) if repeat and declared.varies_offering else []
        frames = [one._enter(declared, None, separator) for one in passes]
        return [one for one in frames or [self._enter(declared, repeat, separator)] if one]

    def _passes(self, repeat: Repeat) -> "list[Frame]":
        """A frame for each pass of a loop, if it has several and they are known."""
        usual, exact = self.usual.passes(repeat)
        if not exact or len(usual) < 2:
            return []
        possible = usual if self.possible is self.usual else self.possible.passes(repeat)[0]
        frames = [self._replace(usual=a, possible=b) for a, b in zip(usual, cycle(possible))]
        return frames + [
            self._replace(usual=self.usual.in_passes_of(one), possible=one, optional=True)
            for one in possible[len(usual) :]
        ]

    def _enter(
        self, declared: Declaration, repeat: Repeat | None, separator: str
    ) -> "Frame | None":
        condition = declared.condition
        usual = self.usual.enter(repeat, condition)
        if self.possible is self.usual:
            possible = usual
        elif usual and not repeat:
            possible = self.possible
        else:
            possible = self.possible.enter(repeat, condition) or usual
        if possible is None:
            return None
        address = separator.join(filter(None, (self.location.address, declared.symbol)))
        return Frame(
            usual or self.usual.in_passes_of(possible),
            possible,
            self.locate(declared.place, address),
            self.chain,
            declared.place.source.owned if declared.place else self.owned,
            self.optional or usual is None,
            self.remediation,
        )

    def under(self, guards: Iterable[Guard]) -> "Frame | None":
        """The frame of a part of an expression. None if that part is never evaluated."""
        frame = self
        for guard in guards:
            if truth(self.usual.evaluate(guard.condition)) is (not guard.holds):
                if truth(self.possible.evaluate(guard.condition)) is (not guard.holds):
                    return None
                frame = self.as_optional()
        return frame

    def as_optional(self) -> "Frame":
        return self._replace(optional=True)

    def locate(self, place: Place | None, address: str) -> Location:
        """What was computed has no place of its own, and is shown at the declaration around it."""
        return place.location(address) if place else replace(self.location, address=address)

"""One deployment of one template, and which of its declarations are in use."""

from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from tracker.model.usage import Location
from tracker.readers.arm.evaluate import Scope
from tracker.readers.arm.syntax import Declaration
from tracker.readers.source import Place


class Frame(NamedTuple):
    """Whoever deploys a root may override its defaults, so a default never hides a resource.

    That takes two scopes. Values come from `usual`, where the root's defaults hold. A declaration
    is skipped only if it is switched off in `possible` too, where they are unknown.
    """

    usual: Scope
    possible: Scope
    location: Location
    """The declaration that led here. The addresses inside it start with its address."""
    chain: tuple[Path | None, ...] = ()
    """The templates that led here; None for a nested one."""
    owned: bool = True

    def enter(self, declared: Declaration, separator: str = ".") -> "Frame | None":
        repeat, condition = declared.repeat, declared.condition
        usual = self.usual.enter(repeat, condition)
        possible = self.possible if usual and not repeat else self.possible.enter(repeat, condition)
        if usual is None:
            if possible is None:
                return None
            names = (repeat.item, repeat.index) if repeat else ()
            usual = self.usual.enter(repeat, True) or self.usual.bind(names, ())
        address = separator.join(filter(None, (self.location.address, declared.symbol)))
        location = self.locate(declared.place, address)
        owned = declared.place.source.owned if declared.place else self.owned
        return Frame(usual, possible or usual, location, self.chain, owned)

    def locate(self, place: Place | None, address: str) -> Location:
        """What was computed has no place of its own, and is shown at the declaration around it."""
        return place.location(address) if place else replace(self.location, address=address)

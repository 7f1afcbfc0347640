"""One deployment of one template, and which of its declarations are in use."""

from pathlib import Path
from typing import NamedTuple

from tracker.model.usage import Location
from tracker.readers.arm.evaluate import Scope
from tracker.readers.arm.syntax import Declaration
from tracker.readers.deployments.settings import locate


class Frame(NamedTuple):
    """Whoever deploys a root may override its defaults, so a default never hides a resource.

    That takes two scopes. Values come from `usual`, where the root's defaults hold. A declaration
    is dead only if it is so in `possible` too, where they are unknown.
    """

    usual: Scope
    possible: Scope
    location: Location
    """Of the declaration that led here. Its address is the start of those within."""
    chain: tuple[Path | None, ...] = ()
    """The templates that led here; None for a nested one."""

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
        location = locate(declared.source, declared.offset, self.location, address)
        return Frame(usual, possible or usual, location, self.chain)

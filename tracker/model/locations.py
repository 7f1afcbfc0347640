"""A place in a team's files."""

from functools import total_ordering
from typing import Literal

from tracker.model.spans import ComparedByKey, Span

Activation = Literal["on", "optional", "off"]
"""Whether code takes effect.

on: it does, or may.
optional: it is off only because an input was left at its default.
off: a written value or `null` switches it off, but Terraform validates it all the same.
"""
Position = tuple[str, int, int]
"""A file, a line and a column."""


@total_ordering
class Location(ComparedByKey, frozen=True):
    file: str
    """As shown to the user: relative, with forward slashes."""
    line: int = 1
    column: int = 1
    address: str = ""
    """The declaration's name, through its module chain."""
    span: Span | None = None
    """The text that starts here, if known: a declaration's header, or a setting's name and value."""
    via: "Location | None" = None
    """In a downloaded module, the team's own line: the input that carries the value, or the call."""
    activation: Activation = "on"
    """Among the locations of a finding, whether the code here takes effect."""

    @classmethod
    def of(cls, span: Span, address: str = "") -> "Location":
        return cls(span.file, span.line, span.column, address, span)

    @property
    def position(self) -> Position:
        """The place without its address, which differs for each call of a module."""
        return self.file, self.line, self.column

    @property
    def own(self) -> "Location":
        """The team's own line: this one, or in a downloaded module the one that leads here."""
        return self.via or self

    @property
    def optional(self) -> bool:
        return self.activation == "optional"

    @property
    def switched_off(self) -> bool:
        return self.activation == "off"

    def key(self) -> tuple[str, int, int, str]:
        return self.file, self.line, self.column, self.address

    def __lt__(self, other: "Location") -> bool:
        """The team's own lines come first."""
        return (self.via is not None, self.key()) < (other.via is not None, other.key())

"""A waiver as it is written, in the config or in a comment, and the names that it can go by."""

from datetime import date

from tracker.errors import did_you_mean
from tracker.model.base import Value
from tracker.model.rulebook import RULEBOOK
from tracker.model.usage import Location

UNRESOLVED = "unresolved"
_RULES = (*RULEBOOK, UNRESOLVED)


class WaiverTerms(Value, frozen=True):
    """A waiver, which covers what matches all the selectors it gives: `id`, `rule`, `resource`, `file`."""

    reason: str
    owner: str
    expires: date
    """The waiver holds through this day."""
    id: str | None = None
    rule: str | None = None
    resource: str | None = None
    file: str | None = None
    retires: date | None = None
    """The owner accepts this retirement date. The announcement of an earlier one ends the waiver."""

    def __post_init__(self) -> None:
        if not (self.reason and self.owner):
            raise ValueError("a waiver needs a reason and an owner")
        if not (self.id or self.rule):
            raise ValueError("a waiver needs the id of a finding, or a rule")
        if self.rule and self.rule.lower() not in _RULES:
            hint = did_you_mean(self.rule, _RULES, 1) or f" The rules are {', '.join(_RULES)}."
            raise ValueError(f"rule: there is no such rule.{hint}")


class FormerName(Value, frozen=True):
    """What a waived place was called before it moved. The config's waivers may still use it."""

    now: str
    """The `place_name` of the place today."""
    location: Location
    id: str | None = None
    """The id that its finding had."""


def place_name(at: Location) -> str:
    """Return a name for a location that stays the same when its line moves."""
    return f"{at.file}|{at.address}"

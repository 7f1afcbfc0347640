"""Announced ends of API versions and features, and the news around them."""

from collections.abc import Iterable
from datetime import date
from typing import Literal

from tracker.model.arm import listed_or_before, within
from tracker.model.base import Fact, Value
from tracker.support.dates import Precision as Precision

Attestation = Literal["official", "reported", "inferred"]
"""Microsoft's own page or feed; a notice quoted by someone else; or our reading of a related one."""


class Deadline(Value, frozen=True):
    """What was said about an end, from one day on."""

    known_on: date
    retires_on: date | None = None
    """None where the end is announced without a date. A month-only date is its first day."""
    precision: Precision = "day"
    withdrawn: bool = False


def deadline_as_of(deadlines: Iterable[Deadline], day: date) -> Deadline | None:
    """The latest word by that day, which may be a withdrawal."""
    known = [deadline for deadline in deadlines if deadline.known_on <= day]
    return max(reversed(known), key=lambda deadline: deadline.known_on, default=None)


def show_date(day: date, precision: Precision | None) -> str:
    return f"{day:%B %Y}" if precision == "month" else day.isoformat()


class ApiRetirement(Fact, frozen=True):
    collection = "api_retirement"

    scopes: tuple[str, ...]
    """Namespaces or types; child types are included."""
    deadlines: tuple[Deadline, ...]
    """Oldest first."""
    url: str
    versions: tuple[str, ...] = ()
    before: str | None = None
    """A floor: every version dated before this one."""
    caveat: str | None = None
    """What to mind when moving off it, in our own words."""
    attested: Attestation = "official"
    rank: int = 1
    """Among sources that disagree the highest wins, then the most recent word.

    0 is a cross-service list, 1 the service's own word, 2 the user's config.
    """

    @property
    def key(self) -> str:
        return self.scopes[0]

    def covers(self, arm_type: str, api_version: str) -> bool:
        in_scope = any(within(arm_type, scope) for scope in self.scopes)
        return in_scope and listed_or_before(api_version, self.versions, self.before)


class Lifespan(Fact, frozen=True):
    """How long a service says its own previews last."""

    collection = "lifespan"

    scopes: tuple[str, ...]
    counted_from: Literal["name", "successor"]
    """The date in the version's name, or the day a newer version came out."""
    url: str
    known_on: date
    years: int = 0
    days: int = 0
    since: str | None = None
    """The first version that the policy covers."""

    @property
    def key(self) -> str:
        return self.scopes[0]


class Condition(Value, frozen=True):
    """A test of one ARM property that can be decided from code. Letter case is ignored."""

    property: str
    test: Literal["is", "starts-with", "matches", "set"] = "is"
    """`matches` takes regular expressions for the whole value; `set` is anything but false."""
    values: tuple[str, ...] = ()


class FeatureRetirement(Fact, frozen=True):
    collection = "feature_retirement"

    id: str
    name: str
    """A short name, such as `kubenet networking`."""
    arm_type: str
    deadlines: tuple[Deadline, ...]
    url: str
    conditions: tuple[Condition, ...] = ()
    """All must hold, and the first is the cause. With none, the type and its children retire."""
    unless: tuple[Condition, ...] = ()
    """Raises nothing where any of these holds, or cannot be decided."""
    no_new_use_on: date | None = None
    remedy: str | None = None
    """In our own words."""
    attested: Attestation = "official"
    rank: int = 1
    """As for `ApiRetirement`."""

    @property
    def key(self) -> str:
        return self.arm_type


class Post(Fact, frozen=True):
    """A piece of news. It may affect a team, and is never a finding."""

    collection = "post"

    id: str
    kind: Literal["retirement", "preview", "ga"]
    title: str
    url: str
    posted_on: date
    products: tuple[str, ...] = ()
    scopes: tuple[str, ...] = ()
    """The namespaces or types that it is about, as far as they are known."""
    effective_on: date | None = None
    precision: Precision = "day"

    @property
    def key(self) -> str:
        return self.id

    def without_prose(self) -> None:
        return None

"""The results of `changes`, `affected` and `status`."""

from datetime import date
from pathlib import Path
from typing import Literal

from tracker.model.arm import listed_or_before, namespace_of, within
from tracker.model.base import Value
from tracker.model.findings import Fix
from tracker.model.report import Freshness, SourceState
from tracker.model.resources import Change
from tracker.model.retirements import Post
from tracker.model.usage import Location, Unresolved


class Switch(Value, frozen=True):
    arm_type: str
    before: tuple[str, ...]
    after: tuple[str, ...]
    """API versions; empty where the type is not called."""
    side: bool
    warning: str | None = None
    """The announced end of a version that the upgrade lands on."""


class Break(Value, frozen=True):
    kind: Literal["resource", "argument", "value", "required"]
    name: str
    value: str | None
    successor: str | None
    edit: str
    locations: tuple[Location, ...] = ()


class ResourceDelta(Value, frozen=True):
    resource: str
    switches: tuple[Switch, ...] = ()
    breaks: tuple[Break, ...] = ()
    deprecated: tuple[str, ...] = ()
    """What is newly marked so: arguments, or the resource itself."""
    entries: tuple[Change, ...] = ()


class Upgrade(Value, frozen=True):
    tool: str
    before: str
    after: str
    resources: tuple[ResourceDelta, ...]
    unchanged: tuple[str, ...] = ()
    """The resources in use about which there is nothing to say."""
    unresolved: tuple[Unresolved, ...] = ()
    incomplete: str | None = None
    """As for `Report`."""


class Retiring(Value, frozen=True):
    """What a notice is about."""

    versions: tuple[str, ...] = ()
    before: str | None = None
    scopes: tuple[str, ...] = ()
    """Empty where the service could not be told, so that every service counts."""

    def concerns(self, arm_type: str) -> bool:
        return not self.scopes or any(
            # Where only a call's namespace is known, any type in it may be meant.
            within(arm_type, scope) or namespace_of(scope) == arm_type.lower()
            for scope in self.scopes
        )

    def covers(self, arm_type: str, api_version: str) -> bool:
        return self.concerns(arm_type) and listed_or_before(api_version, self.versions, self.before)


class Hit(Value, frozen=True):
    team: str | None
    tool: str
    release: str | None
    assumed: bool
    resource: str
    arm_type: str
    api_version: str
    locations: tuple[Location, ...]
    fix: Fix


class Caller(Value, frozen=True):
    """Someone whom the activity log shows using a version."""

    caller: str
    application: str | None
    addresses: tuple[str, ...]
    arm_type: str
    api_version: str
    retires_on: date | None
    calls: int
    last_seen: str | None


class Impact(Value, frozen=True):
    retiring: Retiring
    hits: tuple[Hit, ...] = ()
    callers: tuple[Caller, ...] = ()
    unresolved: tuple[Unresolved, ...] = ()

    @property
    def answer(self) -> Literal["yes", "no", "cannot tell"]:
        if self.callers or any(not hit.assumed for hit in self.hits):
            return "yes"
        return "cannot tell" if self.unresolved or self.hits else "no"


class Status(Value, frozen=True):
    database: Path
    as_of: date
    sources: list[tuple[Freshness, SourceState]]
    uncovered: list[Post]
    """Retirement posts that no notice covers."""

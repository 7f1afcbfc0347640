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
    """An ARM type that a resource calls at different API versions after an upgrade."""

    arm_type: str
    before: tuple[str, ...]
    after: tuple[str, ...]
    """`before` and `after` are API versions, and empty where the type is not called."""
    side: bool
    warning: str | None = None
    """A phrase on the announced retirement of a version in `after`, if there is one."""


class Break(Value, frozen=True):
    """Something that the new release refuses or newly requires, and the edit that it needs."""

    kind: Literal["resource", "argument", "value", "required"]
    name: str
    value: str | None
    successor: str | None
    edit: str
    locations: tuple[Location, ...] = ()


class ResourceDelta(Value, frozen=True):
    """What an upgrade changes for one resource."""

    resource: str
    switches: tuple[Switch, ...] = ()
    breaks: tuple[Break, ...] = ()
    deprecated: tuple[str, ...] = ()
    """The arguments, or the resource itself, that become deprecated."""
    entries: tuple[Change, ...] = ()


class Upgrade(Value, frozen=True):
    """The result of `changes`: what differs between two releases of a tool."""

    tool: str
    before: str
    after: str
    resources: tuple[ResourceDelta, ...]
    unchanged: tuple[str, ...] = ()
    """The resources in use about which there is nothing to say."""
    unresolved: tuple[Unresolved, ...] = ()
    incomplete: str | None = None
    """Why the command exits with 3: a file could not be read, or there was nothing to read."""


class Retiring(Value, frozen=True):
    """The API versions that a pasted notice retires: those listed, and all before `before`."""

    versions: tuple[str, ...] = ()
    before: str | None = None
    scopes: tuple[str, ...] = ()
    """The namespaces or types. If the service could not be told it is empty, and every one counts."""

    def concerns(self, arm_type: str) -> bool:
        """Return whether the notice may be about this type, at whatever version."""
        return not self.scopes or any(
            # Where only a call's namespace is known, any type in it may be meant.
            within(arm_type, scope) or namespace_of(scope) == arm_type.lower()
            for scope in self.scopes
        )

    def covers(self, arm_type: str, api_version: str) -> bool:
        return self.concerns(arm_type) and listed_or_before(api_version, self.versions, self.before)


class Hit(Value, frozen=True):
    """A resource in the code that calls a version which the notice retires."""

    team: str | None
    tool: str
    release: str | None
    assumed: bool
    resource: str
    arm_type: str
    api_version: str
    locations: tuple[Location, ...]
    fix: Fix
    optional: bool = False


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
    """The result of `affected`: the code and the callers that use a retiring version."""

    retiring: Retiring
    hits: tuple[Hit, ...] = ()
    callers: tuple[Caller, ...] = ()
    unresolved: tuple[Unresolved, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def answer(self) -> Literal["yes", "no", "cannot tell"]:
        if self.callers or any(not hit.assumed for hit in self.hits):
            return "yes"
        return "cannot tell" if self.unresolved or self.hits else "no"


class Status(Value, frozen=True):
    """The result of `status`: how fresh the catalog's sources are."""

    database: Path
    as_of: date
    sources: list[tuple[Freshness, SourceState]]
    uncovered: list[Post]
    """Retirement posts that no notice covers."""

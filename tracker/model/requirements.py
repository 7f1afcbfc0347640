"""What a Terraform root and its modules say about the provider releases that it can install."""

from tracker.model.base import Value
from tracker.model.locations import Location
from tracker.model.releases import Bound
from tracker.model.spans import Origin


class Constraint(Value, frozen=True):
    """One version constraint on a provider."""

    tool: str
    text: str | None
    """As it is written, such as `~> 3.30`. None where it could not be worked out."""
    bounds: tuple[Bound, ...]
    location: Location
    """Where its text is written or, if that is computed, the provider's entry."""
    origin: Origin
    owned: bool = True
    """False where a downloaded module gives it."""
    in_root: bool = False
    """False in a module that the root calls."""

    def allows(self, release: str) -> bool:
        return all(bound.allows(release) for bound in self.bounds)


class RemoteCall(Value, frozen=True):
    """A line of the team's own code that brings in a downloaded module."""

    location: Location
    source: str
    """Without credentials."""
    version: str
    constraints: tuple[Constraint, ...] = ()
    """Those of the module, and of the modules that it calls at any depth."""
    folders: tuple[str, ...] = ()
    """The names of those modules' folders."""


class Lock(Value, frozen=True):
    tool: str
    release: str
    location: Location


class UnreadPart(Value, frozen=True):
    """A module or a file that Terraform would load, and that was not read."""

    location: Location
    """The team's line that brings it in."""
    name: str
    """A phrase such as `the module ./network`."""


class Requirements(Value, frozen=True):
    root: str
    providers: tuple[str, ...]
    """The tools that it is about."""
    constraints: tuple[Constraint, ...] = ()
    """Those in the team's own code, with the root's first."""
    calls: tuple[RemoteCall, ...] = ()
    locks: tuple[Lock, ...] = ()
    unread: tuple[UnreadPart, ...] = ()
    library: bool = False
    """It is a module that nothing calls, so its callers choose the release."""
    terragrunt: bool = False

    def own(self, tool: str) -> list[Constraint]:
        return [each for each in self.constraints if each.tool == tool]

    def remote(self, tool: str) -> list[Constraint]:
        return [each for call in self.calls for each in call.constraints if each.tool == tool]

    def lock(self, tool: str) -> Lock | None:
        return next((lock for lock in self.locks if lock.tool == tool), None)

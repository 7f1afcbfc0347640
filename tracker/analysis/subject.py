"""A usage with its hiding undone: the release, the ARM calls and the properties behind it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from tracker.catalog.timelines import ResourceLine
from tracker.model.arm import ancestors
from tracker.model.base import Value, as_text
from tracker.model.resources import Argument, Call
from tracker.model.usage import Location, Setting, Usage


class Pinned(Value, frozen=True):
    release: str
    """The release that is judged."""
    assumed: bool = False
    asked: str | None = None
    """The release in the files, where the catalog lacks it and `release` stands in."""


class Target(Value, frozen=True, gc=False):
    """An ARM property that a setting sets."""

    arm_type: str
    path: str
    translation: tuple[tuple[str, str], ...] = ()

    def value_for(self, written: str) -> str:
        wanted = written.lower()
        return next(
            (after for before, after in self.translation if before.lower() == wanted), written
        )


class Use(Value, frozen=True, gc=False):
    setting: Setting
    argument: str | None
    """None where the code names ARM's properties itself."""
    targets: tuple[Target, ...] = ()
    """Only those that the catalog is sure of."""
    form: Argument | None = None
    """The argument in the pinned release, or else in the latest that has it."""
    block_off: bool = False
    """It is a block whose `enabled` is false, or in which every setting is off."""

    @property
    def name(self) -> str:
        return self.argument or (self.targets[0].path if self.targets else self.setting.path)

    @property
    def values(self) -> list[str]:
        return [as_text(value) for value in self.setting.values]

    @property
    def switched_off(self) -> bool:
        """False or empty, whatever may happen."""
        return self._always("false", "")

    @property
    def by_default(self) -> bool:
        """It holds the release's own default, and not a value read back from Azure."""
        return self.setting.defaulted and self.form is not None and self._always(self.form.default)

    @property
    def idle(self) -> bool:
        """Off, as it would be if it were left out."""
        return self.block_off or (
            self.switched_off and (self.form and self.form.default) in (None, "", "false")
        )

    @property
    def deletable(self) -> bool:
        """Deleting it loses nothing."""
        if not self.form:
            return self.idle
        return (
            self.idle
            or "*" in self.form.needless
            or self._always(self.form.default, *self.form.needless)
        )

    def _always(self, *values: str | None) -> bool:
        return (
            bool(self.setting.values)
            and not self.setting.unknown
            and set(self.values) <= set(values)
        )


class Declaration(NamedTuple):
    usage: Usage
    uses: tuple[Use, ...]

    def makes(self, call: Call) -> bool:
        """An undecided switch yields the calls of both its positions."""
        if call.when and not self._may_be_on(call.when):
            return False
        switches = (use for use in self.uses if call.unless and use.argument == call.unless)
        return all(use.setting.unknown or "false" in use.values for use in switches)

    def _may_be_on(self, argument: str) -> bool:
        if switches := [use for use in self.uses if use.argument == argument]:
            return not all(use.switched_off for use in switches)
        parents = set(ancestors(argument))
        return any(use.setting.unknown and use.argument in parents for use in self.uses)


@dataclass(eq=False)
class Subject:
    """The declarations in one root that use one resource and make the same calls."""

    root: str
    tool: str
    resource: str
    package: str
    pin: Pinned | None
    calls: tuple[Call, ...]
    line: ResourceLine | None
    """Present where the release decides the calls, of which none are known without `pin`."""
    declarations: list[Declaration] = field(default_factory=list)

    @property
    def assumed(self) -> bool:
        """Whether its calls and arguments rest on an assumed pin."""
        return bool(self.line and self.pin and self.pin.assumed)

    @cached_property
    def release_bit(self) -> int:
        return self.line.releases.bit(self.pin.release) if self.line and self.pin else 0

    @property
    def newer_releases(self) -> int:
        return (
            self.line.releases.above(self.pin.asked or self.pin.release)
            if self.line and self.pin
            else 0
        )

    @property
    def main_call(self) -> Call | None:
        return min(self.calls, key=lambda call: (not call.own, call.side), default=None)

    @property
    def arm_types(self) -> list[str]:
        """Those that it configures, its own first."""
        if self.line and not self.pin:
            return [self.line.own_type] if self.line.own_type else []
        calls = sorted(self.calls, key=lambda call: not call.own)
        return list(dict.fromkeys(call.arm_type for call in calls if not call.side))

    @property
    def locations(self) -> list[Location]:
        return [declaration.usage.location for declaration in self.declarations]

    def written(self) -> Iterator[Use]:
        """What the code says, without what the provider filled in."""
        for declaration in self.declarations:
            yield from (use for use in declaration.uses if not use.setting.defaulted)

    def version_for(self, arm_type: str | None) -> str | None:
        """The API version that carries this type's properties."""
        calls = [call for call in self.calls if call.arm_type.lower() == (arm_type or "").lower()]
        return (
            max(calls, key=lambda call: (call.own, call.api_version)).api_version if calls else None
        )


def places(uses: Iterable[Use]) -> list[Location]:
    return [use.setting.location for use in uses]

"""What changed between a type's API versions, where the catalog's types alone do not show it."""

import builtins
from functools import cache

import msgspec

from tracker.model.base import Value
from tracker.support.bundled import bundled_table

A_NUMBER = "a number"
"""As `takes`, it is the same number that was given as a string, so `fix` can convert it."""


class MovedProperty(Value, frozen=True, forbid_unknown_fields=True):
    property: str
    to: str | None = None
    """None where it keeps its place, and only what it takes has changed."""
    since: str | None = None
    """The first API version with the change. It is needed where the old path is still listed."""
    values: dict[str, str] = {}
    """The new name of each value that has one."""
    takes: str = ""
    """What it takes now, where the old value cannot be copied or looked up in `values`."""


class RequiredProperty(Value, frozen=True, forbid_unknown_fields=True):
    property: str
    since: str


class SecretProperty(Value, frozen=True, forbid_unknown_fields=True):
    """A property that can still be set, but that only `listSecrets` returns from some version on."""

    property: str
    since: str


class ChangedDefault(Value, frozen=True, forbid_unknown_fields=True):
    """A property that means something else, from some API version on, where it is left out."""

    property: str
    since: str
    was: str
    becomes: str
    """What a resource gets from then on, in words that follow "defaults to"."""
    keeps: str
    """What writing the old default keeps, in words that follow "to keep"."""
    subject: str
    """What has the default, such as `a new vault`."""
    within: str = "properties"
    """The default applies to each object at this path. Objects below that are added as needed."""
    check: str = ""
    """Why writing the old default needs a review, if it does."""

    @builtins.property
    def caveat(self) -> str:
        return (
            f"From {self.since} {self.subject} defaults to {self.becomes}; to keep {self.keeps}, "
            f"set {{{self.property}}} to {self.was}."
        )


class TypeChanges(Value, frozen=True, forbid_unknown_fields=True):
    moved: tuple[MovedProperty, ...] = ()
    needless: tuple[str, ...] = ()
    """Properties that are read-only or ignored, and that newer versions lack."""
    required: tuple[RequiredProperty, ...] = ()
    defaults: tuple[ChangedDefault, ...] = ()
    secrets: tuple[SecretProperty, ...] = ()
    successor: str | None = None
    """The type that takes its place in newer versions."""
    discontinued: bool = False
    """Its service says that nothing takes its place."""


def type_changes(arm_type: str) -> TypeChanges:
    return all_type_changes().get(arm_type.lower(), TypeChanges())


@cache
def all_type_changes() -> dict[str, TypeChanges]:
    """Return the changes by lower-case type."""
    tables = bundled_table("type-changes.toml")
    return {name.lower(): msgspec.convert(table, TypeChanges) for name, table in tables.items()}

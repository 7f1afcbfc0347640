"""Azure Resource Manager's own vocabulary: types, API versions and properties."""

import re
from collections.abc import Callable, Collection, Iterator
from datetime import date
from functools import cache
from typing import TypeVar

from tracker.model.base import Fact

T = TypeVar("T")

API_VERSION = re.compile(r"\d{4}-\d\d-\d\d(?:-[a-z][a-z0-9]*|\.\d+)*", re.IGNORECASE)


@cache
def named_date(api_version: str) -> date | None:
    """Return the date in a version's name. A few old versions, such as `2.0`, have none."""
    try:
        return date.fromisoformat(api_version[:10]) if API_VERSION.match(api_version) else None
    except ValueError:
        return None


@cache
def named_preview(api_version: str) -> bool:
    return any(word in api_version.lower() for word in ("preview", "beta", "alpha"))


@cache
def version_order(api_version: str) -> tuple[date, bool, str]:
    """Return a key that sorts by date, with a preview before the stable version of the same day."""
    return named_date(api_version) or date.min, not named_preview(api_version), api_version.lower()


def listed_or_before(api_version: str, versions: tuple[str, ...], floor: str | None) -> bool:
    """Return whether a version is one of `versions`, or is dated before the version `floor`."""
    named, limit = named_date(api_version), named_date(floor or "")
    return api_version in versions or bool(named and limit and named < limit)


def ancestors(path: str) -> Iterator[str]:
    """Yield the parents of a dotted path, nearest first: `a.b` and `a` for `a.b.c`."""
    while path := path.rpartition(".")[0]:
        yield path


def outermost(
    items: Collection[T], path_of: Callable[[T], str], can_hold: Callable[[T], bool] | None = None
) -> list[T]:
    """Return the items whose dotted path is not beneath another item's: `a` and not `a.b`.

    With `can_hold`, only the items that it accepts count as parents.
    """
    parents = {path_of(item) for item in items if can_hold is None or can_hold(item)}
    return [item for item in items if parents.isdisjoint(ancestors(path_of(item)))]


def namespace_of(arm_type: str) -> str:
    return arm_type.partition("/")[0].lower()


def within(arm_type: str, scope: str) -> bool:
    """Return whether a type is `scope` or beneath it. A scope is a namespace or a type."""
    return f"{arm_type.lower()}/".startswith(f"{scope.lower()}/")


class PublishedVersion(Fact, frozen=True):
    """An API version folder in azure-rest-api-specs."""

    collection = "published_version"

    namespace: str
    service: str
    """The service's folder. Services can share a namespace and versions, as AKS and Fleet do."""
    version: str
    preview: bool
    """Whether it is in a `preview` folder, which can disagree with its suffix."""
    url: str
    entered_on: date | None = None
    """The day it entered the specs, as upstream gives it. `describe` ignores an unlikely one."""

    @property
    def key(self) -> str:
        return self.namespace


class SdkImport(Fact, frozen=True):
    """The day an API version entered the SDK that a tool is built on, a step before support."""

    collection = "sdk_import"

    namespace: str
    version: str
    imported_on: date
    url: str

    @property
    def key(self) -> str:
        return self.namespace


class ArmType(Fact, frozen=True):
    """A resource type through all its API versions.

    Each integer is a mask of the versions that have the path or value: bit n stands for
    `versions[n]`. `TypeVersions` reads them as `VersionSet`s.
    """

    collection = "arm_type"

    name: str
    versions: tuple[str, ...]
    """The API versions, in lower case and sorted by `version_order`."""
    url: str
    properties: dict[str, int] = {}
    """Every dotted path, without indexes, in ARM's spelling; its ancestors are listed too."""
    values: dict[str, dict[str, int]] = {}
    """Enum values by path. A version in which the property is free text has every value."""
    opaque: dict[str, int] = {}
    """Paths whose children are not listed (maps, `any`, read-only, recursion): all may exist."""

    @property
    def key(self) -> str:
        return self.name

"""One ARM type's API versions as they were known on a day, and which properties each has."""

from collections import defaultdict
from collections.abc import Container, Sequence
from datetime import date, timedelta
from functools import cached_property
from typing import NamedTuple

from tracker.model.arm import (
    ArmType,
    PublishedVersion,
    ancestors,
    named_date,
    named_preview,
    version_order,
)
from tracker.model.base import Value
from tracker.model.subsets import Subset

# A version that entered the specs before the date in its name, or longer than this after it, owes
# that day to a clerical accident. The date in its name is used instead.
BELIEVABLE_LAG = timedelta(days=150)


class Version(Value, frozen=True):
    name: str
    preview: bool
    out_on: date
    url: str


class VersionSet(Subset[Version], frozen=True):
    """Some API versions of one ARM type, oldest first."""


NO_VERSIONS = VersionSet()


class EnumValue(NamedTuple):
    spelling: str
    """The value as ARM spells it."""
    accepted_by: VersionSet


def own_spec_folders(
    versions: Container[str], published: Sequence[PublishedVersion]
) -> dict[str, list[PublishedVersion]]:
    """Return the spec folders of each of a type's versions, out of its namespace's folders.

    Services in one namespace reuse version strings. Where they do, the service that shares the
    most versions with this type is taken to be the type's own.
    """
    services: dict[str, dict[str, list[PublishedVersion]]] = defaultdict(dict)
    for entry in published:
        if entry.version in versions:
            services[entry.service].setdefault(entry.version, []).append(entry)
    entries: dict[str, list[PublishedVersion]] = {}
    for service in sorted(services.values(), key=len):
        entries |= service
    return entries


def describe(name: str, published: Sequence[PublishedVersion], url: str) -> Version:
    """Work out a version's release day and preview status from its name and its spec folders.

    `url` is the link to use where the specs have no folder for it.
    """
    named = named_date(name) or date.min
    entered = [
        entry.entered_on
        for entry in published
        if entry.entered_on and named <= entry.entered_on <= named + BELIEVABLE_LAG
    ]
    in_preview_folder = bool(published) and all(entry.preview for entry in published)
    return Version(
        name,
        named_preview(name) or in_preview_folder,
        min(entered, default=named),
        published[0].url if published else url,
    )


def _fold(name: str) -> str:
    return name.lower().replace("_", "")


def flatten(path: str) -> str:
    """Return a key that is the same for the paths that an SDK spells alike."""
    return ".".join(part for part in _fold(path).split(".") if part != "properties")


class TypeVersions:
    """A stored `ArmType`, indexed so that it can say which API versions have what."""

    def __init__(self, fact: ArmType, published: Sequence[PublishedVersion], as_of: date) -> None:
        self.name = fact.name
        self.url = fact.url
        self._fact = fact
        self._positions = {name: n for n, name in enumerate(fact.versions)}
        self._having: dict[str, VersionSet] = {}
        self._enums: dict[str, dict[str, EnumValue]] = {}
        self._spec_folders = own_spec_folders(self._positions, published)
        self._as_of = as_of

    @cached_property
    def all(self) -> list[Version]:
        return list(map(self._describe, self._fact.versions))

    @cached_property
    def everything(self) -> VersionSet:
        return VersionSet.slice(self.all, 0, len(self.all))

    @cached_property
    def known(self) -> VersionSet:
        """The versions that were out on the as-of day."""
        out = (n for n, v in enumerate(self.all) if v.out_on <= self._as_of)
        return VersionSet.at(self.all, out)

    @cached_property
    def stable(self) -> VersionSet:
        """The stable versions that were out on the as-of day."""
        previews = (n for n, v in enumerate(self.all) if v.preview)
        return self.known - VersionSet.at(self.all, previews)

    def version(self, api_version: str) -> Version | None:
        """Return one listed version's details, without working out those of the others."""
        return self._describe(api_version) if self.lists(api_version) else None

    def only(self, api_version: str) -> VersionSet:
        """Return the set of this one version, which is empty if the type is not listed at it."""
        position = self._positions.get(api_version)
        return NO_VERSIONS if position is None else VersionSet.at(self.all, (position,))

    def lists(self, api_version: str) -> bool:
        """Return whether the type has this version, whenever that came out."""
        return api_version in self._positions

    def newer_than(self, api_version: str) -> VersionSet:
        """Return the later versions, whenever they came out. The given one need not be listed."""
        order = version_order(api_version)
        return VersionSet.at(
            self.all, (n for n, v in enumerate(self.all) if version_order(v.name) > order)
        )

    def since(self, api_version: str) -> VersionSet:
        """Return this version and the later ones, whenever they came out."""
        return self.only(api_version) | self.newer_than(api_version)

    def spelling(self, path: str) -> str | None:
        """Return ARM's own spelling of a property path, if any version has it."""
        return self._by_lower_case.get(path.lower())

    def unflatten(self, path: str) -> str | None:
        """Return the property that a tool means by a path without its `properties` levels."""
        return self._by_flat_path.get(flatten(path))

    def having(self, path: str) -> VersionSet:
        """Return the versions that have a property, or that do not list what is beneath its parent."""
        if path not in self._having:
            having = self._stored(self._fact.properties, path)
            if having and self._fact.opaque:
                for parent in ancestors(path):
                    if parent in self._fact.opaque:
                        having |= self._stored(self._fact.opaque, parent)
            self._having[path] = having
        return self._having[path]

    def properties_in(self, version: VersionSet) -> list[str]:
        """Return the properties that a version lists, with each parent before its children."""
        masks = self._fact.properties
        return [path for path in masks if self._stored(masks, path).overlaps(version)]

    def is_opaque(self, path: str, version: VersionSet) -> bool:
        """Return whether a property is read-only, a map or of any type, so that nothing describes it."""
        return self._stored(self._fact.opaque, path).overlaps(version)

    def values_in(self, path: str, version: VersionSet) -> set[str]:
        """Return the values that a version lists for a property."""
        masks = self._fact.values.get(path, {})
        return {value for value in masks if self._stored(masks, value).overlaps(version)}

    def is_enum(self, path: str) -> bool:
        """Return whether some version lists the values that a property takes."""
        return path in self._fact.values

    def enum_value(self, path: str, value: str) -> EnumValue | None:
        """Look a value up, ignoring case and underscores. Return None if no version lists it."""
        if not self.is_enum(path):
            return None
        if path not in self._enums:
            # A version that does not list what is beneath the parent takes any value.
            unlisted = self.having(path) - self._stored(self._fact.properties, path)
            masks = self._fact.values[path]
            self._enums[path] = {
                _fold(spelling): EnumValue(spelling, self._stored(masks, spelling) | unlisted)
                for spelling in reversed(masks)  # Of two that fold alike, the first is kept.
            }
        return self._enums[path].get(_fold(value))

    def dropped_in(self, having: VersionSet) -> VersionSet:
        """Return the first version which shows that what these versions have has left the API.

        That is a later preview without it, or for something stable a later stable version. A stable
        version without a preview feature shows nothing. The set is empty if it has not left.
        """
        having &= self.known
        if not having:
            return NO_VERSIONS
        was_stable = having.only_last().overlaps(self.stable)
        comparable = self.stable if was_stable else self.known - self.stable
        return comparable.after(having).only_first()

    @property
    def properties(self) -> list[str]:
        return list(self._fact.properties)

    def _describe(self, api_version: str) -> Version:
        return describe(api_version, self._spec_folders.get(api_version, ()), self.url)

    def _stored(self, masks: dict[str, int], key: str) -> VersionSet:
        return VersionSet.from_mask(self.all, masks.get(key, 0))

    @cached_property
    def _by_lower_case(self) -> dict[str, str]:
        return {path.lower(): path for path in self._fact.properties}

    @cached_property
    def _by_flat_path(self) -> dict[str, str]:
        # Where two paths flatten alike, the outer one keeps the name.
        return {
            flatten(path): path for path in sorted(self._fact.properties, key=len, reverse=True)
        }

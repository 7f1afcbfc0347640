"""One ARM type's API versions as they were known on a day. Sets of them are bit masks."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, timedelta
from functools import cached_property

from tracker.model.arm import ArmType, PublishedVersion, ancestors, named_date, named_preview
from tracker.model.base import Value
from tracker.model.masks import highest, lowest, members

# Outside this window after the date in its name, a version's day of entry is a clerical accident.
BELIEVABLE_LAG = timedelta(days=150)


class Version(Value, frozen=True):
    name: str
    preview: bool
    out_on: date
    url: str


def describe(name: str, published: Sequence[PublishedVersion], url: str) -> Version:
    """A version, given its entries in the specs, if any."""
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


def _flatten(path: str) -> str:
    return ".".join(
        part for part in path.lower().replace("_", "").split(".") if part != "properties"
    )


class TypeVersions:
    def __init__(self, fact: ArmType, published: Sequence[PublishedVersion], as_of: date) -> None:
        self.name = fact.name
        self.url = fact.url
        self._fact = fact
        self._bits = {name: 1 << n for n, name in enumerate(fact.versions)}
        self._having: dict[str, int] = {}
        entries = self._entries_of_own_service(published)
        self.all = [describe(name, entries.get(name, ()), fact.url) for name in fact.versions]
        self.known = sum(self._bits[v.name] for v in self.all if v.out_on <= as_of)
        self.stable = sum(self._bits[v.name] for v in self.all if not v.preview) & self.known

    def bit(self, api_version: str) -> int:
        """Zero for a version that the type is not listed at."""
        return self._bits.get(api_version, 0)

    def among(self, mask: int) -> list[Version]:
        """Oldest first."""
        return members(mask, self.all)

    def spelling(self, path: str) -> str | None:
        """ARM's own spelling of a property path, if any version has it."""
        return self._by_lower_case.get(path.lower())

    def unflatten(self, path: str) -> str | None:
        """The property that a tool means by a path without its `properties` levels."""
        return self._by_flat_path.get(_flatten(path))

    def having(self, path: str) -> int:
        """The versions that have a property, or that do not list what is beneath its parent."""
        if path not in self._having:
            mask = self._fact.properties.get(path, 0)
            for parent in ancestors(path) if mask else ():
                mask |= self._fact.opaque.get(parent, 0)
            self._having[path] = mask
        return self._having[path]

    def value(self, path: str, value: str) -> tuple[str, int] | None:
        """An enum value's spelling and the versions that accept it; None if no version lists it."""
        wanted = value.lower().replace("_", "")
        for spelling, mask in self._fact.values.get(path, {}).items():
            if spelling.lower().replace("_", "") == wanted:
                return spelling, mask | self.having(path) & ~self._fact.properties[path]
        return None

    @property
    def properties(self) -> list[str]:
        return list(self._fact.properties)

    @cached_property
    def _by_lower_case(self) -> dict[str, str]:
        return {path.lower(): path for path in self._fact.properties}

    @cached_property
    def _by_flat_path(self) -> dict[str, str]:
        # Where two paths flatten alike, the outer one keeps the name.
        return {
            _flatten(path): path for path in sorted(self._fact.properties, key=len, reverse=True)
        }

    def _entries_of_own_service(
        self, published: Sequence[PublishedVersion]
    ) -> dict[str, list[PublishedVersion]]:
        """Services in one namespace reuse version strings; the type's own shares most with it."""
        services: dict[str, dict[str, list[PublishedVersion]]] = defaultdict(dict)
        for entry in published:
            if entry.version in self._bits:
                services[entry.service].setdefault(entry.version, []).append(entry)
        entries: dict[str, list[PublishedVersion]] = {}
        for service in sorted(services.values(), key=len):
            entries |= service
        return entries


def dropped_after(versions: TypeVersions, having: int) -> int:
    """The first version that shows it has left the API: a later preview without it, or for
    something stable a later stable version. A stable version without a preview feature shows nothing.
    """
    having &= versions.known
    telling = (
        versions.stable if highest(having) & versions.stable else versions.known & ~versions.stable
    )
    return lowest(telling & -(highest(having) << 1)) if having else 0

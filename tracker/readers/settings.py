"""Flattening the values that a declaration is given into its settings, alike for every language."""

import re
from collections.abc import Callable, Container
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from tracker.model.base import Scalar
from tracker.model.usage import Location, Setting
from tracker.readers.base import MAX_EXPANSION, MAX_NESTING, BadFile
from tracker.readers.literals import origin_of, plain
from tracker.readers.source import Place
from tracker.readers.values import Array, Either, Object, Value, distinct, options

EMPTY_LIST = ""
"""The value of a setting that is an empty list, which switches it off as `false` does."""

# The keys in these maps are the team's own, and are in no schema.
_FREE_FORM = frozenset(("tags", "userassignedidentities", "policyrule", "maintemplate"))
# Any other key is data too, such as a resource id, and may not be fit to show.
_is_name = lru_cache(4096)(re.compile(r"[A-Za-z_$@][\w$@.-]*").fullmatch)
_SCALARS = (str, int, float)


class _Entry(Struct, gc=False):
    """What one path is given at one place, in all copies of the declaration."""

    values: list[Scalar]
    unknown: bool
    defaulted: bool


class Settings:
    """Collects the settings of one declaration. Adding raises BadFile past a limit."""

    def __init__(self, spend: Callable[[int], None] | None = None) -> None:
        """`spend` is told how many values are visited, for a reader that has a limit of its own."""
        self.complete = True
        """False if the declaration may have top-level settings that were not seen."""
        self._entries: dict[tuple[str, Place | None], _Entry] = {}
        self._spend = spend
        self._visited = 0

    def add_body(
        self,
        body: Value,
        place: Place | None = None,
        *,
        prefix: str = "",
        skip: Container[str] = (),
    ) -> None:
        """Add the members of an object. `skip` holds paths of one or two names, in lower case."""
        for option in options(body):
            if type(option) is Object:
                self.complete &= not option.open
                self._add_members(option, prefix, place, _Walk(True, skip), 0, False)
            elif option is not None:
                self.complete = False

    def add_argument(self, path: str, value: Value, place: Place) -> None:
        """Add a Terraform argument. In one, only objects in a list are blocks; the rest are maps."""
        self._add(path, value, place, _ARGUMENTS, False, 0, False)

    def add_block(self, path: str, place: Place) -> None:
        self._entries.setdefault((path, place), _Entry([], False, False))

    def add_all(self, other: "Settings") -> None:
        self.complete &= other.complete
        for key, theirs in other._entries.items():
            entry = self._entries.setdefault(key, _Entry([], False, theirs.defaulted))
            entry.values += theirs.values
            entry.unknown |= theirs.unknown

    def paths(self) -> frozenset[str]:
        return frozenset([path for path, _ in self._entries])

    def mark_defaulted(self, *, but: Container[str]) -> None:
        for (path, _), entry in self._entries.items():
            entry.defaulted = path not in but

    def finish(self, declaration: Location) -> tuple[Setting, ...]:
        """A setting that has no place of its own is shown at the declaration."""
        settings = []
        for (path, place), entry in self._entries.items():
            location = place.location(declaration.address) if place else declaration
            in_code = place and location.span and not place.computed
            values = distinct(entry.values) if len(entry.values) > 1 else entry.values
            settings.append(
                Setting(
                    path,
                    location,
                    tuple(map(plain, values)),  # type: ignore[arg-type]
                    entry.unknown,
                    entry.defaulted,
                    tuple(map(origin_of, values)),
                    place.source.read_only if place and in_code else "computed",
                )
            )
        return tuple(settings)

    def _add_members(
        self,
        holder: Object,
        prefix: str,
        outer: Place | None,
        walk: "_Walk",
        depth: int,
        defaulted: bool,
    ) -> None:
        if depth > MAX_NESTING:
            raise self._refusal(f"a value is nested more than {MAX_NESTING} deep", outer)
        self._count(len(holder.fields), depth, outer)
        for field in holder.fields.values():
            path = prefix + field.name
            if _is_name(field.name) and not (depth < 2 and path.lower() in walk.skip):
                place = field.place or (outer and replace(outer, computed=True))
                enter = walk.enters_maps and field.name.lower() not in _FREE_FORM
                self._add(
                    path, field.value, place, walk, enter, depth, defaulted or field.defaulted
                )

    def _add(
        self,
        path: str,
        value: Value,
        place: Place | None,
        walk: "_Walk",
        enter: bool,
        depth: int,
        defaulted: bool,
    ) -> None:
        """Objects in a list are always entered, and others if `enter` is set."""
        if value is None:
            return
        entry = self._entries.get((path, place))
        if entry is None:
            entry = self._entries[path, place] = _Entry([], False, defaulted)
        if isinstance(value, _SCALARS):  # Most values are, so this is worth a shortcut.
            entry.values.append(value)
            return
        objects: dict[Object, None] = {}
        pending: list[tuple[Value, bool]] = [(value, enter)]
        while pending:
            one, enter = pending.pop()
            if isinstance(one, _SCALARS):
                entry.values.append(one)
            elif type(one) is Object:
                entry.unknown |= one.open
                if enter:
                    objects[one] = None
            elif type(one) is Array:
                self._count(len(one.items), depth, place)
                pending += [(item, True) for item in reversed(one.items or [EMPTY_LIST])]
            elif type(one) is Either:
                self._count(len(one.options), depth, place)
                pending += [(option, enter) for option in reversed(one.options)]
            elif one is not None:
                entry.unknown = True
        for holder in objects:
            self._add_members(holder, f"{path}.", place, walk, depth + 1, defaulted)

    def _count(self, values: int, depth: int, place: Place | None) -> None:
        if self._spend:
            self._spend(values)
            return
        self._visited += values * (depth + 1)  # Deeper paths take more memory.
        if self._visited > MAX_EXPANSION:
            raise self._refusal(f"it expands to over {MAX_EXPANSION:,} values", place)

    @staticmethod
    def _refusal(cause: str, place: Place | None) -> BadFile:
        return place.error(cause) if place else BadFile(cause)


class _Walk(Struct, frozen=True):
    enters_maps: bool
    skip: Container[str] = ()


_ARGUMENTS = _Walk(enters_maps=False)

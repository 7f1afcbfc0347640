"""What an expression may come to, short of deploying it."""

from collections.abc import Callable, Iterable
from enum import Enum
from pathlib import Path
from typing import NamedTuple, TypeAlias

from tracker.readers.jsonc import Json, JsonObject
from tracker.readers.source import Positions

MAX_ITEMS = 2_000
"""In a computed array, or alternatives for one value. Further ones count as unknown."""
HOLE = "\0"
"""Stands for the unknown parts of a `Partial`."""


class Source(NamedTuple):
    path: Path
    name: str
    positions: Positions


class Unknown(Enum):
    UNKNOWN = "unknown"


UNKNOWN = Unknown.UNKNOWN


class Partial(NamedTuple):
    """A string of which only parts are known."""

    text: str


class Link:
    """The address from which a file of the scanned tree is deployed."""

    __slots__ = ("path",)

    def __init__(self, path: Path) -> None:
        self.path = path


class Field:
    """A property, variable or parameter. Its value is worked out on first use."""

    __slots__ = ("_compute", "_value", "name", "offset", "optional", "source")

    def __init__(
        self,
        name: str,
        value: "Value | Callable[[], Value]",
        source: Source | None = None,
        offset: int = 0,
        optional: bool = False,
    ) -> None:
        self.name = name
        self.source = source
        self.offset = offset
        self.optional = optional
        self._compute: Callable[[], Value] | None
        self._value: Value
        if callable(value):
            self._compute, self._value = value, UNKNOWN
        else:
            self._compute, self._value = None, value

    @property
    def value(self) -> "Value":
        if compute := self._compute:
            self._compute = None  # So a value that refers to itself finds UNKNOWN.
            self._value = compute()
        return self._value

    def holding(self, value: Callable[[], "Value"]) -> "Field":
        """The same name and place, with another value."""
        return Field(self.name, value, self.source, self.offset, self.optional)


class Record:
    """An object. `fields` is keyed in lower case; an `open` one may have others too."""

    __slots__ = ("fields", "open")

    def __init__(self, fields: dict[str, Field], open: bool = False) -> None:
        self.fields = fields
        self.open = open


class Array:
    """Unless it is `exact`, `items` is only what its items may be, and it may be empty."""

    __slots__ = ("exact", "items")

    def __init__(self, items: "list[Value]", exact: bool = True) -> None:
        self.items = items
        self.exact = exact


class Either:
    """Two or more alternatives. Make one with `either`."""

    __slots__ = ("options",)

    def __init__(self, options: "tuple[Value, ...]") -> None:
        self.options = options


Value: TypeAlias = (
    str | int | float | bool | Unknown | Partial | Link | Record | Array | Either | None
)


def options(value: Value) -> tuple[Value, ...]:
    return value.options if type(value) is Either else (value,)


def either(values: Iterable[Value]) -> Value:
    # The type is in the key because Python takes True for 1.
    distinct = {(type(one), one): one for value in values for one in options(value)}
    found = tuple(distinct.values())
    if len(found) > MAX_ITEMS:
        return Either((*found[:MAX_ITEMS], UNKNOWN))
    return Either(found) if len(found) > 1 else found[0] if found else UNKNOWN


def weight(value: Value) -> int:
    """Roughly how many small values it took as much memory to make."""
    if type(value) is Either:
        return sum(map(weight, value.options))
    if isinstance(value, str | Partial):
        return 1 + len(value.text if isinstance(value, Partial) else value) // 100
    return 1 + len(value.items) // 10 if type(value) is Array else 1


def truth(value: Value) -> bool | None:
    """None where it cannot be decided."""
    return value if isinstance(value, bool) else None


def member(value: Value, key: Value) -> Value:
    """A property or an item; null where there is none, as with `.?`."""
    if type(value) is Record and type(key) is str:
        field = value.fields.get(key.lower())
        return field.value if field else UNKNOWN if value.open else None
    if type(value) is Either:
        return either([member(one, UNKNOWN if _many(value, key) else key) for one in value.options])
    if type(key) is Either:
        return either([member(value, one) for one in key.options])
    if type(value) is Array:
        if value.exact and type(key) is int:
            return value.items[key] if -len(value.items) <= key < len(value.items) else None
        return either([*value.items, None] if type(key) is int else value.items)
    if type(value) is Record:
        return either([*(field.value for field in value.fields.values()), UNKNOWN])
    return None if value is None else UNKNOWN


def _many(value: Either, key: Value) -> bool:
    return len(value.options) * len(options(key)) > MAX_ITEMS


def dig(value: Value, *keys: str) -> Value:
    for key in keys:
        value = member(value, key)
    return value


def elements(value: Value) -> list[Value]:
    """Everything that a loop over the value may meet."""
    found: list[Value] = []
    for one in options(value):
        if one is not None:
            found += one.items if type(one) is Array else [UNKNOWN]
        if len(found) > MAX_ITEMS:
            return [*found[:MAX_ITEMS], UNKNOWN]
    return found


def from_json(value: Json, source: Source | None) -> Value:
    if isinstance(value, JsonObject):
        offsets = value.key_offsets
        return Record(
            {
                key.lower(): Field(key, from_json(item, source), source, offsets[key])
                for key, item in value.items()
            }
        )
    if isinstance(value, list):
        return Array([from_json(item, source) for item in value])
    return value

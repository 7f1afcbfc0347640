"""Constants that remember where they are written.

They are subclasses of `str`, `int` and `float`, so they pass through variables, objects and module
inputs like any other value. Whatever is computed from one is a plain value again. `bool` cannot be
subclassed, so call `plain` before testing for one.
"""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from tracker.model.base import Scalar
from tracker.model.spans import COMPUTED, Origin
from tracker.readers.source import Place

T = TypeVar("T")

_MOST_PLACES = 64
_LONGEST_CONCATENATION = 300


class Concatenation:
    """The strings that an interpolated string was joined from."""

    __slots__ = ("parts",)

    def __init__(self, parts: tuple[str, ...]) -> None:
        self.parts = parts


class Written:
    __slots__ = ()

    value: Scalar
    places: tuple[Place | Concatenation, ...]
    """One for each way in which the code can give this value."""


class _String(str, Written):
    __slots__ = ("places", "value")


class _Integer(int, Written):
    """Also stands for a `bool`."""


class _Float(float, Written):
    __slots__ = ("places", "value")


_KINDS: dict[type, type] = {str: _String, int: _Integer, bool: _Integer, float: _Float}


def written(value: T, *places: Place | Concatenation) -> T:
    """Mark a plain constant with its place. Any other value is returned as it is."""
    kind = _KINDS.get(type(value))
    if kind is None:
        return value
    made = kind(value)
    made.value, made.places = value, places
    return made  # type: ignore[no-any-return]


def plain(value: T) -> T:
    return value.value if isinstance(value, Written) else value  # type: ignore[return-value]


def marks_of(value: object) -> tuple[Place | Concatenation, ...]:
    """What tells a constant from an equal one that is written elsewhere."""
    return value.places if isinstance(value, Written) else ()


def first_mark(value: object) -> Place | Concatenation | None:
    return value.places[0] if isinstance(value, Written) and value.places else None


def first_place(value: object) -> Place | None:
    """None for what is computed or joined."""
    return mark if isinstance(mark := first_mark(value), Place) else None


def converted(value: object, result: T) -> T:
    """Give the result of a type conversion the places of the value that was converted."""
    return written(result, *value.places) if isinstance(value, Written) else result


def concatenated(text: str, parts: Iterable[object]) -> str:
    """Mark a string with its parts, so that an API version can be found in `"type@${version}"`."""
    strings = tuple(part for part in parts if isinstance(part, str))
    if len(text) > _LONGEST_CONCATENATION or not any(isinstance(s, Written) for s in strings):
        return text
    return written(text, Concatenation(strings))


def merged(one: T, other: T) -> T:
    """Two equal constants as one. It has no places if either is computed."""
    if isinstance(one, Written) and isinstance(other, Written):
        places = dict.fromkeys((*one.places, *other.places))
        if len(places) <= _MOST_PLACES:
            return written(plain(one), *places)
    return plain(one)


def origin_of(value: object, part: str | None = None) -> Origin:
    """Where a constant is written, or with `part` where that piece of a string is."""
    if not isinstance(value, Written):
        return COMPUTED
    if part is None and len(value.places) == 1 and isinstance(place := value.places[0], Place):
        return place.origin()  # Nearly always.
    return one_origin([found.origin() if found else COMPUTED for found in _places(value, part)])


def one_origin(origins: list[Origin]) -> Origin:
    if COMPUTED in origins:
        return COMPUTED
    return Origin(
        tuple(dict.fromkeys(span for origin in origins for span in origin.spans)),
        next((origin.read_only for origin in origins if origin.read_only), None),
    )


def _places(value: object, part: str | None) -> Iterator[Place | None]:
    """Yields None for each way of getting the value in which it is computed."""
    for place in value.places if isinstance(value, Written) else [None]:
        if isinstance(place, Concatenation):
            holders = [text for text in place.parts if part and part.lower() in text.lower()]
            yield from _places(holders[0], part) if len(holders) == 1 else [None]
        else:
            yield place.find(part) if place and part else place

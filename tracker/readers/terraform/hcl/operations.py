"""Terraform's rules for values: what fails, what a loop meets, and how alternatives combine."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import product
from math import prod
from typing import Any

from tracker.model.base import as_text
from tracker.readers.base import MAX_EXPANSION, BadFile
from tracker.readers.choices import any_member, cases_of, combined, looked_up, one_of
from tracker.readers.cuts import cut_short
from tracker.readers.literals import plain
from tracker.readers.source import Place
from tracker.readers.values import (
    UNKNOWN,
    Array,
    Either,
    Field,
    Object,
    ResourceId,
    Unknown,
    Value,
    distinct,
    options,
)

MAX_OPTIONS = 64
_TOO_MANY_OPTIONS = f"it has over {MAX_OPTIONS} possible values"

FAILED = Unknown()
"""Terraform would stop here with an error, unless `try` or `can` catches it."""


class Encoded(Unknown):
    """What `jsonencode` or `yamlencode` returns, kept whole so that its keys keep their places."""

    __slots__ = ("value",)

    def __init__(self, value: Value) -> None:
        self.value = value


class Deferred(Unknown):
    """An object whose members are worked out when asked for, such as `var` or a module."""

    __slots__ = ("get",)

    def __init__(self, get: Callable[[str], Value]) -> None:
        self.get = get


def too_large(most: int = MAX_EXPANSION) -> BadFile:
    return BadFile(f"it expands to over {most:,} values")


def object_of(
    members: Mapping[str, Value],
    places: Mapping[str, Place | None] | None = None,
    others: Sequence[Value] = (),
    *,
    exact: bool = True,
) -> Object:
    """`others` are values whose keys are unknown. With any, or unless `exact`, each member may be absent."""
    optional, place_of = not exact or bool(others), (places or {}).get
    fields = {key: Field(key, value, place_of(key), optional) for key, value in members.items()}
    return Object(fields, others=others)


def map_values(function: Callable[[Value], Value], holder: Object) -> Object:
    fields = {key: field.with_value(function(field.value)) for key, field in holder.fields.items()}
    return Object(fields, others=list(map(function, holder.others)))


def places_in(holder: Object) -> dict[str, Place | None]:
    return {key: field.place for key, field in holder.fields.items() if field.place}


def get_member(holder: Object, key: str) -> Value:
    """The value of a member, or None if there is none."""
    return holder.fields[key].value if key in holder.fields else None


def outcomes(value: Value) -> Sequence[Value]:
    """What a value may be, given that the code does not fail."""
    if isinstance(value, Either):
        return [option for option in value.options if option is not FAILED]
    return (UNKNOWN if value is FAILED else value,)


def unless_failed(value: Value) -> Value:
    """`outcomes` as one value."""
    if not isinstance(value, Either):
        return UNKNOWN if value is FAILED else value
    if FAILED not in value.options:
        return value
    return one_of((case for case in cases_of(value) if case[0] is not FAILED), either)


def either(values: Iterable[Value]) -> Value:
    """Like `values.either`, but it keeps few alternatives, and with none the result is `FAILED`."""
    found = distinct([option for value in values for option in options(value)])
    if len(found) > MAX_OPTIONS:
        found = _blend(found)
    if len(found) > MAX_OPTIONS:
        cut_short(_TOO_MANY_OPTIONS)
        found = distinct([*found[: MAX_OPTIONS - 1], UNKNOWN])
    if len(found) > 1:
        return Either(found)
    return found[0] if found else FAILED


def _blend(values: Sequence[Value]) -> list[Value]:
    """Fewer alternatives that allow at least the same values: all objects as one, all lists as one."""
    blended: list[Value] = []
    if arrays := [value for value in values if isinstance(value, Array)]:
        items = distinct(item for array in arrays for item in array.items)
        blended.append(Array(items, exact=False, is_set=arrays[0].is_set))
    if objects := [value for value in values if isinstance(value, Object)]:
        by_key: dict[str, list[Value]] = {}
        places: dict[str, Place | None] = {}
        for holder in objects:
            places |= places_in(holder)
            for key, field in holder.fields.items():
                by_key.setdefault(key, []).append(field.value)
        others = distinct(other for holder in objects for other in holder.others)
        members = {key: either(found) for key, found in by_key.items()}
        blended.append(object_of(members, places, others, exact=False))
    rest = (value for value in values if not isinstance(value, (Array, Object)))
    return blended + distinct(UNKNOWN if type(value) is ResourceId else value for value in rest)


def across(function: Callable[..., Value], *arguments: Value) -> Value:
    """Apply a function to each combination of its arguments' alternatives."""
    if Either not in map(type, arguments):
        return FAILED if FAILED in arguments else function(*arguments)

    def apply(*each: Value) -> Value:
        return FAILED if FAILED in each else function(*each)

    choices = [options(argument) for argument in arguments]
    if prod(map(len, choices)) <= MAX_OPTIONS:
        return combined(apply, arguments, either)
    choices = [_blend(choice) for choice in choices]
    if prod(map(len, choices)) > MAX_OPTIONS:
        cut_short(_TOO_MANY_OPTIONS)
        choices = [choice if len(choice) == 1 else [UNKNOWN] for choice in choices]
    return either(apply(*each) for each in product(*choices))


def truth(value: Value) -> bool | None:
    """None where it cannot be decided."""
    if isinstance(known := plain(value), bool):
        return known
    found = [plain(option) for option in outcomes(value)]
    if all(option is True or option == "true" for option in found):
        return True
    return False if all(option is False or option == "false" for option in found) else None


def as_number(value: Value) -> int | float | None:
    if not isinstance(value, (str, int, float)) or isinstance(plain(value), bool):
        return None
    try:
        number = float(value)
    except (ValueError, OverflowError):
        return None
    return int(number) if number.is_integer() else number


def member(container: Value, key: Value) -> Value:
    """`container[key]`. An unknown key may be any of those that are there."""
    if isinstance(container, Object) and isinstance(key, Either):
        members = ((plain(one), member(container, one)) for one in key.options)
        return one_of(looked_up(container, members), either)
    if isinstance(container, Either) or isinstance(key, Either):
        return across(member, container, key)
    key = plain(key)
    if isinstance(container, Deferred) and isinstance(key, str):
        return container.get(key)
    if isinstance(container, Unknown):
        return FAILED if container is FAILED else UNKNOWN
    if key is None or key is FAILED or isinstance(key, (Array, Object)):
        return FAILED
    if isinstance(container, Object):
        if isinstance(key, Unknown):
            rest = [(other, ()) for other in (*container.others, FAILED)]
            return one_of([*any_member(container), *rest], either)
        field = container.fields.get(as_text(key))
        if field and not field.optional:
            return field.value
        return either([field.value if field else FAILED, *container.others, FAILED])
    if not isinstance(container, Array):
        return FAILED
    if not container.exact or isinstance(key, Unknown):
        return either([*container.items, FAILED])
    index = as_number(key)
    within = isinstance(index, int) and 0 <= index < len(container.items)
    return container.items[int(index or 0)] if within else FAILED


def entries(collection: Value) -> Iterator[tuple[Value, Value]]:
    """The keys and values that a loop over the collection may be given."""
    for option in outcomes(collection):
        if isinstance(option, Object):
            yield from ((key, option.fields[key].value) for key in sorted(option.fields))
            yield from ((UNKNOWN, other) for other in option.others)
        elif isinstance(option, Array):
            for index, item in enumerate(option.items):
                yield item if option.is_set else index if option.exact else UNKNOWN, item
        elif option is not None:
            yield UNKNOWN, UNKNOWN


def is_exact(collection: Value) -> bool:
    """Whether `entries` gives exactly what is there."""
    return isinstance(collection, (Array, Object)) and collection.exact


def size_of(collection: Array | Object) -> int:
    return len(collection.items if isinstance(collection, Array) else collection.fields)


def to_python(value: Value) -> Any:
    """Only for a value that `is_known`."""
    if isinstance(value, Array):
        return [to_python(item) for item in value.items]
    if isinstance(value, Object):
        return {key: to_python(field.value) for key, field in value.fields.items()}
    return plain(value)


def from_python(value: Any) -> Value:
    if isinstance(value, (list, tuple)):
        return Array([from_python(item) for item in value])
    if isinstance(value, dict):
        return object_of({key: from_python(item) for key, item in value.items()})
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if isinstance(value, str) and len(value) > MAX_EXPANSION:
        return UNKNOWN
    result: Value = value
    return result

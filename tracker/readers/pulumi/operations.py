"""The rules for values that Pulumi's languages share, as far as they hold without running a program."""

from collections.abc import Iterable

from tracker.readers.literals import plain
from tracker.readers.values import UNKNOWN, Array, Field, Object, Value, either, options


def truth(value: Value) -> bool | None:
    """None where it cannot be decided."""
    value = plain(value)
    return value if isinstance(value, bool) else None


def as_string(value: Value) -> str | None:
    """The one string that a value certainly is."""
    return plain(value) if isinstance(value, str) else None


def member_of(value: Value, key: str) -> Value:
    found: list[Value] = []
    for one in options(value):
        field = one.fields.get(key) if isinstance(one, Object) else None
        if field:
            found.append(field.value)
        if one is not None and not (field and isinstance(one, Object) and not one.open):
            found.append(UNKNOWN)
    return either(found)


def maybe_changed(value: Value) -> Value:
    """A value after code that may have changed it."""
    return either([value, UNKNOWN])


def is_collection(value: Value) -> bool:
    return any(isinstance(one, (Array, Object)) for one in options(value))


def conditional(test: Value, then: Value, otherwise: Value) -> Value:
    decided = truth(test)
    if decided is None:
        return either([then, otherwise])
    return then if decided else otherwise


def list_of(items: Iterable[Value]) -> Array:
    return Array(list(items))


def object_of(parts: Iterable[Field | Value]) -> Object:
    """A value among the parts is spread into the object. A later key replaces an earlier one."""
    fields: dict[str, Field] = {}
    is_open = False
    for part in parts:
        if isinstance(part, Field):
            fields[part.name] = part
            continue
        spread: dict[str, Field] = {}
        for one in options(part):
            is_open |= one.open if isinstance(one, Object) else one is UNKNOWN
            for key, field in one.fields.items() if isinstance(one, Object) else ():
                first = spread.setdefault(key, field)
                spread[key] = first.with_value(either([first.value, field.value]))
        fields |= spread
    return Object(fields, is_open)

"""Joining arrays and merging objects when some of them are undecided."""

from collections.abc import Sequence
from functools import partial

from tracker.readers.arm.operations import elements, first_items
from tracker.readers.values import MAX_ITEMS, UNKNOWN, Array, Field, Object, Value, either, options


def join_arrays(parts: Sequence[Value]) -> Array:
    items: list[Value] = []
    for part in parts:
        items += elements(part)
        if len(items) > MAX_ITEMS:
            return Array(first_items(items), exact=False)
    return Array(items, all(part is None or (type(part) is Array and part.exact) for part in parts))


def merge(parts: Sequence[Value], *, deep: bool) -> Object:
    """Later parts win. A property that only some alternatives have keeps the earlier value too."""
    fields: dict[str, Field] = {}
    is_open = False
    for part in parts:
        if (
            type(part) is Object
            and part.exact
            and not (deep and (is_open or fields.keys() & part.fields))
        ):
            fields.update(part.fields)
            continue
        alternatives = options(part)
        records = [one for one in alternatives if type(one) is Object]
        vague = UNKNOWN in alternatives or any(record.open for record in records)
        given: dict[str, list[Field]] = {key: [] for key in fields} if vague else {}
        for record in records:
            for key, field in record.fields.items():
                given.setdefault(key, []).append(field)
        for key, newer in given.items():
            certain = len(newer) == len(alternatives) and not any(one.optional for one in newer)
            older = fields.get(key) or (Field(key, UNKNOWN, optional=True) if is_open else None)
            shown = newer[0] if newer else fields[key]
            fields[key] = Field(
                shown.name,
                partial(_overlay, older, newer, certain=certain, vague=vague, deep=deep),
                shown.place,
                optional=not certain and (older is None or older.optional),
            )
        is_open |= vague
    return Object(fields, is_open)


def _may_be_object(value: Value) -> bool:
    return type(value) is Object or value is UNKNOWN


def _overlay(
    older: Field | None, newer: list[Field], *, certain: bool, vague: bool, deep: bool
) -> Value:
    values = [one for field in newer for one in options(field.value)]
    if deep and older and any(map(_may_be_object, options(older.value))):
        merged = [merge([older.value, one], deep=True) for one in values if _may_be_object(one)]
        values = [*merged, *(one for one in values if type(one) is not Object)]
    if not certain:
        values.append(older.value if older else None)
        if vague:
            values.append(UNKNOWN)
    return either(values)

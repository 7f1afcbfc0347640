"""The functions and operators that can say something even when part of an argument is unknown."""

from collections.abc import Callable, Mapping, Sequence

from tracker.readers.choices import for_each
from tracker.readers.literals import plain
from tracker.readers.terraform.hcl.decoding import decode_json, decode_yaml
from tracker.readers.terraform.hcl.operations import (
    FAILED,
    Encoded,
    either,
    entries,
    from_python,
    is_exact,
    member,
    object_of,
    outcomes,
    size_of,
    to_python,
)
from tracker.readers.terraform.hcl.pure_functions import PURE_FUNCTIONS
from tracker.readers.terraform.hcl.text_functions import TEXT_FUNCTIONS
from tracker.readers.values import (
    UNKNOWN,
    Array,
    Field,
    Object,
    Unknown,
    Value,
    distinct,
    is_known,
)

_TAKE_NULL = {
    *("==", "!=", "coalesce", "contains", "format", "jsonencode", "lookup", "merge"),
    *("nonsensitive", "sensitive", "tobool", "tolist", "tomap", "tonumber", "toset", "tostring"),
}
_WALKING = {"contains", "distinct", "flatten", "jsondecode", "setunion", "toset", "yamldecode"}


def call(name: str, arguments: Sequence[Value], local: Mapping[str, Callable[..., Value]]) -> Value:
    """No argument is an `Either`. A function that is not known here, or is misused, gives unknown."""
    function = local.get(name) or _FUNCTIONS.get(name)
    if function is None and name not in PURE_FUNCTIONS:
        return UNKNOWN
    if None in arguments and name not in _TAKE_NULL:
        return FAILED
    try:
        if function:
            return function(*arguments)
        if name in TEXT_FUNCTIONS and (text := TEXT_FUNCTIONS[name](*arguments)) is not None:
            return text
        if all(map(is_known, arguments)):
            return from_python(PURE_FUNCTIONS[name](*map(to_python, arguments)))
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
        pass
    return UNKNOWN


def walks_arguments(name: str) -> bool:
    return name in PURE_FUNCTIONS or name in _WALKING


def merge(*objects: Value) -> Object:
    fields: dict[str, Field] = {}
    others: list[Value] = []
    for given in objects:
        if given is None:
            continue
        newer = given if isinstance(given, Object) else Object({}, others=[UNKNOWN])
        if newer.others:
            fields = {k: f.with_value(either([f.value, *newer.others])) for k, f in fields.items()}
        for key, field in newer.fields.items():
            if older := fields.get(key):
                value = either([older.value, field.value]) if field.optional else field.value
                optional = field.optional and older.optional
                field = Field(key, value, field.place or older.place, optional)
            fields[key] = field
        others += newer.others
    return Object(fields, others=distinct(others))


def to_set(value: Value) -> Value:
    if not isinstance(value, Array):
        return value
    members = _unique(value.items)
    if all(isinstance(item, str) for item in members):
        members.sort(key=str)
    return Array(members, is_known(value), is_set=True)


def _unique(members: Sequence[Value]) -> list[Value]:
    return list(
        {
            repr(to_python(item)) if is_known(item) else item: item for item in distinct(members)
        }.values()
    )


def _equal(left: Value, right: Value) -> Value:
    left, right = plain(left), plain(right)
    if UNKNOWN in (left, right):
        return UNKNOWN
    if left is None or right is None:
        return left is right
    if not (is_known(left) and is_known(right)):
        return UNKNOWN
    if isinstance(left, (Array, Object)):
        # Collections that look alike still differ if their types do: `tolist([]) != []`.
        alike = isinstance(right, type(left)) and size_of(left) == size_of(right)
        return UNKNOWN if alike else False
    return left == right and isinstance(left, bool) == isinstance(right, bool)


def _unequal(left: Value, right: Value) -> Value:
    equal = _equal(left, right)
    return not equal if isinstance(equal, bool) else equal


def _concat(*lists: Value) -> Value:
    members = [item for array in lists for _, item in entries(array)]
    return Array(members, all(map(is_exact, lists)))


def _flatten(value: Value) -> Value:
    members: list[Value] = []

    def add(item: Value) -> bool:
        """Whether it is certain what was added."""
        found = outcomes(item)
        exact = len(found) == 1
        for option in found:
            if isinstance(option, Array):
                exact = all([exact, option.exact, *map(add, option.items)])
            else:
                members.append(option)
                exact = exact and option is not UNKNOWN
        return exact

    return Array(members, exact=add(value))


def _compact(array: Array) -> Value:
    kept = [item for item in array.items if item not in (None, "")]
    return Array(kept, is_known(array))


def _lookup(container: Value, key: Value, default: Value = FAILED) -> Value:
    if container is None:
        return FAILED
    found = member(container, key)
    if container is UNKNOWN:
        return either([found, default])
    return for_each(lambda one: default if one is FAILED else one, found, either)


def _coalesce(*values: Value) -> Value:
    found: list[Value] = []
    for value in values:
        if value not in (None, ""):
            found.append(value)
            if value is not UNKNOWN:
                break
    return either(found)


def _coalescelist(*lists: Value) -> Value:
    found: list[Value] = []
    for array in lists:
        if not isinstance(array, Array) or array.items:
            found.append(array)
            if is_exact(array):
                break
    return either(found)


def _length(value: Value) -> Value:
    if not isinstance(value, (Array, Object)):
        return len(value) if isinstance(value, str) else UNKNOWN
    return UNKNOWN if not value.exact and any(entries(value)) else size_of(value)


def _contains(array: Array, wanted: Value) -> Value:
    verdicts = {_equal(option, wanted) for item in array.items for option in outcomes(item)}
    if verdicts <= {False}:
        return False
    certain = array.exact and any(_equal(item, wanted) is True for item in array.items)
    return certain or UNKNOWN


def _element(array: Array, index: Value) -> Value:
    if isinstance(index, int) and array.items:
        index %= len(array.items)
    return member(array, index)


def _one(array: Array) -> Value:
    return either([*array.items, None]) if not array.exact or not array.items else member(array, 0)


def _zipmap(keys: Array, values: Array) -> Value:
    if not is_known(keys) or not values.exact:
        return Object({}, others=values.items)
    return object_of(dict(zip(map(str, to_python(keys)), values.items, strict=True)))


def _column(fields: Value, side: int) -> Value:
    if isinstance(fields, Unknown):
        return UNKNOWN
    return Array([pair[side] for pair in entries(fields)], is_exact(fields))


def _to_list(value: Value) -> Value:
    return Array(value.items, value.exact) if isinstance(value, Array) else value


_FUNCTIONS: dict[str, Callable[..., Value]] = {
    "==": _equal,
    "!=": _unequal,
    "coalesce": _coalesce,
    "coalescelist": _coalescelist,
    "compact": _compact,
    "concat": _concat,
    "contains": _contains,
    "distinct": lambda array: Array(_unique(array.items), is_known(array)),
    "element": _element,
    "flatten": _flatten,
    "jsondecode": lambda text: decode_json(text),
    "jsonencode": Encoded,
    "yamlencode": Encoded,
    "keys": lambda fields: _column(fields, 0),
    "length": _length,
    "lookup": _lookup,
    "merge": merge,
    "nonsensitive": lambda value: value,
    "one": _one,
    "sensitive": lambda value: value,
    "setunion": lambda *sets: to_set(_concat(*sets)),
    "tolist": _to_list,
    "tomap": lambda value: value,
    "toset": to_set,
    "values": lambda fields: _column(fields, 1),
    "yamldecode": decode_yaml,
    "zipmap": _zipmap,
}

"""The functions and operators that can say something even when part of an argument is unknown."""

from collections.abc import Callable, Mapping, Sequence

from tracker.readers.terraform.hcl.decoding import decode_json, decode_yaml
from tracker.readers.terraform.hcl.operations import (
    FAILED,
    UNKNOWN,
    Encoded,
    Fields,
    Items,
    Unknown,
    Val,
    distinct,
    either,
    entries,
    from_python,
    is_firm,
    is_known,
    member,
    options,
    outcomes,
    to_python,
)
from tracker.readers.terraform.hcl.pure_functions import PURE_FUNCTIONS
from tracker.readers.terraform.hcl.syntax import Place

_TAKE_NULL = {
    *("==", "!=", "coalesce", "contains", "format", "jsonencode", "lookup", "merge"),
    *("nonsensitive", "sensitive", "tobool", "tolist", "tomap", "tonumber", "toset", "tostring"),
}
_WALKING = {"contains", "distinct", "flatten", "jsondecode", "setunion", "toset", "yamldecode"}


def call(name: str, arguments: Sequence[Val], local: Mapping[str, Callable[..., Val]]) -> Val:
    """No argument is an `Either`. A function that is not known here, or is misused, gives unknown."""
    function = local.get(name) or _FUNCTIONS.get(name)
    if function is None and name not in PURE_FUNCTIONS:
        return UNKNOWN
    if None in arguments and name not in _TAKE_NULL:
        return FAILED
    try:
        if function:
            return function(*arguments)
        if all(map(is_known, arguments)):
            return from_python(PURE_FUNCTIONS[name](*map(to_python, arguments)))
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
        pass
    return UNKNOWN


def walks_arguments(name: str) -> bool:
    return name in PURE_FUNCTIONS or name in _WALKING


def merge(*objects: Val) -> Fields:
    members: dict[str, Val] = {}
    places: dict[str, Place] = {}
    others: list[Val] = []
    certain: set[str] = set()
    loose = False
    for given in objects:
        if given is None:
            continue
        fields = given if isinstance(given, Fields) else Fields({}, others=[UNKNOWN])
        if fields.others:
            members = {key: either([value, *fields.others]) for key, value in members.items()}
        for key, value in fields.members.items():
            wins = key in fields.certain or key not in members
            members[key] = value if wins else either([members[key], value])
        certain.update(fields.certain)
        places |= fields.places
        others += fields.others
        loose = loose or fields.loose
    return Fields(members, places, distinct(others), loose=loose, certain=certain)


def to_set(value: Val) -> Val:
    if not isinstance(value, Items):
        return value
    members = _unique(value.members)
    if all(isinstance(item, str) for item in members):
        members.sort(key=str)
    return Items(members, loose=not value.known, is_set=True)


def _unique(members: Sequence[Val]) -> list[Val]:
    return list(
        {repr(to_python(item)) if is_known(item) else item: item for item in members}.values()
    )


def _equal(left: Val, right: Val) -> Val:
    if UNKNOWN in (left, right):
        return UNKNOWN
    if left is None or right is None:
        return left is right
    if not (is_known(left) and is_known(right)):
        return UNKNOWN
    if isinstance(left, (Items, Fields)):
        # Collections that look alike still differ if their types do: `tolist([]) != []`.
        alike = isinstance(right, type(left)) and len(left.members) == len(right.members)
        return UNKNOWN if alike else False
    return left == right and isinstance(left, bool) == isinstance(right, bool)


def _unequal(left: Val, right: Val) -> Val:
    equal = _equal(left, right)
    return not equal if isinstance(equal, bool) else equal


def _concat(*lists: Val) -> Val:
    members = [item for items in lists for _, item in entries(items)]
    return Items(members, loose=not all(map(is_firm, lists)))


def _flatten(value: Val) -> Val:
    members: list[Val] = []

    def add(item: Val) -> bool:
        """Whether it is certain what was added."""
        found = outcomes(item)
        firm = len(found) == 1
        for option in found:
            if isinstance(option, Items):
                firm = all([firm, not option.loose, *map(add, option.members)])
            else:
                members.append(option)
                firm = firm and option is not UNKNOWN
        return firm

    loose = not add(value)
    return Items(members, loose=loose)


def _compact(items: Items) -> Val:
    kept = [item for item in items.members if item not in (None, "")]
    return Items(kept, loose=not items.known)


def _lookup(container: Val, key: Val, default: Val = FAILED) -> Val:
    if container is None:
        return FAILED
    found = options(member(container, key))
    missing = FAILED in found or container is UNKNOWN
    return either([*(option for option in found if option is not FAILED), *([default] * missing)])


def _coalesce(*values: Val) -> Val:
    found: list[Val] = []
    for value in values:
        if value not in (None, ""):
            found.append(value)
            if value is not UNKNOWN:
                break
    return either(found)


def _coalescelist(*lists: Val) -> Val:
    found: list[Val] = []
    for items in lists:
        if not isinstance(items, Items) or items.members:
            found.append(items)
            if is_firm(items):
                break
    return either(found)


def _length(value: Val) -> Val:
    if not isinstance(value, (Items, Fields)):
        return len(value) if isinstance(value, str) else UNKNOWN
    return UNKNOWN if value.loose and any(entries(value)) else len(value.members)


def _contains(items: Items, wanted: Val) -> Val:
    verdicts = {_equal(option, wanted) for item in items.members for option in outcomes(item)}
    if verdicts <= {False}:
        return False
    certain = not items.loose and any(_equal(item, wanted) is True for item in items.members)
    return certain or UNKNOWN


def _element(items: Items, index: Val) -> Val:
    if isinstance(index, int) and items.members:
        index %= len(items.members)
    return member(items, index)


def _one(items: Items) -> Val:
    return either([*items.members, None]) if items.loose or not items.members else member(items, 0)


def _zipmap(keys: Items, values: Items) -> Val:
    if not keys.known or values.loose:
        return Fields({}, others=values.members)
    return Fields(dict(zip(map(str, keys.members), values.members, strict=True)))


def _column(fields: Val, side: int) -> Val:
    if isinstance(fields, Unknown):
        return UNKNOWN
    return Items([pair[side] for pair in entries(fields)], loose=not is_firm(fields))


def _to_list(value: Val) -> Val:
    return Items(value.members, loose=value.loose) if isinstance(value, Items) else value


_FUNCTIONS: dict[str, Callable[..., Val]] = {
    "==": _equal,
    "!=": _unequal,
    "coalesce": _coalesce,
    "coalescelist": _coalescelist,
    "compact": _compact,
    "concat": _concat,
    "contains": _contains,
    "distinct": lambda items: Items(_unique(items.members), loose=not items.known),
    "element": _element,
    "flatten": _flatten,
    "jsondecode": decode_json,
    "jsonencode": Encoded,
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

"""What `$NAME` and `${NAME…}` expand to."""

import re
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase

from tracker.readers.choices import for_each
from tracker.readers.scripts.shell.variables import (
    ANY_ITEMS,
    ARGUMENTS,
    Variables,
    as_array,
    part_of,
)
from tracker.readers.strings import substring, text_of
from tracker.readers.values import HOLE, UNKNOWN, Array, Value, either, options

_CASES: dict[str, Callable[[str], str]] = {",,": str.lower, "^^": str.upper}
_LONGEST_MATCHED = 300


_KEY = r"""\[["']?[\w.-]+["']?\]"""


def look_up(variables: Variables, name: str, index: str | None) -> Value:
    """`$@`, `$*` and `${NAME[@]}` give arrays, and all else gives text."""
    if name in ("@", "*"):
        name, index = ARGUMENTS, "@"
    elif name.isdecimal() and len(name) < 4 and int(name):
        name, index = ARGUMENTS, str(int(name) - 1)
    value = variables.get(name, UNKNOWN)
    if index and (keyed := _keyed(name, index)) in variables:
        return variables[keyed]
    if index in ("@", "*"):
        return either(map(as_array, options(value)))
    if index is None and not any(isinstance(each, Array) for each in options(value)):
        return value
    return either(_item(as_array(each), index or "0") for each in options(value))


def apply_operator(value: Value, operator: str, operand: Value) -> Value:
    """`${NAME:-default}` and the like."""
    if operator.endswith("?"):
        return value
    return for_each(lambda each: _applied(each, operator, operand), value, either)


def set_keys(
    variables: Variables, name: str, index: str | None, items: Sequence[Value], *, appends: bool
) -> None:
    """Keep what `V[key]=…` or `V=([key]=…)` assigns, so that `${V[key]}` is not just any item."""
    if index and re.fullmatch(_KEY, index) and not appends:
        variables[_keyed(name, index[1:-1])] = either(items)
        return
    if index or not appends:
        for stale in [each for each in variables if each.startswith(f"{name}[")]:
            del variables[stale]
    keyed: dict[str, list[Value]] = {}
    for each in (each for item in items for each in options(item)):
        if found := re.match(f"({_KEY})=", text_of(each)):
            keyed.setdefault(found[1][1:-1], []).append(substring(each, found.end()))
    variables.update({_keyed(name, key): either(values) for key, values in keyed.items()})


def _keyed(name: str, key: str) -> str:
    return name + "[" + key.strip("\"'") + "]"


def _item(array: Array, index: str) -> Value:
    if index == "-1" and array.exact and array.items:
        return array.items[-1]
    if not (index.isdecimal() and len(index) < 4):
        return either([*array.items, *([] if array.exact else [UNKNOWN])])
    if int(index) < len(array.items):
        return array.items[int(index)]
    return "" if array.exact else UNKNOWN


def _applied(value: Value, operator: str, operand: Value) -> Value:
    if isinstance(value, Array):
        is_set = True if value.items else False if value.exact else None
    else:
        is_set = None if text_of(value) == HOLE else bool(text_of(value))
    if operator[-1] in "-=":
        return value if is_set else operand if is_set is False else either([operand, value])
    if operator[-1] == "+":
        return operand if is_set else "" if is_set is False else either(["", operand])
    if operator == ":":
        return _sliced(value, text_of(operand))
    if not isinstance(value, str):
        # Trimming a slash leaves the rest of a URL as it is.
        return value if (operator, operand) == ("%", "/") else UNKNOWN
    if operator in _CASES:
        changed = _CASES[operator](value)
        return value if changed == value else changed
    if not isinstance(operand, str) or len(value) > _LONGEST_MATCHED:
        return UNKNOWN
    if operator[0] in "#%":
        return _trimmed(value, operator, operand)
    old, _, new = operand.partition("/")
    if operator[0] != "/" or not old or re.search(r"^[#%]|[*?[]", old):
        return UNKNOWN
    return value.replace(old, new, -1 if operator == "//" else 1) if old in value else value


def _sliced(value: Value, bounds: str) -> Value:
    found = re.fullmatch(r"(\d{1,4})(?::(\d{1,4}))?", bounds)
    if not found or not isinstance(value, (str, Array)):
        return ANY_ITEMS if isinstance(value, Array) else UNKNOWN
    start = int(found[1])
    end = start + int(found[2]) if found[2] else None
    if isinstance(value, Array):
        return part_of(value, start, end)
    return substring(value, start, end)


def _trimmed(text: str, operator: str, pattern: str) -> Value:
    sizes = range(len(text) + 1)
    for size in reversed(sizes) if len(operator) == 2 else sizes:
        if operator[0] == "#" and fnmatchcase(text[:size], pattern):
            return substring(text, size)
        if operator[0] == "%" and fnmatchcase(text[len(text) - size :], pattern):
            return substring(text, 0, len(text) - size)
    return text

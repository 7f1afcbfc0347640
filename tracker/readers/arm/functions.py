"""ARM's pure functions, which are Bicep's functions and operators too. Any other is unknown."""

import operator
import os
import re
import sys
from collections.abc import Callable
from functools import partial
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from tracker.model.base import as_text
from tracker.readers import jsonc
from tracker.readers.arm.containers import join_arrays, merge
from tracker.readers.arm.operations import Link, elements, first_items, from_json, member
from tracker.readers.base import BadFile
from tracker.readers.choices import combined, each_once
from tracker.readers.cuts import cut_short
from tracker.readers.literals import plain
from tracker.readers.strings.traced import (
    concatenate,
    is_script,
    may_hold_calls,
    rewritten,
    substitute,
)
from tracker.readers.values import (
    HOLE,
    MAX_ITEMS,
    UNKNOWN,
    Array,
    Either,
    Field,
    Object,
    PartialString,
    Unknown,
    Value,
    either,
    options,
)

_FEW_COMBINATIONS = 64
_MAX_COMBINATIONS = 1_000
_LONGEST_RANGE = 64
_MAX_TEXT = 100_000
_MAX_INTEGER = 2**63
_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{(0|[1-9][0-9]{0,3})(:[^{}]*)?\}")
_SAS_TOKEN = re.compile(rf"(?:(?<=\.json)|(?<=\.sh)|(?<=\.ps1)){HOLE}")
_TRACED = frozenset(("concat", "format", "replace"))
_RESOURCE_TYPE = re.compile(r"\w+(?:\.\w+)+(?:/\w+)+/?")


def call(name: str, arguments: list[Value]) -> Value:
    if name == "concat" and _has(Array, arguments):
        return join_arrays(arguments)
    if whole := _ON_ALTERNATIVES.get(name):
        return whole(arguments) if arguments or name.startswith("create") else UNKNOWN
    if name not in _ON_EACH:
        return UNKNOWN
    function, fewest, most = _ON_EACH[name]
    if not fewest <= len(arguments) <= most:
        return UNKNOWN
    bare = _with_places if name in _TRACED else plain
    if Either not in map(type, arguments):
        return function(*map(bare, arguments))
    choices = [options(argument) for argument in arguments]
    count = prod(map(len, choices))
    if count <= max(_FEW_COMBINATIONS, *map(len, choices)):
        return combined(lambda *chosen: function(*map(bare, chosen)), arguments, either)
    if name in _TRACED and any(map(is_script, arguments)):
        return either(function(*map(bare, row)) for row in each_once(choices))
    # Only the combinations that are wholly known can give a value that a rule judges.
    known = [[one for one in choice if not isinstance(one, Unknown)] for choice in choices]
    known_count = prod(map(len, known))
    if known_count > max(_MAX_COMBINATIONS, *map(len, known)):
        cut_short(f"the arguments of a function combine in more than {_MAX_COMBINATIONS:,} ways")
        return UNKNOWN
    results = [function(*map(bare, chosen)) for chosen in product(*known)]
    return either(results if known_count == count else [*results, UNKNOWN])


def _with_places(value: Value) -> Value:
    return value if isinstance(value, str) else plain(value)


def _too_long() -> Value:
    cut_short(f"a string is longer than {_MAX_TEXT:,} characters")
    return UNKNOWN


def _id_of(arm_type: str) -> PartialString:
    namespace, *types = arm_type.strip("/").split("/")
    return PartialString(
        f"{HOLE}/providers/{namespace}" + "".join(f"/{name}/{HOLE}" for name in types)
    )


def _has(kind: type, values: list[Value]) -> bool:
    return any(type(one) is kind for value in values for one in options(value))


def _text_of(value: Value) -> str:
    if isinstance(value, PartialString):
        return value.text
    if isinstance(value, str):
        return value
    return "" if value is None else str(value) if isinstance(value, int) else HOLE


def _string(text: str) -> Value:
    if len(text) > _MAX_TEXT:
        return _too_long()
    return PartialString(text) if HOLE in text else text


def _concat(*parts: Value) -> Value:
    if isinstance(parts[0], Link):  # What follows is a query, such as a SAS token.
        return parts[0]
    texts = [_text_of(part) for part in parts]
    if all(part is UNKNOWN for part in parts):
        return UNKNOWN
    return _too_long() if sum(map(len, texts)) > _MAX_TEXT else _string(concatenate(texts))


def _format(pattern: Value, *parts: Value) -> Value:
    if not isinstance(pattern, str):
        return UNKNOWN
    texts = [_text_of(part) for part in parts]
    if sum(pattern.count(f"{{{n}}}") * len(text) for n, text in enumerate(texts)) > _MAX_TEXT:
        return _too_long()

    def fill(match: re.Match[str]) -> str:
        if match[1] is None:
            return match[0][0]
        return HOLE if match[2] or int(match[1]) >= len(texts) else texts[int(match[1])]

    return _string(rewritten(pattern, _PLACEHOLDER, fill))


def _replace(value: Value, old: Value, new: Value) -> Value:
    """What is known of a script or a URL is kept even where a part of it is not."""
    text, filled = _text_of(value), _text_of(new)
    is_known = isinstance(value, str) and isinstance(new, str)
    if not (old and isinstance(old, str) and (is_known or may_hold_calls(text))):
        return UNKNOWN
    too_long = text.count(old) * len(filled) >= _MAX_TEXT
    return _too_long() if too_long else _string(substitute(text, old, filled))


def _uri(base: Value, relative: Value) -> Value:
    name = _text_of(relative).partition("?")[0]
    name = _SAS_TOKEN.sub("", name)
    if not isinstance(base, Link) or not name or HOLE in name or ":" in name:
        return UNKNOWN if isinstance(base, Link) else _concat(base, UNKNOWN)
    return Link(Path(os.path.normpath(base.path.parent / name)))


def _resource_id(*parts: Value) -> Value:
    types = [part for part in parts if isinstance(part, str) and _RESOURCE_TYPE.fullmatch(part)]
    return _id_of(types[0]) if types else PartialString(HOLE)


def _tenant_resource_id(*parts: Value) -> Value:
    """It has no subscription or resource group, so it can be wholly known."""
    match parts:
        case [str(arm_type), str(name)] if arm_type.count("/") == 1:
            return f"/providers/{arm_type}/{name}"
    return _resource_id(*parts)


def _empty(value: Value) -> Value:
    if isinstance(value, Array):
        return not value.items if value.exact or not value.items else UNKNOWN
    if isinstance(value, Object):
        if any(not field.optional for field in value.fields.values()):
            return False
        return UNKNOWN if value.open or value.fields else True
    if isinstance(value, PartialString):
        return False if value.text.strip(HOLE) else UNKNOWN
    return not value if value is None or isinstance(value, str) else UNKNOWN


def _length(value: Value) -> Value:
    if isinstance(value, Array) and value.exact:
        return len(value.items)
    return len(value) if isinstance(value, str) else 0 if _empty(value) is True else UNKNOWN


def _equals(left: Value, right: Value) -> Value:
    if left is UNKNOWN or right is UNKNOWN:
        return UNKNOWN
    if left is None or right is None:
        return left is right
    if isinstance(left, str | int | float) and isinstance(right, str | int | float):
        # A parameter's declared type may convert what it is given, so 1 may equal '1'.
        alike = type(left) is not type(right) and as_text(left).lower() == as_text(right).lower()
        return UNKNOWN if alike else left == right
    empties = _empty(left), _empty(right)
    if UNKNOWN in empties or not any(empties):
        return UNKNOWN
    return all(empties) and type(left) is type(right)


def _contains(whole: Value, part: Value) -> Value:
    if isinstance(whole, Array):
        found = [call("equals", [item, part]) for item in whole.items]
        if whole.exact and True in found:
            return True
        return False if all(one is False for one in found) else UNKNOWN
    if isinstance(whole, Object) and isinstance(part, str):
        field = whole.fields.get(part.lower())
        return UNKNOWN if (field.optional if field else whole.open) else field is not None
    return part in whole if isinstance(whole, str) and isinstance(part, str) else UNKNOWN


def _bool(value: Value) -> Value:
    if isinstance(value, str):
        return {"true": True, "false": False}.get(value.lower(), UNKNOWN)
    return bool(value) if isinstance(value, int) else UNKNOWN


def _int(value: Value) -> Value:
    text = _text_of(value)
    return int(text) if re.fullmatch(r"-?[0-9]{1,18}", text) else UNKNOWN


def _json(text: str) -> Value:
    try:
        return from_json(jsonc.parse(text).value, None)
    except BadFile:
        return UNKNOWN


def _range(start: Value, count: Value) -> Value:
    if type(count) is not int or count > _LONGEST_RANGE:
        return Array([UNKNOWN], exact=False)
    return Array([start + n if type(start) is int else UNKNOWN for n in range(count)])


def _array(value: Value) -> Value:
    return value if value is UNKNOWN or isinstance(value, Array) else Array([value])


def _items(value: Value) -> Value:
    if not isinstance(value, Object):
        return UNKNOWN
    pairs: list[Value] = [
        Object({"key": Field("key", field.name), "value": Field("value", field.value)})
        for _, field in sorted(value.fields.items())
    ]
    return Array([*pairs, UNKNOWN] if value.open else pairs, value.exact)


def _union(parts: list[Value]) -> Value:
    if _has(Array, parts):
        return Array(join_arrays(parts).items, exact=False)  # Repeated items are dropped.
    return merge(parts, deep=True) if _has(Object, parts) else UNKNOWN


def _gather(combine: Callable[[list[Value]], Value], arguments: list[Value]) -> Value:
    """Apply `combine` to the items of the first argument, as `flatten` and `shallowMerge` do."""
    array = arguments[0]
    if isinstance(array, Array) and array.exact:
        return combine([*array.items])
    return combine([either([*elements(array), None])])


def _create_object(parts: list[Value]) -> Value:
    pairs = list(zip(parts[::2], parts[1::2], strict=False))
    fields = {key.lower(): Field(plain(key), value) for key, value in pairs if isinstance(key, str)}
    return Object(fields, open=len(fields) < len(pairs))


def _try_get(parts: list[Value]) -> Value:
    value = parts[0]
    for key in parts[1:]:
        value = member(value, key)
    return value


def _only(kind: type, function: Callable[..., Any]) -> Callable[..., Value]:
    """Wrap a function so that it gives unknown unless every argument is of this type."""

    def apply(*arguments: Value) -> Value:
        if any(type(argument) is not kind for argument in arguments):
            return UNKNOWN
        result: Value = function(*arguments)
        return UNKNOWN if type(result) is int and abs(result) > _MAX_INTEGER else result

    return apply


def _split(text: Value, mark: Value) -> Value:
    if mark == "/subnets/" and not isinstance(text, str):  # The usual way to a subnet's network.
        return Array([_id_of("Microsoft.Network/virtualNetworks"), UNKNOWN])
    if isinstance(text, str) and isinstance(mark, str) and mark:
        parts: list[Value] = [*text.split(mark, MAX_ITEMS)]
        return Array(parts) if len(parts) <= MAX_ITEMS else Array(first_items(parts), exact=False)
    return UNKNOWN


_ON_ALTERNATIVES: dict[str, Callable[[list[Value]], Value]] = {
    "createarray": Array,
    "createobject": _create_object,
    "any": lambda parts: parts[0],
    "union": _union,
    "shallowmerge": partial(_gather, partial(merge, deep=False)),
    "flatten": partial(_gather, join_arrays),
    "tryget": _try_get,
    "first": lambda parts: member(parts[0], 0),
    "last": lambda parts: member(parts[0], -1),
}
_MANY = sys.maxsize
_ON_EACH: dict[str, tuple[Callable[..., Value], int, int]] = {
    "true": (lambda: True, 0, 0),
    "false": (lambda: False, 0, 0),
    "null": (lambda: None, 0, 0),
    "not": (_only(bool, operator.not_), 1, 1),
    "equals": (_equals, 2, 2),
    "less": (_only(int, operator.lt), 2, 2),
    "lessorequals": (_only(int, operator.le), 2, 2),
    "greater": (_only(int, operator.gt), 2, 2),
    "greaterorequals": (_only(int, operator.ge), 2, 2),
    "add": (_only(int, operator.add), 2, 2),
    "sub": (_only(int, operator.sub), 2, 2),
    "mul": (_only(int, operator.mul), 2, 2),
    "empty": (_empty, 1, 1),
    "length": (_length, 1, 1),
    "contains": (_contains, 2, 2),
    "bool": (_bool, 1, 1),
    "int": (_int, 1, 1),
    "string": (_concat, 1, 1),
    "array": (_array, 1, 1),
    "json": (_only(str, _json), 1, 1),
    "range": (_range, 2, 2),
    "items": (_items, 1, 1),
    "concat": (_concat, 1, _MANY),
    "format": (_format, 1, _MANY),
    "tolower": (_only(str, str.lower), 1, 1),
    "toupper": (_only(str, str.upper), 1, 1),
    "trim": (_only(str, str.strip), 1, 1),
    "replace": (_replace, 3, 3),
    "split": (_split, 2, 2),
    "startswith": (_only(str, lambda text, part: text.lower().startswith(part.lower())), 2, 2),
    "endswith": (_only(str, lambda text, part: text.lower().endswith(part.lower())), 2, 2),
    "uri": (_uri, 2, 2),
    "resourceid": (_resource_id, 1, _MANY),
    "subscriptionresourceid": (_resource_id, 1, _MANY),
    "managementgroupresourceid": (_resource_id, 1, _MANY),
    "tenantresourceid": (_tenant_resource_id, 1, _MANY),
    "extensionresourceid": (lambda _, *parts: _resource_id(*parts), 2, _MANY),
}

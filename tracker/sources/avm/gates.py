"""Which of a module's arguments must be set before one of its resources is deployed.

Expressions are evaluated as if the caller set only what is required. Each result carries the
arguments of which at least one must be set for it to come out otherwise.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from tracker.readers.arm.expression_parser import ACCESS, Expression, Function
from tracker.sources.avm.compiled import (
    DEPLOYMENTS,
    Json,
    is_required,
    parameters_of,
    parse,
    resources_of,
)

Gate = frozenset[str]
"""The dotted paths of arguments, any of which may enable a resource. Empty means always deployed."""

_ANY = object()


class _Result(NamedTuple):
    value: Any = _ANY
    """The value, or `_ANY` if it is unknown. An object's members are results themselves."""
    unless: Gate = frozenset()
    argument: str | None = None
    """The module argument that this value is a plain copy of, if any."""


_UNKNOWN = _Result()
_PURE: dict[str, Callable[..., Any]] = {
    "true": lambda: True,
    "false": lambda: False,
    "null": lambda: None,
    "not": lambda value: not value,
    "empty": lambda value: not value,
    "length": lambda value: len(value or ()),
    "equals": lambda left, right: left == right,
    "greater": lambda left, right: (left or 0) > (right or 0),
    "createarray": lambda *items: list(items),
}


def gated_resources(template: Json) -> Iterator[tuple[Json, Gate]]:
    """Yield every resource that may be deployed, with its gate, including nested templates."""
    given = {
        name: _Result(_ANY if is_required(declared) else None, frozenset([name]), name)
        for name, declared in parameters_of(template).items()
    }
    return _Scope(template, given).resources(frozenset())


class _Scope:
    def __init__(self, template: Json, parameters: dict[str, _Result]) -> None:
        self._template = template
        self._declared = parameters_of(template)
        self._given = parameters
        self._known: dict[tuple[str, str], _Result] = {}

    def resources(self, outer: Gate) -> Iterator[tuple[Json, Gate]]:
        for resource in resources_of(self._template):
            tests = resource.get("condition", True), resource.get("copy", {}).get("count", 1)
            disabled_unless = [
                result.unless for result in map(self._json, tests) if not result.value
            ]
            if not all(disabled_unless):
                continue
            gate = min(
                [*disabled_unless, outer] if outer else disabled_unless,
                key=_narrowness,
                default=frozenset(),
            )
            yield resource, gate
            properties = resource.get("properties")
            if resource["type"].lower() == DEPLOYMENTS and properties:
                given = {k: self._passed(v) for k, v in properties.get("parameters", {}).items()}
                if isinstance(nested := properties.get("template"), dict):
                    yield from _Scope(nested, given).resources(gate)

    def _passed(self, entry: Any) -> _Result:
        if isinstance(entry, str):
            # Bicep's `a ? b : c` becomes if(a, createObject('value', b), …).
            return self._evaluate(_unwrapped(parse(entry)))
        if "copy" in entry:
            return self._copy(entry["copy"][0])
        return self._json(entry["value"]) if "value" in entry else _UNKNOWN

    def _copy(self, copy: Json) -> _Result:
        count = self._json(copy["count"])
        return _UNKNOWN if count.value else _Result([], count.unless)

    def _json(self, value: Any) -> _Result:
        if isinstance(value, str):
            return self._evaluate(parse(value))
        if isinstance(value, dict) and "copy" not in value:
            return _Result({key: self._json(item) for key, item in value.items()})
        return _UNKNOWN if isinstance(value, dict | list) and value else _Result(value)

    def _evaluate(self, expression: Expression) -> _Result:
        if not isinstance(expression, Function):
            return _Result(expression)
        name, arguments = expression
        if name in ("parameters", "variables"):
            key = name, str(arguments[0])
            if key not in self._known:
                self._known[key] = _UNKNOWN
                look_up = self._parameter if name == "parameters" else self._variable
                self._known[key] = look_up(key[1])
            return self._known[key]
        if name not in _PURE and name not in _COMBINE:
            return _UNKNOWN
        results = [self._evaluate(argument) for argument in arguments]
        if name in _COMBINE:
            return _COMBINE[name](*results)
        if any(result.value is _ANY for result in results):
            return _UNKNOWN
        return _Result(_PURE[name](*(result.value for result in results)), _union(*results))

    def _parameter(self, name: str) -> _Result:
        given = self._given.get(name, _Result(None))
        declared = self._declared.get(name, {})
        if given.value is not None or "defaultValue" not in declared:
            return given
        default = self._json(declared["defaultValue"])
        return _coalesce(given, default)

    def _variable(self, name: str) -> _Result:
        variables = self._template.get("variables", {})
        if name in variables:
            return self._json(variables[name])
        copies = [copy for copy in variables.get("copy", ()) if copy["name"] == name]
        return self._copy(copies[0]) if copies else _UNKNOWN


def _narrowness(gate: Gate) -> tuple[int, int]:
    return len(gate), -max(path.count(".") for path in gate)


def _unwrapped(expression: Expression) -> Expression:
    match expression:
        case Function("if", (test, yes, no)):
            return Function("if", (test, _unwrapped(yes), _unwrapped(no)))
        case Function("createobject", ("value", value)):
            return value
    return Function("unknown", ())


def _union(*results: _Result) -> Gate:
    return frozenset().union(*(result.unless for result in results))


def _member(whole: _Result, *keys: _Result) -> _Result:
    for key in keys:
        named = isinstance(key.value, str) and not key.unless
        preset = whole.value.get(key.value) if named and isinstance(whole.value, dict) else None
        if whole.argument is None and whole.value in (None, {}):
            whole = _Result(None, whole.unless)  # A nested module was not given this parameter.
        elif whole.argument is None:
            whole = _Result(preset.value, _union(whole, preset)) if preset else _UNKNOWN
        elif named:
            path = f"{whole.argument}.{key.value}"
            given = _Result(None, frozenset([path]), path)
            whole = _coalesce(given, preset) if preset else given
        else:  # An item of an array.
            whole = (
                _UNKNOWN
                if whole.value and whole.value is not _ANY
                else _Result(argument=whole.argument)
            )
    return whole


def _object(*parts: _Result) -> _Result:
    if not all(isinstance(key.value, str) for key in parts[::2]):
        return _UNKNOWN
    return _Result({key.value: item for key, item in zip(parts[::2], parts[1::2], strict=True)})


def _join(*parts: _Result) -> _Result:
    """Evaluate `union` or `concat` only as far as conditions need: whether the result is empty."""
    return _UNKNOWN if any(part.value for part in parts) else _Result([], _union(*parts))


def _contains(whole: _Result, key: _Result) -> _Result:
    # In an array or a string, what is looked for is no member's name. An item of an array
    # is taken to be an object.
    if whole.value == {} or (whole.value is _ANY and not whole.unless):
        found = _member(whole, key)
        return _Result(False, found.unless) if found.value is None else _UNKNOWN
    return _UNKNOWN if whole.value else _Result(False, whole.unless)


def _and_or(decisive: bool, *results: _Result) -> _Result:
    """Evaluate `and` or `or`. `decisive` is the operand value that settles the result."""
    deciding = [result for result in results if result.value is decisive]
    if deciding:
        return _Result(decisive, min((result.unless for result in deciding), key=len))
    if any(result.value is _ANY for result in results):
        return _UNKNOWN
    return _Result(not decisive, _union(*results))


def _choose(test: _Result, yes: _Result, no: _Result) -> _Result:
    if test.value is _ANY:
        return _UNKNOWN
    chosen = yes if test.value else no
    # `contains(x, 'y') ? x.y : default` is still x.y.
    same = yes.argument if test.unless == {yes.argument} and not no.value else None
    return _Result(chosen.value, _union(test, chosen), same)


def _coalesce(*results: _Result) -> _Result:
    count = next((n for n, one in enumerate(results, 1) if one.value is not None), len(results))
    alone = not any(one.argument or one.value is _ANY for one in results[1:count])
    argument = results[0].argument if alone else None
    return _Result(results[count - 1].value, _union(*results[:count]), argument)


_COMBINE: Mapping[str, Callable[..., _Result]] = {
    ACCESS: _member,
    "tryget": _member,
    "contains": _contains,
    "and": lambda *results: _and_or(False, *results),
    "or": lambda *results: _and_or(True, *results),
    "if": _choose,
    "coalesce": _coalesce,
    "createobject": _object,
    "union": _join,
    "concat": _join,
    **dict.fromkeys(("map", "filter", "items"), lambda items, *_: _join(items)),
}

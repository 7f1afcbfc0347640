"""Go's operators on values that may be unknown."""

import operator
from collections.abc import Callable
from typing import Any

from tracker.sources.azurerm.go.syntax import Type
from tracker.sources.azurerm.go.values import (
    Choice,
    Condition,
    Test,
    Thing,
    Value,
    derived,
    is_constant,
    plain,
)

LENGTH = Type("", "len")
"""The type given to the length of an input, which tells only whether that is set."""
UNDECIDED = Condition((), ())

_COMPARISONS: dict[str, Callable[[Any, Any], Value]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_ARITHMETIC: dict[str, Callable[[Any, Any], Value]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
}


def equality(test: Test) -> Condition:
    return Condition((test,), (test._replace(equal=not test.equal),))


def is_set(path: str) -> Condition:
    return equality(Test(path, "", False))


def as_condition(value: Value) -> bool | Condition:
    value = plain(value)
    if type(value) is bool or type(value) is Condition:
        return value
    if tested := _input_in(value):
        return equality(Test(tested.input or "", True, True))
    return UNDECIDED


def negate(value: Value) -> bool | Condition:
    condition = as_condition(value)
    if isinstance(condition, bool):
        return not condition
    return Condition(condition.if_false, condition.if_true)


def both(left: bool | Condition, right: bool | Condition) -> bool | Condition:
    if isinstance(left, bool):
        return left and right
    if isinstance(right, bool):
        return right and left
    return Condition(left.if_true + right.if_true, ())


def apply(symbol: str, left: Value, right: Value) -> Value:
    left, right = plain(left), plain(right)
    function = _COMPARISONS.get(symbol) or _ARITHMETIC.get(symbol)
    if function and is_constant(left) and is_constant(right):
        try:
            return function(left, right)
        except TypeError:
            return Thing()
    if symbol not in _COMPARISONS:
        return derived([left, right])
    if symbol in ("==", "!="):
        equal = _equals(right, left) if is_constant(left) else _equals(left, right)
        return equal if symbol == "==" else negate(equal)
    tested = _input_in(left)
    return is_set(tested.input or "") if tested and symbol == ">" and right == 0 else UNDECIDED


def _equals(value: Value, other: Value) -> bool | Condition:
    if other is None and type(value) is Thing and value.complete and (value.fields or value.items):
        return False
    tested = _input_in(value)
    if not tested or not tested.input or not is_constant(other):
        return UNDECIDED
    if other is None or (type(other) is int and other == 0):
        return negate(is_set(tested.input))
    return UNDECIDED if tested.type is LENGTH else equality(Test(tested.input, other, True))


def _input_in(value: Value) -> Thing | None:
    """Return the single input that a value can be, ignoring constants that it may fall back on."""
    if type(value) is Choice:
        inputs = {o.input: o for o in value.options if type(o) is Thing and o.input}
        return next(iter(inputs.values())) if len(inputs) == 1 else None
    return value if type(value) is Thing and value.input else None

"""Converting a variable's value to its declared type, which fills in `optional` attributes."""

from collections.abc import Callable

from tracker.model.base import as_text
from tracker.readers.literals import converted, plain
from tracker.readers.terraform.hcl.evaluate import Scope, evaluate
from tracker.readers.terraform.hcl.functions import to_set
from tracker.readers.terraform.hcl.operations import (
    FAILED,
    across,
    as_number,
    either,
    map_values,
    member,
    object_of,
    places_in,
    truth,
)
from tracker.readers.terraform.hcl.syntax import Call, Constant, Expression, Name, ObjectOf
from tracker.readers.values import Array, Object, Value, options

Default = Callable[[Value, Expression], Value]
"""Given the default of an attribute that was left out and its type, returns the value to use."""


def conform(value: Value, kind: Expression, scope: Scope, default: Default) -> Value:
    """A value that does not fit is left as it is."""
    return across(lambda option: _conform(option, kind, scope, default), value)


def _conform(value: Value, kind: Expression, scope: Scope, default: Default) -> Value:
    match kind, value:
        case Name("string"), int() | float():
            return converted(value, as_text(plain(value)))
        case Name("number"), str() if as_number(value) is not None:
            return converted(value, as_number(value))
        case Name("bool"), str() if truth(value) is not None:
            return converted(value, truth(value))
        case Call("list" | "set" as name, [inner]), Array():
            array = Array(
                [conform(item, inner, scope, default) for item in value.items], value.exact
            )
            return to_set(array) if name == "set" else array
        case Call("map", [inner]), Object():
            return map_values(lambda item: conform(item, inner, scope, default), value)
        case Call("object", [ObjectOf(attributes)]), Object():
            members = {
                plain(key.value): _attribute(member(value, key.value), inner, scope, default)
                for key, inner, _ in attributes
                if isinstance(key, Constant) and isinstance(key.value, str)
            }
            return object_of(members, places_in(value))
    return value


def _attribute(value: Value, kind: Expression, scope: Scope, default: Default) -> Value:
    if isinstance(kind, Call) and kind.function == "optional" and kind.arguments:
        kind, *rest = kind.arguments
        written = evaluate(rest[0], scope) if rest else None
        value = either(
            default(written, kind) if given is FAILED else written if given is None else given
            for given in options(value)
        )
    return conform(value, kind, scope, default)

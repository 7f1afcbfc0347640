"""Converting a variable's value to its declared type, which fills in `optional` attributes."""

from tracker.model.base import as_text
from tracker.readers.terraform.hcl.evaluate import Scope, evaluate
from tracker.readers.terraform.hcl.functions import to_set
from tracker.readers.terraform.hcl.operations import (
    FAILED,
    Fields,
    Items,
    Val,
    across,
    as_number,
    either,
    member,
    options,
    truth,
)
from tracker.readers.terraform.hcl.syntax import Call, Constant, Expression, Name, Object


def conform(value: Val, kind: Expression, scope: Scope) -> Val:
    """A value that does not fit is left as it is."""
    return across(lambda option: _conform(option, kind, scope), value)


def _conform(value: Val, kind: Expression, scope: Scope) -> Val:
    match kind, value:
        case Name("string"), int() | float():
            return as_text(value)
        case Name("number"), str() if as_number(value) is not None:
            return as_number(value)
        case Name("bool"), str() if truth(value) is not None:
            return truth(value)
        case Call("list" | "set" as name, [inner]), Items():
            items = Items(
                [conform(item, inner, scope) for item in value.members], loose=value.loose
            )
            return to_set(items) if name == "set" else items
        case Call("map", [inner]), Fields():
            members = {key: conform(item, inner, scope) for key, item in value.members.items()}
            others = [conform(other, inner, scope) for other in value.others]
            return Fields(members, value.places, others, loose=value.loose)
        case Call("object", [Object(attributes)]), Fields():
            members = {
                key.value: _attribute(member(value, key.value), inner, scope)
                for key, inner, _ in attributes
                if isinstance(key, Constant) and isinstance(key.value, str)
            }
            return Fields(members, value.places)
    return value


def _attribute(value: Val, kind: Expression, scope: Scope) -> Val:
    if isinstance(kind, Call) and kind.function == "optional" and kind.arguments:
        kind, *rest = kind.arguments
        default = evaluate(rest[0], scope) if rest else None
        value = either(default if given in (None, FAILED) else given for given in options(value))
    return conform(value, kind, scope)

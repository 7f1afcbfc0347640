"""What a variable that was left at its default could be given instead."""

from tracker.readers.literals import plain
from tracker.readers.terraform.hcl.operations import object_of
from tracker.readers.terraform.hcl.syntax import Call, Constant, Expression, ObjectOf
from tracker.readers.values import UNKNOWN, Array, Object, Unknown, Value, options


def any_value(kind: Expression | None) -> Value:
    """Any value of a declared type. Its shape is kept, so that `optional` defaults apply to it."""
    match kind:
        case Call("list" | "set", [inner]):
            return Array([any_value(inner)], exact=False)
        case Call("map", [inner]):
            return Object({}, others=[any_value(inner)])
        case Call("object", [ObjectOf(attributes)]):
            return object_of(
                {
                    plain(key.value): any_value(inner)
                    for key, inner, _ in attributes
                    if isinstance(key, Constant)
                    and isinstance(key.value, str)
                    and not (isinstance(inner, Call) and inner.function == "optional")
                }
            )
    return UNKNOWN


def may_switch_off(value: Value) -> bool:
    """Whether a value is or holds a boolean, `null`, zero or something empty."""
    for option in options(value):
        if isinstance(option, Object):
            members = [field.value for field in option.fields.values()]
        elif isinstance(option, Array):
            members = list(option.items)
        elif isinstance(option, Unknown) or (option and plain(option) is not True):
            continue
        else:
            return True
        if not members or any(map(may_switch_off, members)):
            return True
    return False

"""Noticing values that the code marks as sensitive."""

from tracker.readers.literals import plain
from tracker.readers.terraform.hcl.operations import Encoded
from tracker.readers.values import UNKNOWN, Array, Either, Object, PartialString, Unknown, Value


def holds_text(value: Value) -> bool:
    """Whether any string or number in a value is known, and so could be a secret."""
    if isinstance(value, Object):
        # The keys of a map are text too.
        members = [*(field.value for field in value.fields.values()), *value.others]
        return any(member is not None and member is not UNKNOWN for member in members)
    if isinstance(value, (Array, Either)):
        return any(map(holds_text, value.items if isinstance(value, Array) else value.options))
    if isinstance(value, Encoded):
        return holds_text(value.value)
    if isinstance(value, Unknown):
        return isinstance(value, PartialString)
    return bool(value) and plain(value) is not True

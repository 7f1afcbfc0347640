"""Describing an attribute as Terraform validates it: whether it is set, and its value's type."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from msgspec import Struct

from tracker.model.bodies import Entry, Presence
from tracker.model.usage import Location
from tracker.readers.terraform.constants import Constants
from tracker.readers.terraform.hcl.operations import Encoded, as_number
from tracker.readers.terraform.hcl.syntax import Attribute, Constant
from tracker.readers.terraform.module import Module
from tracker.readers.terraform.static_types import (
    ANY,
    Bound,
    Collection,
    StaticTypes,
    Type,
    element_of,
    spelled,
    type_of_constant,
    unified,
)
from tracker.readers.values import (
    Array,
    Either,
    Object,
    PartialString,
    ResourceId,
    Unknown,
    Value,
)

_UNKNOWN_STRINGS = (PartialString, ResourceId, Encoded)
_BOOLEANS = ("true", "false", "1", "0")


class Loops(NamedTuple):
    """The names that the loops around an expression bind."""

    types: Bound = {}
    constants: frozenset[str] = frozenset()


class Static(Struct, frozen=True, gc=False):
    """What is true of an expression whichever values the variables have."""

    type: Type
    constant: bool


class Expressions:
    """One module's expressions, each looked at once however often the module is called."""

    def __init__(self, module: Module) -> None:
        self._types, self._constants = StaticTypes(module), Constants(module)
        self._found: dict[tuple[int, bool], Static] = {}

    def static(self, attribute: Attribute | None, loops: Loops) -> Static:
        if attribute is None:
            return Static(ANY, False)
        if type(attribute.content) is Constant:
            return Static(type_of_constant(attribute.content.value), True)
        key = id(attribute), "each" in loops.types
        if (found := self._found.get(key)) is None:
            try:
                expression = attribute.expression
                found = Static(
                    self._types.of(expression, loops.types),
                    self._constants.is_constant(expression, loops.constants),
                )
            except RecursionError:  # Evaluating it reports the limit.
                found = Static(ANY, False)
            self._found[key] = found
        return found

    def inside(self, loops: Loops, name: str, for_each: Attribute | None) -> Loops:
        """Add the iterator of a `for_each`."""
        static = self.static(for_each, loops)
        constants = loops.constants | {name} if static.constant else loops.constants - {name}
        return Loops({**loops.types, name: {"value": element_of(static.type)}}, constants)


expressions_of = lru_cache(64)(Expressions)


def attribute_entry(name: str, location: Location, static: Static, value: Value) -> Entry:
    kind, type_of = spelled(static.type)
    declared = kind != ANY or type_of is not None
    if not declared:
        kind, _ = spelled(_type_of(value))
    either = in_json(location)
    count = keys = None
    if isinstance(value, Array):
        items = value.items
        # In JSON, an empty list may stand for no blocks.
        presence: Presence = "maybe" if either and not items else "set"
        decided = not any(isinstance(item, Either) for item in items)
        count = len(items) if value.exact and presence == "set" else None
        keys = _common_keys(items)
    elif isinstance(value, Either):
        items, decided = value.options, False
        presence = "maybe" if any(_presence(one) != "set" for one in items) else "set"
    else:
        items, decided, presence = (value,), True, _presence(value)
    return Entry(
        name,
        location,
        "either" if either else "attribute",
        presence,
        static.constant,
        decided,
        kind,
        declared,
        type_of and (type_of.resource, type_of.path),
        _not_convertible_to(items),
        count,
        keys,
    )


def in_json(location: Location) -> bool:
    return location.file.endswith(".json")


def _presence(value: Value) -> Presence:
    if isinstance(value, Unknown):
        return "set" if isinstance(value, _UNKNOWN_STRINGS) else "maybe"
    return "unset" if value is None else "set"


def _type_of(value: Value, *, enter: bool = True) -> Type:
    if isinstance(value, Either):
        return unified(_type_of(one, enter=enter) for one in value.options)
    if isinstance(value, Array):
        element = unified(_type_of(item, enter=False) for item in value.items) if enter else ANY
        return Collection("list", element)
    if isinstance(value, Object):
        return {}
    if isinstance(value, Unknown):
        return "string" if isinstance(value, _UNKNOWN_STRINGS) else ANY
    return type_of_constant(value)


def _not_convertible_to(values: Sequence[Value]) -> tuple[str, ...]:
    to_bool = to_number = True
    for value in values:
        if isinstance(value, str):
            to_bool = to_bool and value in _BOOLEANS
            to_number = to_number and as_number(value) is not None
    return (() if to_bool else ("bool",)) + (() if to_number else ("number",))


def _common_keys(items: Sequence[Value]) -> tuple[str, ...] | None:
    keys = [set(item.fields) for item in items if isinstance(item, Object) and item.exact]
    return tuple(sorted(set.intersection(*keys))) if keys else None

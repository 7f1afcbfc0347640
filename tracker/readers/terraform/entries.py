"""Describing an attribute as Terraform validates it: whether it is set, and its value's type."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from tracker.model.bodies import Entry, Presence
from tracker.model.usage import Location
from tracker.readers.literals import plain
from tracker.readers.terraform.constants import Constants
from tracker.readers.terraform.hcl.operations import Encoded, as_number
from tracker.readers.terraform.hcl.syntax import Attribute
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
    options,
)

_UNKNOWN_STRINGS = (PartialString, ResourceId, Encoded)
_BOOLEANS = ("true", "false", "1", "0")


class Loops(NamedTuple):
    """The names that the loops around an expression bind."""

    types: Bound = {}
    constants: frozenset[str] = frozenset()


class Static(NamedTuple):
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
        key = id(attribute), "each" in loops.types
        if key not in self._found:
            try:
                self._found[key] = Static(
                    self._types.of(attribute.expression, loops.types),
                    self._constants.is_constant(attribute.expression, loops.constants),
                )
            except RecursionError:  # Evaluating it reports the limit.
                self._found[key] = Static(ANY, False)
        return self._found[key]

    def inside(self, loops: Loops, name: str, for_each: Attribute | None) -> Loops:
        """Add the iterator of a `for_each`."""
        kind, constant = self.static(for_each, loops)
        constants = loops.constants | {name} if constant else loops.constants - {name}
        return Loops({**loops.types, name: {"value": element_of(kind)}}, constants)


expressions_of = lru_cache(64)(Expressions)


def attribute_entry(name: str, location: Location, static: Static, value: Value) -> Entry:
    kind, type_of = spelled(static.type)
    declared = kind != ANY or type_of is not None
    if not declared:
        kind, _ = spelled(_type_of(value))
    is_list = isinstance(value, Array) and value.exact
    items = value.items if isinstance(value, Array) else options(value)
    # In JSON, an empty list may stand for no blocks.
    presence = "maybe" if in_json(location) and not items else _presence(value)
    return Entry(
        name,
        location,
        "either" if in_json(location) else "attribute",
        presence,
        static.constant,
        not any(isinstance(each, Either) for each in (value, *items)),
        kind,
        declared,
        type_of and (type_of.resource, type_of.path),
        tuple(_not_convertible_to(items)),
        len(items) if is_list and presence == "set" else None,
        _common_keys(items) if isinstance(value, Array) else None,
    )


def in_json(location: Location) -> bool:
    return location.file.endswith(".json")


def _presence(value: Value) -> Presence:
    if value is None:
        return "unset"
    may_be_null = any(
        one is None or (isinstance(one, Unknown) and not isinstance(one, _UNKNOWN_STRINGS))
        for one in options(value)
    )
    return "maybe" if may_be_null else "set"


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


def _not_convertible_to(values: Sequence[Value]) -> Iterator[str]:
    if strings := [plain(value) for value in values if isinstance(value, str)]:
        if any(text not in _BOOLEANS for text in strings):
            yield "bool"
        if any(as_number(text) is None for text in strings):
            yield "number"


def _common_keys(items: Sequence[Value]) -> tuple[str, ...] | None:
    keys = [set(item.fields) for item in items if isinstance(item, Object) and item.exact]
    return tuple(sorted(set.intersection(*keys))) if keys else None

"""What an argument's validator accepts: a list of values, ids of one type, a range or a pattern."""

import re
import warnings
from typing import Any, NamedTuple

from msgspec.structs import astuple

from tracker.model.base import as_text
from tracker.model.resource_ids import type_in_id
from tracker.model.resources import Limits
from tracker.sources.azurerm.definitions import Definer
from tracker.sources.azurerm.go.declarations import Declaration
from tracker.sources.azurerm.go.program import Program
from tracker.sources.azurerm.go.syntax import Type
from tracker.sources.azurerm.go.values import Applied, Named, Thing, Value, first, is_constant
from tracker.sources.azurerm.known_types import KnownTypes
from tracker.sources.azurerm.operations import id_template
from tracker.sources.azurerm.packages import ID_VALIDATOR

_PARSES_AN_ID = re.compile(r"if _, err :?= (?:(\w+)\.)?(\w+)\(v\); err != nil \{\s+errors = append")
_HANDS_OVER = re.compile(r"(?s)func \w+\((\w+) [\w{}]+, (\w+) string\).*\(\1, \2\)\n\}\n+")
_BOUNDS = {
    "IntBetween": ("minimum", "maximum"),
    "FloatBetween": ("minimum", "maximum"),
    "IntAtLeast": ("minimum",),
    "FloatAtLeast": ("minimum",),
    "IntAtMost": ("maximum",),
    "FloatAtMost": ("maximum",),
    "StringLenBetween": ("min_length", "max_length"),
}
# Python reads the first three otherwise than Go does. A repeated group can take it exponential time.
_NOT_PORTABLE = re.compile(r"\[:\^?\w+:\]|\\[pPzQC]|\{,|\)[*+{]")
_RESOURCE_GROUP = re.compile(r"/subscriptions/[^/]+/resourceGroups/[^/]+")


class Accepted(NamedTuple):
    """Each part is empty unless it is known for certain. See `Argument` for their meanings."""

    values: frozenset[str] = frozenset()
    exact_case: bool = False
    id_of: str = ""
    limits: Limits | None = None


def text_of(value: Value) -> str | None:
    if not is_constant(value) or value is None:
        return None
    return as_text(int(value) if type(value) is float and value.is_integer() else value)


class _Delegation(Definer):
    """An interpreter in which calling a validator that a library made gives that validator."""

    def call(self, function: Value, arguments: list[Value]) -> Value:
        return function if type(function) is Applied else super().call(function, arguments)


class Validators:
    def __init__(self, program: Program, types: KnownTypes) -> None:
        self._program = program
        self._types = types

    def accepted(self, validator: Value) -> Accepted:
        if type(validator) is Named:
            id_of = self._parsed_by(validator)
            return Accepted(id_of=id_of) if id_of else self.accepted(self._delegate(validator))
        if type(validator) is Thing:  # The framework's wrapper around a validator of the SDK.
            return self.accepted(validator.fields.get("Func"))
        if type(validator) is not Applied or not validator.arguments:
            return Accepted()
        name, arguments = validator.function.name, validator.arguments
        given = arguments[0]
        if name in ("StringInSlice", "IntInSlice") and type(given) is Thing and given.complete:
            return _listed(given.items, exact_case=arguments[-1] is False)
        if name in ("OneOf", "OneOfCaseInsensitive"):
            return _listed(arguments, exact_case=name == "OneOf")
        if name == ID_VALIDATOR and type(given) is Thing:
            return Accepted(id_of=self._arm_type(given.type))
        if name == "Any":
            return _any_of([self.accepted(part) for part in arguments])
        if name in ("All", "ToDiagFunc"):
            return self.accepted_by_all(arguments)
        if validator.function.package.endswith("/validation"):
            return Accepted(limits=_limits(name, arguments))
        return Accepted()

    def accepted_by_all(self, validators: list[Value]) -> Accepted:
        parts = [self.accepted(validator) for validator in validators]
        lists = [part.values for part in parts if part.values]
        rows = [astuple(part.limits) for part in parts if part.limits]
        # Where two limit the same thing, the first is kept: what it refuses is refused.
        known = (next((x for x in same if x is not None), None) for same in zip(*rows, strict=True))
        return Accepted(
            frozenset.intersection(*lists) if lists else frozenset(),
            any(part.exact_case for part in parts),
            next((part.id_of for part in parts if part.id_of), ""),
            Limits(*known) if rows else None,
        )

    def _parsed_by(self, validator: Named) -> str:
        """Return the ARM type of the ids that a function accepts, if all it does is to parse one."""
        parser = self._program.ask(_id_parser, validator.package, validator.name)
        signature = self._program.signature(*parser) if parser else None
        return self._arm_type(signature.results[0]) if signature and signature.results else ""

    def _delegate(self, validator: Named) -> Value:
        """Return the validator to which a function hands its arguments, if that is all it does."""
        if not self._program.ask(_hands_over, validator.package, validator.name):
            return None
        result = _Delegation(self._program).enter(validator, [Thing(), Thing()])
        return first(result)

    def _arm_type(self, id_struct: Type) -> str:
        template = self._program.ask(id_template, id_struct.package, f"{id_struct.name}.ID", "id")
        if _RESOURCE_GROUP.fullmatch(template or ""):
            return "Microsoft.Resources/resourceGroups"
        arm_type = type_in_id(template or "") or ""
        if "/" not in arm_type or "{" in arm_type:
            return ""
        return self._types.name(arm_type) or arm_type


def _id_parser(declaration: Declaration, _: str) -> tuple[str, str] | None:
    found = _PARSES_AN_ID.search(declaration.text)
    # The one other test is that the value is a string.
    if not found or declaration.text.count("\tif ") != 2:
        return None
    return declaration.imports.get(found[1], "") if found[1] else declaration.package, found[2]


def _hands_over(declaration: Declaration, _: str) -> bool:
    return bool(_HANDS_OVER.fullmatch(declaration.text)) and declaration.text.count("\treturn") == 1


def _listed(items: list[Value], *, exact_case: bool) -> Accepted:
    texts = [text for item in items if (text := text_of(item)) is not None]
    if not texts or len(texts) < len(items):
        return Accepted()
    return Accepted(frozenset(texts), exact_case)


def _any_of(parts: list[Accepted]) -> Accepted:
    if all(part.values for part in parts):
        values = frozenset[str]().union(*(part.values for part in parts))
        return Accepted(values, all(part.exact_case for part in parts))
    return parts[0] if len(set(parts)) == 1 else Accepted()


def _limits(name: str, arguments: list[Value]) -> Limits | None:
    given = arguments[0]
    if name == "StringMatch" and type(given) is Applied and given.function.name == "MustCompile":
        pattern = given.arguments[0]
        return Limits(pattern=pattern) if type(pattern) is str and _is_portable(pattern) else None
    bounds: dict[str, Any] = {
        field: bound
        for field, bound in zip(_BOUNDS.get(name, ()), arguments, strict=False)
        if type(bound) in (int, float)
    }
    return Limits(**bounds) if bounds else None


def _is_portable(pattern: str) -> bool:
    if _NOT_PORTABLE.search(pattern):
        return False
    try:
        with warnings.catch_warnings(action="error"):
            re.compile(pattern, re.ASCII)
    except (re.error, Warning):
        return False
    return True

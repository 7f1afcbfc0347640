"""Values as far as they can be known without running anything."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import product
from math import prod
from typing import Any, TypeAlias

from tracker.model.base import Scalar, as_text
from tracker.readers.base import MAX_EXPANSION, BadFile
from tracker.readers.terraform.hcl.syntax import Place

Val: TypeAlias = "Scalar | Unknown | Either | Items | Fields | None"

MAX_OPTIONS = 64
HOLE = "\ue000"
"""Stands for the unknown parts of a `Fragment`."""


class Unknown:
    __slots__ = ()


UNKNOWN = Unknown()
FAILED = Unknown()
"""Terraform would stop here with an error, unless `try` or `can` catches it."""


class Fragment(Unknown):
    """Text of which only parts are known."""

    __slots__ = ("text",)

    def __init__(self, text: str) -> None:
        self.text = text


class Encoded(Unknown):
    """What `jsonencode` returns, kept whole so that its keys keep their places."""

    __slots__ = ("value",)

    def __init__(self, value: Val) -> None:
        self.value = value


class Deferred(Unknown):
    """An object whose members are worked out when asked for, such as `var` or a module."""

    __slots__ = ("get",)

    def __init__(self, get: Callable[[str], Val]) -> None:
        self.get = get


class _Compound:
    __slots__ = ("known", "size")

    def _measure(self, members: Iterable[Val], *, known: bool) -> None:
        # Members are shared, so a few lines can describe a value that nothing could walk.
        size = 1
        for member in members:
            if isinstance(member, _Compound):
                size += member.size
                known = known and member.known
            else:
                size += 1
                known = known and not isinstance(member, Unknown)
        if size > MAX_EXPANSION:
            raise too_large()
        self.size: int = size
        self.known: bool = known


class Either(_Compound):
    """One of several values. Made by `either`."""

    __slots__ = ("options",)

    def __init__(self, options: Sequence[Val]) -> None:
        self.options = options
        self._measure(options, known=False)


class Items(_Compound):
    """A list or set. In a `loose` one, each member may be absent or be there many times."""

    __slots__ = ("is_set", "loose", "members")

    def __init__(
        self, members: Sequence[Val], *, loose: bool = False, is_set: bool = False
    ) -> None:
        self.members = members
        self.loose = loose
        self.is_set = is_set
        self._measure(members, known=not loose)


class Fields(_Compound):
    """An object or map. In a `loose` one, each member but the `certain` may be absent."""

    __slots__ = ("certain", "loose", "members", "others", "places")

    def __init__(
        self,
        members: Mapping[str, Val],
        places: Mapping[str, Place] | None = None,
        others: Sequence[Val] = (),
        *,
        loose: bool = False,
        certain: Collection[str] = (),
    ) -> None:
        self.members = members
        self.places = places or {}
        self.others = others
        """Values whose keys are unknown."""
        self.loose = loose or bool(others)
        self.certain = certain if self.loose else members
        self._measure([*members.values(), *others], known=not self.loose)


def too_large() -> BadFile:
    return BadFile(f"it expands to over {MAX_EXPANSION:,} values")


def is_known(value: Val) -> bool:
    return value.known if isinstance(value, _Compound) else not isinstance(value, Unknown)


def options(value: Val) -> Sequence[Val]:
    return value.options if isinstance(value, Either) else (value,)


def outcomes(value: Val) -> Sequence[Val]:
    """What a value may be in code that works."""
    if isinstance(value, Either):
        return [option for option in value.options if option is not FAILED]
    return (UNKNOWN if value is FAILED else value,)


def distinct(values: Iterable[Val]) -> list[Val]:
    return list({(value, isinstance(value, bool)): value for value in values}.values())


def either(values: Iterable[Val]) -> Val:
    found = distinct(option for value in values for option in options(value))
    if len(found) > MAX_OPTIONS:
        found = _blend(found)
    if len(found) > MAX_OPTIONS:
        found = distinct([*found[: MAX_OPTIONS - 1], UNKNOWN])
    if len(found) > 1:
        return Either(found)
    return found[0] if found else FAILED


def _blend(values: Sequence[Val]) -> list[Val]:
    """Fewer options that cover the same ground: all objects as one, and all lists as one."""
    blended: list[Val] = []
    if lists := [value for value in values if isinstance(value, Items)]:
        members = distinct(member for items in lists for member in items.members)
        blended.append(Items(members, loose=True, is_set=lists[0].is_set))
    if objects := [value for value in values if isinstance(value, Fields)]:
        by_key: dict[str, list[Val]] = {}
        for fields in objects:
            for key, member in fields.members.items():
                by_key.setdefault(key, []).append(member)
        places = {key: place for fields in objects for key, place in fields.places.items()}
        others = distinct(other for fields in objects for other in fields.others)
        blended.append(
            Fields({k: either(v) for k, v in by_key.items()}, places, others, loose=True)
        )
    return blended + [value for value in values if not isinstance(value, (Items, Fields))]


def across(function: Callable[..., Val], *arguments: Val) -> Val:
    """Applies a function to each combination of its arguments' options."""
    if not any(isinstance(argument, Either) for argument in arguments):
        return FAILED if FAILED in arguments else function(*arguments)
    choices = [options(argument) for argument in arguments]
    if prod(map(len, choices)) > MAX_OPTIONS:
        choices = [_blend(choice) for choice in choices]
    if prod(map(len, choices)) > MAX_OPTIONS:
        choices = [choice if len(choice) == 1 else [UNKNOWN] for choice in choices]
    return either(FAILED if FAILED in each else function(*each) for each in product(*choices))


def truth(value: Val) -> bool | None:
    """None where it is undecided."""
    found = outcomes(value)
    if all(option is True or option == "true" for option in found):
        return True
    return False if all(option is False or option == "false" for option in found) else None


def as_number(value: Val) -> int | float | None:
    if isinstance(value, bool) or not isinstance(value, (str, int, float)):
        return None
    try:
        number = float(value)
    except (ValueError, OverflowError):
        return None
    return int(number) if number.is_integer() else number


def member(container: Val, key: Val) -> Val:
    """`container[key]`. An unknown key may be any of those that are there."""
    if isinstance(container, Either) or isinstance(key, Either):
        return across(member, container, key)
    if isinstance(container, Deferred) and isinstance(key, str):
        return container.get(key)
    if isinstance(container, Unknown):
        return FAILED if container is FAILED else UNKNOWN
    if key is None or key is FAILED or isinstance(key, (Items, Fields)):
        return FAILED
    if isinstance(container, Fields):
        if isinstance(key, Unknown):
            return either([*container.members.values(), *container.others, FAILED])
        found = container.members.get(name := as_text(key), FAILED)
        return found if name in container.certain else either([found, *container.others, FAILED])
    if not isinstance(container, Items):
        return FAILED
    if container.loose or isinstance(key, Unknown):
        return either([*container.members, FAILED])
    index = as_number(key)
    within = isinstance(index, int) and 0 <= index < len(container.members)
    return container.members[int(index or 0)] if within else FAILED


def entries(collection: Val) -> Iterator[tuple[Val, Val]]:
    """The keys and values that a loop may meet."""
    for option in outcomes(collection):
        if isinstance(option, Fields):
            yield from ((key, option.members[key]) for key in sorted(option.members))
            yield from ((UNKNOWN, other) for other in option.others)
        elif isinstance(option, Items):
            for index, item in enumerate(option.members):
                yield item if option.is_set else UNKNOWN if option.loose else index, item
        elif option is not None:
            yield UNKNOWN, UNKNOWN


def is_firm(collection: Val) -> bool:
    """Whether `entries` gives exactly what is there."""
    return isinstance(collection, (Items, Fields)) and not collection.loose


def to_python(value: Val) -> Any:
    """Only for a value that `is_known`."""
    if isinstance(value, Items):
        return [to_python(item) for item in value.members]
    if isinstance(value, Fields):
        return {key: to_python(item) for key, item in value.members.items()}
    return value


def from_python(value: Any) -> Val:
    if isinstance(value, (list, tuple)):
        return Items([from_python(item) for item in value])
    if isinstance(value, dict):
        return Fields({key: from_python(item) for key, item in value.items()})
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if isinstance(value, str) and len(value) > MAX_EXPANSION:
        return UNKNOWN
    result: Val = value
    return result

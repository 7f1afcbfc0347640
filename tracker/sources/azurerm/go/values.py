"""What the interpreter knows of a value: a constant, a structure, or only where it came from."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, TypeGuard

from tracker.sources.azurerm.go.syntax import ANY, Constant, Function, Type

NO_SOURCES: frozenset[str] = frozenset()
_MOST_OPTIONS = 64
_CONSTANT_TYPES = frozenset({str, int, float, bool, type(None)})


class Thing:
    """A struct, slice or map, or any value that is not known.

    The fields of an unknown value are created on first use and then kept. So an edit to a model
    that was fetched from Azure is traced like an edit to one that the code built.
    """

    __slots__ = ("built", "complete", "fields", "input", "items", "sources", "type")

    def __init__(
        self,
        kind: Type = ANY,
        *,
        input: str | None = None,
        sources: frozenset[str] = NO_SOURCES,
        built: bool = False,
    ) -> None:
        self.type = kind
        self.input = input
        """The dotted path of the input (a Terraform argument) that this value is a copy of."""
        self.sources = sources
        """The inputs that this was computed from."""
        self.built = built
        """Whether the interpreted code constructed this value."""
        self.complete = built
        """Whether `fields` and `items` list all of its contents."""
        self.fields: dict[Constant, Value] = {}
        self.items: list[Value] = []


class Test(NamedTuple):
    """An input equals a constant, or does not. Differing from `""` stands for being set."""

    input: str
    value: Constant
    equal: bool


@dataclass(slots=True, frozen=True)
class Condition:
    """An unknown bool, and what each outcome tells about the inputs."""

    if_true: tuple[Test, ...]
    if_false: tuple[Test, ...]


@dataclass(slots=True, frozen=True)
class Picked:
    """A constant that is used where these tests hold."""

    value: Constant
    tests: tuple[Test, ...]


@dataclass(slots=True, eq=False)
class Choice:
    """A value that may be any one of several."""

    options: "list[Value]"


@dataclass(slots=True, eq=False)
class Variable:
    value: "Value"
    open_branches: int
    """The number of undecided branches that were open at the variable's declaration."""
    pointed_at: Thing | None = None
    """The slice that the variable held when its address was taken, which must show later appends."""


@dataclass(slots=True, eq=False)
class Closure:
    function: Function
    variables: dict[int, Variable]


@dataclass(slots=True, eq=False)
class Named:
    """A declared function, or a method with its receiver."""

    package: str
    name: str
    receiver: Thing | None = None


@dataclass(slots=True, eq=False)
class Applied:
    """A function call that is recorded with its arguments and not evaluated."""

    function: Named
    arguments: "list[Value]"


@dataclass(slots=True, eq=False)
class Results:
    """The results of a function that returns several."""

    values: "list[Value]"


Value = Constant | Thing | Condition | Picked | Choice | Closure | Named | Applied | Results


def is_constant(value: Value) -> TypeGuard[Constant]:
    return type(value) in _CONSTANT_TYPES


def plain(value: Value) -> Value:
    return value.value if type(value) is Picked else value


def options(value: Value) -> list[Value]:
    return value.options if type(value) is Choice else [value]


def first(value: Value) -> Value:
    return value.values[0] if type(value) is Results else value


def join(values: Iterable[Value]) -> Value:
    """Return one value that may be any of these."""
    found: list[Value] = []
    blank = False
    for value in values:
        for option in options(value):
            if type(option) is Thing and _is_blank(option):
                if blank:
                    continue
                blank = True
            if option not in found:
                found.append(option)
    if len(found) == 1:
        return found[0]
    if found and all(type(option) is Results for option in found):
        rows = [option.values for option in found if type(option) is Results]
        return Results([join(column) for column in zip(*rows, strict=False)])
    slices = [o for o in found if type(o) is Thing and o.built and o.type.name == "[]"]
    if len(slices) > 1:
        # Otherwise each conditional `append` would double the options.
        merged = Thing(slices[0].type, built=True)
        merged.complete = False
        merged.items = list(dict.fromkeys(item for each in slices for item in each.items))
        return join([merged, *(option for option in found if option not in slices)])
    return Choice(found[:_MOST_OPTIONS]) if found else Thing()


def _is_blank(thing: Thing) -> bool:
    return (
        not thing.type.package
        and thing.type.element is None
        and thing.input is None
        and not (thing.sources or thing.fields or thing.items)
    )


def sources_of(values: Iterable[Value], depth: int = 4) -> frozenset[str]:
    """Return the inputs that these values were computed from."""
    found = NO_SOURCES
    for value in values:
        if type(value) is Thing:
            if value.input is not None:
                found |= {value.input}
            elif value.sources:
                found |= value.sources
            if value.built and depth:
                found |= sources_of([*value.fields.values(), *value.items], depth - 1)
        elif type(value) is Choice:
            found |= sources_of(value.options, depth)
    return found


def derived(values: Iterable[Value], kind: Type = ANY) -> Thing:
    return Thing(kind, sources=sources_of(values))

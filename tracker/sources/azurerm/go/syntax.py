"""A small syntax tree with names resolved and pointers erased. Equal code gives equal trees."""

from typing import NamedTuple

from msgspec import Struct

Constant = str | int | float | bool | None


class Type(NamedTuple):
    package: str
    """The package's folder in the repository. It is empty for a built-in type."""
    name: str
    """The type's name: `[]` for a slice, `map` for a map and `func` for a function."""
    element: "Type | None" = None
    """The element type of a slice or map, or the first result type of a function."""


ANY = Type("", "any")
NEW = "new_"
"""The name that the built-in `new` is parsed under, so that it may take a value."""


class Node(Struct, frozen=True, gc=False):
    pass


class Literal(Node, frozen=True):
    value: Constant


class Local(Node, frozen=True):
    slot: int


class Address(Node, frozen=True):
    """The address of a local variable."""

    slot: int


class Global(Node, frozen=True):
    package: str
    name: str


class Select(Node, frozen=True):
    operand: Node
    name: str


class Index(Node, frozen=True):
    operand: Node
    key: Node


class Invoke(Node, frozen=True):
    function: Node
    arguments: tuple[Node, ...]
    spread: bool = False


class Composite(Node, frozen=True):
    type: Type
    keyed: tuple[tuple[Node, Node], ...] = ()
    items: tuple[Node, ...] = ()


class Not(Node, frozen=True):
    operand: Node


class Binary(Node, frozen=True):
    operator: str
    left: Node
    right: Node


class Assertion(Node, frozen=True):
    operand: Node
    type: Type


class Unknown(Node, frozen=True):
    type: Type = ANY


Block = tuple[Node, ...]


class Signature(Node, frozen=True):
    names: tuple[str, ...]
    types: tuple[Type, ...]
    results: tuple[Type, ...]
    variadic: bool


class Function(Node, frozen=True):
    signature: Signature
    receiver: int | None
    parameters: tuple[int, ...]
    body: Block


class Define(Node, frozen=True):
    """The declaration of a variable, which `Assign` can then set."""

    slot: int
    value: Node


class Assign(Node, frozen=True):
    targets: tuple[Node, ...]
    values: tuple[Node, ...]


class Fresh(Node, frozen=True):
    """A target that `:=` declares."""

    slot: int


class Return(Node, frozen=True):
    values: tuple[Node, ...]


class Jump(Node, frozen=True):
    keyword: str


class If(Node, frozen=True):
    condition: Node
    then: Block
    otherwise: Block


class Switch(Node, frozen=True):
    """A `switch`, with its cases as a chain of `If` that `break` leaves."""

    body: Block


class Range(Node, frozen=True):
    """A `for … range` loop. Any other loop is represented as a range over an unknown value."""

    targets: tuple[Node, ...]
    operand: Node
    body: Block


class Field(Node, frozen=True):
    name: str
    type: Type
    tag: str
    embedded: bool


class Definition(Node, frozen=True):
    """A named type: a struct's fields, or else the type that it is made from."""

    fields: dict[str, Field]
    underlying: Type | None

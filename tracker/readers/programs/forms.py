"""The few kinds of expression and declaration through which strings pass, alike in every language.

A form describes one node of a syntax tree, and names the nodes inside it.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from tree_sitter import Node

from tracker.readers.syntax.nodes import text_of
from tracker.readers.values import HOLE

_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\n": ""} | {char: char for char in "\\\"'`/$"}


class Fragment(NamedTuple):
    """Constant text in a string, and the bytes at which it is written."""

    text: str
    start: int
    end: int


def fragment(node: Node, text: str | None = None) -> Fragment:
    return Fragment(text_of(node) if text is None else text, node.start_byte, node.end_byte)


def escape(node: Node) -> Fragment:
    return fragment(node, _ESCAPES.get(text_of(node)[1:], HOLE))


class Entry(NamedTuple):
    """An argument, an item or a member."""

    value: Node
    key: str | Node | None = None
    spread: bool = False


class String(NamedTuple):
    parts: Sequence[Fragment | Node]


class Name(NamedTuple):
    name: str


class Member(NamedTuple):
    owner: Node | None
    key: str | Node | None


class Operation(NamedTuple):
    """The operator is `or` for every way to give a default, in a pattern too."""

    operator: str
    left: Node | None
    right: Node | None


class Conditional(NamedTuple):
    test: Node | None
    then: Node | None
    otherwise: Node | None


class Call(NamedTuple):
    """A call, or the construction of an object."""

    callee: Node | None
    arguments: Sequence[Entry]


class Collection(NamedTuple):
    entries: Sequence[Entry]
    keyed: bool = False
    kind: str = ""
    """The name of its struct."""


class Same(NamedTuple):
    """Brackets, a cast, `await` or the like."""

    inner: Node | None


class Null(NamedTuple):
    pass


class Truth(NamedTuple):
    value: bool


class Not(NamedTuple):
    operand: Node | None


class Assignment(NamedTuple):
    pairs: Sequence[tuple[Node | None, Node | None]]
    """Each target, with its value or None if that is not known."""
    how: Literal["=", "+=", "each", "empty"] = "="
    """`each` is a loop over the value, and `empty` a declaration without one."""
    declares: bool = True


class Parameter(NamedTuple):
    target: Node | None
    default: Node | None = None
    takes: Literal["one", "rest", "keywords"] = "one"
    is_field: bool = False


class Function(NamedTuple):
    name: str
    parameters: Sequence[Parameter]
    private: bool = False
    """No other file is meant to call it."""
    receiver: tuple[str, str] | None = None
    """In Go, the name by which it knows its struct, and that of the struct."""


class Class(NamedTuple):
    name: str
    bases: Sequence[str] = ()


class Import(NamedTuple):
    names: Mapping[str, str]
    """What each name stands for: a module, and after a dot what is taken from it."""


Form = (
    String
    | Name
    | Member
    | Operation
    | Conditional
    | Call
    | Collection
    | Same
    | Null
    | Truth
    | Not
    | Assignment
    | Function
    | Class
    | Import
)


@dataclass(frozen=True)
class Language:
    sdk: str
    """The tool of its management SDK."""
    parse: Callable[[str], Node]
    form_of: Callable[[Node], Form | None]
    blocks: frozenset[str]
    """The kinds of node, besides functions and classes, that a declaration is confined to."""
    bare_members: bool = False
    """A method can name its class's members without `this`."""

"""The tokens of a statement. Strings, commands and blocks are one token each, with their contents."""

from dataclasses import dataclass
from typing import NamedTuple

OPERAND = "$v"


@dataclass(slots=True, eq=False)
class Token:
    spelling: str
    """What the grammar is shown in its place."""
    start: int
    end: int
    text: str = ""
    """Of a keyword, an operator, a type or a variable's name, in lower case."""


Statement = list[Token]


@dataclass(slots=True, eq=False)
class Variable(Token):
    pass


@dataclass(slots=True, eq=False)
class Number(Token):
    pass


class Characters(NamedTuple):
    """Part of a string, or what an escape there stands for."""

    text: str
    start: int
    end: int


@dataclass(slots=True, eq=False, kw_only=True)
class String(Token):
    """A string in quotes, a here-string or a bare word."""

    parts: list[Characters | Token]


@dataclass(slots=True, eq=False, kw_only=True)
class Block(Token):
    """Its `text` is how it opens: `{`, `$(` or `@(`."""

    statements: list[Statement]


@dataclass(slots=True, eq=False, kw_only=True)
class Group(Token):
    """An attribute, or the body of a `switch`, an enum or a class, whose name is its `text`."""

    tokens: list[Token]


@dataclass(slots=True, eq=False)
class Argument:
    items: list[Statement]
    """One expression, or several with commas between them."""
    is_splat: bool = False


@dataclass(slots=True, eq=False, kw_only=True)
class Invocation(Token):
    """A command. Its first argument is its name, and its `text` is any `&` or `.` before that."""

    arguments: list[Argument]
    redirections: list[Statement]

"""Reading a word: its quotes, escapes, variables and substitutions."""

import re
from collections.abc import Callable
from typing import Literal, NamedTuple

from tree_sitter import Node

from tracker.readers.choices import for_each
from tracker.readers.scripts.commands import Word
from tracker.readers.scripts.shell.parameters import apply_operator, look_up
from tracker.readers.scripts.shell.syntax import PLACEHOLDER, TEMPLATE_EXPRESSION, substitution_at
from tracker.readers.scripts.shell.variables import (
    Variables,
    Words,
    as_array,
    concatenation,
    extended,
)
from tracker.readers.source import Place, Source
from tracker.readers.strings import joined, literal
from tracker.readers.values import UNKNOWN, Array, Value, either
from tracker.support.text import closing_bracket

Quoting = Literal["none", "double", "heredoc"]
Substitute = Callable[[Node | Place], Value]
"""Runs the commands of a substitution, and returns what they print."""

_PLAIN = {
    "none": re.compile(r"""(?:[^\\$`'"<>{}]|\{(?!\{))+"""),
    "double": re.compile(r'[^\\$`"}]+'),
    "heredoc": re.compile(r"[^\\$`}]+"),
}
_ESCAPABLE = {"double": '$`"\\', "heredoc": "$`\\"}
_VARIABLE = re.compile(r"\$([A-Za-z_]\w*|[\d@*#?$!-])", re.ASCII)
_PARAMETER = re.compile(
    r"\$\{([A-Za-z_]\w*|\d+|[@*])(?:\[([^][]*)\])?(:?[-=+?]|##?|%%?|//?|,,|\^\^|:|(?=\}))", re.ASCII
)
_BACKTICKS = re.compile(r"`((?:\\.|[^`\\])*)`", re.DOTALL)
_DOLLAR_QUOTES = re.compile(r"\$'((?:\\.|[^'\\])*)'", re.DOTALL)
_UNKNOWN_TEXT = re.compile(f"{TEMPLATE_EXPRESSION}|{PLACEHOLDER}")
_MOST_NESTING = 20


class Part(NamedTuple):
    value: Value
    splits: bool = False
    """It is an expansion outside quotes, so white space in it separates words."""


class WordReader:
    """Reads text that lies in one node."""

    def __init__(
        self, variables: Variables, substitute: Substitute, source: Source, node: Node, end: int
    ) -> None:
        self._variables = variables
        self._substitute = substitute
        self._source = source
        self._text = source.text
        self._node = node
        self._end = min(end, len(source.text))
        self._at = 0
        self._depth = 0

    def read(self, start: int, quoting: Quoting = "none") -> list[Part]:
        self._at = start
        return self._until("", quoting)

    def _until(self, closing: str, quoting: Quoting) -> list[Part]:
        parts: list[Part] = []
        self._depth += 1
        if self._depth > _MOST_NESTING:
            self._at = self._end
            parts.append(Part(UNKNOWN))
        while self._at < self._end and self._text[self._at] != closing:
            parts += self._next(quoting)
        self._at += 1
        self._depth -= 1
        return parts

    def _next(self, quoting: Quoting) -> list[Part]:
        at, character = self._at, self._text[self._at]
        following = self._text[at + 1 : min(at + 2, self._end)]
        if plain := self._take(_PLAIN[quoting]):
            return [self._literal(*plain.span())]
        if character == "\\" and following:
            self._at += 2
            is_escape = quoting == "none" or following in _ESCAPABLE[quoting]
            return [] if following == "\n" else [self._literal(at + is_escape, at + 2)]
        if character == '"' or (character + following == '$"' and quoting == "none"):
            self._at += 1 if character == '"' else 2
            return self._until('"', "double") or [Part("")]
        if character == "'":
            end = self._text.find("'", at + 1, self._end)
            self._at = (end if end >= 0 else self._end) + 1
            return [self._literal(at + 1, self._at - 1)]
        if quoting == "none" and (quoted := self._take(_DOLLAR_QUOTES)):
            text = quoted[1].replace("\\n", "\n").replace("\\t", "\t").replace("\\'", "'")
            return [Part(literal(Place(self._source, *quoted.span(1)), text))]
        if (value := self._expansion(quoting)) is not None:
            return [Part(value, splits=quoting == "none")]
        self._at += 1
        return [self._literal(at, at + 1)]

    def _expansion(self, quoting: Quoting) -> Value:
        if self._take(_UNKNOWN_TEXT):
            return UNKNOWN
        if found := self._take(_VARIABLE):
            value = look_up(self._variables, found[1], None)
            return as_text(value) if found[1] == "*" and quoting != "none" else value
        if found := self._take(_PARAMETER):
            return self._parameter(found, quoting)
        if found := self._take(_BACKTICKS):
            return self._substitute(Place(self._source, *found.span(1)))
        opening = self._text[self._at : self._at + 2]
        if opening == "${":
            self._at += 2
            self._until("}", quoting)
            return UNKNOWN
        return self._substitution() if opening in ("$(", "<(", ">(") else None

    def _parameter(self, found: re.Match[str], quoting: Quoting) -> Value:
        name, index, operator = found.groups()
        operand = text_of_parts(self._until("}", quoting))
        value = look_up(self._variables, name, index)
        if operator == ":" and name in ("@", "*"):  # `${@:1}` counts from the script's own name.
            own_name = Words([Word(UNKNOWN, Place(self._source, *found.span()))])
            value = for_each(lambda each: extended(own_name, as_array(each)), value, either)
        if operator:
            value = apply_operator(value, operator, operand)
        if operator.endswith("=") and index is None and name.isidentifier():
            self._variables[name] = value
        return as_text(value) if "*" in (name, index) and quoting != "none" else value

    def _substitution(self) -> Value:
        start = self._at
        if node := substitution_at(self._node, start):
            self._at = max(node.end_byte, start + 2)
            output = self._substitute(node)
            return output if node.type == "command_substitution" else UNKNOWN
        # The grammar misses some in heredocs, and is not shown plain arithmetic.
        closed = closing_bracket(self._text, start + 1, self._end)
        self._at = self._end if closed is None else closed + 1
        if closed is None or self._text.startswith("$((", start):
            return UNKNOWN
        return self._substitute(Place(self._source, start + 2, closed))

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self._text, self._at, self._end):
            self._at = found.end()
        return found

    def _literal(self, start: int, end: int) -> Part:
        return Part(literal(Place(self._source, start, end)))


def text_of_parts(parts: list[Part]) -> Value:
    """The value of a word that is not split, as in an assignment."""
    if len(parts) == 1:
        return parts[0].value
    return concatenation([as_text(part.value) for part in parts])


def as_text(value: Value) -> Value:
    """Join the items of an array with spaces."""
    if isinstance(value, str):
        return value
    return for_each(lambda each: spaced(each) if isinstance(each, Array) else each, value, either)


def spaced(array: Array) -> Value:
    items = [*array.items, *([] if array.exact else [UNKNOWN])]
    return joined([each for item in items for each in (" ", item)][1:]) if items else ""

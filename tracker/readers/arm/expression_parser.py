"""Parsing the expressions that ARM templates hold in strings: `[concat('a', variables('b'))]`."""

import re
from typing import NamedTuple, TypeAlias

from tracker.readers.strings.traced import cut, substitute

_TOKEN = re.compile(r"'[^']*+(?>(?:''[^']*+)*)'|-?[\w$]++|\S")
_INTEGER = re.compile(r"-?[0-9]{1,19}")
MAX_DEPTH = 150

ACCESS = "[]"
"""The name of the function that `a.b` and `a['b']` are taken to call."""


class Function(NamedTuple):
    name: str
    """The name in lower case. A user-defined function's is `namespace.name`."""
    arguments: "tuple[Expression, ...]"


Expression: TypeAlias = str | int | Function

MALFORMED = Function("", ())
TOO_DEEP = Function("(too deep)", ())


class _Malformed(Exception):
    pass


class _TooDeep(Exception):
    pass


def is_expression(text: str) -> bool:
    return text.startswith("[") and text.rstrip().endswith("]")


def parse(text: str) -> Expression:
    """Parse any string of a template. One that is not an expression is returned as it is."""
    if not is_expression(text):
        return text
    if text.startswith("[["):
        return text[1:]
    end = len(text.rstrip()) - 1
    if type(text) is str:
        tokens = ["", *reversed(_TOKEN.findall(text, 1, end))]
    else:  # It knows where it is written, and so will the strings in it.
        tokens = ["", *reversed([cut(text, *m.span()) for m in _TOKEN.finditer(text, 1, end)])]
    try:
        expression = _expression(tokens, 0)
    except _Malformed:
        return MALFORMED
    except _TooDeep:
        return TOO_DEEP
    return MALFORMED if tokens[-1] else expression


def _take(tokens: list[str], wanted: str | None = None) -> str:
    if not tokens[-1] or wanted not in (None, tokens[-1]):
        raise _Malformed
    return tokens.pop()


def _expression(tokens: list[str], depth: int) -> Expression:
    if depth > MAX_DEPTH:
        raise _TooDeep
    token = _take(tokens)
    if len(token) > 1 and token[0] == "'":
        inner = cut(token, 1, len(token) - 1)
        return substitute(inner, "''", "'") if "''" in inner else inner
    if _INTEGER.fullmatch(token):
        return int(token)
    found = _function(token.lower(), tokens, depth)
    while tokens[-1] in (".", "["):
        if (depth := depth + 1) > MAX_DEPTH:
            raise _TooDeep
        if tokens.pop() == ".":
            found = Function(ACCESS, (found, _take(tokens)))
        else:
            found = Function(ACCESS, (found, _expression(tokens, depth)))
            _take(tokens, "]")
    return found


def _function(name: str, tokens: list[str], depth: int) -> Function:
    if tokens[-1] == ".":
        name += tokens.pop() + _take(tokens).lower()
    _take(tokens, "(")
    arguments: list[Expression] = []
    while tokens[-1] != ")":
        if arguments:
            _take(tokens, ",")
        arguments.append(_expression(tokens, depth + 1))
    tokens.pop()
    return Function(name, tuple(arguments))

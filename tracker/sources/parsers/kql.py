"""The part of Kusto's query language that Azure/EOL uses to tie resources to retirements.

Only a nested `case(condition, id, …)` is read. Whatever is not a plain comparison of one field
with constants is `None`, and spoils only the alternatives that depend on it.
"""

import re
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

_TOKEN = re.compile(r"""//[^\n]*|'[^']*'|"[^"]*"|[=!][=~]|!?-?\w+~?|[^\s\u200b]""")
_CLOSERS = {"(": ")", "[": "]"}
_EQUALS = {"==", "=~", "in", "in~"}
_CASTS = {"tostring", "parse_json", "todynamic", "tolower"}

_Group = list["str | _Group"]
"""Tokens, with each bracketed run as a list that starts with its opening bracket."""


class Comparison(NamedTuple):
    field: str
    """The dotted path of the field that is compared."""
    values: tuple[str, ...]
    exact: bool
    """Whether the field must equal one of the values. Otherwise it must contain the one value."""


Alternative = tuple[Comparison | None, ...]
"""The comparisons that must all hold for one branch to be taken."""


def case_branches(query: str) -> dict[str, list[Alternative]]:
    """Return the alternatives that lead to each positive number that the first `case` can give."""
    tokens = iter(token for token in _TOKEN.findall(query) if not token.startswith("//"))
    branches: dict[str, list[Alternative]] = {}
    if "case" in tokens and next(tokens, "") == "(":
        for number, alternative in _case(_group("(", tokens), [()]):
            branches.setdefault(number, []).append(alternative)
    return branches


def _group(opener: str, tokens: Iterator[str]) -> _Group:
    group: _Group = [opener]
    for token in tokens:
        if token == _CLOSERS[opener]:
            break
        group.append(_group(token, tokens) if token in _CLOSERS else token)
    return group


def _split(tokens: _Group, separator: str) -> list[_Group]:
    parts: list[_Group] = [[]]
    for token in tokens:
        if token == separator:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def _case(arguments: _Group, outer: list[Alternative]) -> Iterator[tuple[str, Alternative]]:
    parts = _split(arguments[1:], ",")
    for condition, result in zip(parts[::2], parts[1::2], strict=False):
        ways = [left + right for left, right in product(outer, _alternatives(condition))]
        match result:
            case ["case", list(inner)]:
                yield from _case(inner, ways)
            case [str(number)] if number.isdecimal():
                yield from ((number, way) for way in ways)


def _alternatives(tokens: _Group) -> list[Alternative]:
    return [
        sum(choice, ())
        for branch in _split(tokens, "or")
        for choice in product(*map(_term, _split(branch, "and")))
    ]


def _term(tokens: _Group) -> list[Alternative]:
    match tokens:
        case [["(", *inner]]:
            return _alternatives(inner)
        case [*left, str(operator), right] if operator in _EQUALS or operator == "contains":
            field, values = _field(left), _constants(right)
            if field and values:
                return [(Comparison(field, values, operator in _EQUALS),)]
    return [(None,)]


def _field(tokens: _Group) -> str | None:
    match tokens:
        case [str(cast), ["(", *inner], *rest] if cast in _CASTS:
            return _field([*inner, *rest])
    names = []
    for token in tokens:
        match token:
            case ["[", str(key)] if key[0] in "'\"":
                names.append(key[1:-1])
            case str(name) if name.isidentifier():
                names.append(name)
            case _ if token != ".":
                return None
    return ".".join(names)


def _constants(token: str | _Group) -> tuple[str, ...] | None:
    values = []
    for item in [[token]] if isinstance(token, str) else _split(token[1:], ","):
        match item:
            case [str(text)] if text[0] in "'\"":
                values.append(text[1:-1])
            case [str(switch)] if switch in ("true", "false"):
                values.append(switch)
            case _:
                return None
    return tuple(values)

"""The functions and operators that need all their arguments, written on plain Python values."""

import csv
import math
import operator
import posixpath
import re
from collections.abc import Callable
from itertools import product
from typing import Any

from tracker.model.base import as_text
from tracker.readers.base import MAX_EXPANSION
from tracker.readers.terraform.hcl.operations import FAILED, as_number, too_large, truth
from tracker.readers.values import UNKNOWN

_VERB = re.compile(r"%([-0+ ]?\d{0,3}(?:\.\d{1,2})?)(?:\[(\d+)\])?(.)")
_LONGEST_RANGE = 1024  # Terraform's own limit.


def _text(value: Any) -> str:
    if not isinstance(value, str | int | float):
        raise TypeError
    return as_text(value)


def _number(value: Any) -> float:
    number = as_number(value)
    if number is None:
        raise TypeError
    return number


def _flag(value: Any) -> bool:
    verdict = truth(value)
    if verdict is None:
        raise TypeError
    return verdict


def _on_text(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *arguments: function(*map(_text, arguments))


def _on_numbers(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *arguments: function(*map(_number, arguments))


def _format(pattern: str, *arguments: Any) -> str:
    position = 0

    def fill(verb: re.Match[str]) -> str:
        nonlocal position
        flags, index, letter = verb.groups()
        if letter == "%":
            return "%"
        position = int(index) if index else position + 1
        if letter in "sv":
            return f"%{flags}s" % _text(arguments[position - 1])
        return f"%{flags}{letter if letter in 'dfx' else '?'}" % _number(arguments[position - 1])

    return _VERB.sub(fill, pattern)


def _replace(text: str, old: str, new: str) -> Any:
    # A team's regular expression is never run: Python's engine can take forever where Go's cannot.
    is_pattern = len(old) > 1 and old[0] == old[-1] == "/"
    if is_pattern or text.count(old) * len(new) > MAX_EXPANSION:
        return UNKNOWN
    return text.replace(old, new)


def _join(separator: str, *lists: list[Any]) -> Any:
    texts = [_text(item) for items in lists for item in items]
    too_long = sum(map(len, texts)) + len(separator) * len(texts) > MAX_EXPANSION
    return UNKNOWN if too_long else separator.join(texts)


def _range(*bounds: int) -> Any:
    descending = len(bounds) == 2 and bounds[0] > bounds[1]
    numbers = range(bounds[0], bounds[1], -1) if descending else range(*bounds)
    return list(numbers) if len(numbers) <= _LONGEST_RANGE else FAILED


def _setproduct(*lists: list[Any]) -> list[Any]:
    if math.prod(map(len, lists)) * (len(lists) + 1) > MAX_EXPANSION:
        raise too_large()
    return list(product(*lists))


def _or_failed(convert: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def attempt(value: Any) -> Any:
        try:
            return None if value is None else convert(value)
        except TypeError:
            return FAILED

    return attempt


_NUMERIC: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "%": math.fmod,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "abs": abs,
    "ceil": math.ceil,
    "floor": math.floor,
    "max": lambda *numbers: max(numbers),
    "min": lambda *numbers: min(numbers),
    "range": _range,
    "signum": lambda number: (number > 0) - (number < 0),
}
_TEXTUAL: dict[str, Callable[..., Any]] = {
    "basename": lambda path: posixpath.basename(path.rstrip("/")),
    "chomp": lambda text: text.rstrip("\r\n"),
    "dirname": lambda path: posixpath.dirname(path) or ".",
    "endswith": str.endswith,
    "lower": str.lower,
    "replace": _replace,
    "split": lambda separator, text: text.split(separator),
    "startswith": str.startswith,
    "strcontains": operator.contains,
    "substr": lambda text, at, size: text[int(at) :][: int(size) if int(size) >= 0 else None],
    "title": lambda text: re.sub(r"\b\w", lambda letter: letter[0].upper(), text),
    "trim": str.strip,
    "trimprefix": str.removeprefix,
    "trimspace": str.strip,
    "trimsuffix": str.removesuffix,
    "upper": str.upper,
}


def _csv_rows(text: str) -> list[dict[str, str]]:
    try:
        header, *rows = filter(None, csv.reader(text.split("\n")))
    except csv.Error as error:
        raise ValueError from error
    return [dict(zip(header, row, strict=True)) for row in rows]


PURE_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "csvdecode": _csv_rows,
    **{name: _on_numbers(function) for name, function in _NUMERIC.items()},
    **{name: _on_text(function) for name, function in _TEXTUAL.items()},
    "!": lambda value: not _flag(value),
    "alltrue": lambda items: all(map(_flag, items)),
    "anytrue": lambda items: any(map(_flag, items)),
    "format": _format,
    "index": lambda items, wanted: items.index(wanted) if wanted in items else FAILED,
    "join": _join,
    "reverse": lambda items: items[::-1],
    "setproduct": _setproduct,
    "slice": lambda items, start, end: items[start:end] if end <= len(items) else FAILED,
    "sort": lambda items: sorted(map(_text, items)),
    "sum": lambda items: sum(map(_number, items)),
    "tobool": _or_failed(_flag),
    "tonumber": _or_failed(_number),
    "tostring": _or_failed(_text),
}

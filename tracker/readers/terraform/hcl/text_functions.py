"""The functions with which scripts and URLs are put together.

They keep what is known of such a string, and where its parts are written. For any other string they
give None, and the pure function of the same name applies.
"""

import re
from collections.abc import Callable

from tracker.readers.base import MAX_EXPANSION
from tracker.readers.strings import from_text, text_of
from tracker.readers.strings.traced import (
    concatenate,
    cut,
    may_hold_calls,
    rewritten,
    substitute,
    trim,
)
from tracker.readers.terraform.hcl.ids_in_urls import text_between
from tracker.readers.values import HOLE, UNKNOWN, Array, Value

_VERB = re.compile(r"%(.?)")


def _format(pattern: Value, *arguments: Value) -> Value:
    text, given = text_of(pattern), iter(arguments)
    if not may_hold_calls(text) or None in arguments or not {*_VERB.findall(text)} <= {*"sdv%"}:
        return None
    if sum(len(text_of(each)) for each in (text, *arguments)) > MAX_EXPANSION:
        return UNKNOWN

    def fill(verb: re.Match[str]) -> str:
        if verb[1] == "%":
            return "%"
        before = _VERB.sub(HOLE, text[: verb.start()][-100:])
        return text_between(before, next(given, None), text[verb.end() :])

    return from_text(rewritten(text, _VERB, fill))


def _join(separator: Value, items: Value, *others: Value) -> Value:
    if others or not (isinstance(separator, str) and isinstance(items, Array) and items.exact):
        return None
    parts = [part for item in items.items for part in (separator, text_of(item))][1:]
    if not any(map(may_hold_calls, parts)):
        return None
    return UNKNOWN if sum(map(len, parts)) > MAX_EXPANSION else from_text(concatenate(parts))


def _replace(value: Value, old: Value, new: Value) -> Value:
    text, filled = text_of(value), text_of(new)
    if not (isinstance(old, str) and may_hold_calls(text)) or re.fullmatch("(?s)/.*/", old):
        return None
    too_long = text.count(old) * len(filled) > MAX_EXPANSION
    return UNKNOWN if too_long else from_text(substitute(text, old, filled))


def _chomp(value: Value) -> Value:
    text = text_of(value)
    return from_text(cut(text, 0, len(text.rstrip("\r\n")))) if may_hold_calls(text) else None


def _trimspace(value: Value) -> Value:
    text = text_of(value)
    return from_text(trim(text)) if may_hold_calls(text) else None


TEXT_FUNCTIONS: dict[str, Callable[..., Value]] = {
    "chomp": _chomp,
    "format": _format,
    "join": _join,
    "replace": _replace,
    "trimspace": _trimspace,
}

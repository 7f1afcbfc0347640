"""String operations whose results remember where each of their characters is written.

Terraform, Bicep and ARM pass scripts and URLs through variables, modules and functions before they
run them. `traced_source.py` leads from such a result back to the files.
"""

import re
from collections.abc import Callable, Iterable

from tracker.readers.literals import Concatenation, Written, written
from tracker.readers.source import Place, Source
from tracker.readers.values import Value

_CALL = re.compile(r"\baz +[a-z]|-Az[A-Z]|[-?&]api-version")


class Slice(Concatenation):
    """Part of a string. It has no `parts`, so as a setting's value it counts as computed."""

    __slots__ = ("end", "start", "whole")

    def __init__(self, whole: str, start: int, end: int) -> None:
        super().__init__(())
        self.whole, self.start, self.end = whole, start, end


def may_hold_calls(text: str) -> bool:
    """Most strings are names and ids, which are not worth tracing."""
    return " " in text or "\n" in text or "api-version" in text


def is_script(value: Value) -> bool:
    """Whether a string is plainly part of a script or a URL that calls Azure."""
    return isinstance(value, str) and bool(_CALL.search(value))


def concatenate(texts: Iterable[str]) -> str:
    parts = tuple(filter(None, texts))
    text = "".join(parts)
    if may_hold_calls(text) and any(isinstance(part, Written) for part in parts):
        return written(text, Concatenation(parts))
    return text


def cut(text: str, start: int, end: int) -> str:
    part = text[start:end]
    return written(part, Slice(text, start, end)) if isinstance(text, Written) else part


def whole_text(source: Source) -> str:
    """The text of a file that a function loads."""
    end = len(source.text)
    return cut(written(source.text, Place(source, 0, end)), 0, end)


def rewritten(text: str, pattern: re.Pattern[str], fill: Callable[[re.Match[str]], str]) -> str:
    """Like `pattern.sub(fill, text)`."""
    parts: list[str] = []
    start = 0
    for match in pattern.finditer(text):
        parts += cut(text, start, match.start()), fill(match)
        start = match.end()
    return concatenate([*parts, cut(text, start, len(text))])


def substitute(text: str, old: str, new: str) -> str:
    if not may_hold_calls(text):
        return text.replace(old, new)
    return rewritten(text, re.compile(re.escape(old)), lambda _: new)


def trim(text: str) -> str:
    return cut(text, len(text) - len(text.lstrip()), len(text.rstrip()))

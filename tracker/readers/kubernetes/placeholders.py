"""Making templated YAML parse, with every line and column left where it was."""

import re
from typing import NamedTuple

MASK = "\u25a1"
"""Replaces each character of a placeholder."""

# An opening that is never closed must not swallow the objects after it.
_PLACEHOLDER = re.compile(
    r"\{\{-?\s*/\*(?:(?!\{\{-?\s*/\*).)*?\*/\s*-?\}\}"
    r"|\{\{(?:(?!\{\{|\bapiVersion:).)*?\}\}"
    r"|\{%(?:(?!\{%|\bapiVersion:).)*?%\}"
    r"|\$\{(?!\{)(?:[^{}\n]|\{[^{}\n]*\})*\}",
    re.DOTALL,
)
_BARE_VARIABLE = re.compile(r"\$(?:[A-Z_][A-Z0-9_]*|\(\w+\))")
_OWN_LINE = re.compile(rf"^ *{MASK}[{MASK} ]*$", re.MULTILINE)
_COMMENT = re.compile(r"^ *#.*", re.MULTILINE)


class Masked(NamedTuple):
    text: str
    templated: bool
    """Whole lines are decided or written by a template, so anything may be missing."""


def mask(text: str) -> Masked:
    text = _PLACEHOLDER.sub(lambda match: _cover(match[0]), _COMMENT.sub("", text))
    text, own_lines = _OWN_LINE.subn("", text)
    return Masked(_BARE_VARIABLE.sub(lambda match: _cover(match[0]), text), own_lines > 0)


def _cover(placeholder: str) -> str:
    first, *rest = placeholder.split("\n")
    return "\n".join([MASK * len(first), *(" " * len(line) for line in rest)])

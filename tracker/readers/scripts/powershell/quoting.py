"""Splitting strings and bare words into their text, variables and subexpressions."""

import re
from collections.abc import Callable

from tracker.readers.scripts.powershell.cursor import Cursor
from tracker.readers.scripts.powershell.tokens import OPERAND, Characters, String, Token, Variable
from tracker.readers.values import HOLE

STRING_START = re.compile(r"""@["'][^\S\n]*\n|["']""")
VARIABLE = re.compile(r"[$@](?:\{([^}\n]*)\}|((?:\w+:(?=\w))?\w[\w?]*|[$?^]))")

_ESCAPES = {"0": "\0", "n": "\n", "r": "\r", "t": "\t"}
# What ends each kind of string, and the text in it that needs no further look.
_KINDS = {
    opener: (re.compile(end), re.compile(text))
    for opener, end, text in (
        ("'", r"'(?!')", r"[^']+"),
        ('"', r'"(?!")', r'[^"$`]+'),
        ("@'", r"\n?(?m:^)'@", r"(?:(?!\n'@)(?s:.))++"),
        ('@"', r'\n?(?m:^)"@', r'(?:(?!\n"@)[^$`])++'),
        ("", r"(?=[\s(){};,|&]|`\n|\Z)", r"""[^\s(){};,|&$`"']+"""),
    )
}
# A pipeline's expression, or another tool's placeholder, in a file that is filled in before it runs.
_PLACEHOLDER = re.compile(r"\$\{\{[^\n]*?\}\}")

Subexpression = Callable[[], Token]


def variable(cursor: Cursor) -> Variable | None:
    if match := cursor.take(_PLACEHOLDER):
        return Variable(OPERAND, *match.span(), HOLE)
    match = cursor.take(VARIABLE)
    return Variable(OPERAND, *match.span(), (match[1] or match[2] or "").lower()) if match else None


def string(cursor: Cursor, subexpression: Subexpression) -> String:
    """Read a string, or a bare word if no quote is next."""
    start = cursor.at
    opening = cursor.take(STRING_START)
    opener = opening[0].rstrip() if opening else ""
    end, text = _KINDS[opener]
    parts: list[Characters | Token] = []
    while not cursor.take(end):
        ahead = cursor.peek(2)
        if match := cursor.take(text):
            parts.append(Characters(match[0], *match.span()))
        elif not ahead:
            cursor.unclosed.append(start)
            break
        elif ahead == "$(":
            parts.append(subexpression())
        elif ahead[0] == "$":
            parts.append(variable(cursor) or _characters(cursor, "$", 1))
        elif ahead[0] == "`":
            parts.append(_characters(cursor, _ESCAPES.get(ahead[1:], ahead[1:]), len(ahead)))
        elif opener:
            parts.append(_characters(cursor, ahead[0], 2))
        else:
            parts += string(cursor, subexpression).parts
    return String(OPERAND, start, cursor.at, opener, parts=parts)


def verbatim(match: re.Match[str], spelling: str = OPERAND) -> String:
    return String(spelling, *match.span(), parts=[Characters(match[0], *match.span())])


def _characters(cursor: Cursor, text: str, length: int) -> Characters:
    cursor.at += length
    return Characters(text, cursor.at - length, cursor.at)

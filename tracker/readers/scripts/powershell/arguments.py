"""Splitting a command into its arguments, which PowerShell reads by other rules than expressions."""

import re
from typing import Protocol

from tracker.readers.scripts.powershell.cursor import Cursor
from tracker.readers.scripts.powershell.quoting import VARIABLE, string, variable, verbatim
from tracker.readers.scripts.powershell.tokens import Argument, Invocation, Statement, Token

REDIRECTION = re.compile(r"[*\d]?>>?(&\d)?")

_CALL_OPERATOR = re.compile(r"""&|\.(?=[\s$"'({])""")
_END = re.compile(r"[\n;)}|&]|\Z")
_PARAMETER = re.compile(r"-[A-Za-z_]\w*(?=:)")
_SPLAT = re.compile(r"@\w")
_EXPRESSION = re.compile(
    rf"""[({{"']|\$\(|@[({{"']|(?>{VARIABLE.pattern})(?=[\s(){{}};,|&.\[]|\Z)"""
)
_STOP_PARSING = re.compile(r"--%(?=\s)")
_VERBATIM_WORD = re.compile(r'(?<=")[^"\n]*(?=")|[^\s|"]+')
_BEFORE_VERBATIM_WORD = re.compile(r'"?[^\S\n]*"?')


class Expressions(Protocol):
    def operand(self) -> Statement: ...

    def block(self) -> Token: ...


def invocation(cursor: Cursor, expressions: Expressions) -> Invocation:
    start = cursor.at
    operator = cursor.take(_CALL_OPERATOR)
    found = Invocation(
        "x", start, cursor.at, operator[0] if operator else "", arguments=[], redirections=[]
    )
    arguments, after_comma = found.arguments, False
    while True:
        if after_comma:
            cursor.skip_lines()
        else:
            cursor.skip_spaces()
        if cursor.sees(_END):
            return found
        if cursor.peek() == ",":
            cursor.at += 1
            after_comma = len(arguments) > 1
            continue
        if after_comma:
            arguments[-1].items.append(_item(cursor, expressions))
        elif cursor.sees(REDIRECTION):
            found.redirections.append(redirection(cursor, expressions))
        elif cursor.take(_STOP_PARSING):
            while cursor.take(_BEFORE_VERBATIM_WORD) and (word := cursor.take(_VERBATIM_WORD)):
                arguments.append(Argument([[verbatim(word)]]))
        elif name := cursor.take(_PARAMETER):
            cursor.at += 1
            arguments.append(Argument([[verbatim(name)]]))
        elif cursor.sees(_SPLAT) and (splat := variable(cursor)):
            arguments.append(Argument([[splat]], is_splat=True))
        else:
            arguments.append(Argument([_item(cursor, expressions)]))
        found.end, after_comma = cursor.at, False


def redirection(cursor: Cursor, expressions: Expressions) -> Statement:
    """Return its target, which is empty if that is another stream."""
    operator = cursor.take(REDIRECTION)
    cursor.skip_spaces()
    return [] if not operator or operator[1] or cursor.sees(_END) else _item(cursor, expressions)


def _item(cursor: Cursor, expressions: Expressions) -> Statement:
    if cursor.sees(_EXPRESSION) and (operand := expressions.operand()):
        return operand
    return [string(cursor, expressions.block)]

"""Splitting a script into statements and tokens.

tree-sitter-powershell misreads many bare arguments and line ends, and an error can take in the lines
after it. So it is given one statement at a time, with its strings, commands and blocks as one token.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from tracker.readers.scripts.powershell.arguments import REDIRECTION, invocation, redirection
from tracker.readers.scripts.powershell.cursor import Cursor
from tracker.readers.scripts.powershell.quoting import STRING_START, string, variable, verbatim
from tracker.readers.scripts.powershell.tokens import (
    OPERAND,
    Block,
    Group,
    Number,
    Statement,
    Token,
    Variable,
)
from tracker.readers.values import HOLE

_DEEPEST = 48
_ENDS_WORD = r"(?=[\s(){};]|\Z)"
_KEYWORD = re.compile(
    r"(?i)(?::\w+\s+)?(if|for|foreach|while|do|switch|try|function|filter|workflow|class|enum"
    rf"|param(?=\s*\()|return|throw|exit){_ENDS_WORD}"
)
_NEXT_CLAUSE = {
    keyword: re.compile(rf"(?i)(?:{words})(?![\w-])")
    for keyword, words in (("if", "elseif|else"), ("try", "catch|finally"), ("do", "while|until"))
}
_NUMBER = re.compile(r"(?i)(?:0x[\da-f]+|\d+(?:\.\d+)?|\.\d+)(?:e[+-]?\d+)?[ldu]?(?:[kmgtp]b)?\b")
_COMMAND = re.compile(
    rf"(?!{_NUMBER.pattern.removeprefix('(?i)')}|{HOLE}+(?:\s+-[a-z]{{1,3}}\s|[.\[]\w))"
    r"""[^\s$@"'(){}\[\];,|!+=<>-]""",
    re.IGNORECASE,
)
_WORD = re.compile(r"\w+")
_NAME = re.compile(r"[^\s(){};]+")
_KEY = re.compile(r"""[^\s=;}"'$(\[][^\s=;}]*""")
_TYPE = re.compile(r"\[[\w.+`, ]+(?:\[[\w.+`,\[\] ]*?\])?\](?!\])")
_MEMBER = re.compile(r"(\??\.(?!\.)|::)\s*")
_INDEX = re.compile(r"\??\[")
_ASSIGNMENT = re.compile(r"(?:[-+*/%]|\?\?)?=")
_OPERATOR = re.compile(r"-[A-Za-z]+|\+\+|--|\.\.|\?\?|&&|\|\||(?s:.)")
_PIPE = re.compile(r"\|")
_PIPES = ("|", "&&", "||")
# The grammar lacks `? :` and `??`, and only needs to know how tightly an operator binds.
_LOOSEST = ("-and", "-or", "-xor", "?", ":", "??")
_OPERAND_ENDS = (OPERAND, ")", "]", "}", "m", "x", "{}", "[t]", "++", "--")


class Scanner:
    def __init__(self, cursor: Cursor) -> None:
        self._cursor = cursor
        self._depth = 0

    def script(self) -> list[Statement]:
        statements = self._statements()
        while self._cursor.peek():  # A bracket that closes nothing.
            statements += [[self._cursor.token(1)], *self._statements()]
        return statements

    def block(self, spelling: str = OPERAND) -> Block:
        cursor = self._cursor
        opener = cursor.token(1 if cursor.peek() == "{" else 2)
        with self._inside(opener, "}" if opener.text == "{" else ")"):
            statements = self._statements()
        return Block(spelling, opener.start, cursor.at, opener.text, statements=statements)

    def operand(self) -> Statement:
        """A value with the members, indexes and calls that follow it. Empty if none is next."""
        cursor = self._cursor
        tokens = self._primary()
        while tokens and tokens[-1].spelling:
            if match := cursor.take(_MEMBER):
                tokens.append(Token(match[1].lstrip("?"), *match.span()))
                name = cursor.take(_WORD)
                tokens += [verbatim(name, "m")] if name else self._primary()
                if cursor.peek() == "(":
                    tokens += self._bracketed(")", commands=False)
                elif cursor.peek() == "{" and name and name[0].lower() in ("where", "foreach"):
                    block = self.block()
                    tokens += [_added("(", block.start), block, _added(")", block.end)]
            elif tokens[-1].spelling != "[t]" and (match := cursor.sees(_INDEX)):
                cursor.at = match.end() - 1
                tokens += self._bracketed("]", commands=False)
            else:
                break
        return tokens

    def _statements(self) -> list[Statement]:
        cursor = self._cursor
        found: list[Statement] = []
        while True:
            cursor.skip_lines()
            if cursor.peek() in ("", ")", "}"):
                return found
            if cursor.peek() == ";":
                cursor.at += 1
            elif statement := self._statement():
                found.append(statement)

    def _statement(self) -> Statement:
        if match := self._cursor.take(_KEYWORD):
            keyword = match[1].lower()
            if keyword in ("return", "throw", "exit"):
                return [Token("return ", *match.span(), keyword), *self._returned()]
            return self._compound(Token(keyword, *match.span(), keyword))
        return self._pipeline()

    def _returned(self) -> Statement:
        """The grammar takes `return if (…) {…}` only as `return $(if (…) {…})`."""
        cursor = self._cursor
        cursor.skip_spaces()
        start, is_compound, tokens = cursor.at, cursor.sees(_KEYWORD), self._pipeline()
        return (
            [Block(OPERAND, start, cursor.at, "$(", statements=[tokens])] if is_compound else tokens
        )

    def _compound(self, keyword: Token) -> Statement:
        cursor, tokens, kind = self._cursor, [keyword], keyword.text
        cursor.skip_lines()
        is_named = kind in ("function", "filter", "workflow", "class", "enum")
        if name := cursor.take(_NAME) if is_named else None:
            keyword.spelling = "" if kind in ("class", "enum") else "function"
            tokens.append(verbatim(name, keyword.spelling and " f"))
        while True:
            cursor.skip_lines()
            ahead = cursor.peek()
            if ahead == "(":
                tokens += self._bracketed(")", commands=kind not in ("param", "function", "filter"))
                if kind in ("param", "do"):
                    return tokens
            elif ahead == "{" and kind in ("switch", "class", "enum"):
                body = self._group("}", keyword.spelling and "{}")
                body.text = name[0].lower().rstrip(":") if name and kind == "class" else ""
                return [*tokens, body]
            elif ahead == "{":
                tokens.append(self.block("{}"))
                is_last = kind not in _NEXT_CLAUSE or tokens[-2].text in ("else", "finally")
                if is_last or not cursor.skip_lines_to(_NEXT_CLAUSE[kind]):
                    return tokens
                if word := cursor.sees(_WORD):
                    tokens.append(cursor.token(len(word[0])))
            elif kind in ("switch", "class", "enum", "try", "foreach") and (
                option := cursor.take(_NAME)
            ):
                tokens.append(Token("", *option.span(), option[0].lower()))
            else:
                return tokens

    def _pipeline(self, *, enclosed: bool = False, commands: bool = True) -> Statement:
        """Up to the statement's end. Line ends mean nothing where it is `enclosed` in brackets."""
        cursor = self._cursor
        tokens: Statement = []
        may_be_command = commands
        while True:
            after_operand = bool(tokens) and tokens[-1].spelling in _OPERAND_ENDS
            if enclosed or (tokens and not after_operand):
                cursor.skip_lines()
            else:
                cursor.skip_spaces()
            ahead = cursor.peek()
            if ahead in ("", ")", "}", ";") or (ahead == "]" and enclosed):
                return tokens
            if ahead == "\n":
                if not cursor.skip_lines_to(_PIPE):
                    return tokens
            elif not enclosed and tokens and not tokens[-1].spelling and cursor.sees(_KEYWORD):
                return tokens + self._statement()  # Attributes come before `param` and `class`.
            elif may_be_command and cursor.sees(_COMMAND):
                if not (tokens and tokens[-1].text in _PIPES) and cursor.sees(_KEYWORD):
                    with self._inside(tokens[-1] if tokens else _added("", cursor.at)):
                        return tokens + self._statement()
                tokens.append(invocation(cursor, self))
            elif after_operand and cursor.sees(REDIRECTION):
                start = cursor.at
                target = redirection(cursor, self)
                tokens.insert(0, Group("", start, start, tokens=target))
            elif operand := self.operand():
                tokens += operand
            elif ahead == "&" and after_operand and cursor.peek(2) != "&&":
                cursor.at += 1  # It starts a job.
                return tokens
            else:
                tokens.append(self._operator(after_operand and tokens[-1].spelling != "[t]"))
                last = tokens[-1]
                may_be_command = last.spelling in ("=", " in ") or last.text in _PIPES
                may_be_command &= commands
                continue
            may_be_command = False

    def _operator(self, after_operand: bool) -> Token:
        cursor = self._cursor
        if match := cursor.sees(_ASSIGNMENT):
            return cursor.token(len(match[0]), "=")
        if word := cursor.take(_WORD):
            return verbatim(word, " in " if word[0].lower() == "in" else OPERAND)
        text = match[0].lower() if (match := cursor.sees(_OPERATOR)) else ""
        if text in _LOOSEST:
            return cursor.token(len(text), " -and ")
        if text[1:].isalpha() and text != "-f":
            return cursor.token(len(text), " -eq " if after_operand else " -not ")
        return cursor.token(len(text), text if text in ("++", "--") else f" {text} ")

    def _primary(self) -> Statement:
        cursor = self._cursor
        ahead = cursor.peek(2)
        if ahead in ("$(", "@(") or ahead[:1] == "{":
            return [self.block()]
        if ahead == "@{":
            return self._hashtable()
        if ahead[:1] == "(":
            return self._bracketed(")")
        if ahead[:1] == "[":
            if name := cursor.take(_TYPE):
                return [Token("[t]", *name.span(), name[0][1:-1].lower().removeprefix("system."))]
            return [self._group("]", "")]
        if ahead[:1] == HOLE:
            cursor.at += 1
            return [Variable(OPERAND, cursor.at - 1, cursor.at, HOLE)]
        if cursor.sees(STRING_START):
            return [string(cursor, self.block)]
        if number := cursor.take(_NUMBER):
            return [Number(OPERAND, *number.span(), number[0])]
        return [found] if (found := variable(cursor)) else []

    def _bracketed(self, closer: str, *, commands: bool = True) -> Statement:
        cursor = self._cursor
        tokens = [cursor.token(1)]
        with self._inside(tokens[0], closer):
            tokens += self._pipeline(enclosed=True, commands=commands)
            while cursor.peek() == ";":
                tokens += [cursor.token(1), *self._pipeline(enclosed=True, commands=commands)]
        return [*tokens, Token(closer, cursor.at - 1, cursor.at)]

    def _group(self, closer: str, spelling: str) -> Group:
        start = self._cursor.at
        tokens = self._bracketed(closer, commands=False)[1:-1]
        return Group(spelling, start, self._cursor.at, tokens=tokens)

    def _hashtable(self) -> Statement:
        cursor = self._cursor
        tokens = [cursor.token(2)]
        with self._inside(tokens[0], "}"):
            while True:
                cursor.skip_lines()
                if cursor.peek() in ("", ")", "}"):
                    break
                if cursor.peek() == ";":
                    cursor.at += 1
                    continue
                tokens += [verbatim(key)] if (key := cursor.take(_KEY)) else self.operand()
                cursor.skip_spaces()
                if cursor.peek() == "=":
                    tokens.append(cursor.token(1))
                    cursor.skip_lines()
                tokens += [*self._statement(), _added(";", cursor.at)]
        return [*tokens, Token("}", cursor.at - 1, cursor.at)]

    @contextmanager
    def _inside(self, opener: Token, closer: str = "") -> Iterator[None]:
        cursor = self._cursor
        if self._depth == _DEEPEST:
            cursor.unclosed.append(opener.start)
            cursor.at = len(cursor.text)
        self._depth += 1
        yield
        self._depth -= 1
        if closer:
            cursor.close(closer, opener.start)


def _added(spelling: str, at: int) -> Token:
    return Token(spelling, at, at)

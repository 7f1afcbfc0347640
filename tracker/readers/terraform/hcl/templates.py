"""The text of strings and heredocs: escapes, indentation and `%{…}` directives."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tracker.readers.literals import written
from tracker.readers.source import Place
from tracker.readers.strings.traced import may_hold_calls
from tracker.readers.terraform.hcl import syntax
from tracker.readers.terraform.hcl.syntax import Constant, Expression

_MARK = re.compile(r"\$\$\{|%%\{")
_MARK_OR_ESCAPE = re.compile(rf'{_MARK.pattern}|\\(?:[nrt"\\]|u[0-9a-fA-F]{{4}}|U[0-9a-fA-F]{{8}})')
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


class Tag(NamedTuple):
    """One `${…}` or `%{…}`."""

    kind: str
    expression: Expression
    names: Sequence[str] = ()
    strips_before: bool = False
    strips_after: bool = False


def unescape(text: str, *, quoted: bool) -> str:
    return (_MARK_OR_ESCAPE if quoted else _MARK).sub(_unescaped, text)


def _unescaped(match: re.Match[str]) -> str:
    rest = match[0][1:]
    if rest[0] not in "uU":
        return _ESCAPES.get(rest, rest)
    code = int(rest[1:], 16)
    return "\ufffd" if code > 0x10FFFF or 0xD800 <= code <= 0xDFFF else chr(code)


def dedent(texts: list[str]) -> list[str]:
    """Takes the common indentation off the texts between a heredoc's tags."""
    whole = "\0".join(texts)
    indent = min(map(len, re.findall(r"^[ \t]*(?=\S)", whole, re.MULTILINE)), default=0)
    return re.sub(rf"(?m)^[ \t]{{{indent}}}", "", whole).split("\0")


def assemble(texts: list[str], tags: list[Tag], places: list[Place]) -> Expression:
    """There is a text before each tag and one after the last, and a place for each text."""
    if tags and texts == ["", ""]:
        return tags[0].expression  # "${list}" is still a list.
    for n, tag in enumerate(tags):
        texts[n] = texts[n].rstrip() if tag.strips_before else texts[n]
        texts[n + 1] = texts[n + 1].lstrip() if tag.strips_after else texts[n + 1]
    if any(map(may_hold_calls, texts)):
        texts = list(map(written, texts, places))
    if not tags:
        return Constant(texts[0])
    return _section(zip(texts, [*tags, None], strict=True))[0]


def _section(pieces: Iterator[tuple[str, Tag | None]]) -> tuple[Expression, str]:
    """The template up to the tag that ends it, and that tag's kind."""
    parts: list[Expression] = []
    for text, tag in pieces:
        if text:
            parts.append(Constant(text))
        if tag is None:
            break
        if tag.kind == "interpolation":
            parts.append(tag.expression)
        elif tag.kind == "if_intro":
            then, ending = _section(pieces)
            otherwise = _section(pieces)[0] if ending == "else_intro" else Constant("")
            parts.append(syntax.Conditional(tag.expression, then, otherwise))
        elif tag.kind == "for_start":
            loop = syntax.For([*tag.names], tag.expression, _section(pieces)[0])
            parts.append(syntax.Call("join", [Constant(""), loop]))
        else:
            return syntax.Template(parts), tag.kind
    return syntax.Template(parts), ""

"""What a program does with a value: sends it, only shows or compares it, or something else."""

import re
from collections.abc import Iterator, Set
from typing import Literal, NamedTuple

from tree_sitter import Node

from tracker.readers.programs import forms
from tracker.readers.programs.code import Code, Variable
from tracker.readers.programs.library import passes_on
from tracker.readers.syntax.nodes import text_of

_SHOWS = re.compile(
    r"(?i)f?p?print\w*|s?echo|writeline|(?:log|trace)\w*(?<!in)|\w*(?:error|exception)f?|add_argument"
    r"|(?:debug|info|warn|warning|critical|fatal|panic|verbose|fail|skip)(?:f|ln)?"
    r"|assert\w*|expect\w*|should\w*|to(?:be|equal|have|match|contain|strict)\w*|it|describe"
    r"|(?:starts|ends)_?with|has(?:prefix|suffix)|contains|includes|indexof|equals?(?:fold)?"
    r"|mustcompile|regexp?|(?:is)?match"
)
_SHOWN_BY = re.compile(
    r"(?i)(?:(?:self|this|sys|process|os)\.)?_*(?:console|(?:\w*_)?log|\w*logger|logging|slog|errors"
    r"|std(?:out|err)|assert\w*|require(?=\.)|re(?=\.)|expect|nock|responses|respx|httpretty|httpmock"
    r"|gock|patch(?=\.)|\w*mock\w*)\b"
)
_SENDS = re.compile(
    r"(?i)(?:(get|put|post|patch|delete|head)(?:\w*async)?|fetch|axios|urlopen|send\w*"
    r"|(?:new|http)?request(?:withcontext|message)?)"
)
_RAISES = ("raise_statement", "throw_expression", "throw_statement")
_CHECKS = ("assert_statement", "comparison_operator", *_RAISES)
_LABELS = re.compile(r"(?i)(?:want|expect)\w*|help|description")


class Purpose(NamedTuple):
    kind: Literal["sent", "text", "other"]
    """`text` is for a log, an error, a comparison, a docstring, or a test's assertion or mock."""
    call: forms.Call | None = None
    """The call that takes it."""


def http_method(name: str) -> str | None:
    """The method of a function that sends a request, "" if its name has none, else None."""
    found = _SENDS.fullmatch(name)
    return (found[1] or "") if found else None


def is_only_text(code: Code, node: Node) -> bool:
    return all(each.kind == "text" for each in purposes(code, node))


def purposes(code: Code, node: Node, known: Set[Node] = frozenset()) -> Iterator[Purpose]:
    """Follow a value through the expressions around it, and through variables, but not into `known`."""
    pending, seen = [node], set[Variable]()
    while pending:
        node = pending.pop()
        if known and not known.isdisjoint((node, *code.ancestors(node))):
            continue
        found = _purpose(code, node)
        if isinstance(found, Purpose):
            yield found
        elif not code.uses(found):
            yield Purpose("other")
        elif found not in seen:
            seen.add(found)
            pending += code.uses(found)


def _purpose(code: Code, node: Node) -> Purpose | Variable:
    inner = node
    if isinstance(form := code.form(node), forms.Call) and (found := _of_call(code, form)):
        return found
    if isinstance(form, forms.Assignment):
        return code.holder(form.pairs[0][0]) or Purpose("other")
    for outer in code.ancestors(node):
        match form := code.form(outer):
            case forms.Call() | forms.Collection() if _is_labelled_as_text(form, node):
                return Purpose("text")
            case forms.Call() if next(code.ancestors(outer)).type in _RAISES:
                return Purpose("text")
            case forms.Call() if found := _of_call(code, form):
                return found
            case forms.Operation("==" | "!=" | "===" | "!==", _, _):
                return Purpose("text")
            case forms.Assignment(pairs):
                target = next((each for each, value in pairs if _holds(value, node)), None)
                if _LABELS.fullmatch(text_of(target)) and code.function_around(outer):
                    return Purpose("text")
                return code.holder(target or pairs[0][0] if pairs else None) or Purpose("other")
        if outer.type in _CHECKS:
            return Purpose("text")
        if outer.type == "expression_statement":
            if isinstance(last := code.form(inner), forms.Call):
                return code.holder(code.method(last)[0]) or Purpose("other")
            return Purpose("text")
        if outer.type.endswith("statement") or isinstance(form, forms.Function):
            break
        inner = outer
    return Purpose("other")


def _of_call(code: Code, call: forms.Call) -> Purpose | None:
    """None if the call only passes its arguments on, in what it returns."""
    name = code.method(call)[1]
    if _SHOWS.fullmatch(name) or _SHOWN_BY.match(text_of(call.callee)[:80]):
        return Purpose("text")
    if http_method(name) is not None:
        return Purpose("sent", call)
    return None if passes_on(name) else Purpose("other", call)


def _is_labelled_as_text(form: forms.Call | forms.Collection, node: Node) -> bool:
    entries = form.arguments if isinstance(form, forms.Call) else form.entries
    labelled = (
        value for value, key, _ in entries if isinstance(key, str) and _LABELS.fullmatch(key)
    )
    return any(_holds(value, node) for value in labelled)


def _holds(outer: Node | None, node: Node) -> bool:
    return bool(outer and outer.start_byte <= node.start_byte < outer.end_byte)

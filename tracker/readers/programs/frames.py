"""The calls of a file's own functions, and the conditions that their arguments decide."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from tree_sitter import Node

from tracker.readers.programs import forms
from tracker.readers.programs.code import Binding, Code
from tracker.readers.programs.flow import conditions
from tracker.readers.programs.texts import Folded, the_text


@dataclass(eq=False)
class Frame:
    """One call of one of the file's functions. In the outermost frame, no parameter is known."""

    call: Node | None = None
    caller: Frame | None = None
    depth: int = 0
    folded: dict[Node | Binding, Folded] = field(default_factory=dict)
    inner: dict[Node, Frame] = field(default_factory=dict)

    def enter(self, call: Node) -> Frame:
        return self.inner.setdefault(call, Frame(call, self, self.depth + 1))


class Conditions:
    def __init__(self, code: Code, value: Callable[[Node | None, Frame], Folded]) -> None:
        self._code = code
        self._value = value

    def truth(self, test: Node | None, frame: Frame) -> bool | None:
        """None unless a call's arguments decide it."""
        test = self._code.unwrapped(test)
        match self._code.form(test):
            case forms.Not(operand):
                return None if (truth := self.truth(operand, frame)) is None else not truth
            case forms.Operation("==" | "===" | "!=" | "!==" as operator, left, right):
                sides = [the_text(self._fixed(each, frame)) for each in (left, right)]
                return None if None in sides else (sides[0] == sides[1]) == (operator[0] == "=")
        value = self._fixed(test, frame)
        return value[0].thing if len(value) == 1 and isinstance(value[0].thing, bool) else None

    def runs(self, branch: Node, frame: Frame) -> bool | None:
        tests = conditions(next(self._code.ancestors(branch)), branch)
        holds = [
            None if (t := self.truth(test, frame)) is None else t == want for test, want in tests
        ]
        return False if False in holds else None if None in holds else True

    def _fixed(self, node: Node | None, frame: Frame) -> Folded:
        """The value of a literal, or of a parameter that is never assigned to."""
        variable = self._code.variable(node)
        is_parameter = variable and [each.how for each in variable.bindings] == ["parameter"]
        is_literal = isinstance(self._code.form(node), forms.String | forms.Truth)
        return self._value(node, frame) if is_parameter or is_literal else ()

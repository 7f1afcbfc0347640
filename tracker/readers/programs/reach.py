"""Choosing the expressions that are worth folding, which in most files are few."""

import re

from tree_sitter import Node

from tracker.readers.programs import forms
from tracker.readers.programs.code import Code, Variable
from tracker.readers.programs.library import passes_on


def reached_by(code: Code, sign: str) -> list[Node]:
    """The expressions into which a string or a name with a sign in it can flow, in the text's order."""
    pending = [code.node_at(found.start()) for found in re.finditer(sign, code.source.text)]
    reached: set[Node] = set()
    passed: set[Variable | Node] = set()
    while pending:
        node = pending.pop()
        for outer in (node, *code.ancestors(node)):
            if outer in passed or "comment" in outer.type:
                break
            reached.add(outer)
            for target in _next(code, outer):
                if target not in passed:
                    passed.update([target] if isinstance(target, Variable) else ())
                    pending += code.uses(target) if isinstance(target, Variable) else [target]
            if outer != node and _is_end(code, outer):
                break
            passed.add(outer)
    return [node for node in code.forms if node in reached]


def _next(code: Code, node: Node) -> list[Variable | Node]:
    """The variables that an expression fills, and the calls whose result it is."""
    function = code.function_around(node)
    found: list[Variable | Node] = [*code.filled_by.get(node, ())]
    if function and node in code.returns.get(function, ()):
        found += code.callers.get(function, ())
    if called := code.called.get(node):
        found += code.filled_by.get(called, ())
    return found


def _is_end(code: Code, node: Node) -> bool:
    form = code.form(node)
    if isinstance(form, forms.Call):
        return not passes_on(code.method(form)[1])
    return node.type.endswith("statement") or isinstance(form, forms.Function)

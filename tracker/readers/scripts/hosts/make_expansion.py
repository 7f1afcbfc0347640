"""Expanding make's variables and functions, as far as their values are written in the files."""

import re
from collections.abc import Callable, Iterator

from tracker.readers.scripts.hosts.steps import Texts
from tracker.readers.scripts.hosts.text import (
    UNKNOWN_TEXT,
    joined_by,
    made_up,
    part,
    replaced,
    stripped,
)
from tracker.readers.scripts.hosts.variables import MOST_VARIANTS, Branches, Variables
from tracker.readers.source import Place
from tracker.readers.values import HOLE
from tracker.support.text import closing_bracket

_FUNCTION = r"([a-z-]+)[ \t]+"
_NAME_FOR_AZ = r"(?i)az(?:ure_?cli|_?cli)?(?:_?(?:bin|cmd|path))?"
_LOOKUP = r"\s*(?:which|command -v)\s+([\w-]+)(?:\s+2>\s*/dev/null)?\s*"
_MOST_REFERENCES = 5_000
_DEEPEST = 30


class Expansion:
    def __init__(self, branches: Branches, on_use: Callable[[str], None]) -> None:
        """`on_use` is given the name of each variable that is expanded."""
        self.commands: list[Place] = []
        """Those that `$(shell …)` has run."""
        self._branches, self._on_use = branches, on_use
        self._references = self._depth = 0

    def variables(self, written: Texts) -> Variables:
        return Variables(written, self._expand)

    def _expand(self, text: Place, variables: Variables) -> Place:
        if not self._depth:
            self._references = 0  # The limit is for each line.
        self._depth += 1
        changes = [
            (start, end, "$" if inner.text == "$" else self._value(inner, variables))
            for start, end, inner in references(text)
        ]
        self._depth -= 1
        return replaced(text, changes)

    def _value(self, inner: Place, variables: Variables) -> Place:
        self._references += 1
        if self._references > _MOST_REFERENCES or self._depth > _DEEPEST:
            return UNKNOWN_TEXT
        if function := re.match(_FUNCTION, inner.text):
            return self._function(function[1], part(inner, function.end()), variables)
        name = variables.expand(inner).text
        self._on_use(name)
        if name not in variables.written and re.fullmatch(_NAME_FOR_AZ, name):
            return made_up("az")
        return variables.get(name)

    def _function(self, name: str, rest: Place, variables: Variables) -> Place:
        first, *others = _arguments(rest)
        match name:
            case "shell":
                self.commands.append(command := variables.expand(rest))
                program = re.fullmatch(_LOOKUP, command.text)
                return part(command, *program.span(1)) if program else UNKNOWN_TEXT
            case "strip":
                return stripped(variables.expand(rest))
            case "call":
                called = variables.expand(first).text.strip()
                self._on_use(called)
                given = {str(n): variables.expand(each) for n, each in enumerate(others, 1)}
                return self._with(given, variables).get(called)
            case "foreach" if len(others) == 2:
                listed = variables.expand(others[0])
                words = list(re.finditer(r"[^\s\\]+", listed.text))[:MOST_VARIANTS]
                each = ({first.text.strip(): part(listed, *word.span())} for word in words)
                return joined_by(
                    " ", (self._with(one, variables).expand(others[1]) for one in each)
                )
            case "if" if others:
                condition = variables.expand(first).text.strip()
                then, otherwise = others[0], others[1] if len(others) > 1 else made_up("")
                if condition and not condition.strip(HOLE):
                    return variables.expand(self._branches.pick([then, otherwise]))
                return variables.expand(then if condition else otherwise)
            case "or":
                values = (stripped(variables.expand(each)) for each in (first, *others))
                return next((value for value in values if value.text.strip(HOLE)), UNKNOWN_TEXT)
            case "info" | "warning" | "error":
                variables.expand(rest)
                return made_up("")
        variables.expand(rest)  # It may run commands.
        return UNKNOWN_TEXT

    def _with(self, values: Texts, variables: Variables) -> Variables:
        """The values are expanded already, so a `$` in one must stay."""
        escaped = {
            name: replaced(value, ((*m.span(), "$$") for m in re.finditer(r"\$", value.text)))
            for name, value in values.items()
        }
        return self.variables({**variables.written, **escaped})


def references(text: Place) -> Iterator[tuple[int, int, Place]]:
    """The start and end of each outermost `$(…)`, `${…}` or `$x`, and what is inside it."""
    written, end = text.text, 0
    while 0 <= (start := written.find("$", end)) < len(written) - 1:
        opening = written[start + 1]
        if opening not in "({":
            end = start + 2
            yield start, end, part(text, start + 1, end)
            continue
        if (closed := closing_bracket(written, start + 1)) is None:
            return
        end = closed + 1
        yield start, end, part(text, start + 2, end - 1)


def _arguments(text: Place) -> list[Place]:
    found, start, depth = [], 0, 0
    for mark in re.finditer(r"[(){},]", text.text):
        if mark[0] != ",":
            depth += 1 if mark[0] in "({" else -1
        elif not depth:
            found.append(part(text, start, mark.start()))
            start = mark.end()
    return [*found, part(text, start)]

"""The functions that a script defines, which are run at each call with its arguments."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tracker.readers.scripts.commands import Word
from tracker.readers.scripts.powershell.branches import Branches
from tracker.readers.scripts.powershell.grammar import Node, tree_of
from tracker.readers.scripts.powershell.operations import any_of
from tracker.readers.scripts.powershell.parameters import Parameters
from tracker.readers.scripts.powershell.tokens import Block, Statement, Variable
from tracker.readers.scripts.powershell.variables import Variables
from tracker.readers.source import Source
from tracker.readers.values import UNKNOWN, Value

_DEEPEST_CALL = 6
_PREAMBLE = r"(?is)<#.*?#>|(?:#|using |\[)[^\n]*|\s+"


class _Declared(NamedTuple):
    name: str
    is_switch: bool
    default: Node | None


@dataclass(eq=False)
class Function:
    source: Source
    header: Statement
    body: Block
    name: str
    was_called: bool = False
    has_other_callers: bool = False
    """A call of it was not followed."""
    ran_unbound: bool = False

    def needs_run(self, is_exported: bool) -> bool:
        return not self.ran_unbound and (
            is_exported or self.has_other_callers or not self.was_called
        )


class Functions(Branches):
    def __init__(self, source: Source, variables: Variables) -> None:
        super().__init__(source, variables)
        self.functions: dict[str, Function] = {}
        self._defined: dict[Block, Function] = {}
        self._running: list[Function] = []
        self.arguments: Sequence[Word] = ()
        """What the script itself is given."""

    def declare(self, node: Node) -> None:
        body = self.tokens[node.last]
        if node.type == "param_block":
            before = self.source.text[: self.place(node).start] if self.arguments else "other"
            is_scripts_own = not re.sub(_PREAMBLE, "", before)
            self._bind(node, (self.arguments, False) if is_scripts_own else None)
            self.arguments = ()
        elif isinstance(body, Block):
            name = self.place(node.children[1]).text.lower().rpartition(":")[2]
            function = Function(self.source, self.tokens[node.first : node.last + 1], body, name)
            self.functions[name] = self._defined.setdefault(body, function)
            self.seen.add(body)

    def call(self, function: Function, words: Sequence[Word], *, complete: bool) -> Value:
        if (
            function in self._running
            or len(self._running) == _DEEPEST_CALL
            or (function.was_called and not self.affords(function.body.end - function.body.start))
        ):
            function.has_other_callers = True
            return UNKNOWN
        function.was_called = True
        return self._run_function(function, (words, complete))

    def run_uncalled(self, *, are_exported: bool) -> None:
        """Run with unknown arguments each function that has callers other than those followed."""
        mentions = Counter(re.findall(r"[\w-]+", self.source.text.lower()) if self._defined else ())
        self.run_branches_not_taken()
        while pending := [each for each in self._defined.values() if each.needs_run(are_exported)]:
            # Callers go first, since they give the others their arguments.
            for function in sorted(pending, key=lambda f: (mentions[f.name] > 1, -f.body.start)):
                if function.needs_run(are_exported):
                    function.ran_unbound = True
                    with self.variables.branch() as assigned:
                        self._run_function(function, None)
                    self.variables.merge([assigned, {}], function.body.start)
            self.run_branches_not_taken()

    def _run_function(self, function: Function, call: tuple[Sequence[Word], bool] | None) -> Value:
        header, statements = function.header, function.body.statements
        if statements and (first := tree_of(statements[0])) and first.type == "param_block":
            header, *statements = statements
        outer = self.source, self.returned
        self.source, self.returned = function.source, []
        self._running.append(function)
        try:
            with self.variables.function():
                with self.within(header):
                    given = self._bind(tree, call) if (tree := tree_of(header)) else []
                self.run_rest(header)
                with self.with_inputs(given):
                    outputs = self.run(statements)
            return any_of(self.returned or outputs[-1:])
        finally:
            self._running.pop()
            self.source, self.returned = outer

    def _bind(self, node: Node, call: tuple[Sequence[Word], bool] | None) -> list[str]:
        """Return the names of the parameters that the call gives."""
        declared = list(self._declared(node))
        given, complete = _matched(declared, *call) if call else ({}, False)
        for name, _, default in declared:
            if name in given:
                self.variables.set(name, given[name])
            elif default is None:
                self.variables.set(name, None if complete else UNKNOWN)
            else:
                value = self.kept(default)
                self.variables.set(name, value if complete else any_of([value, UNKNOWN]))
        return list(given)

    def _declared(self, node: Node) -> Iterator[_Declared]:
        if node.children and node.type != "script_parameter":
            for child in node.children:
                yield from self._declared(child)
            return
        tokens = self.tokens[node.first : node.last + 1]
        if name := next((token for token in tokens if isinstance(token, Variable)), None):
            last = node.children[-1] if node.children else node
            default = last.children[1] if last.type == "script_parameter_default" else None
            yield _Declared(name.text, tokens[0].text == "switch", default)


def _matched(
    declared: Sequence[_Declared], words: Sequence[Word], complete: bool
) -> tuple[dict[str, Value], bool]:
    """Return the arguments by parameter, and whether the others are certainly not given."""
    parameters = Parameters(words, {each.name for each in declared if each.is_switch})
    given = {}
    for parameter in parameters.named:
        written = parameter.name[1:].lower()
        names = [each.name for each in declared if each.name.startswith(written)]
        if written in names or len(names) == 1:
            given[written if written in names else names[0]] = parameter.word.value
        else:
            complete = False  # It may be an alias.
    left = [each.name for each in declared if not each.is_switch and each.name not in given]
    given |= {name: word.value for name, word in zip(left, parameters.positional, strict=False)}
    return given, complete

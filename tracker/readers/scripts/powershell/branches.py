"""Branches and loops, which leave alternatives in the variables."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from tracker.readers.choices import one_of, question_of
from tracker.readers.scripts.powershell import operations
from tracker.readers.scripts.powershell.grammar import Node
from tracker.readers.scripts.powershell.operations import any_of, items_of
from tracker.readers.scripts.powershell.statements import Statements
from tracker.readers.scripts.powershell.tokens import Block, Group, Token, Variable
from tracker.readers.scripts.powershell.variables import Assigned, Variables
from tracker.readers.source import Source
from tracker.readers.values import UNKNOWN, Array, Value, options

_LOOPS = ("for_statement", "while_statement", "do_statement")

_Clause = tuple[bool | None, Token]
"""Whether its condition holds, if that is known, and its block."""


class Branches(Statements):
    def __init__(self, source: Source, variables: Variables) -> None:
        super().__init__(source, variables)
        self._inputs: list[str] = []
        self._not_taken: dict[Token, tuple[Source, Assigned]] = {}

    def value(self, node: Node) -> Value:
        children = node.children
        match node.type:
            case "if_statement":
                return self._choose(list(self._clauses(node)), node)
            case "switch_statement":
                return self._switch(node)
            case "foreach_statement":
                items = self.value(children[-3])
                return self.for_each(self.tokens[node.last], self.text(children[2]), items)
            case kind if kind in _LOOPS:
                self._forget_counters(children)
        return super().value(node)

    @contextmanager
    def with_inputs(self, names: Sequence[str]) -> Iterator[None]:
        """For the parameters of one call, or the item of one round of a loop."""
        outer, self._inputs = self._inputs, [*self._inputs, *names]
        try:
            yield
        finally:
            self._inputs = outer

    def run_branches_not_taken(self) -> None:
        """Their commands count too, since another input or a changed flag leads to them."""
        outer = self.source
        while self._not_taken:
            block, (self.source, variables) = self._not_taken.popitem()
            with self.variables.branch(variables):
                self.block(block)
        self.source = outer

    def _pass_over(self, block: Token) -> None:
        """Inputs that lead elsewhere must not reach it: one type's version would meet another type."""
        if block not in self.seen:
            self.seen.add(block)
            variables = self.variables.snapshot() | dict.fromkeys(self._inputs, UNKNOWN)
            self._not_taken[block] = self.source, variables

    def _forget_counters(self, parts: Sequence[Node]) -> None:
        """A loop's body is run once, for all its rounds."""
        for part in parts:
            for token in self.tokens[part.first : part.last + 1]:
                if isinstance(token, Variable) and isinstance(self.variables.get(token.text), int):
                    self.variables.set(token.text, UNKNOWN)

    def _clauses(self, node: Node) -> Iterator[_Clause]:
        children = node.children
        if node.type == "else_clause":
            yield True, self.tokens[node.last]
        elif node.type in ("if_statement", "elseif_clause"):
            yield operations.truth(self.value(children[2])), self.tokens[children[4].first]
        for child in children:
            if child.type.startswith("else"):
                yield from self._clauses(child)

    def _switch(self, node: Node) -> Value:
        subject, body = self.value(node.children[1].children[1]), self.tokens[node.last]
        is_plain = all(each.spelling for each in self.tokens[node.first : node.children[1].first])
        self.seen.add(body)
        clauses: list[_Clause] = []
        default: list[_Clause] = []
        label: list[Token] = []
        for token in body.tokens if isinstance(body, Group) else ():
            if not isinstance(token, Block) or not label:
                label += [token] if token.text != ";" else []
                continue
            values = [self.token(each) for each in label]
            if self.place(label[0]).text.lower() == "default":
                default = [(True, token)]
            else:
                known = is_plain and len(values) == 1
                clauses.append((operations.equal(subject, values[0]) if known else None, token))
            label = []
        return self._choose(clauses + default, node)

    def _choose(self, clauses: Sequence[_Clause], node: Node) -> Value:
        taken: list[tuple[Assigned, Value]] = []
        is_settled = False
        for holds, block in clauses:
            if is_settled or holds is False:
                self._pass_over(block)
                continue
            self._not_taken.pop(block, None)
            with self.variables.branch() as assigned:
                taken.append((assigned, self.block(block)))
            is_settled = holds is True
        choice = self.tokens[node.first].start
        self.variables.merge([each for each, _ in taken] + ([] if is_settled else [{}]), choice)
        question = question_of(choice)
        cases = [(v, ((question, n),)) for n, (_, v) in enumerate(taken) if v is not None]
        return one_of(cases, any_of) if cases else None

    def for_each(self, block: Token, name: str, items: Value) -> Value:
        """Run a block for each item, so that the members of one stay together."""
        rounds = [item for each in options(items) for item in items_of(each)] or [UNKNOWN]
        if len(rounds) > 1 and not self.affords((block.end - block.start) * (len(rounds) - 1)):
            rounds = [any_of(rounds)]
        outputs = []
        for item in rounds:
            with self.variables.branch() as assigned, self.with_inputs([name]):
                self.variables.set(name, item)
                outputs.append(self.block(block))
            for key in (name, f"script:{name}"):
                assigned.pop(key, None)
            self.variables.merge([assigned, {}], block.start)
        return Array([output for output in outputs if output is not None], exact=False)

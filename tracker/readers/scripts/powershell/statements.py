"""Running statements. Every branch is run, and leaves alternatives in the variables."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from tracker.readers.choices import one_of, question_of
from tracker.readers.literals import written
from tracker.readers.scripts.powershell import operations
from tracker.readers.scripts.powershell.expressions import Expressions, number
from tracker.readers.scripts.powershell.grammar import Node, tree_of
from tracker.readers.scripts.powershell.operations import any_of, items_of
from tracker.readers.scripts.powershell.tokens import (
    Block,
    Characters,
    Group,
    Invocation,
    Number,
    Statement,
    String,
    Token,
    Variable,
)
from tracker.readers.scripts.powershell.variables import Assigned, Variables
from tracker.readers.source import Place, Source
from tracker.readers.strings import literal
from tracker.readers.values import UNKNOWN, Array, Value, options

_CONSTANTS = {"true": True, "false": False, "null": None}
_HOLDS_CODE = (String, Block, Group, Invocation)
_LOOPS = ("for_statement", "while_statement", "do_statement")
_REPEATS_AFFORDED = 200_000
"""In characters of code that is run again, for a further call or a further item of a loop."""

_Clause = tuple[bool | None, Token]
"""Whether its condition holds, if that is known, and its block."""


class Statements(Expressions):
    def __init__(self, source: Source, variables: Variables) -> None:
        super().__init__(source, variables)
        self.returned: list[Value] = []
        self.seen: set[Token] = set()
        self._budget = _REPEATS_AFFORDED

    @abstractmethod
    def invoke(self, invocation: Invocation, piped: Value = None) -> Value: ...

    @abstractmethod
    def declare(self, node: Node) -> None:
        """Take in a function, or a `param` block."""

    def affords(self, cost: int) -> bool:
        if affordable := cost <= self._budget // 4:
            self._budget -= cost
        return affordable

    def run(self, statements: Sequence[Statement]) -> list[Value]:
        """Return what the statements put out."""
        outputs = []
        for statement in statements:
            value, tree = self.statement(statement), tree_of(statement)
            if value is not None and not (tree and tree.type == "assignment_expression"):
                outputs.append(value)
        return outputs

    def statement(self, tokens: Statement) -> Value:
        if len(tokens) == 1 and tokens[0].spelling in ("$v", "x"):
            return self.token(tokens[0])
        tree = tree_of(tokens)
        with self.within(tokens):
            value = self.value(tree) if tree else UNKNOWN
        if not tree:
            self._recover(tokens)
        self.run_rest(tokens)
        return value

    def run_rest(self, tokens: Statement) -> None:
        """Run the code that evaluation has passed over, so that no command is missed."""
        for token in tokens:
            if isinstance(token, _HOLDS_CODE) and token not in self.seen:
                self.token(token)

    @contextmanager
    def within(self, tokens: Statement) -> Iterator[None]:
        outer, self.tokens = self.tokens, tokens
        try:
            yield
        finally:
            self.tokens = outer

    def _recover(self, tokens: Statement) -> None:
        """The commands and blocks of a statement that does not parse are still run."""
        start = tokens[0].start
        for token, following in zip(tokens, [*tokens[1:], None], strict=True):
            if isinstance(token, Variable) and following and following.spelling == "=":
                self.variables.set(token.text, UNKNOWN)
            if isinstance(token, (Block, Invocation)):
                self.found.unparsed[Place(self.source, start, token.start)] = None
                start = token.end
        self.found.unparsed[Place(self.source, start, tokens[-1].end)] = None

    def token(self, token: Token) -> Value:
        if isinstance(token, Variable):
            if token.text in _CONSTANTS:
                return written(_CONSTANTS[token.text], self.place(token))
            return self.variables.get(token.text)
        if isinstance(token, Number):
            return number(token.text, self.place(token))
        self.seen.add(token)
        if isinstance(token, String):
            parts = [self._part(part) for part in token.parts]
            return parts[0] if len(parts) == 1 else operations.concatenation(parts)
        if isinstance(token, Invocation):
            return self.invoke(token)
        if isinstance(token, Block) and token.text != "{":
            outputs = self.run(token.statements)
            is_one = token.text == "$(" and len(outputs) == 1
            return outputs[0] if is_one else operations.array_of(outputs)
        if isinstance(token, Block):
            self.for_each(token, "_", UNKNOWN)
        elif isinstance(token, Group):
            self._group(token)
        return UNKNOWN

    def _part(self, part: Characters | Token) -> Value:
        if isinstance(part, Token):
            return self.token(part)
        return literal(Place(self.source, part.start, part.end), part.text)

    def _group(self, group: Group) -> None:
        """A class's methods see their parameters, and not the script's variables of those names."""
        with self.variables.function():
            for token in group.tokens:
                if isinstance(token, Variable):
                    self.variables.set(token.text, UNKNOWN)
                elif isinstance(token, _HOLDS_CODE):
                    self.found.string(self.token(token), self.place(token))

    def value(self, node: Node) -> Value:
        children = node.children
        match node.type:
            case "token":
                return self.token(self.tokens[node.first])
            case "pipeline_chain":
                return self._pipeline(children[::2])
            case "if_statement":
                return self._choose(list(self._clauses(node)), node)
            case "switch_statement":
                return self._switch(node)
            case "foreach_statement":
                items = self.value(children[-3])
                return self.for_each(self.tokens[node.last], self.text(children[2]), items)
            case "try_statement":
                value = self.block(self.tokens[children[1].first])
                for child in children[2:]:
                    self.value(child)
                return value
            case "flow_control_statement":
                if self.text(children[0]) == "return":
                    self.returned.append(self.kept(children[1]))
                return None
            case "function_statement" | "param_block":
                self.declare(node)
                return None
            case kind if kind in _LOOPS:
                self._forget_counters(children)
        return self.expression(node)

    def _forget_counters(self, parts: Sequence[Node]) -> None:
        """A loop's body is run once, for all its rounds."""
        for part in parts:
            for token in self.tokens[part.first : part.last + 1]:
                if isinstance(token, Variable) and isinstance(self.variables.get(token.text), int):
                    self.variables.set(token.text, UNKNOWN)

    def _pipeline(self, stages: Sequence[Node]) -> Value:
        value = self.value(stages[0])
        for stage in stages[1:]:
            token = self.tokens[stage.first]
            value = self.invoke(token, value) if isinstance(token, Invocation) else UNKNOWN
        return value

    def block(self, token: Token) -> Value:
        """Run a block for certain, and return the last thing that it puts out."""
        self.seen.add(token)
        outputs = self.run(token.statements) if isinstance(token, Block) else []
        return outputs[-1] if outputs else None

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
            if values == ["default"] or self.place(label[0]).text.lower() == "default":
                default = [(True, token)]
            else:
                known = is_plain and len(values) == 1
                clauses.append((operations.equal(subject, values[0]) if known else None, token))
            label = []
        return self._choose(clauses + default, node)

    def _choose(self, clauses: Sequence[_Clause], node: Node) -> Value:
        """The commands of a branch that is not taken count too, since a flag may switch it on."""
        taken: list[tuple[Assigned, Value]] = []
        is_settled = False
        for holds, block in clauses:
            if (is_possible := not is_settled and holds is not False) or block not in self.seen:
                with self.variables.branch() as assigned:
                    value = self.block(block)
                if is_possible:
                    taken.append((assigned, value))
            is_settled |= holds is True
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
            with self.variables.branch() as assigned:
                self.variables.set(name, item)
                outputs.append(self.block(block))
            for key in (name, f"script:{name}"):
                assigned.pop(key, None)
            self.variables.merge([assigned, {}], block.start)
        return Array([output for output in outputs if output is not None], exact=False)

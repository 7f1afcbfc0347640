"""Running Go statements. Both sides of an undecided branch run, and their effects are merged."""

from collections.abc import Callable
from typing import Any

from tracker.sources.azurerm.go import syntax as go
from tracker.sources.azurerm.go.evaluator import Evaluator, Frame
from tracker.sources.azurerm.go.operators import as_condition
from tracker.sources.azurerm.go.program import Program
from tracker.sources.azurerm.go.values import (
    Results,
    Test,
    Thing,
    Value,
    Variable,
    first,
    is_constant,
    join,
    plain,
)

Exit = str | None
"""The keyword (`return`, `break` or `continue`) with which a block is sure to end, if any."""


class Executor(Evaluator):
    def __init__(self, program: Program, input_tag: str) -> None:
        super().__init__(program, input_tag)
        self.open_branches = 0
        """The number of undecided branches around the statement that is running."""

    def execute(self, block: go.Block, frame: Frame) -> Exit:
        for node in block:
            if leaving := _STATEMENTS[type(node)](self, node, frame):
                return leaving
        return None

    def entries_of(self, thing: Thing) -> list[tuple[go.Constant, Value]] | None:
        """Return the keys and values of a slice or map, or None unless they are all known."""
        return [*enumerate(thing.items), *thing.fields.items()] if thing.complete else None

    def _execute_undecided(
        self, block: go.Block, frame: Frame, tests: tuple[Test, ...] = ()
    ) -> Exit:
        outer = frame.tests
        frame.tests = tests or outer
        self.open_branches += 1
        leaving = self.execute(block, frame)
        self.open_branches -= 1
        frame.tests = outer
        return leaving

    def _define(self, node: go.Define, frame: Frame) -> None:
        frame.variables[node.slot] = Variable(self.evaluate(node.value, frame), self.open_branches)

    def _assign(self, node: go.Assign, frame: Frame) -> None:
        if len(node.targets) > len(node.values):
            values = self._unpack(node.values[0], frame)
            values += [Thing() for _ in node.targets[len(values) :]]
        else:
            values = [first(self.evaluate(value, frame)) for value in node.values]
        for target, value in zip(node.targets, values, strict=False):
            self._store(target, value, frame)

    def _unpack(self, node: go.Node, frame: Frame) -> list[Value]:
        if type(node) is go.Index:
            container = self.evaluate(node.operand, frame)
            key = plain(self.evaluate(node.key, frame))
            value = self.memory.index(container, key)
            if type(container) is Thing and container.complete and is_constant(key):
                return [value, key in container.fields]
            return [value]
        value = self.evaluate(node, frame)
        return list(value.values) if type(value) is Results else [value]

    def _store(self, target: go.Node, value: Value, frame: Frame) -> None:
        if type(target) is go.Fresh:
            frame.variables[target.slot] = Variable(value, self.open_branches)
        elif type(target) is go.Local:
            variable = frame.variables.setdefault(target.slot, Variable(None, self.open_branches))
            if variable.pointed_at:
                self.memory.set_index(variable.pointed_at, None, value, certain=False)
            if self.open_branches > variable.open_branches:
                value = join([variable.value, frame.picked(value)])
            variable.value = value
        elif type(target) is go.Select:
            owner = self.evaluate(target.operand, frame)
            self.memory.set_field(
                owner, target.name, frame.picked(value), certain=not self.open_branches
            )
        elif type(target) is go.Index:
            owner, key = self.evaluate(target.operand, frame), self.evaluate(target.key, frame)
            self.memory.set_index(owner, key, frame.picked(value), certain=not self.open_branches)

    def _return(self, node: go.Return, frame: Frame) -> Exit:
        values = [frame.picked(self.evaluate(value, frame)) for value in node.values]
        if values:
            frame.returned.append(values[0] if len(values) == 1 else Results(values))
        return "return"

    def _if(self, node: go.If, frame: Frame) -> Exit:
        condition = as_condition(self.evaluate(node.condition, frame))
        if isinstance(condition, bool):
            return self.execute(node.then if condition else node.otherwise, frame)
        then = self._execute_undecided(node.then, frame, condition.if_true)
        if not node.otherwise:
            return None
        otherwise = self._execute_undecided(node.otherwise, frame, condition.if_false)
        return then if then == otherwise else None

    def _switch(self, node: go.Switch, frame: Frame) -> Exit:
        leaving = self.execute(node.body, frame)
        return None if leaving == "break" else leaving

    def _range(self, node: go.Range, frame: Frame) -> Exit:
        operand = self.evaluate(node.operand, frame)
        if operand is None:
            return None
        entries = self.entries_of(operand) if type(operand) is Thing else None
        if entries is None:
            self._enter(node, self.memory.key(operand), self.memory.element(operand), frame)
            self._execute_undecided(node.body, frame)
            return None
        for key, value in entries:
            self._enter(node, key, value, frame)
            leaving = self.execute(node.body, frame)
            if leaving in ("return", "break"):
                return leaving if leaving == "return" else None
        return None

    def _enter(self, node: go.Range, key: Value, value: Value, frame: Frame) -> None:
        for target, part in zip(node.targets, (key, value), strict=False):
            self._store(target, part, frame)


_STATEMENTS: dict[type, Callable[[Executor, Any, Frame], Exit]] = {
    go.Define: Executor._define,
    go.Assign: Executor._assign,
    go.Return: Executor._return,
    go.Jump: lambda _, node, __: node.keyword,
    go.If: Executor._if,
    go.Switch: Executor._switch,
    go.Range: Executor._range,
}

"""Evaluating Go expressions."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from tracker.sources.azurerm.go import operators
from tracker.sources.azurerm.go import syntax as go
from tracker.sources.azurerm.go.library import CONSTANTS
from tracker.sources.azurerm.go.memory import Memory
from tracker.sources.azurerm.go.program import Program
from tracker.sources.azurerm.go.values import (
    Closure,
    Named,
    Picked,
    Test,
    Thing,
    Value,
    Variable,
    first,
    is_constant,
    plain,
    sources_of,
)


@dataclass(slots=True)
class Frame:
    variables: dict[int, Variable]
    returned: list[Value] = field(default_factory=list)
    tests: tuple[Test, ...] = ()
    """The tests on inputs that hold in the innermost branch that depends on an input."""

    def picked(self, value: Value) -> Value:
        if self.tests and value is not None and is_constant(value):
            return Picked(value, self.tests)
        return value


class Evaluator:
    def __init__(self, program: Program, input_tag: str) -> None:
        self.program = program
        self.memory = Memory(program, input_tag)
        self._globals: dict[go.Global, Value] = {}

    def invoke(self, node: go.Invoke, frame: Frame) -> Value:
        raise NotImplementedError

    def evaluate(self, node: go.Node, frame: Frame) -> Value:
        return _EXPRESSIONS[type(node)](self, node, frame)

    def select(self, owner: Value, name: str) -> Value:
        return self.memory.select(owner, name)

    def _local(self, node: go.Local, frame: Frame) -> Value:
        variable = frame.variables.get(node.slot)
        return variable.value if variable else Thing()

    def _address(self, node: go.Address, frame: Frame) -> Value:
        variable = frame.variables.get(node.slot)
        if variable and type(variable.value) is Thing and variable.value.type.name == "[]":
            variable.pointed_at = variable.value
        return variable.value if variable else Thing()

    def _global(self, node: go.Global, _: Frame) -> Value:
        if node not in self._globals:
            name = node.package, node.name
            self._globals[node] = CONSTANTS.get(name, Named(*name))
            if self.program.keyword(node.package, node.name) in ("var", "const"):
                initializer = self.program.initializer(node.package, node.name) or go.Unknown()
                self._globals[node] = first(self.evaluate(initializer, Frame({})))
        return self._globals[node]

    def _select(self, node: go.Select, frame: Frame) -> Value:
        return self.select(self.evaluate(node.operand, frame), node.name)

    def _index(self, node: go.Index, frame: Frame) -> Value:
        operand = self.evaluate(node.operand, frame)
        if type(operand) is Named:  # A generic function with its type argument.
            return operand
        return self.memory.index(operand, self.evaluate(node.key, frame))

    def _assertion(self, node: go.Assertion, frame: Frame) -> Value:
        return self.memory.assert_type(self.evaluate(node.operand, frame), node.type)

    def _composite(self, node: go.Composite, frame: Frame) -> Value:
        thing = Thing(node.type, built=True)
        for key_node, value_node in node.keyed:
            key = plain(self.evaluate(key_node, frame))
            value = frame.picked(self.evaluate(value_node, frame))
            if is_constant(key):
                thing.fields[key] = value
            else:
                thing.items.append(value)
                thing.sources |= sources_of([key])
                thing.complete = False
        if node.items:
            thing.items += [frame.picked(self.evaluate(item, frame)) for item in node.items]
        return thing

    def _binary(self, node: go.Binary, frame: Frame) -> Value:
        left = self.evaluate(node.left, frame)
        if node.operator == "&&":
            condition = operators.as_condition(left)
            return condition and operators.both(
                condition, operators.as_condition(self.evaluate(node.right, frame))
            )
        if node.operator == "||":
            opposite = operators.negate(left)
            return operators.negate(
                opposite
                and operators.both(opposite, operators.negate(self.evaluate(node.right, frame)))
            )
        return operators.apply(node.operator, left, self.evaluate(node.right, frame))


_EXPRESSIONS: dict[type, Callable[[Evaluator, Any, Frame], Value]] = {
    go.Literal: lambda _, node, __: node.value,
    go.Unknown: lambda _, node, __: Thing(node.type),
    go.Function: lambda _, node, frame: Closure(node, frame.variables),
    go.Not: lambda self, node, frame: operators.negate(self.evaluate(node.operand, frame)),
    go.Invoke: lambda self, node, frame: self.invoke(node, frame),
    go.Local: Evaluator._local,
    go.Address: Evaluator._address,
    go.Global: Evaluator._global,
    go.Select: Evaluator._select,
    go.Index: Evaluator._index,
    go.Assertion: Evaluator._assertion,
    go.Composite: Evaluator._composite,
    go.Binary: Evaluator._binary,
}

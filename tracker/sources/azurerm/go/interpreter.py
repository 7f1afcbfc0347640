"""Calling Go functions. A subclass decides which are interpreted, and what the others return."""

from tracker.sources.azurerm.go import syntax as go
from tracker.sources.azurerm.go.evaluator import Frame
from tracker.sources.azurerm.go.executor import Executor
from tracker.sources.azurerm.go.library import LIBRARY
from tracker.sources.azurerm.go.program import Program
from tracker.sources.azurerm.go.values import (
    Choice,
    Closure,
    Named,
    Results,
    Thing,
    Value,
    Variable,
    derived,
    join,
    options,
    sources_of,
)

_MOST_CALLS = 50_000
_DEEPEST = 24
_APPEND = go.Global("", "append")


class Interpreter(Executor):
    def __init__(self, program: Program, input_tag: str) -> None:
        super().__init__(program, input_tag)
        self.gave_up = False
        """Whether some code that was reached did not parse, or exceeded the limits on calls."""
        self._running: list[int] = []
        self._calls = 0

    def call_named(self, function: Named, arguments: list[Value]) -> Value:
        """Return the result of calling a declared function that is not in the standard library."""
        raise NotImplementedError

    def call_undeclared(self, receiver: Thing, name: str, arguments: list[Value]) -> Value:
        """Return the result of calling a method of a type whose source is not read."""
        return derived([receiver, *arguments])

    def invoke(self, node: go.Invoke, frame: Frame) -> Value:
        arguments = [self.evaluate(argument, frame) for argument in node.arguments]
        if len(arguments) == 1 and type(arguments[0]) is Results:
            arguments = list(arguments[0].values)
        exact = True
        if node.spread:
            rest = arguments.pop()
            if type(rest) is Thing and (rest.complete or (rest.built and rest.items)):
                arguments += rest.items
                exact = rest.complete
            elif rest is not None:
                arguments.append(self.memory.element(rest))
                exact = False
        target = node.function
        if target == _APPEND:
            arguments = [frame.picked(argument) for argument in arguments]
        if type(target) is go.Select:
            return self.call_method(self.evaluate(target.operand, frame), target.name, arguments)
        result = self.call(self.evaluate(target, frame), arguments)
        if not exact and type(result) is Thing and result.type.name == "[]":
            result.complete = False
        return result

    def call_method(self, receiver: Value, name: str, arguments: list[Value]) -> Value:
        things = [option for option in options(receiver) if type(option) is Thing]
        if not things:
            return derived(arguments)
        undecided = 1 if len(things) > 1 else 0
        self.open_branches += undecided
        results = [
            self.call(self.memory.select(thing, name), arguments)
            if self.has_member(thing, name)
            else self.call_undeclared(thing, name, arguments)
            for thing in things
        ]
        self.open_branches -= undecided
        return _any_of(results)

    def has_member(self, thing: Thing, name: str) -> bool:
        return name in thing.fields or self.program.route_to(thing.type, name) is not None

    def call(self, function: Value, arguments: list[Value]) -> Value:
        if type(function) is Named:
            if standard := LIBRARY.get((function.package, function.name)):
                return standard(arguments)
            if function.package:
                return self.call_named(function, arguments)
            if function.name == "delete":
                self.memory.delete(arguments[0], arguments[1], certain=not self.open_branches)
            return arguments[0] if len(arguments) == 1 else Thing()
        if type(function) is Closure:
            return self._run(function.function, dict(function.variables), arguments)
        if type(function) is Choice:
            self.open_branches += 1
            results = [self.call(option, arguments) for option in function.options]
            self.open_branches -= 1
            return _any_of(results)
        returns = function.type.element if type(function) is Thing else None
        return derived(arguments, returns or go.ANY)

    def enter(self, named: Named, arguments: list[Value]) -> Value:
        function = self.program.function(named.package, named.name)
        if function is None:
            self.gave_up = True
            return Thing()
        variables = {}
        if function.receiver is not None:
            variables[function.receiver] = Variable(named.receiver, self.open_branches)
        return self._run(function, variables, arguments)

    def unknown_results(self, signature: go.Signature, arguments: list[Value]) -> Value:
        """Return unknown values of a function's result types, marked as derived from its arguments."""
        sources = sources_of(arguments)
        results: list[Value] = [Thing(kind, sources=sources) for kind in signature.results]
        return Results(results) if len(results) > 1 else results[0] if results else None

    def _run(
        self, function: go.Function, variables: dict[int, Variable], arguments: list[Value]
    ) -> Value:
        signature = function.signature
        self._calls += 1
        if self._calls > _MOST_CALLS or len(self._running) > _DEEPEST:
            self.gave_up = True
            return self.unknown_results(signature, arguments)
        # Helpers do call themselves once with other arguments; deeper recursion adds nothing.
        if self._running.count(id(function)) > 1:
            return self.unknown_results(signature, arguments)
        if signature.variadic:
            fixed = len(function.parameters) - 1
            rest = Thing(go.Type("", "[]", signature.types[-1]), built=True)
            rest.items = arguments[fixed:]
            arguments = [*arguments[:fixed], rest]
        for position, slot in enumerate(function.parameters):
            kind = signature.types[position]
            value = arguments[position] if position < len(arguments) else Thing(kind)
            variables[slot] = Variable(_typed(value, kind), self.open_branches)
        frame = Frame(variables)
        self._running.append(id(function))
        self.execute(function.body, frame)
        self._running.pop()
        return _returned(frame.returned, signature)


def _typed(value: Value, kind: go.Type) -> Value:
    """Return the value, with the declared type filled in if its type was unknown."""
    if type(value) is Thing and value.type == go.ANY:
        value.type = kind
    return value


def _returned(returned: list[Value], signature: go.Signature) -> Value:
    if len(signature.results) < 2:
        return _typed(join(returned), signature.results[0]) if signature.results else None
    rows = [row.values if type(row) is Results else [row] for row in returned]
    return Results(
        [
            _typed(join(row[position] if position < len(row) else Thing() for row in rows), kind)
            for position, kind in enumerate(signature.results)
        ]
    )


def _any_of(results: list[Value]) -> Value:
    if len(results) == 1:
        return results[0]
    return join([result for result in results if type(result) is Results] or results)

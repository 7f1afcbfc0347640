"""Telling the expressions that `terraform validate` can work out: it knows no variable."""

from collections.abc import Iterable, Set

from tracker.readers.terraform.hcl import syntax
from tracker.readers.terraform.hcl.syntax import Constant, Expression, Name, Traversal
from tracker.readers.terraform.module import Module


class Constants:
    def __init__(self, module: Module) -> None:
        self._attributes = module.locals
        self._locals: dict[str, bool] = {}

    def is_constant(self, expression: Expression | str | None, bound: Set[str]) -> bool:
        """`bound` holds the names that loops bind to constants."""
        if isinstance(expression, Name):
            return expression.name in bound
        if isinstance(expression, Traversal) and isinstance(base := expression.base, Name):
            first = expression.steps[0]
            if base.name == "local" and isinstance(first, str):
                known = self._local(first)
            else:
                known = base.name in bound
            return known and self._are_constant(expression.steps, bound)
        if isinstance(expression, syntax.For):
            parts = expression.value, expression.key, expression.condition
            return self.is_constant(expression.collection, bound) and self._are_constant(
                parts, {*bound, *expression.names}
            )
        return isinstance(expression, Constant) or self._are_constant(_parts(expression), bound)

    def _are_constant(self, parts: Iterable[Expression | str | None], bound: Set[str]) -> bool:
        return all(self.is_constant(part, bound) for part in parts)

    def _local(self, name: str) -> bool:
        if name not in self._locals:
            self._locals[name] = False  # For one that refers to itself.
            if attribute := self._attributes.get(name):
                self._locals[name] = self.is_constant(attribute.expression, frozenset())
        return self._locals[name]


def _parts(expression: Expression | str | None) -> list[Expression | str]:
    match expression:
        case syntax.Template(parts) | syntax.Sequence(parts) | syntax.Call(_, parts):
            return [*parts]
        case Traversal(base, steps):
            return [base, *steps]
        case syntax.ObjectOf(members):
            return [part for key, value, _ in members for part in (key, value)]
        case syntax.Conditional(condition, then, otherwise):
            return [condition, then, otherwise]
    return []

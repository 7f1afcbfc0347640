"""Telling the expressions that `terraform validate` can work out: it knows no variable."""

from collections.abc import Set

from tracker.readers.terraform.hcl import syntax
from tracker.readers.terraform.hcl.syntax import Expression, Name, Traversal
from tracker.readers.terraform.module import Module


class Constants:
    def __init__(self, module: Module) -> None:
        self._attributes = module.locals
        self._locals: dict[str, bool] = {}

    def is_constant(self, expression: Expression | str | None, bound: Set[str]) -> bool:
        """`bound` holds the names that loops bind to constants."""
        match expression:
            case Name(name):
                return name in bound
            case Traversal(Name("local"), [str(name), *steps]):
                return self._local(name) and all(self.is_constant(step, bound) for step in steps)
            case syntax.For(names, collection, value, key, condition):
                inner = {*bound, *names}
                return self.is_constant(collection, bound) and all(
                    self.is_constant(part, inner) for part in (value, key, condition)
                )
        return all(self.is_constant(part, bound) for part in _parts(expression))

    def _local(self, name: str) -> bool:
        if name not in self._locals:
            self._locals[name] = False  # For one that refers to itself.
            if attribute := self._attributes.get(name):
                self._locals[name] = self.is_constant(attribute.expression, frozenset())
        return self._locals[name]


def _parts(expression: Expression | str | None) -> list[Expression | str]:
    match expression:
        case Traversal(base, steps):
            return [base, *steps]
        case syntax.Template(parts) | syntax.Sequence(parts) | syntax.Call(_, parts):
            return [*parts]
        case syntax.ObjectOf(members):
            return [part for key, value, _ in members for part in (key, value)]
        case syntax.Conditional(condition, then, otherwise):
            return [condition, then, otherwise]
    return []

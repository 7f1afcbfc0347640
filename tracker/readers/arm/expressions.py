"""ARM's expressions as nodes of the tree that Bicep shares."""

from functools import lru_cache

from tracker.readers.arm.expression_parser import ACCESS, Expression, Function, parse
from tracker.readers.arm.syntax import Access, Builtin, Invoke, Lambda, Name, Node


@lru_cache(maxsize=4096)
def parse_expression(text: str) -> Node:
    """A malformed expression is unknown, which matters only if a type or a version depends on it."""
    return _node(parse(text))


def _node(expression: Expression) -> Node:
    if not isinstance(expression, Function):
        return expression
    name, arguments = expression.name, [_node(one) for one in expression.arguments]
    if name == ACCESS:
        return Access(arguments[0], arguments[1])
    if name == "lambda" and arguments:
        return Lambda([str(one).lower() for one in arguments[:-1]], arguments[-1])
    if name == "lambdavariables" and arguments:
        return Name(str(arguments[0]).lower())
    return Invoke(name, arguments) if "." in name else Builtin(name, arguments)

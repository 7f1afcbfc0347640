"""ARM's expressions as nodes of the tree that Bicep shares."""

from functools import lru_cache

from tracker.readers.arm.expression_parser import ACCESS, Expression, Function, parse
from tracker.readers.arm.syntax import Access, Builtin, Invoke, Lambda, Name, Node
from tracker.readers.literals import plain
from tracker.readers.strings.traced import is_script


def parse_with_places(text: str) -> Node:
    """The strings in a script or a URL keep their places, so such a tree cannot be shared."""
    return _node(parse(text)) if is_script(text) else parse_expression(plain(text))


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

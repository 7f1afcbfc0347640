"""Deciding the tests that choose a variable's value, where their operands are known."""

from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase

from tree_sitter import Node

from tracker.readers.scripts.shell.variables import all_agree
from tracker.readers.values import Value

Evaluate = Callable[[Node], Value]


def decide(test: Node, value_of: Evaluate) -> bool | None:
    """`[ -z "$A" ]`, `[ -n "$A" ]` and `[ "$A" = b ]`. Any other test is undecided."""
    if test.type != "test_command" or test.named_child_count != 1 or b"(" in (test.text or b""):
        return None
    match [(each.text, each) for each in test.named_children[0].children]:
        case [(b"-z" | b"-n" as operator, _), (_, operand)] if _is_word(operand):
            return all_agree([value_of(operand)], lambda text: bool(text) == (operator == b"-n"))
        case [(_, left), (b"=" | b"==" | b"!=" as operator, _), (_, right)] if _is_word(left):
            equal = matches(value_of(left), [value_of(right)]) if _is_word(right) else None
            return None if equal is None else equal != (operator == b"!=")
    return None


def matches(value: Value, patterns: Sequence[Value]) -> bool | None:
    known = [each for each in patterns if isinstance(each, str) and "(" not in each]
    if len(known) < len(patterns):
        return None
    return all_agree([value], lambda text: any(fnmatchcase(text, each) for each in known))


def _is_word(node: Node) -> bool:
    return not node.type.endswith("_expression")

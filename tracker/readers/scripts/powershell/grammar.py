"""The syntax tree of one statement, from tree-sitter."""

from bisect import bisect_right
from functools import cache, lru_cache
from itertools import accumulate
from typing import NamedTuple

import tree_sitter
import tree_sitter_powershell

from tracker.readers.scripts.powershell.tokens import Statement


class Node(NamedTuple):
    """A node with only one child is left out, so a token is a node with no children."""

    type: str
    children: "tuple[Node, ...]"
    first: int
    last: int
    """The positions of its first and last tokens in the statement."""


def tree_of(statement: Statement) -> Node | None:
    """Return None if the statement does not follow the grammar."""
    return _tree(tuple([token.spelling for token in statement]))


@cache
def _parser() -> tree_sitter.Parser:
    return tree_sitter.Parser(tree_sitter.Language(tree_sitter_powershell.language()))


@lru_cache(4096)  # Without their names and strings, most statements are spelled alike.
def _tree(spellings: tuple[str, ...]) -> Node | None:
    encoded = [spelling.encode(errors="replace") for spelling in spellings]
    if not any(encoded):
        return Node("empty", (), 0, 0)
    # The grammar wants a statement after `param`, if only an empty one.
    root = _parser().parse(b"".join(encoded) + b"\n;").root_node
    starts = list(accumulate(map(len, encoded[:-1]), initial=0))
    try:
        return None if root.has_error else _converted(root, starts)
    except RecursionError:
        return None


def _converted(node: tree_sitter.Node, starts: list[int]) -> Node:
    node, children = _unwrapped(node)
    text = node.text or b""
    first = bisect_right(starts, node.end_byte - len(text.lstrip())) - 1
    last = bisect_right(starts, node.start_byte + len(text.rstrip()) - 1) - 1
    if first == last:
        return Node("token", (), first, last)
    # The terms of a sum become siblings, since there can be hundreds.
    rest: list[tree_sitter.Node] = []
    while (
        node.type.startswith("additive") and (left := _unwrapped(children[0]))[0].type == node.type
    ):
        rest += reversed(children[1:])
        children = left[1]
    converted = [_converted(child, starts) for child in (*children, *reversed(rest))]
    return Node(node.type, tuple(converted), first, last)


def _unwrapped(node: tree_sitter.Node) -> tuple[tree_sitter.Node, list[tree_sitter.Node]]:
    while len(children := [each for each in node.children if _is_written(each)]) == 1:
        node = children[0]
    return node, children


def _is_written(node: tree_sitter.Node) -> bool:
    return node.end_byte - node.start_byte > 8 or bool((node.text or b"").strip(b" \n;"))

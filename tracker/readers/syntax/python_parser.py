"""Parsing Python with tree-sitter, whose grammar does not depend on the interpreter that runs us."""

import io
import tokenize
from contextlib import suppress

import tree_sitter_python
from tree_sitter import Language, Node, Parser

from tracker.readers.syntax.nodes import enclosing, text_of


def parse(text: str) -> Node:
    parser = Parser(Language(tree_sitter_python.language()))
    root = parser.parse(text.encode()).root_node
    if root.has_error:
        # Indentation has no meaning inside brackets, but the grammar can take it for a block's end.
        again = parser.parse(_with_brackets_on_one_line(text).encode()).root_node
        return root if again.has_error else again
    return root


def is_newer_syntax(error: Node) -> bool:
    """The grammar skips the defaults of type parameters (3.13) and `lazy` before an import (3.15)."""
    if text_of(error) == "lazy":
        return error.next_sibling is not None and error.next_sibling.type.startswith("import_")
    return enclosing(error, ("type_parameter",)) is not None


def _with_brackets_on_one_line(text: str) -> str:
    """Every other byte stays at its offset."""
    lines = io.StringIO(text).readlines()
    depth = 0
    with suppress(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens(io.StringIO(text).readline):
            if token.type == tokenize.OP:
                depth += (token.string in "([{") - (token.string in ")]}")
            elif depth > 0 and token.type in (tokenize.COMMENT, tokenize.NL) and token.string:
                row, column = token.start[0] - 1, token.start[1]
                lines[row] = lines[row][:column] + " " * len(lines[row][column:].encode())
    return "".join(lines)

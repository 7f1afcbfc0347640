"""Finding the cause and the position of a syntax error that tree-sitter reports."""

import re

from tree_sitter import Node

from tracker.readers.source import Source

_INVALID = "it is not valid HCL"
_BLOCK = "a block is never closed"
_STRING = "a string is never closed"
_MISSING = {")": "a ')' is missing", "]": "a ']' is missing", "}": "a '}' is missing"}
_OPENERS = {
    "block_start": _BLOCK,
    "heredoc_start": "a heredoc is never closed",
    "object_start": _MISSING["}"],
    "tuple_start": _MISSING["]"],
    "quoted_template_start": _STRING,
}
_IN_STRING = ("template_literal", "quoted_template_end")
_CONFLICT = re.compile(r"^<{7} ", re.MULTILINE)
_RESPELLINGS = (
    (re.compile(r"(?<=\w)(?=\n\s*\(.*\)[ \t]*=[^=])"), ","),  # Else `b\n(c) = d` is a call of b.
    (re.compile(r"(?<![\w.\"-])(\d+)(?=[eE][-+]?\d+\b)"), r"\1.0"),
    (re.compile(r"\[ +\* +\]"), "[*]"),
)


def respelled(text: str) -> str:
    """Valid HCL that the grammar refuses, in a form that it accepts, on the same lines."""
    for pattern, replacement in _RESPELLINGS:
        text = pattern.sub(replacement, text)
    return text


def refuse_conflicts(source: Source) -> None:
    """To the grammar, git's marker looks like the start of a heredoc."""
    if marker := _CONFLICT.search(source.text):
        raise source.error("it has a merge conflict", marker.start())


def first_error(root: Node, source: bytes) -> tuple[str, Node]:
    """The cause, and the node to point at."""
    error = root
    while inner := next((child for child in error.children if child.has_error), None):
        error = inner
    if runaway := _runaway_string(root, error.end_byte):
        return _STRING, runaway
    if stray := next(filter(_is_stray, (error, *error.children)), None):
        no_break = source.startswith("\u00a0".encode(), stray.start_byte)
        return "it has a no-break space outside a string" if no_break else _INVALID, stray
    if not error.is_error:
        if error.parent and error.parent.parent and error.parent.type == "block_end":
            return _BLOCK, error.parent.parent
        return _MISSING.get(error.type, "a name or a value is missing"), error
    # An error node starts with whatever did parse; what was left open is nearer to the error.
    opened = [child for child in error.children if child.type in _OPENERS]
    if opened and not error.next_sibling:
        return _OPENERS[opened[-1].type], opened[-1]
    return _INVALID, error


def _is_stray(node: Node) -> bool:
    """The parser gets past a character that it does not know by imagining a heredoc there."""
    return node.type in ("<<", "heredoc_identifier") and node.start_byte == node.end_byte


def _runaway_string(root: Node, end: int) -> Node | None:
    """The grammar lets a string span lines, so a lost quote shows as an error further down."""
    pending = [root]
    quote = None
    while pending and (node := pending.pop()).start_byte <= end:
        if node.type == "quoted_template_start":
            quote = node
        elif node.type in ("heredoc_start", "template_interpolation"):
            quote = None
        elif quote and node.type in _IN_STRING and node.end_point.row > quote.start_point.row:
            return quote
        pending += reversed(node.children)
    return None

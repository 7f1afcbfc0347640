"""The outer shape of an HCL expression, with the text of each part as it is written.

The grammar groups conditionals from the left and leaves steps such as `.name` beside their operand,
so an expression is held as the flat list of its top-level tokens.
"""

import re
from collections.abc import Iterable, Iterator

from tree_sitter import Node

from tracker.model.base import Scalar
from tracker.readers.source import Source
from tracker.readers.terraform.hcl.native import syntax_tree

_GROUPS = {"expression", "operation", "binary_operation", "unary_operation", "conditional"}
_WRAPPERS = {"literal_value", "collection_value", "template_expr", "for_expr"}
_STEPS = {"get_attr", "index", "splat"}
_STRING = re.compile(r'"((?:[^"\\$%]|[$%](?!\{))*)"')
_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_HEREDOC = re.compile(r"<<-?([\w-]+)\n(?:.*\n)*?[ \t]*\1$", re.MULTILINE)


class Unwritable(Exception):
    """The edit cannot be written for certain. The message says why, as a clause."""


class Expr:
    def __init__(self, content: bytes, tokens: list[Node]) -> None:
        self._content, self._tokens = content, tokens
        self._start, self._end = tokens[0].start_byte, tokens[-1].end_byte
        self.text = content[self._start : self._end].decode()

    @classmethod
    def parse(cls, text: str) -> "Expr":
        content, root = f"a = {text}".encode(), syntax_tree(Source(f"a = {text}"))
        if root.has_error:
            raise Unwritable("its value could not be parsed")
        return cls(content, list(_tokens(root.children[0].children[0].children[-1])))

    @property
    def is_null(self) -> bool:
        return self.bare.text == "null"

    @property
    def constant(self) -> Scalar | None:
        """Its value, if it is a bool, a number or a string without escapes and templates."""
        text = self.bare.text
        if string := _STRING.fullmatch(text):
            return string[1]
        if number := _NUMBER.fullmatch(text):
            return float(text) if number[1] else int(text)
        return {"true": True, "false": False}.get(text)

    @property
    def is_term(self) -> bool:
        """Whether it has no operator outside brackets."""
        first, *rest = self._tokens
        rest = rest[2:] if first.type == "(" else rest
        return all(token.type in _STEPS for token in rest)

    @property
    def is_reference(self) -> bool:
        """Whether it is a name with steps, such as `var.zones[0].name`."""
        return self.is_term and self._tokens[0].type == "variable_expr"

    @property
    def is_never_null(self) -> bool:
        """Whether it is a literal, a template, a loop or an operator's result, so never `null`."""
        bare = self.bare
        if not bare.is_term:
            return bare.branches is None
        kind = bare._tokens[0].type
        return len(bare._tokens) == 1 and kind not in ("variable_expr", "function_call", "null_lit")

    @property
    def bare(self) -> "Expr":
        """It without the parentheses around it."""
        if len(self._tokens) == 3 and self._tokens[0].type == "(":
            return self._part(self._tokens[1]).bare
        return self

    @property
    def operand(self) -> str:
        """Its text, such that an operator can go before or after it."""
        closed = before_bracket(self.text)
        return self.text if self.is_term and closed == self.text else f"({closed})"

    @property
    def in_template(self) -> str:
        """Its text as a part of a quoted string."""
        text = self.bare.text
        if self.is_term and self.is_never_null and text.startswith('"'):
            return text[1:-1]
        return "${" + (self.operand if "\n" in text else text) + "}"

    @property
    def negated(self) -> "Expr | None":
        """What follows the `!`, if that applies to all of it."""
        rest = Expr(self._content, self._tokens[1:]) if self._tokens[0].type == "!" else None
        return rest if rest and rest.is_term else None

    @property
    def branches(self) -> tuple["Expr", "Expr", "Expr"] | None:
        """The three parts of a conditional."""
        tokens = self.bare._tokens
        kinds = [token.type for token in tokens]
        if "?" not in kinds:
            return None
        start = end = kinds.index("?")
        while kinds[: end + 1].count("?") > kinds[: end + 1].count(":"):
            end += 1
        test, then, otherwise = tokens[:start], tokens[start + 1 : end], tokens[end + 1 :]
        return Expr(self._content, test), Expr(self._content, then), Expr(self._content, otherwise)

    @property
    def items(self) -> list["Expr"] | None:
        """The items of `[a, b]`."""
        node = self._only("tuple")
        return node and self._parts(node)

    @property
    def members(self) -> dict[str, "Expr"] | None:
        """The members of `{ a = b }`, if all its keys are plain."""
        node = self._only("object")
        pairs = [self._parts(n) for n in node.children if n.type == "object_elem"] if node else []
        found = {key.text.strip('"'): value for key, value in pairs}
        return found if node and all(re.fullmatch(r"[\w-]+", key) for key in found) else None

    def arguments(self, *functions: str) -> list["Expr"] | None:
        """Return the arguments, if it is a call of one of these functions."""
        node = self._only("function_call")
        if node is None or self.bare.text.partition("(")[0].strip() not in functions:
            return None
        lists = [child for child in node.children if child.type == "function_arguments"]
        if any(part.type == "ellipsis" for each in lists for part in each.children):
            return None
        return [part for each in lists for part in self._parts(each)]

    def offset_of(self, part: "Expr") -> int:
        """Return where in its text one of its parts begins."""
        return len(self._content[self._start : part._start].decode())

    def with_parts(self, parts: Iterable[tuple["Expr", str]]) -> str:
        """Return its text with new text for some of its parts, which come in order."""
        pieces, at = [], self._start
        for part, text in parts:
            pieces += [self._content[at : part._start].decode(), text]
            at = part._end
        return "".join(pieces) + self._content[at : self._end].decode()

    def _only(self, kind: str) -> Node | None:
        first, *rest = self.bare._tokens
        return first if first.type == kind and not rest else None

    def _part(self, node: Node) -> "Expr":
        return Expr(self._content, list(_tokens(node)))

    def _parts(self, node: Node) -> list["Expr"]:
        return [self._part(child) for child in node.children if child.type == "expression"]


def _tokens(node: Node) -> Iterator[Node]:
    bracketed = False
    for child in node.children:
        while child.type in _WRAPPERS:
            child = child.children[0]
        if child.type in _GROUPS and not bracketed:
            yield from _tokens(child)
        elif child.type != "comment":
            bracketed = child.type == "("
            yield child


def before_bracket(text: str) -> str:
    """Return an expression such that more can follow it. A heredoc's end must end its line."""
    ends_heredoc = any(match.end() == len(text) for match in _HEREDOC.finditer(text))
    return f"{text}\n" if ends_heredoc else text


def shifted(text: str, old: str, new: str) -> str:
    """Return text whose lines after the first begin with `new` for `old`, except in heredocs."""
    heredocs = [range(*match.span()) for match in _HEREDOC.finditer(text)]

    def indented(line: re.Match[str]) -> str:
        return line[0] if any(line.start() in each for each in heredocs) else f"\n{new}"

    return re.sub(rf"\n{old}(?=[^\n])", indented, text)


def comments_in(items: str) -> list[tuple[int, str]]:
    """Return the comments among some whole arguments and blocks, each with its offset."""
    if "#" not in items and "/" not in items:
        return []
    content = items.encode()
    found, pending = [], [syntax_tree(Source(items))]
    while pending:
        node = pending.pop()
        pending += reversed(node.children)
        if node.type == "comment":
            before, comment = content[: node.start_byte], content[node.start_byte : node.end_byte]
            offset = len(before.decode())
            found.append((offset, comment.decode().rstrip()))
    return found

"""Parsing Bicep's expressions."""

from collections.abc import Iterator

from tracker.readers.arm.syntax import (
    Access,
    ArrayOf,
    Builtin,
    Entry,
    Invoke,
    Lambda,
    Loop,
    Name,
    Node,
    ObjectOf,
    Repeat,
    Spread,
    is_lookup,
)
from tracker.readers.base import MAX_NESTING
from tracker.readers.bicep.scanner import Scanner
from tracker.readers.literals import plain, written
from tracker.readers.source import Place, Source
from tracker.readers.strings.traced import may_hold_calls
from tracker.readers.values import UNKNOWN

# Binding power, and the ARM function that the operator stands for.
_OPERATORS = {
    "??": (1, "coalesce"),
    "||": (2, "or"),
    "&&": (3, "and"),
    **dict.fromkeys(("==", "!=", "=~", "!~"), (4, "equals")),
    "<": (5, "less"),
    "<=": (5, "lessorequals"),
    ">": (5, "greater"),
    ">=": (5, "greaterorequals"),
    "+": (6, "add"),
    "-": (6, "sub"),
    "*": (7, "mul"),
    "/": (7, "div"),
    "%": (7, "mod"),
}
_WORDS = {"true": True, "false": False, "null": None}
_POSTFIX = frozenset((".", "[", "!", "::"))
_LONGEST_INTEGER = 19


def _nested_resource(parent: Node, name: str) -> Node:
    if isinstance(parent, Access):  # One of a loop's resources.
        parent = parent.base
    return Name(f"{parent.name}::{name}") if isinstance(parent, Name) else UNKNOWN


class ExpressionParser(Scanner):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.has_lookups = False
        self._depth = 0

    def deeper(self) -> None:
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise self.error(f"it is nested more than {MAX_NESTING} deep")

    def expression(self) -> Node:
        depth = self._depth
        self.deeper()
        node = self._operand()
        if self.token in _OPERATORS:
            node = self._operations(node, 0)
        if self.accept("?"):
            chosen = self.expression()
            self.expect(":")
            node = Builtin("if", [node, chosen, self.expression()])
        self._depth = depth
        return node

    def separated(self, closer: str) -> Iterator[None]:
        """Yields before each item, where items are parted by commas or line ends."""
        while not self.accept(closer):
            if not self.token:
                raise self.expected(f"'{closer}'")
            yield
            if not self.accept(",") and self.token != closer and not self.on_new_line:
                raise self.expected(f"',', a new line or '{closer}'")

    def at_string(self) -> bool:
        return self.token[-1:] == "'"

    def string(self) -> Node:
        opening, start = self.token, self.start
        if opening[0] == "'" and opening not in ("'", "'''"):
            return self._constant(self.unescape(opening[1:-1], start + 1))
        offset = self.end + (opening != "'" and self.text.startswith("\n", self.end))
        parts: list[Node] = []
        while True:
            begin = offset
            text, offset, closed = self.string_part(opening, offset)
            traced = may_hold_calls(text) and not (closed and not parts)
            parts.append(written(text, Place(self.source, begin, offset)) if traced else text)
            self.jump(offset)
            if closed:
                return (
                    Builtin("concat", parts)
                    if len(parts) > 1
                    else written(text, self.place_from(start))
                )
            parts.append(self.expression())
            if self.token != "}":
                raise self.expected("'}'")
            offset = self.end

    def plain_string(self, what: str) -> str:
        return plain(self.literal_string(what))

    def literal_string(self, what: str) -> str:
        start = self.start
        if not self.at_string():
            raise self.expected(what)
        text = self.string()
        if not isinstance(text, str):
            raise self.error(f"{what} cannot be interpolated", start)
        return text

    def entry(self) -> Entry | Spread:
        if self.accept("..."):
            return Spread(self.expression())
        offset = self.start
        key = self.string() if self.at_string() else self.identifier()
        self.expect(":")
        return Entry(key, self.expression(), self.place_from(offset))

    def repeat(self) -> Repeat:
        """Parse a loop's head, from `for` to the colon."""
        self.expect("for")
        names = self._names() if self.accept("(") else [self.identifier()]
        self.expect("in")
        source = self.expression()
        self.expect(":")
        return Repeat(source, *names[:2])

    def condition(self) -> Node:
        if not self.accept("if"):
            return True
        self.expect("(")
        condition = self.expression()
        self.expect(")")
        return condition

    def _constant(self, value: Node) -> Node:
        """Pass the current token, which is this value."""
        end = self.end
        return written(value, Place(self.source, end - len(self.advance()), end))

    def _names(self) -> list[str]:
        return [self.identifier() for _ in self.separated(")")]

    def _operations(self, left: Node, floor: int) -> Node:
        while (found := _OPERATORS.get(self.token)) and found[0] > floor:
            if self.token == "-" and self.on_new_line:  # The next item of an array.
                break
            symbol = self.advance()
            self.deeper()
            depth = self._depth
            operands = [left, self._operations(self._operand(), found[0])]
            self._depth = depth
            if symbol in ("=~", "!~"):
                operands = [Builtin("tolower", [operand]) for operand in operands]
            left = Builtin(found[1], operands)
            if symbol in ("!=", "!~"):
                left = Builtin("not", [left])
        return left

    def _operand(self) -> Node:
        token = self.token
        node: Node
        if token.isidentifier():
            node = self._word()
        elif self.at_string():
            node = self.string()
        elif self.accept("{"):
            entries = []
            for _ in self.separated("}"):
                entries.append(self.entry())
            node = ObjectOf(entries)
        elif self.accept("["):
            node = self._array()
        elif token == "(":
            node = self._parenthesis()
        elif token in ("!", "-", "+"):
            self.advance()
            self.deeper()
            operand = self._operand()
            if token == "!":
                return Builtin("not", [operand])
            return Builtin(_OPERATORS[token][1], [0, operand])
        elif token.isdecimal() and token.isascii():
            node = self._constant(int(token) if len(token) <= _LONGEST_INTEGER else UNKNOWN)
        else:
            raise self.expected("a value")
        return self._postfix(node) if self.token in _POSTFIX else node

    def _word(self) -> Node:
        offset = self.start
        name = self.identifier()
        if self.token == "(" and not self.on_new_line:
            return self._invoke(name, None, offset)
        if self.accept("=>"):
            return Lambda([name], self.expression())
        return written(_WORDS[name], self.place_from(offset)) if name in _WORDS else Name(name)

    def _invoke(self, name: str, owner: Node, offset: int) -> Node:
        self.expect("(")
        arguments = []
        for _ in self.separated(")"):
            arguments.append(self.expression())
        if arguments and is_lookup(name):
            self.has_lookups = True
            return Invoke(name, arguments, owner, self.place_from(offset))
        return Invoke(name, arguments, owner)

    def _at_lambda(self) -> bool:
        tokens = self.ahead()
        after_names = next(token for token in tokens if token != "," and not token.isidentifier())
        return after_names == ")" and next(tokens) == "=>"

    def _parenthesis(self) -> Node:
        is_lambda = self._at_lambda()
        self.advance()
        if is_lambda:
            names = self._names()
            self.expect("=>")
            return Lambda(names, self.expression())
        node = self.expression()
        self.expect(")")
        return node

    def _array(self) -> Node:
        if self.token == "for":
            loop = Loop(self.repeat(), self.condition(), self.expression())
            self.expect("]")
            return loop
        items: list[Node | Spread] = []
        for _ in self.separated("]"):
            items.append(Spread(self.expression()) if self.accept("...") else self.expression())
        return ArrayOf(items)

    def _postfix(self, node: Node) -> Node:
        depth = self._depth
        while self.token in _POSTFIX and (self.token == "." or not self.on_new_line):
            self.deeper()
            symbol = self.advance()
            if symbol == "[":
                self.accept("?")
                from_end = self.accept("^")
                index = self.expression()
                self.expect("]")
                node = Access(node, Builtin("sub", [0, index]) if from_end else index)
            elif symbol != "!":
                self.accept("?")
                offset = self.start
                name = self.identifier()
                if self.token == "(" and not self.on_new_line:
                    node = self._invoke(name, node, offset)
                else:
                    node = Access(node, name) if symbol == "." else _nested_resource(node, name)
        self._depth = depth
        return node

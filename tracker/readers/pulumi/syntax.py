"""What the languages parsed with tree-sitter share: positions, variables and constant folding."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import ClassVar, NamedTuple

from tree_sitter import Language, Node, Parser

from tracker.readers.literals import written
from tracker.readers.pulumi.declarations import Found
from tracker.readers.pulumi.operations import (
    is_collection,
    maybe_changed,
    member_of,
    truth,
)
from tracker.readers.source import Place, Source
from tracker.readers.values import UNKNOWN, Value


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode() if node else ""


def parts(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"] if node else []


def fields(node: Node, *names: str) -> list[Node | None]:
    return [node.child_by_field_name(name) for name in names]


class Variable(NamedTuple):
    scope: Node
    value: Node | None
    """None for a parameter, a loop variable and the like."""
    path: tuple[str, ...] = ()
    """The keys by which it is destructured from the value."""


class Program(ABC):
    """One parsed source file."""

    LANGUAGE: ClassVar[str]
    SCOPES: ClassVar[frozenset[str]]
    """The kinds of node that a declaration is visible in."""

    def __init__(self, source: Source, grammar: object) -> None:
        self.source = source
        self.root = Parser(Language(grammar)).parse(source.text.encode()).root_node
        self.changed: set[str] = set()
        """Names that are assigned to again, or whose insides are."""
        self._variables: dict[str, list[Variable]] = defaultdict(list)
        self._values: dict[int, Value] = {}
        self._first_error: Node | None = None
        for node in self.walk(live=False):
            if not self._first_error and (node.is_error or node.is_missing):
                self._first_error = node
            self.bind(node)

    @abstractmethod
    def bind(self, node: Node) -> None:
        """Note what a node imports, declares or changes."""

    @abstractmethod
    def evaluate(self, node: Node) -> Value: ...

    @abstractmethod
    def found_at(self, node: Node) -> Iterable[Found]: ...

    def declarations(self) -> Iterator[Found]:
        """A file with a syntax error gives what could be read, and then raises BadFile."""
        for node in self.walk(live=True):
            yield from self.found_at(node)
        if self.root.has_error:
            raise self.place(self._first_error or self.root).error(
                f"it is not valid {self.LANGUAGE}"
            )

    def place(self, node: Node) -> Place:
        to_offset = self.source.from_utf8
        return Place(self.source, to_offset(node.start_byte), to_offset(node.end_byte))

    def constant(self, node: Node, value: Value) -> Value:
        return written(value, self.place(node))

    def number(self, node: Node) -> Value:
        text = text_of(node)
        return self.constant(node, int(text)) if text.isdecimal() and len(text) < 19 else UNKNOWN

    def plain_string(self, node: Node, content: str) -> Value:
        """A string with no escapes or interpolations; `content` is the grammar's name for its text."""
        pieces = parts(node)
        if any(piece.type != content for piece in pieces):
            return UNKNOWN
        return self.constant(node, "".join(map(text_of, pieces)))

    def walk(self, *, live: bool) -> Iterator[Node]:
        """Every node in order. With `live`, branches that can never run are skipped."""
        pending = [self.root]
        while pending:
            node = pending.pop()
            yield node
            children = node.named_children
            if live and (then := node.child_by_field_name("consequence")):
                test, otherwise = fields(node, "condition", "alternative")
                if (decided := truth(self.value(test))) is not None:
                    children = [c for c in children if c != (otherwise if decided else then)]
            pending += reversed(children)

    def declare(self, name: Node, value: Node | None, path: tuple[str, ...] = ()) -> None:
        scope = name.parent
        while scope and scope.type not in self.SCOPES:
            scope = scope.parent
        self._variables[text_of(name)].append(Variable(scope or self.root, value, path))

    def change(self, target: Node | None) -> None:
        """Note the variable that `a.b[c]` starts with."""
        while target and target.type != "identifier":
            target = next(iter(parts(target)), None)
        self.changed.add(text_of(target))

    def variable(self, name: Node) -> Variable | None:
        """The innermost declaration that is visible from a name."""
        visible = (
            variable
            for variable in self._variables.get(text_of(name), ())
            if variable.scope.start_byte <= name.start_byte < variable.scope.end_byte
        )
        return min(visible, key=lambda v: v.scope.end_byte - v.scope.start_byte, default=None)

    def value(self, node: Node | None) -> Value:
        if node is None:
            return UNKNOWN
        if node.id not in self._values:
            self._values[node.id] = UNKNOWN  # The value of a name that refers to itself.
            self._values[node.id] = self.evaluate(node)
        return self._values[node.id]

    def value_of_name(self, name: Node) -> Value:
        variable = self.variable(name)
        if not variable:
            return UNKNOWN
        value = self.value(variable.value)
        for key in variable.path:
            value = member_of(value, key)
        if text_of(name) not in self.changed:
            return value
        return maybe_changed(value) if is_collection(value) else UNKNOWN

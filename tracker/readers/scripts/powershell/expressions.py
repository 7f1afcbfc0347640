"""Evaluating expressions and assignments."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import partial

from tracker.readers.literals import written
from tracker.readers.scripts.powershell import operations
from tracker.readers.scripts.powershell.collector import Collector
from tracker.readers.scripts.powershell.grammar import Node
from tracker.readers.scripts.powershell.operations import applied, items_of
from tracker.readers.scripts.powershell.tokens import Statement, Token, Variable
from tracker.readers.scripts.powershell.variables import Variables
from tracker.readers.source import Place, Source
from tracker.readers.strings import text_of
from tracker.readers.values import HOLE, UNKNOWN, Array, Field, Object, Value, options

_ACCESSES = ("member_access", "element_access")
_READS_TEXT = ("write", "append", "contains", "startswith", "endswith", "equals", "indexof", "log")
_URI_TYPES = ("uri", "uribuilder")


class Expressions(ABC):
    def __init__(self, source: Source, variables: Variables) -> None:
        self.source = source
        self.variables = variables
        self.found = Collector()
        self.tokens: Statement = []
        """Those of the statement that is being run."""

    @abstractmethod
    def value(self, node: Node) -> Value: ...

    @abstractmethod
    def run_text(self, code: Value, place: Place) -> Value: ...

    def place(self, piece: Node | Token) -> Place:
        if isinstance(piece, Token):
            return Place(self.source, piece.start, piece.end)
        return Place(self.source, self.tokens[piece.first].start, self.tokens[piece.last].end)

    def text(self, node: Node) -> str:
        return "" if node.children else self.tokens[node.first].text

    def kept(self, node: Node) -> Value:
        """The value of an expression that is stored or passed on, and so may be a request's URL."""
        value = self.value(node)
        self.found.string(value, self.place(node))
        return value

    def expression(self, node: Node) -> Value:
        children = node.children
        match node.type.replace("_argument_", "_"):
            case "parenthesized_expression":
                return self.value(children[1])
            case "assignment_expression" if len(children) == 3:
                return self._assignment(node)
            case "member_access" | "element_access":
                return applied(operations.member, self.value(children[0]), self.value(children[2]))
            case "invokation_expression":
                return self._method(node)
            case "array_literal_expression":
                return Array([self.kept(child) for child in children[::2]])
            case "hash_literal_expression":
                return self._hashtable(children[1:-1])
            case "cast_expression":
                return self.value(children[1])
            case "expression_with_unary_operator":
                return self._unary(self.text(children[0]), self.value(children[1]))
            case kind if kind.endswith(("increment_expression", "decrement_expression")):
                self.assign(children[1 if kind.startswith("pre") else 0], UNKNOWN, self.place(node))
                return None
            case kind if kind.endswith("_expression") and len(children) >= 3:
                return self._chain(children)
        for child in children:
            self.value(child)
        return UNKNOWN

    def assign(self, target: Node, value: Value, place: Place) -> None:
        keys: list[Value] = []
        while target.type in (*_ACCESSES, "cast_expression"):
            if target.type in _ACCESSES:
                keys.insert(0, self.value(target.children[2]))
            target = target.children[0 if target.type in _ACCESSES else 1]
        if target.type == "array_literal_expression":
            for n, each in enumerate(target.children[::2]):
                self.assign(each, applied(operations.member, value, n), place)
        elif not target.children and isinstance(name := self.tokens[target.first], Variable):
            old = self.variables.get(name.text)
            new = operations.with_member(old, keys, value, place)
            self.variables.set(name.text, operations.within_limits(new) if keys else new)

    def _assignment(self, node: Node) -> Value:
        target, operator, right = node.children
        value = self.value(right)
        if (sign := self.text(operator)[:-1]) != "":
            value = self._binary(self.value(target), sign, value)
        value = operations.within_limits(value)
        self.found.string(value, self.place(right))
        self.assign(target, value, self.place(node))
        return value

    def _hashtable(self, body: Sequence[Node]) -> Object:
        if body and body[0].type == "hash_literal_body":
            body = body[0].children
        fields, is_open = {}, False
        for entry in body:
            if entry.type == "hash_entry":
                key, right = entry.children[0], entry.children[-1]
                name, value = text_of(self.value(key)), self.kept(right)
                place = Place(self.source, self.place(key).start, self.place(right).end)
                if HOLE in name:
                    is_open = True
                else:
                    fields[name.lower()] = Field(str(name), value, place)
        return Object(fields, is_open)

    def _unary(self, operator: str, operand: Value) -> Value:
        if operator == ",":
            return Array([operand])
        if operator == "-join":
            return applied(operations.join, operand, "")
        if operator in ("-not", "!") and (known := operations.truth(operand)) is not None:
            return not known
        return UNKNOWN

    def _chain(self, terms: Sequence[Node]) -> Value:
        value = self.value(terms[0])
        for operator, right in zip(terms[1::2], terms[2::2], strict=False):
            value = self._binary(value, self.text(operator), self.value(right))
        return value

    def _binary(self, left: Value, sign: str, right: Value) -> Value:
        match sign:
            case "+":
                return applied(operations.plus, left, right)
            case "-f":
                self.found.template(left)
                return applied(operations.formatted, left, right)
            case "-join":
                return applied(operations.join, left, right)
            case "-replace" | "-ireplace" if len(given := items_of(right)) in (1, 2):
                return self._replaced(left, given, is_pattern=True)
            case "-eq" | "-ieq" | "-ne" | "-ine":
                same = operations.equal(left, right)
                return UNKNOWN if same is None else same == sign.endswith("eq")
            case "?":
                return right
            case ":" | "??":
                return operations.any_of([*(o for o in options(left) if o is not None), right])
            case "-as":
                return left
        return UNKNOWN

    def _replaced(self, text: Value, given: Sequence[Value], *, is_pattern: bool = False) -> Value:
        result = applied(partial(operations.replaced, is_pattern=is_pattern), text, *given)
        if result is not UNKNOWN and result != text:
            self.found.template(text)
        return result

    def _method(self, node: Node) -> Value:
        holder, _, called, listed = node.children
        name, place = text_of(self.value(called)).lower(), self.place(node)
        nodes = listed.children[1:-1]
        if nodes and nodes[0].type == "argument_expression_list":
            nodes = nodes[0].children[::2]
        target = self.value(holder)
        given = [self.value(n) if name.startswith(_READS_TEXT) else self.kept(n) for n in nodes]
        match self.text(holder), name, given:
            case "string", "format", [template, *values]:
                return self._binary(template, "-f", operations.array_of(values))
            case "string", "concat", _:
                return operations.concatenation(given)
            case "string", "join", [separator, *values]:
                return self._binary(operations.array_of(values), "-join", separator)
            case kind, "new" | "escapeuristring", [text] if kind in _URI_TYPES:
                return text
            case "scriptblock", "create", [code]:
                self.run_text(code, place)
            case "environment", "getenvironmentvariable", [variable, *_]:
                return self.variables.get(f"env:{text_of(variable).lower()}")
            case _, "replace", [_, _]:
                return self._replaced(target, given)
            case _, "add" | "set_item", [key, value]:
                self.assign(holder, operations.with_member(target, [key], value, place), place)
            case _, "add" | "addrange", [item]:
                added = item if name == "addrange" else Array([item])
                self.assign(holder, applied(operations.plus, target, added), place)
            case _, "remove", [str(key)] if isinstance(target, Object):
                left = {name: each for name, each in target.fields.items() if name != key.lower()}
                self.assign(holder, Object(left, target.open), place)
            case _, "getenumerator", []:
                return applied(operations.entries, target)
            case _:
                return applied(partial(operations.string_method, name), target, *given)
        return UNKNOWN


def number(text: str, place: Place) -> Value:
    if len(text) > 18 or not text.replace(".", "").isdecimal():
        return UNKNOWN
    return written(float(text) if "." in text else int(text), place)

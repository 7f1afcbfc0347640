"""Pulumi programs in Python."""

import ast
import threading
import warnings
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from tracker.readers.base import BadFile
from tracker.readers.literals import written
from tracker.readers.pulumi.declarations import COMPUTED_CLASS, Declaration, Found, Unfollowed
from tracker.readers.pulumi.operations import (
    as_string,
    conditional,
    list_of,
    maybe_changed,
    object_of,
    truth,
)
from tracker.readers.pulumi.sdk import Member, SdkName, camel_case, sdk_named
from tracker.readers.source import Place, Source
from tracker.readers.values import UNKNOWN, Field, Value, either

_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_MUTATORS = {"append", "clear", "extend", "insert", "pop", "remove", "setdefault", "update"}
# `catch_warnings` swaps a global, so two threads could leave all warnings switched off.
_PARSING = threading.Lock()
_NOT_ARGUMENTS = {"opts", "resource_name", "args"}


@dataclass(eq=False)
class _Scope:
    parent: "_Scope | None" = None
    imports: dict[str, list[tuple[int, SdkName]]] = field(default_factory=lambda: defaultdict(list))
    values: dict[str, list[ast.expr | None]] = field(default_factory=lambda: defaultdict(list))
    """Everything bound to a name; None for a parameter, a loop variable and the like."""


def declarations(source: Source) -> Iterator[Found]:
    try:
        with _PARSING, warnings.catch_warnings(action="ignore"):
            module = ast.parse(source.text)
    except SyntaxError as error:
        raise BadFile("it is not valid Python", error.lineno or 1, error.offset or 1) from None
    except (MemoryError, ValueError):  # The parser's stack and its limit on digits.
        raise BadFile("it is past the limits of Python's parser") from None
    return _Program(module, source).declarations()


def _imported(dotted: str) -> SdkName | None:
    package, *names = dotted.split(".")
    sdk = sdk_named(package.removeprefix("pulumi_")) if package.startswith("pulumi_") else None
    return sdk.child(*names) if sdk else None


class _Program:
    def __init__(self, module: ast.Module, source: Source) -> None:
        self._source = source
        self._module = module
        self._scope_of: dict[ast.AST, _Scope] = {}
        self._stars: list[SdkName] = []
        self._changed: set[str] = set()
        self._values: dict[ast.AST, Value] = {}
        assigned: dict[ast.AST, ast.expr | None] = {}
        pending: list[tuple[ast.AST, _Scope]] = [(module, _Scope())]
        while pending:
            node, scope = pending.pop()
            self._scope_of[node] = scope
            if isinstance(node, ast.Assign):
                assigned |= dict.fromkeys(node.targets, node.value)
            elif isinstance(node, ast.AnnAssign):
                assigned[node.target] = node.value
            self._bind(node, scope, assigned.get(node))
            inner = _Scope(scope) if isinstance(node, _SCOPES) else scope
            pending += ((child, inner) for child in reversed(list(ast.iter_child_nodes(node))))

    def _bind(self, node: ast.AST, scope: _Scope, value: ast.expr | None) -> None:
        match node:
            case ast.Import():
                for alias in node.names:
                    name = alias.name if alias.asname else alias.name.partition(".")[0]
                    if sdk := _imported(name):
                        scope.imports[alias.asname or name].append((node.lineno, sdk))
            case ast.ImportFrom(level=0, module=str(module)) if sdk := _imported(module):
                for alias in node.names:
                    if alias.name == "*":
                        self._stars.append(sdk)
                    else:
                        imported = node.lineno, sdk.child(alias.name)
                        scope.imports[alias.asname or alias.name].append(imported)
            case ast.ImportFrom():
                for alias in node.names:
                    scope.values[alias.asname or alias.name].append(None)
            case ast.Name(id=name, ctx=ast.Store()) | ast.arg(arg=name):
                scope.values[name].append(value)
            case ast.ClassDef(name=name) | ast.FunctionDef(name=name):
                scope.values[name].append(None)
            case ast.Global(names=names) | ast.Nonlocal(names=names):
                self._changed.update(names)
            case ast.Subscript() | ast.Attribute() if _changes(node):
                self._changed.update(n.id for n in ast.walk(node.value) if isinstance(n, ast.Name))

    def declarations(self) -> Iterator[Found]:
        pending: list[ast.AST] = [self._module]
        while pending:
            node = pending.pop()
            children = list(ast.iter_child_nodes(node))
            if isinstance(node, ast.Call):
                yield from self._call(node)
            elif isinstance(node, ast.ClassDef):
                bases = (name.resource() for base in node.bases for name in self._names(base))
                yield from (
                    Declaration(base, self._place(node), node.name) for base in bases if base
                )
            elif (
                isinstance(node, ast.If) and (decided := truth(self._value(node.test))) is not None
            ):
                children = [*(node.body if decided else node.orelse)]
            elif (
                isinstance(node, ast.IfExp)
                and (decided := truth(self._value(node.test))) is not None
            ):
                children = [node.body if decided else node.orelse]
            pending += reversed(children)

    def _call(self, call: ast.Call) -> Iterator[Found]:
        match call:
            case ast.Call(func=ast.Name(id="getattr"), args=[owner, *_]):
                if any(len(name.path) < 2 for name in self._names(owner)):
                    yield Unfollowed(COMPUTED_CLASS, self._place(call))
        certain = self._names(call.func)
        for name in certain or self._names(call.func, starred=True):
            if member := name.resource() or name.lookup():
                yield self._declaration(call, member, tentative=not certain)

    def _declaration(self, call: ast.Call, member: Member, *, tentative: bool) -> Declaration:
        keywords = {keyword.arg: keyword.value for keyword in call.keywords}
        label = call.args[0] if call.args else keywords.get("resource_name")
        whole = call.args[1] if len(call.args) > 1 else keywords.get("args")
        parts = [self._keyword(k) for k in call.keywords if k.arg not in _NOT_ARGUMENTS]
        if whole:
            parts.append(self._value(whole))
        if any(isinstance(argument, ast.Starred) for argument in call.args):
            parts.append(UNKNOWN)
        name = as_string(self._value(label)) if label else None
        return Declaration(member, self._place(call), name, object_of(parts), tentative)

    def _place(
        self, node: ast.expr | ast.stmt | ast.keyword, last: ast.expr | None = None
    ) -> Place:
        end = last or node
        return Place(
            self._source,
            self._offset(node.lineno, node.col_offset),
            self._offset(end.end_lineno or node.lineno, end.end_col_offset or 0),
        )

    def _offset(self, line: int, utf8_column: int) -> int:
        before = self._source.line(line).encode()[:utf8_column].decode()
        return self._source.offset(line, len(before) + 1)

    def _scope_with(self, node: ast.Name) -> _Scope | None:
        scope: _Scope | None = self._scope_of[node]
        while scope and node.id not in scope.imports and node.id not in scope.values:
            scope = scope.parent
        return scope

    def _names(
        self, node: ast.expr, seen: tuple[ast.expr, ...] = (), *, starred: bool = False
    ) -> list[SdkName]:
        """Each thing in an SDK that an expression may stand for."""
        if node in seen:
            return []
        match node:
            case ast.Attribute():
                owners = self._names(node.value, seen, starred=starred)
                return [owner.child(node.attr) for owner in owners]
            case ast.IfExp():
                return [*self._names(node.body, seen), *self._names(node.orelse, seen)]
            case ast.Name() if scope := self._scope_with(node):
                # `network = network.VirtualNetwork(…)` is common, so an import always wins.
                if imports := scope.imports.get(node.id):
                    above = [name for line, name in imports if line <= node.lineno]
                    return above[-1:] or [imports[-1][1]]
                values = (value for value in scope.values[node.id] if value)
                found = (name for value in values for name in self._names(value, (*seen, node)))
                return list(dict.fromkeys(found))
            case ast.Name() if starred:
                return [star.child(node.id) for star in self._stars]
        return []

    def _value(self, node: ast.expr) -> Value:
        if node not in self._values:
            self._values[node] = UNKNOWN  # The value of a name that refers to itself.
            self._values[node] = self._evaluate(node)
        return self._values[node]

    def _evaluate(self, node: ast.expr) -> Value:
        match node:
            case ast.Constant(value=str() | int() | float() | None as value):
                return written(value, self._place(node))
            case ast.Dict():
                return object_of(map(self._item, node.keys, node.values))
            case ast.List() | ast.Tuple() | ast.Set():
                return list_of(map(self._value, node.elts))
            case ast.ListComp():
                return list_of([self._value(node.elt)])
            case ast.Starred():
                return self._value(node.value)
            case ast.IfExp():
                return conditional(*map(self._value, (node.test, node.body, node.orelse)))
            case ast.BoolOp(op=ast.Or()):
                return either(map(self._value, node.values))
            case ast.Call() if not node.args and _makes_object(node.func):
                return object_of(map(self._keyword, node.keywords))
            case ast.Name() if (scope := self._scope_with(node)) and node.id not in scope.imports:
                return self._variable(node.id, scope)
            case ast.Attribute():
                members = (name.enum_member() for name in self._names(node))
                return either(
                    [written(member, self._place(node)) for member in members if member]
                    or [UNKNOWN]
                )
        return UNKNOWN

    def _variable(self, name: str, scope: _Scope) -> Value:
        bound = scope.values[name]
        # Which of several assignments reaches a place would take running the program.
        value = self._value(bound[0]) if len(bound) == 1 and bound[0] else UNKNOWN
        return maybe_changed(value) if name in self._changed else value

    def _keyword(self, keyword: ast.keyword) -> Field | Value:
        value = self._value(keyword.value)
        return Field(camel_case(keyword.arg), value, self._place(keyword)) if keyword.arg else value

    def _item(self, key: ast.expr | None, value: ast.expr) -> Field | Value:
        if key is None:
            return self._value(value)
        text = as_string(self._value(key))
        return (
            Field(camel_case(text), self._value(value), self._place(key, value))
            if text
            else UNKNOWN
        )


def _changes(node: ast.Subscript | ast.Attribute) -> bool:
    mutator = isinstance(node, ast.Attribute) and node.attr in _MUTATORS
    return mutator or not isinstance(node.ctx, ast.Load)


def _makes_object(function: ast.expr) -> bool:
    match function:
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name == "dict" or (name[0].isupper() and name.endswith(("Args", "ArgsDict")))
    return False

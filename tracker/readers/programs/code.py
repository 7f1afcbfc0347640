"""A file's variables, functions and imports, and where each name leads."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from tree_sitter import Node

from tracker.readers.programs import forms
from tracker.readers.programs.parsed_file import ParsedFile
from tracker.readers.source import Source
from tracker.readers.syntax.nodes import first_part, parts, text_of

SELF = ("self", "cls", "this")

# These methods change the object that they are called on.
_UPDATES = re.compile(
    r"(?i)append\w*|add\w*|set\w*|push|extend|update|write(?:string)?|reset|insert|unshift"
)


class Binding(NamedTuple):
    """One place at which a variable gets a value."""

    how: Literal["=", "+=", "each", "empty", "parameter", "member", "method"]
    node: Node
    """The assignment, the loop, the function, or the call of a method that changes the variable."""
    target: Node
    value: Node | None
    path: tuple[int | str | None, ...] = ()
    """The keys by which it is destructured. A parameter's start with its position."""
    default: Node | None = None


@dataclass(eq=False)
class Variable:
    name: str
    scope: Node | str
    """A block or a function, or the name of the class whose member it is."""
    bindings: list[Binding] = field(default_factory=list)


class Code(ParsedFile):
    def __init__(self, source: Source, language: forms.Language) -> None:
        super().__init__(source, language)
        self.imports: dict[str, str] = {}
        self.classes: dict[str, forms.Class] = {}
        self.returns: dict[Node | None, list[Node]] = defaultdict(list)
        self.callers: dict[Node, list[Node]] = defaultdict(list)
        self.called: dict[Node, Node] = {}
        """For a call, the function of this file that it runs."""
        self.filled_by: dict[Node, list[Variable]] = defaultdict(list)
        """For the node of each binding, the variables that it gives a value."""
        self._receivers: set[str] = set()
        self._named: dict[str, list[Node]] = defaultdict(list)
        self._uses: dict[Variable | str, list[Node]] = defaultdict(list)
        self._variables: dict[tuple[Node | str, str], Variable] = {}
        self._functions: dict[tuple[str | None, str], list[Node]] = defaultdict(list)
        # A name can be used above its declaration.
        for step in (self._declare, self._assign, self._use):
            for node, form in self.forms.items():
                step(node, form)
        for variable in self._variables.values():
            for binding in variable.bindings:
                self.filled_by[binding.node].append(variable)

    def uses(self, variable: Variable) -> list[Node]:
        """Where it is read. A member may also be that of any object whose class is not known."""
        for node in self._named.pop(variable.name, ()):
            if self._is_read(node):
                is_member = type(self.form(node)) is forms.Member
                self._uses[self.variable(node) or (variable.name if is_member else "")].append(node)
        is_member = isinstance(variable.scope, str)
        return self._uses[variable] + (self._uses[variable.name] if is_member else [])

    def class_of(self, node: Node | None) -> str | None:
        """The class that `self`, `this`, a receiver in Go or a class's own name stands for."""
        form = self.form(node)
        if not node or not isinstance(form, forms.Name | forms.Member):
            return None
        name = form.name if isinstance(form, forms.Name) else form.key
        if isinstance(name, str) and name in self.classes:
            return name
        if name not in SELF and name not in self._receivers:
            return None
        for outer in map(self.form, self.ancestors(node)):
            if isinstance(outer, forms.Class) and name in SELF:
                return outer.name
            if isinstance(outer, forms.Function) and outer.receiver and outer.receiver[0] == name:
                return outer.receiver[1]
        return None

    def member(self, owner: str, name: str) -> Variable | None:
        found = (self._variables.get((each, name)) for each in self._lineage(owner))
        return next(filter(None, found), None)

    def variable(self, node: Node | None) -> Variable | None:
        """The variable that a name, or a member of one of the file's classes, stands for."""
        form = self.form(node)
        if isinstance(form, forms.Member) and isinstance(form.key, str):
            owner = self.class_of(form.owner)
            return self.member(owner, form.key) if owner else None
        if not node or not isinstance(form, forms.Name):
            return None
        sees_members = True
        for outer in self.ancestors(node):
            scope = self.form(outer)
            if isinstance(scope, forms.Class):
                found = self.member(scope.name, form.name) if sees_members else None
            else:
                found = self._variables.get((outer, form.name))
                sees_members &= self.language.bare_members or type(scope) is not forms.Function
            # In `version = version`, the name on the right may be that of an outer scope.
            if found and not _is_in_own_declaration(node, found):
                return found
        return None

    def holder(self, node: Node | None) -> Variable | None:
        """The variable that `a.b[c]` starts with."""
        while not (found := self.variable(node := self.unwrapped(node))):
            match self.form(node):
                case forms.Member(owner, _):
                    node = owner
                case forms.Call(_, given) as call if not given or self._updates(call):
                    node = self.method(call)[0]
                case _:
                    return None
        return found

    def _updates(self, call: forms.Call) -> bool:
        return bool(_UPDATES.fullmatch(self.method(call)[1]))

    def _lineage(self, name: str) -> list[str]:
        found = [name]
        for each in found:
            bases = self.classes[each].bases if each in self.classes else ()
            found += [base for base in bases if base not in found]
        return found

    def _scope_of(self, node: Node) -> Node | str:
        for outer in self.ancestors(node):
            form = self.form(outer)
            if isinstance(form, forms.Class):
                return form.name
            if isinstance(form, forms.Function) or outer.type in self.language.blocks:
                return outer
        return self.root

    def _class_around(self, node: Node) -> str | None:
        outer = map(self.form, self.ancestors(node))
        return next((form.name for form in outer if isinstance(form, forms.Class)), None)

    def _add(self, scope: Node | str, name: str, binding: Binding) -> None:
        self._variables.setdefault((scope, name), Variable(name, scope)).bindings.append(binding)

    def _targets(self, binding: Binding) -> Iterator[Binding]:
        """One binding for each name in a pattern."""
        match self.form(target := self.unwrapped(binding.target)):
            case forms.Collection(entries):
                for number, (inner, key, spread) in enumerate(entries):
                    step = None if spread or isinstance(key, Node) else key or number
                    yield from self._targets(
                        binding._replace(target=inner, path=(*binding.path, step), default=None)
                    )
            case forms.Operation("or", Node() as inner, default):
                yield from self._targets(binding._replace(target=inner, default=default))
            case forms.Name() | forms.Member() if target:
                yield binding._replace(target=target)

    def _assigned(self, node: Node, form: forms.Assignment) -> Iterator[Binding]:
        for target, value in form.pairs:
            yield from self._targets(Binding(form.how, node, target, value)) if target else ()

    def _declare(self, node: Node, form: forms.Form) -> None:
        match form:
            case forms.Import(names):
                self.imports.update(names)
            case forms.Class(name):
                self.classes[name] = form
            case forms.Function(name, parameters, _, receiver):
                self._receivers.update(receiver[:1] if receiver else ())
                owner = receiver[1] if receiver else self._scope_of(node)
                self._functions[owner if isinstance(owner, str) else None, name].append(node)
                self._declare_parameters(node, parameters)
            case forms.Assignment(declares=True):
                for binding in self._assigned(node, form):
                    if type(self.form(binding.target)) is forms.Name:
                        self._add(self._scope_of(binding.target), text_of(binding.target), binding)
            case forms.Collection(entries, True, kind) if kind:
                for value, key, _ in entries:
                    if isinstance(key, str):
                        self._add(kind, key, Binding("=", value, value, value))

    def _declare_parameters(self, function: Node, parameters: Sequence[forms.Parameter]) -> None:
        for number, (target, _, _, is_field) in enumerate(parameters):
            whole = Binding("parameter", function, target or function, None, (number,))
            for binding in self._targets(whole):
                self._add(function, text_of(binding.target), binding)
                if is_field and (owner := self._class_around(function)):
                    self._add(owner, text_of(binding.target), binding)

    def _assign(self, node: Node, form: forms.Form) -> None:
        if isinstance(form, forms.Assignment):
            for binding in self._assigned(node, form):
                self._assign_to(binding, form.declares)
        elif isinstance(form, forms.Call):
            receiver = self.method(form)[0]
            changes = self._parents[node].type == "expression_statement" and self._updates(form)
            if receiver and changes and (changed := self.holder(receiver)):
                changed.bindings.append(Binding("method", node, receiver, node))

    def _assign_to(self, binding: Binding, declares: bool) -> None:
        target = self.form(binding.target)
        if isinstance(target, forms.Member):
            if isinstance(target.key, str) and (owner := self.class_of(target.owner)):
                self._add(owner, target.key, binding)
            elif changed := self.holder(target.owner):
                changed.bindings.append(binding._replace(how="member"))
        elif not declares:
            found = self.variable(binding.target)
            name = text_of(binding.target)
            found = found or self._variables.setdefault(
                (self.root, name), Variable(name, self.root)
            )
            found.bindings.append(binding)

    def _use(self, node: Node, form: forms.Form) -> None:
        if isinstance(form, forms.Call) and (function := self._function_called(node, form)):
            self.called[node] = function
            self.callers[function].append(node)
        elif isinstance(form, forms.Name | forms.Member) and isinstance(name := form[-1], str):
            self._named[name].append(node)
        if _is_returned(node, self._parents.get(node), self.form(self._parents.get(node))):
            self.returns[self.function_around(node)].append(node)

    def _is_read(self, node: Node) -> bool:
        parent = self._parents[node]
        outer = self.form(parent)
        if isinstance(outer, forms.Member):
            return node in outer
        if isinstance(outer, forms.Same):
            outer = self.form(self._parents.get(parent))
        return not (isinstance(outer, forms.Assignment) and node in dict(outer.pairs))

    def _function_called(self, node: Node, call: forms.Call) -> Node | None:
        receiver, name = self.method(call)
        if receiver:
            owner = self.class_of(receiver)
        else:
            owner = self._class_around(node) if self.language.bare_members else None
        owners = [*(self._lineage(owner) if owner else ()), *([] if receiver else [None])]
        found = next(filter(None, (self._functions.get((each, name)) for each in owners)), ())
        return found[0] if name and len(found) == 1 else None


def _is_in_own_declaration(node: Node, variable: Variable) -> bool:
    value = variable.bindings[0].value
    return bool(value and value.start_byte <= node.start_byte < value.end_byte)


def _is_returned(node: Node, parent: Node | None, outer: forms.Form | None) -> bool:
    if isinstance(outer, forms.Function):  # Its body is an expression.
        return node == parts(parent)[-1]
    return bool(parent and parent.type == "return_statement" and node == first_part(parent))

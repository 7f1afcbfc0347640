"""Folding a file's expressions to strings, with holes for what only running it can tell."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from tree_sitter import Node

from tracker.model.arm import API_VERSION
from tracker.readers.base import BadFile
from tracker.readers.programs import formats, forms, library
from tracker.readers.programs.code import Binding, Code, Variable
from tracker.readers.programs.flow import Flow
from tracker.readers.programs.frames import Conditions, Frame
from tracker.readers.programs.library import Arguments
from tracker.readers.programs.texts import (
    Entries,
    Folded,
    Imported,
    Instance,
    Items,
    Option,
    Text,
    any_of,
    concatenated,
    constant,
    given,
    texts_in,
    the_text,
    unknown,
)
from tracker.readers.syntax.nodes import text_of

DEEPEST_CALL = 4
_MOST_STEPS_IN_CALLS = 20_000
_MOST_STEPS = 200_000


class Evaluator:
    def __init__(self, code: Code) -> None:
        self.code = code
        self.outermost = Frame()
        self._flow = Flow(code)
        self._conditions = Conditions(code, self.value)
        self._steps = self._steps_in_calls = 0

    @property
    def follows_calls(self) -> bool:
        return self._steps_in_calls < _MOST_STEPS_IN_CALLS

    def value(self, node: Node | None, frame: Frame) -> Folded:
        if node is None:
            return ()
        if node not in frame.folded:
            self._steps_in_calls += frame.depth > 0
            frame.folded[node] = ()  # For an expression that depends on itself.
            frame.folded[node] = any_of(self._fold(node, frame), self.code.place(node))
        return frame.folded[node]

    def arguments(self, entries: Sequence[forms.Entry], frame: Frame) -> Arguments:
        """The arguments of a call, or the items and members of a collection."""
        items: list[Folded] = []
        named: dict[str, Folded] = {}
        exact = True
        for node, key, spread in entries:
            value = self.value(node, frame) or unknown(self.code.place(node))
            if key is not None:
                named[self._key(key, frame) or ""] = value
            elif not spread:
                items.append(value)
            elif isinstance(thing := value[0].thing, Entries):
                named.update(thing.entries)
                exact &= thing.exact and len(value) == 1
            elif isinstance(thing, Items):
                items += thing.items
                exact &= thing.exact and len(value) == 1
            else:
                items.append(unknown(self.code.place(node)))
                exact = False
        return Arguments(Items(tuple(items), exact), named)

    def _key(self, key: str | Node | None, frame: Frame) -> str | None:
        return the_text(self.value(key, frame)) if isinstance(key, Node) else key

    def _fold(self, node: Node, frame: Frame) -> Folded:
        place = self.code.place(node)
        match form := self.code.form(node):
            case forms.String(parts):
                return concatenated([self._part(part, frame) for part in parts], place)
            case forms.Name() | forms.Member() if variable := self.code.variable(node):
                return [*self._read(variable, node, frame)]
            case forms.Name() | forms.Member() if owner := self.code.class_of(node):
                return [Option(Instance(owner))]
            case forms.Name(name) if name in self.code.imports:
                return [Option(Imported(self.code.imports[name]))]
            case forms.Member():
                return [*self._member(node, form, frame)]
            case forms.Operation():
                return self._operation(node, form, frame)
            case forms.Conditional():
                return [*self._conditional(form, frame)]
            case forms.Call():
                return self._call(node, form, frame)
            case forms.Collection(entries, keyed):
                items, named = self.arguments(entries, frame)
                return [Option(Entries(named, items.exact and "" not in named) if keyed else items)]
            case forms.Same(inner) | forms.Assignment([(_, inner)], "="):
                return self.value(inner, frame)
            case forms.Truth(truth):
                return [Option(truth)]
            case forms.Null():
                return ()
        return unknown(place)

    def _conditional(self, form: forms.Conditional, frame: Frame) -> Iterator[Option]:
        truth = self._conditions.truth(form.test, frame)
        for node, answer in ((form.then, True), (form.otherwise, False)):
            if truth in (None, answer):
                yield from given(self.value(node, frame), {text_of(form.test): answer})

    def _part(self, part: forms.Fragment | Node, frame: Frame) -> Folded:
        if isinstance(part, Node):
            return self.value(part, frame) or unknown(self.code.place(part))
        return [Option(constant(part.text, self.code.place(part)))]

    def _operation(self, node: Node, form: forms.Operation, frame: Frame) -> Folded:
        place = self.code.place(node)
        if form.operator == "+":
            operands, left = [form.right], form.left
            while isinstance(inner := self.code.form(left), forms.Operation) and inner[0] == "+":
                operands.append(inner.right)
                left = inner.left
            values = [self.value(each, frame) for each in (left, *reversed(operands))]
            return library.added(values, place)
        if form.operator not in ("or", "%"):
            return unknown(place)
        first, second = self.value(form.left, frame), self.value(form.right, frame)
        if form.operator == "%":
            return formats.percent(first, second, place)
        return library.or_default(first, second)

    def _member(self, node: Node, form: forms.Member, frame: Frame) -> Iterator[Option]:
        place = self.code.place(node)
        keys: Sequence[tuple[int | str | None, Folded]] = [(self._key(form.key, frame), ())]
        if isinstance(form.key, Node) and text_of(form.key).isdecimal():
            keys = [(int(text_of(form.key)[:9]), ())]
        elif isinstance(form.key, Node) and len(several := self.value(form.key, frame)) > 1:
            keys = [(the_text([each]), [each]) for each in several]
        for thing, choices in self.value(form.owner, frame) or unknown(place):
            for key, chosen in keys:
                if isinstance(thing, Instance) and (
                    found := self.code.member(thing.name, str(key))
                ):
                    value: Folded = [*self._read(found, node, frame)]
                else:
                    value = library.member(thing, key, place)
                yield from given(given(value, choices), chosen[0].choices if chosen else {})

    def _read(self, variable: Variable, use: Node, frame: Frame) -> Iterator[Option]:
        for binding, choices in self._flow.reaching(variable, use):
            self._steps += 1 + len(choices)
            if self._steps > _MOST_STEPS:
                raise BadFile("its variables are assigned to too often")
            taken = ((b, t) for b, t in choices.items() if isinstance(b, Node) and type(t) is bool)
            if not frame.call or all(
                self._conditions.runs(b, frame) in (None, t) for b, t in taken
            ):
                yield from given(self.bound(variable, binding, frame), choices)

    def bound(self, variable: Variable, binding: Binding, frame: Frame) -> Folded:
        """What a variable holds just after one of its assignments."""
        function = self.code.called.get(frame.call) if frame.call else None
        if not function or not function.start_byte <= binding.target.start_byte < function.end_byte:
            frame = self.outermost
        if binding not in frame.folded:
            frame.folded[binding] = ()
            place, value = self.code.place(binding.target), self._assigned(variable, binding, frame)
            for key in binding.path[1:] if binding.how == "parameter" else binding.path:
                found = (given(library.member(each, key, place), own) for each, own in value)
                value = [option for options in found for option in options]
            if binding.default:
                value = library.or_default(value, self.value(binding.default, frame))
            frame.folded[binding] = any_of(value, place)
        return frame.folded[binding]

    def _assigned(self, variable: Variable, binding: Binding, frame: Frame) -> Folded:
        place = self.code.place(binding.node)
        if binding.how == "parameter":
            return self._passed(binding, frame)
        if binding.how == "empty":
            return ()
        value = self.value(binding.value, frame) if binding.value else unknown(place)
        if binding.how == "each":
            return [*library.each_item(value, binding.node, place)]
        if binding.how in ("=", "method"):
            return value
        before = any_of(self._read(variable, binding.target, frame), place)
        if isinstance(target := self.code.form(binding.target), forms.Member) and (
            binding.how == "member"
        ):
            return library.with_member(before, self._key(target.key, frame) or "", value, place)
        return library.added([before, value], place)

    def _passed(self, binding: Binding, frame: Frame) -> Folded:
        function, call = self.code.form(binding.node), self.code.form(frame.call)
        number = binding.path[0]
        assert isinstance(function, forms.Function)
        assert isinstance(number, int)
        target, default, takes, _ = function.parameters[number]
        anything = unknown(self.code.place(binding.target))
        is_called = frame.call and self.code.called[frame.call] == binding.node
        if not (is_called and frame.caller and isinstance(call, forms.Call)):
            return [*self.value(default, self.outermost), *anything]
        items, named = self.arguments(call.arguments, frame.caller)
        if takes != "one":
            rest = Items(items.items[number:], items.exact)
            return [Option(rest if takes == "rest" else Entries(named))]
        if text_of(target) in named:
            return named[text_of(target)]
        if not items.exact:
            return [*self.value(default, self.outermost), *anything]
        return items.items[number] if number < len(items.items) else self.value(default, frame)

    def _call(self, node: Node, call: forms.Call, frame: Frame) -> Folded:
        place = self.code.place(node)
        if function := self.code.called.get(node):
            returned = [*self._returned(function, node, frame)]
            # Which of several versions goes with these arguments would be a guess.
            known = {each.text for each in texts_in(returned) if API_VERSION.fullmatch(each.text)}
            return (
                returned if returned and (len(known) < 2 or not call.arguments) else unknown(place)
            )
        if owner := self.code.class_of(call.callee):
            return [Option(Instance(owner))]
        receiver, name = self.code.method(call)
        arguments = self.arguments(call.arguments, frame)
        on = self.value(receiver, frame) if receiver else None
        if (result := library.result(name, on, arguments, place)) is not None:
            return result
        callee = self.value(call.callee, frame)
        imported = [Option(Imported(f"{t.path}()")) for t, _ in callee if isinstance(t, Imported)]
        if arguments.named and not receiver and not imported:  # Options, as a class's members.
            return [Option(Entries(arguments.named))]
        return imported or unknown(place)

    def _returned(self, function: Node, call: Node, frame: Frame) -> Iterator[Option]:
        follows = frame.depth < DEEPEST_CALL and self.follows_calls
        for node in self.code.returns[function]:
            inner = frame.enter(call) if follows else self.outermost
            runs = [
                self._conditions.runs(branch, inner)
                for branch in self._flow.branches(node).values()
            ]
            general = self.value(node, self.outermost)
            for thing, choices in () if False in runs else self.value(node, inner):
                if isinstance(thing, Text):
                    thing = Text(thing.pieces, (thing, *texts_in(general)))
                yield Option(thing, choices)
            if runs and all(runs):
                return

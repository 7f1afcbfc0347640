"""Working out what an expression may be."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from math import prod
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from tracker.model.base import as_text
from tracker.readers.base import MAX_EXPANSION, BadFile
from tracker.readers.choices import branches, cases_of, each_once, one_of
from tracker.readers.literals import concatenated, converted, plain
from tracker.readers.source import Place
from tracker.readers.strings import text_of
from tracker.readers.strings.traced import concatenate, is_script
from tracker.readers.terraform.hcl import syntax
from tracker.readers.terraform.hcl.functions import call, walks_arguments
from tracker.readers.terraform.hcl.ids_in_urls import text_between
from tracker.readers.terraform.hcl.limits import Limits
from tracker.readers.terraform.hcl.operations import (
    FAILED,
    MAX_OPTIONS,
    Deferred,
    across,
    either,
    entries,
    is_exact,
    member,
    object_of,
    outcomes,
    places_in,
    too_large,
    truth,
    unless_failed,
)
from tracker.readers.terraform.hcl.syntax import Attribute, Expression
from tracker.readers.values import (
    HOLE,
    UNKNOWN,
    Array,
    Case,
    Compound,
    Either,
    Object,
    PartialString,
    ResourceId,
    Unknown,
    Value,
    is_known,
    measure,
    options,
)

_NEAR = 12
"""How many parts of a string may make up a URL or a command."""


class Scope(Struct):
    lookup: Callable[[str], Value]
    """The value of a name that is not bound by a loop, such as `var`."""
    limits: Limits
    functions: Mapping[str, Callable[..., Value]] = {}
    """The functions that depend on where they are called, such as `file`."""
    bound: Mapping[str, Value] = {}
    trying: bool = False
    """Inside `try` or `can`, one failed member fails its whole list or object."""

    def bind(self, names: Mapping[str, Value]) -> "Scope":
        return replace(self, bound={**self.bound, **names})

    def value(self, attribute: Attribute | None, absent: Value = None) -> Value:
        """Never fails: what is past a limit is recorded, and is unknown."""
        if attribute is None:
            return absent
        if type(attribute.content) is syntax.Constant:
            return attribute.content.value
        try:
            value = evaluate(attribute.expression, self)
            if isinstance(value, Compound) and measure(value)[0] > MAX_EXPANSION:
                raise too_large()
        except (BadFile, RecursionError) as error:
            self.limits.refuse(attribute.place, error)
            return UNKNOWN
        return unless_failed(value)


def evaluate(expression: Expression, scope: Scope) -> Value:
    return _EVALUATORS[type(expression)](expression, scope)


def _name(expression: syntax.Name, scope: Scope) -> Value:
    name = expression.name
    return scope.bound[name] if name in scope.bound else scope.lookup(name)


def _traversal(expression: syntax.Traversal, scope: Scope) -> Value:
    return _follow(evaluate(expression.base, scope), expression.steps, scope)


def _follow(value: Value, steps: Sequence[str | Expression], scope: Scope) -> Value:
    for position, step in enumerate(steps):
        if value is UNKNOWN:
            break
        if isinstance(step, str):
            value = value.get(step) if type(value) is Deferred else member(value, step)
        elif isinstance(step, syntax.Splat):
            return _splat(value, steps[position + 1 :], scope)
        else:
            value = member(value, evaluate(step, scope))
    return value


def _splat(value: Value, steps: Sequence[str | Expression], scope: Scope) -> Value:
    def each(option: Value) -> Value:
        if option is UNKNOWN:
            return UNKNOWN
        items = option if isinstance(option, Array) else Array([] if option is None else [option])
        scope.limits.make(items)
        results = [_follow(item, steps, scope) for item in items.items]
        return _checked(Array(results, items.exact), results, scope)

    return across(each, value)


def _template(expression: syntax.Template, scope: Scope) -> Value:
    parts = [evaluate(part, scope) for part in expression.parts]
    choices = list(map(options, parts))
    combinations = prod(map(len, choices))
    if combinations == 1:
        text = across(_append, "", *parts)
    elif combinations > MAX_OPTIONS and any(map(is_script, parts)):
        text = either(across(_append, *row) for row in each_once(choices))
    else:
        text, start = "", 0
        # Each step has one part with alternatives, and all the plain ones that follow it.
        ends = [n for n, part in enumerate(parts) if isinstance(part, Either)][1:]
        for end in (*ends, len(parts)):
            text, start = across(_append, text, *parts[start:end]), end
    scope.limits.make(text)
    return text


def _append(*parts: Value) -> Value:
    if None in parts:
        return FAILED
    texts = [converted(part, text_of(part)) for part in parts]
    if sum(map(len, texts)) > MAX_EXPANSION:
        return UNKNOWN
    for n, part in enumerate(parts):
        if type(part) is ResourceId:
            before, after = texts[max(n - _NEAR, 0) : n], texts[n + 1 : n + _NEAR]
            texts[n] = text_between("".join(before), part, "".join(after))
    text = concatenate(texts)
    return PartialString(text) if HOLE in text else concatenated(text, parts)


def _checked(container: Value, members: Iterable[Value], scope: Scope) -> Value:
    return FAILED if scope.trying and FAILED in members else container


def _sequence(expression: syntax.Sequence, scope: Scope) -> Value:
    members = [evaluate(item, scope) for item in expression.items]
    return _checked(Array(members), members, scope)


def _object(expression: syntax.ObjectOf, scope: Scope) -> Value:
    triples = [
        (evaluate(key, scope), evaluate(value, scope), place)
        for key, value, place in expression.members
    ]
    return _checked(_fields(triples), (value for _, value, _ in triples), scope)


def _fields(
    triples: Iterable[tuple[Value, Value, Place | None]],
    *,
    exact: bool = True,
    grouped: bool = False,
) -> Object:
    groups: dict[str, list[Value]] = {}
    places: dict[str, Place | None] = {}
    others: list[Value] = []
    for keys, value, place in triples:
        exact = exact and is_known(keys)
        for key in outcomes(keys):
            if not isinstance(key, (str, int, float)):
                others.append(Array([value], exact=False) if grouped else value)
                continue
            groups.setdefault(name := as_text(plain(key)), []).append(value)
            places[name] = place
    members = {
        key: Array(group, exact) if grouped else group[-1] if exact else either(group)
        for key, group in groups.items()
    }
    return object_of(members, places, others, exact=exact)


def _conditional(expression: syntax.Conditional, scope: Scope) -> Value:
    condition = evaluate(expression.condition, scope)
    failure = [(FAILED, ())] if scope.trying and FAILED in options(condition) else []
    if failure and condition is FAILED:
        return FAILED
    verdict = truth(condition)
    if verdict is None:
        then, otherwise = evaluate(expression.then, scope), evaluate(expression.otherwise, scope)
        cases = branches(expression.condition, then, otherwise)
    else:
        cases = [(evaluate(expression.then if verdict else expression.otherwise, scope), ())]
    return one_of([*cases, *failure], either)


def _for(expression: syntax.For, scope: Scope) -> Value:
    def loop(collection: Value) -> Value:
        if collection is None:
            return FAILED
        exact = is_exact(collection)
        results: list[tuple[Value, Value, Place | None]] = []
        pairs = list(entries(collection))
        scope.limits.loop(len(pairs))
        for pair in pairs:
            inner = scope.bind(dict(zip(expression.names[::-1], pair[::-1], strict=False)))
            kept = truth(evaluate(expression.condition, inner)) if expression.condition else True
            if kept is not False:
                exact = exact and kept is not None
                key = evaluate(expression.key, inner) if expression.key else None
                results.append((key, evaluate(expression.value, inner), expression.place))
        values = [value for _, value, _ in results]
        if expression.key:
            return _checked(
                _fields(results, exact=exact, grouped=expression.grouped), values, scope
            )
        return _checked(Array(values, exact), values, scope)

    return across(loop, evaluate(expression.collection, scope))


def _call(expression: syntax.Call, scope: Scope) -> Value:
    name = expression.function
    if name in ("try", "can"):
        return (_try if name == "try" else _can)(expression.arguments, replace(scope, trying=True))
    if name in ("&&", "||"):
        return _logic(expression.arguments, scope, decisive=name == "||")

    def apply(*arguments: Value) -> Value:
        for argument in arguments if walks_arguments(name) else ():
            scope.limits.walk(argument)
        result = call(name, arguments, scope.functions)
        if name != "lookup" and result not in arguments:
            scope.limits.make(result)
        return result

    def spread(*arguments: Value) -> Value:
        *first, last = arguments
        if isinstance(last, Array) and last.exact:
            return across(apply, *first, *last.items)
        if isinstance(last, Array) and name in ("merge", "concat"):
            return across(apply, *first, *(across(_inexact, item) for item in last.items))
        return UNKNOWN

    arguments = [evaluate(argument, scope) for argument in expression.arguments]
    return across(spread if expression.spread else apply, *arguments)


def _inexact(value: Value) -> Value:
    if isinstance(value, Object):
        members = {key: field.value for key, field in value.fields.items()}
        return object_of(members, places_in(value), value.others, exact=False)
    return Array(value.items, exact=False) if isinstance(value, Array) else value


def _logic(operands: Sequence[Expression], scope: Scope, *, decisive: bool) -> Value:
    result: Value = not decisive
    for operand in operands:
        value = evaluate(operand, scope)
        if scope.trying and FAILED in options(value):
            return FAILED if value is FAILED and is_known(result) else UNKNOWN
        verdict = truth(value)
        if verdict is decisive:
            return decisive
        if verdict is None:
            result = UNKNOWN
    return result


def _try(attempts: Sequence[Expression], scope: Scope) -> Value:
    found: list[Case] = []
    for attempt in attempts:
        value = evaluate(attempt, scope)
        found += (case for case in cases_of(value) if case[0] is not FAILED)
        if not _may_fail(attempt, value):
            break
    return one_of(found, either)


def _can(attempts: Sequence[Expression], scope: Scope) -> Value:
    if len(attempts) != 1:
        return UNKNOWN
    value = evaluate(attempts[0], scope)
    return False if value is FAILED else UNKNOWN if _may_fail(attempts[0], value) else True


def _may_fail(attempt: Expression, value: Value) -> bool:
    if isinstance(attempt, syntax.Traversal):  # It was reached, whatever is unknown inside it.
        return any(type(option) is Unknown for option in options(value))
    return not all(map(is_known, options(value)))


_EVALUATORS: dict[type[Expression], Callable[[Any, Scope], Value]] = {
    syntax.Constant: lambda constant, _: constant.value,
    syntax.Known: lambda known, _: known.value,
    syntax.Name: _name,
    syntax.Traversal: _traversal,
    syntax.Template: _template,
    syntax.Sequence: _sequence,
    syntax.ObjectOf: _object,
    syntax.Conditional: _conditional,
    syntax.For: _for,
    syntax.Call: _call,
}

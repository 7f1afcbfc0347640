"""Working out what an expression may be."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from tracker.model.base import as_text
from tracker.readers.base import MAX_EXPANSION, BadFile
from tracker.readers.terraform.hcl import syntax
from tracker.readers.terraform.hcl.functions import call, walks_arguments
from tracker.readers.terraform.hcl.limits import Limits
from tracker.readers.terraform.hcl.operations import (
    FAILED,
    HOLE,
    UNKNOWN,
    Either,
    Fields,
    Fragment,
    Items,
    Unknown,
    Val,
    across,
    either,
    entries,
    is_firm,
    is_known,
    member,
    options,
    outcomes,
    truth,
)
from tracker.readers.terraform.hcl.syntax import Attribute, Expression, Place


class Scope(Struct):
    lookup: Callable[[str], Val]
    """The value of a name that is not bound by a loop, such as `var`."""
    limits: Limits
    functions: Mapping[str, Callable[..., Val]] = {}
    """Those that depend on where they are called, such as `file`."""
    bound: Mapping[str, Val] = {}
    trying: bool = False
    """Inside `try` or `can`, one failed member fails its whole list or object."""

    def bind(self, names: Mapping[str, Val]) -> "Scope":
        return replace(self, bound={**self.bound, **names})

    def value(self, attribute: Attribute | None, absent: Val = None) -> Val:
        """Never fails: what is past a limit is recorded, and is unknown."""
        if attribute is None:
            return absent
        try:
            value = evaluate(attribute.expression, self)
        except (BadFile, RecursionError) as error:
            self.limits.refuse(attribute.place, error)
            return UNKNOWN
        return either(outcomes(value)) if isinstance(value, Either) or value is FAILED else value


def evaluate(expression: Expression, scope: Scope) -> Val:
    return _EVALUATORS[type(expression)](expression, scope)


def _name(expression: syntax.Name, scope: Scope) -> Val:
    name = expression.name
    return scope.bound[name] if name in scope.bound else scope.lookup(name)


def _traversal(expression: syntax.Traversal, scope: Scope) -> Val:
    return _follow(evaluate(expression.base, scope), expression.steps, scope)


def _follow(value: Val, steps: Sequence[str | Expression], scope: Scope) -> Val:
    for position, step in enumerate(steps):
        if value is UNKNOWN:
            break
        if isinstance(step, syntax.Splat):
            return _splat(value, steps[position + 1 :], scope)
        value = member(value, step if isinstance(step, str) else evaluate(step, scope))
    return value


def _splat(value: Val, steps: Sequence[str | Expression], scope: Scope) -> Val:
    def each(option: Val) -> Val:
        if option is UNKNOWN:
            return UNKNOWN
        items = option if isinstance(option, Items) else Items([] if option is None else [option])
        scope.limits.make(items)
        results = [_follow(item, steps, scope) for item in items.members]
        return _checked(Items(results, loose=items.loose), results, scope)

    return across(each, value)


def _template(expression: syntax.Template, scope: Scope) -> Val:
    text: Val = ""
    for part in expression.parts:
        text = across(_append, text, evaluate(part, scope))
    scope.limits.make(text)
    return text


def _append(*parts: Val) -> Val:
    if None in parts:
        return FAILED
    text = "".join(map(_spelled, parts))
    if len(text) > MAX_EXPANSION:
        return UNKNOWN
    return Fragment(text) if HOLE in text else text


def _spelled(value: Val) -> str:
    if isinstance(value, (str, int, float)):
        return as_text(value)
    return value.text if isinstance(value, Fragment) else HOLE


def _checked(container: Val, members: Iterable[Val], scope: Scope) -> Val:
    return FAILED if scope.trying and FAILED in members else container


def _sequence(expression: syntax.Sequence, scope: Scope) -> Val:
    members = [evaluate(item, scope) for item in expression.items]
    return _checked(Items(members), members, scope)


def _object(expression: syntax.Object, scope: Scope) -> Val:
    triples = [
        (evaluate(key, scope), evaluate(value, scope), place)
        for key, value, place in expression.members
    ]
    return _checked(_fields(triples), (value for _, value, _ in triples), scope)


def _fields(
    triples: Iterable[tuple[Val, Val, Place | None]], *, loose: bool = False, grouped: bool = False
) -> Fields:
    groups: dict[str, list[Val]] = {}
    places: dict[str, Place] = {}
    others: list[Val] = []
    for keys, value, place in triples:
        loose = loose or not is_known(keys)
        for key in outcomes(keys):
            if not isinstance(key, (str, int, float)):
                others.append(Items([value], loose=True) if grouped else value)
                continue
            groups.setdefault(as_text(key), []).append(value)
            if place:
                places[as_text(key)] = place
    members = {
        key: Items(group, loose=loose) if grouped else either(group) if loose else group[-1]
        for key, group in groups.items()
    }
    return Fields(members, places, others, loose=loose)


def _conditional(expression: syntax.Conditional, scope: Scope) -> Val:
    condition = evaluate(expression.condition, scope)
    failure = [FAILED] if scope.trying and FAILED in options(condition) else []
    if failure and condition is FAILED:
        return FAILED
    verdict = truth(condition)
    branches = [expression.then] if verdict is not False else []
    branches += [expression.otherwise] if verdict is not True else []
    return either([*(evaluate(branch, scope) for branch in branches), *failure])


def _for(expression: syntax.For, scope: Scope) -> Val:
    def loop(collection: Val) -> Val:
        if collection is None:
            return FAILED
        loose = not is_firm(collection)
        results: list[tuple[Val, Val, Place | None]] = []
        pairs = list(entries(collection))
        scope.limits.loop(len(pairs))
        for pair in pairs:
            inner = scope.bind(dict(zip(expression.names[::-1], pair[::-1], strict=False)))
            kept = truth(evaluate(expression.condition, inner)) if expression.condition else True
            if kept is not False:
                loose = loose or kept is None
                key = evaluate(expression.key, inner) if expression.key else None
                results.append((key, evaluate(expression.value, inner), expression.place))
        values = [value for _, value, _ in results]
        if expression.key:
            return _checked(
                _fields(results, loose=loose, grouped=expression.grouped), values, scope
            )
        return _checked(Items(values, loose=loose), values, scope)

    return across(loop, evaluate(expression.collection, scope))


def _call(expression: syntax.Call, scope: Scope) -> Val:
    name = expression.function
    if name in ("try", "can"):
        return (_try if name == "try" else _can)(expression.arguments, replace(scope, trying=True))
    if name in ("&&", "||"):
        return _logic(expression.arguments, scope, decisive=name == "||")

    def apply(*arguments: Val) -> Val:
        for argument in arguments if walks_arguments(name) else ():
            scope.limits.walk(argument)
        result = call(name, arguments, scope.functions)
        if name != "lookup" and result not in arguments:
            scope.limits.make(result)
        return result

    def spread(*arguments: Val) -> Val:
        *first, last = arguments
        if isinstance(last, Items) and not last.loose:
            return across(apply, *first, *last.members)
        if isinstance(last, Items) and name in ("merge", "concat"):
            return across(apply, *first, *(across(_loosened, item) for item in last.members))
        return UNKNOWN

    arguments = [evaluate(argument, scope) for argument in expression.arguments]
    return across(spread if expression.spread else apply, *arguments)


def _loosened(value: Val) -> Val:
    if isinstance(value, Fields):
        return Fields(value.members, value.places, value.others, loose=True)
    return Items(value.members, loose=True) if isinstance(value, Items) else value


def _logic(operands: Sequence[Expression], scope: Scope, *, decisive: bool) -> Val:
    result: Val = not decisive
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


def _try(attempts: Sequence[Expression], scope: Scope) -> Val:
    found: list[Val] = []
    for attempt in attempts:
        value = evaluate(attempt, scope)
        found += (option for option in options(value) if option is not FAILED)
        if not _may_fail(attempt, value):
            break
    return either(found)


def _can(attempts: Sequence[Expression], scope: Scope) -> Val:
    if len(attempts) != 1:
        return UNKNOWN
    value = evaluate(attempts[0], scope)
    return False if value is FAILED else UNKNOWN if _may_fail(attempts[0], value) else True


def _may_fail(attempt: Expression, value: Val) -> bool:
    if isinstance(attempt, syntax.Traversal):  # It was reached, whatever is unknown inside it.
        return any(type(option) is Unknown for option in options(value))
    return not all(map(is_known, options(value)))


_EVALUATORS: dict[type[Expression], Callable[[Any, Scope], Val]] = {
    syntax.Constant: lambda constant, _: constant.value,
    syntax.Name: _name,
    syntax.Traversal: _traversal,
    syntax.Template: _template,
    syntax.Sequence: _sequence,
    syntax.Object: _object,
    syntax.Conditional: _conditional,
    syntax.For: _for,
    syntax.Call: _call,
}

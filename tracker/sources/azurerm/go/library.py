"""Built-in and standard functions whose effect matters. Any other result is just unknown."""

import re
from collections.abc import Callable

from tracker.sources.azurerm.go.operators import LENGTH, apply
from tracker.sources.azurerm.go.syntax import NEW, Type
from tracker.sources.azurerm.go.values import (
    Named,
    Thing,
    Value,
    derived,
    is_constant,
    options,
    plain,
    sources_of,
)

_VERB = re.compile(r"%(?:\[(\d+)\])?[+#]?([a-zA-Z%])")


def _append(arguments: list[Value]) -> Value:
    """Evaluate `append`. The caller has already spread any `...` argument."""
    start, *added = arguments
    bases = [base for base in options(start) if type(base) is Thing]
    result = Thing(bases[0].type if bases else Type("", "[]"), built=True)
    result.complete = start is None or (type(start) is Thing and start.complete)
    for base in bases:
        if base.built or base.items:
            result.items += base.items
        else:
            result.items.append(Thing(input=base.input, sources=base.sources))
    result.items += added
    return result


def _new(arguments: list[Value]) -> Value:
    given = arguments[0]
    return Thing(Type(given.package, given.name), built=True) if type(given) is Named else given


def _length(arguments: list[Value]) -> Value:
    value = plain(arguments[0])
    if type(value) is str:
        return len(value)
    if type(value) is not Thing:
        return 0 if value is None else Thing()
    if value.complete:
        return len(value.items) + len(value.fields)
    return Thing(LENGTH, input=value.input)


def _slice(arguments: list[Value]) -> Value:
    whole = arguments[0]
    if type(whole) is not Thing:
        return derived(arguments)
    if not whole.complete:
        return whole
    part = Thing(whole.type, built=True)
    part.items, part.complete = list(whole.items), False
    return part


def _format(arguments: list[Value]) -> Value:
    template, *rest = map(plain, arguments)
    if type(template) is not str:
        return derived(arguments)
    pieces, position, end = [], 0, 0
    for verb in _VERB.finditer(template):
        pieces.append(template[end : verb.start()])
        end = verb.end()
        if verb[2] == "%":
            pieces.append("%")
            continue
        position = int(verb[1]) if verb[1] else position + 1
        value = rest[position - 1] if position <= len(rest) else Thing()
        if is_constant(value):
            pieces.append(f'"{value}"' if verb[2] == "q" else str(value))
        elif verb[2] == "d" and pieces[-1].endswith(".") and not sources_of([value]):
            pieces.append("0")  # An index in an input's path, where any will do.
        else:
            return derived(arguments)
    return "".join(pieces) + template[end:]


def _change_case(change: Callable[[str], str]) -> Callable[[list[Value]], Value]:
    def run(arguments: list[Value]) -> Value:
        value = plain(arguments[0])
        return change(value) if type(value) is str else value

    return run


def _equal_fold(arguments: list[Value]) -> Value:
    left, right = map(plain, arguments)
    if type(left) is str and type(right) is str:
        return left.lower() == right.lower()
    return apply("==", left, right)


def _unmarshal(arguments: list[Value]) -> Value:
    for target in options(arguments[-1]):
        if type(target) is Thing:
            target.sources |= sources_of(arguments[:1])
            target.complete = False
    return Thing()


CONSTANTS: dict[tuple[str, str], Value] = {
    **{("math", f"MaxInt{bits}"): 2 ** (bits - 1) - 1 for bits in (8, 16, 32, 64)},
    **{("math", f"MinInt{bits}"): -(2 ** (bits - 1)) for bits in (8, 16, 32, 64)},
    **{("math", f"MaxUint{bits}"): 2**bits - 1 for bits in (8, 16, 32)},
}

LIBRARY: dict[tuple[str, str], Callable[[list[Value]], Value]] = {
    ("", "append"): _append,
    ("", NEW): _new,
    ("", "len"): _length,
    ("", "slice"): _slice,
    ("fmt", "Sprintf"): _format,
    ("fmt", "Errorf"): lambda _: Thing(),
    ("log", "Printf"): lambda _: None,
    ("strings", "ToLower"): _change_case(str.lower),
    ("strings", "ToUpper"): _change_case(str.upper),
    ("strings", "EqualFold"): _equal_fold,
    ("encoding/json", "Unmarshal"): _unmarshal,
    # A release runs without the variables that switch on the next major version.
    ("os", "Getenv"): lambda _: "",
}

"""A script's variables, and what they may hold after one of several branches has run."""

from collections.abc import Callable, Iterable, Sequence
from math import prod

from tracker.readers.choices import combined, one_of, question_of
from tracker.readers.scripts.commands import Word
from tracker.readers.strings import joined, text_of
from tracker.readers.values import UNKNOWN, Array, Value, either, options

Variables = dict[str, Value]
"""A name that is missing is unknown. The arguments of the script or function are the array `@`."""

ARGUMENTS = "@"
ANY_ITEMS = Array((), exact=False)
"""An array that is not `exact` has further items after those that are known."""


class Words(Array):
    """An array that knows where each of its items is written."""

    __slots__ = ("words",)

    def __init__(self, words: Sequence[Word], exact: bool = True) -> None:
        super().__init__([word.value for word in words], exact)
        self.words = words


_FEW = 8
_MOST_ALTERNATIVES = 32
_MOST_ITEMS = 500


def concatenation(values: Sequence[Value]) -> Value:
    if len(values) < 2:
        return values[0] if values else ""
    if not 1 < prod(len(options(value)) for value in values) <= _MOST_ALTERNATIVES:
        return joined(values)
    return combined(lambda *parts: joined(parts), values, either)


def as_array(value: Value) -> Array:
    if isinstance(value, Array):
        return value
    return ANY_ITEMS if value is UNKNOWN else Array([value])


def extended(array: Array, more: Array) -> Array:
    exact = array.exact and more.exact and len(array.items) + len(more.items) <= _MOST_ITEMS
    if isinstance(more, Words) and (isinstance(array, Words) or not array.items):
        earlier = array.words if isinstance(array, Words) else ()
        return Words([*earlier, *more.words][:_MOST_ITEMS], exact)
    return Array([*array.items, *more.items][:_MOST_ITEMS], exact)


def part_of(array: Array, start: int, end: int | None = None) -> Array:
    if isinstance(array, Words):
        return Words(array.words[start:end], array.exact)
    return Array(array.items[start:end], array.exact)


def after_branches(branches: Sequence[Variables], spelling: object) -> Variables:
    """Values that are set in the same branch stay together, as a runtime and its version do."""
    first, *others = branches
    merged = dict(first)
    question = question_of(spelling)
    for name in {name for other in others for name in _differing(first, other)}:
        cases = [
            (branch.get(name, UNKNOWN), ((question, number),))
            for number, branch in enumerate(branches)
        ]
        merged[name] = bounded(one_of(cases, either))
    return merged


def any_of(values: Sequence[Value]) -> Value:
    """One of a loop's items."""
    return either(
        values if len(values) <= _MOST_ALTERNATIVES else [*values[:_MOST_ALTERNATIVES], UNKNOWN]
    )


def bounded(value: Value) -> Value:
    """Each `if` that appends an option doubles the alternatives. The longest hold all the options."""
    found = options(value)
    if len(found) <= _FEW:
        return value
    kept = [one for one in found if not any(_continues(other, one) for other in found[-256:])]
    if len(kept) > _MOST_ALTERNATIVES:
        kept = [*kept[:_MOST_ALTERNATIVES], UNKNOWN]
    return value if len(kept) == len(found) else either(kept)


def all_agree(values: Iterable[Value], test: Callable[[str], bool]) -> bool | None:
    """The result of a test, if every alternative is known and gives the same."""
    texts = [each for value in values for each in options(value)]
    results = {test(each) if isinstance(each, str) else None for each in texts}
    return results.pop() if len(results) == 1 else None


def _differing(one: Variables, other: Variables) -> Iterable[str]:
    yield from (name for name, value in other.items() if one.get(name) is not value)
    yield from one.keys() - other.keys()


def _continues(longer: Value, shorter: Value) -> bool:
    if isinstance(longer, Array) and isinstance(shorter, Array):
        size = len(shorter.items)
        return len(longer.items) > size and list(longer.items[:size]) == list(shorter.items)
    return text_of(longer).startswith(f"{text_of(shorter)} ")

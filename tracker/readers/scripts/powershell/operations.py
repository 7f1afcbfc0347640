"""PowerShell's operators and methods, on values that may be partly unknown."""

import re
from collections.abc import Callable, Iterable, Sequence
from math import prod

from tracker.readers.choices import any_member, combined, for_each, one_of
from tracker.readers.literals import Concatenation, first_mark, plain
from tracker.readers.source import Place
from tracker.readers.strings import from_text, joined, substring, text_of
from tracker.readers.values import (
    HOLE,
    MAX_ITEMS,
    UNKNOWN,
    Array,
    Compound,
    Field,
    Object,
    Value,
    either,
    measure,
    options,
)

_MOST_ALTERNATIVES = 32
_NAMES_A_CALL = re.compile(r"(?i)/providers/|api-?version|^microsoft\.|^\d{4}-\d\d-\d\d")
_MOST_FIELDS = 300
_LARGEST = 20_000
_DEEPEST_JOIN = 40
_FORMAT_ITEM = re.compile(r"\{\{|\}\}|\{(\d{1,3})([,:][^{}]*)?\}")


def any_of(values: Iterable[Value]) -> Value:
    """An empty value beside an unknown one only stood in until that was assigned."""
    found = options(joint := either(values))
    if UNKNOWN in found:
        found = options(joint := either(each for each in found if each not in ("", None)))
    if len(found) <= _MOST_ALTERNATIVES:
        return joint
    return either([*found[: _MOST_ALTERNATIVES - 1], UNKNOWN])


def within_limits(value: Value) -> Value:
    """A few assignments can build a value that is too large, or in too many pieces, to walk."""
    if isinstance(value, Compound) and measure(value)[0] > _LARGEST:
        return UNKNOWN
    if not any(map(_is_deeply_joined, options(value))):
        return value
    return either(from_text(plain(text_of(each))) for each in options(value))


def _is_deeply_joined(value: Value) -> bool:
    text = text_of(value)
    for _ in range(_DEEPEST_JOIN):
        made = first_mark(text)
        if not isinstance(made, Concatenation) or not made.parts:
            return False
        text = max(made.parts, key=len)
    return True


def applied(function: Callable[..., Value], *arguments: Value) -> Value:
    """For each combination of alternatives. Of too many, those that name a call are kept longest."""
    kept = list(arguments)
    counts = [len(options(each)) for each in kept]
    if (combinations := prod(counts)) == 1:
        return function(*kept)
    several = [n for n, count in enumerate(counts) if count > 1]
    for n in sorted(several, key=lambda n: _names_a_call(kept[n])):
        if combinations > _MOST_ALTERNATIVES:
            kept[n], combinations = UNKNOWN, combinations // counts[n]
    return combined(function, kept, any_of)


def _names_a_call(value: Value) -> bool:
    return any(_NAMES_A_CALL.search(text_of(each), 0, 500) for each in options(value))


def concatenation(parts: Sequence[Value]) -> Value:
    return applied(lambda *each: joined(each), *parts)


def items_of(value: Value) -> Sequence[Value]:
    """What a pipeline or a loop gets from one alternative."""
    return value.items if isinstance(value, Array) else () if value is None else (value,)


def array_of(outputs: Sequence[Value]) -> Value:
    if len(outputs) == 1:
        return for_each(lambda one: Array(items_of(one)), outputs[0], any_of)
    items: list[Value] = []
    for output in outputs:
        if any(isinstance(one, Array) for one in options(output)):
            items += (item for one in options(output) for item in items_of(one))
        elif output is not None:
            items.append(output)
    return _array(items)


def _array(items: Sequence[Value]) -> Array:
    return Array(items if len(items) <= MAX_ITEMS else [*items[:MAX_ITEMS], UNKNOWN])


def plus(left: Value, right: Value) -> Value:
    if left is None:
        return right
    if isinstance(left, Array) or (left is UNKNOWN and isinstance(right, Array)):
        return _array([*items_of(left), *items_of(right)])
    if isinstance(left, Object) or (left is UNKNOWN and isinstance(right, Object)):
        one, other = as_object(left), as_object(right)
        return Object(one.fields | other.fields, one.open or other.open)
    return UNKNOWN if isinstance(left, (int, float)) else joined([left, right])


def as_object(value: Value) -> Object:
    return value if isinstance(value, Object) else Object({}, open=True)


def member(holder: Value, key: Value) -> Value:
    """`$holder.key` and `$holder[key]`."""
    if isinstance(holder, Array):
        if isinstance(key, int):
            return holder.items[key] if 0 <= key < len(holder.items) else UNKNOWN
        if isinstance(key, str):
            objects = [item for item in holder.items if isinstance(item, Object)]
            return Array([member(item, key) for item in objects]) if objects else UNKNOWN
        return any_of(holder.items)
    if not isinstance(holder, Object):
        return UNKNOWN
    name = text_of(key).lower()
    if HOLE in name:
        return one_of([*any_member(holder), *([(UNKNOWN, ())] if holder.open else [])], any_of)
    # An object from JSON has its keys as they are written.
    if field := holder.fields.get(name) or holder.fields.get(text_of(key)):
        return field.value
    if name in ("keys", "values") and not holder.open:
        fields = holder.fields.values()
        return Array([field.name if name == "keys" else field.value for field in fields])
    return UNKNOWN


def with_member(holder: Value, keys: Sequence[Value], value: Value, place: Place) -> Value:
    """What a variable holds after an assignment to one of its members, or to a member of that."""
    if not keys:
        return value

    def changed(one: Value) -> Value:
        if isinstance(one, Array):
            return Array([*one.items[:MAX_ITEMS], value if len(keys) == 1 else UNKNOWN], False)
        old, name = as_object(one), text_of(keys[0])
        if HOLE in name or len(old.fields) > _MOST_FIELDS:
            return Object(old.fields, open=True)
        inner = with_member(member(old, name), keys[1:], value, place)
        return Object(old.fields | {name.lower(): Field(str(name), inner, place)}, old.open)

    return for_each(changed, holder, any_of)


def entries(holder: Value) -> Value:
    """`GetEnumerator()`."""
    if not isinstance(holder, Object):
        return UNKNOWN
    pairs = [
        {"key": field.name, "name": field.name, "value": field.value}
        for field in holder.fields.values()
    ]
    found = [Object({name: Field(name, value) for name, value in pair.items()}) for pair in pairs]
    return Array([*found, UNKNOWN] if holder.open else found)


def join(items: Value, separator: Value) -> Value:
    return concatenation([part for item in items_of(items) for part in (separator, item)][1:])


def formatted(template: Value, arguments: Value) -> Value:
    values = items_of(arguments)

    def filling(match: re.Match[str]) -> Value:
        if match[1] is None:
            return match[0][0]
        return values[int(match[1])] if int(match[1]) < len(values) and not match[2] else UNKNOWN

    return _substituted(template, _FORMAT_ITEM, filling)


def replaced(text: Value, old: Value, new: Value = "", *, is_pattern: bool = False) -> Value:
    """A pattern is followed only where it stands for plain text."""
    if isinstance(text, Object):  # JSON, whose quotes are being escaped for another program.
        return text
    if not isinstance(old, str) or not old:
        return UNKNOWN
    if is_pattern:
        if re.search(r"[.*+?^$|()\[\]]|\\\w|\{\d", re.sub(r"\\\W", "", old)) or "$" in text_of(new):
            return UNKNOWN
        old = re.sub(r"\\(\W)", r"\1", old)
    pattern = re.compile(re.escape(old), re.IGNORECASE if is_pattern else 0)
    return _substituted(text, pattern, lambda _: new)


def _substituted(
    text: Value, pattern: re.Pattern[str], filling: Callable[[re.Match[str]], Value]
) -> Value:
    parts: list[Value] = []
    at = 0
    for match in pattern.finditer(text_of(text)):
        parts += [substring(text, at, match.start()), filling(match)]
        at = match.end()
        if len(parts) > MAX_ITEMS:
            return UNKNOWN
    return concatenation([*parts, substring(text, at)])


def string_method(name: str, text: Value, *arguments: Value) -> Value:
    whole = text_of(text)
    if name in ("tostring", "clone") and not arguments:
        return text
    if name.startswith(("tolower", "toupper")) and isinstance(text, str):
        changed = whole.lower() if name.startswith("tolower") else whole.upper()
        return text if changed == whole else changed
    if name in ("trim", "trimstart", "trimend") and all(isinstance(a, str) for a in arguments):
        characters = "".join(map(text_of, arguments)) or None
        start = 0 if name == "trimend" else len(whole) - len(whole.lstrip(characters))
        return substring(
            text, start, None if name == "trimstart" else len(whole.rstrip(characters))
        )
    return UNKNOWN


def equal(left: Value, right: Value) -> bool | None:
    """None unless both are known strings."""
    if isinstance(left, str) and isinstance(right, str):
        return left.lower() == right.lower()
    return None


def truth(value: Value) -> bool | None:
    if value is None or isinstance(value, (str, int, float)):
        return bool(plain(value))
    return None

"""The values inside an option: its `key=value` words, and the members of a JSON text or hashtable."""

import json
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from tracker.model.spans import COMPUTED, Origin, Span
from tracker.model.usage import Element, Setting

_MOST_NESTING = 12
_MOST_MEMBERS = 2_000


def entries_of(setting: Setting) -> Iterator[Setting]:
    """Yield a setting for each `key=value` word, with the key as its path."""
    for position, word in enumerate(setting.values):
        key, equals, value = str(word).partition("=")
        if equals:
            origin = setting.origins[position] if setting.origins else COMPUTED
            elements = tuple((0, element) for n, element in setting.elements if n == position)
            origins = (_origin_of_end(origin, str(word), value),)
            yield Setting(key, setting.location, (value,), origins=origins, elements=elements)


def _origin_of_end(origin: Origin, word: str, value: str) -> Origin:
    spans = [_span_of_end(span, word, value) for span in origin.spans]
    return replace(origin, spans=tuple(filter(None, spans))) if all(spans) else COMPUTED


def _span_of_end(span: Span, word: str, value: str) -> Span | None:
    """The word may be written bare or in quotes."""
    columns = span.end_column - span.column
    if span.line != span.end_line or not word.isascii() or columns - len(word) not in (0, 2):
        return None
    quote = (columns - len(word)) // 2
    width = (span.end_byte - span.start_byte) // columns
    end_column, end_byte = span.end_column - quote, span.end_byte - quote * width
    return replace(
        span,
        column=end_column - len(value),
        end_column=end_column,
        start_byte=end_byte - len(value) * width,
        end_byte=end_byte,
    )


def members_of(option: Setting, settings: Sequence[Setting]) -> Iterator[tuple[str, Setting]]:
    """Yield what is inside an option's object, each with its dotted path in there."""
    prefix = f"{option.path}."
    yield from ((s.path.removeprefix(prefix), s) for s in settings if s.path.startswith(prefix))
    yield from ((entry.path, entry) for entry in (*option.entries, *entries_of(option)))
    for position, text in enumerate(option.values):
        try:
            document = json.loads(str(text))
        except (ValueError, RecursionError):  # It may be `@file`, or the CLI's shorthand.
            continue
        alternative = ((option.path, position),)
        leaves = zip(_leaves(document, "", alternative), range(_MOST_MEMBERS), strict=False)
        for (path, value, element), _ in leaves:
            yield path, Setting(option.path, option.location, (value,), elements=((0, element),))


def _leaves(
    value: object, path: str, element: Element, depth: int = 0
) -> Iterator[tuple[str, str | int | float, Element]]:
    if isinstance(value, (str, int, float)):
        yield path, value, element
    elif isinstance(value, dict) and depth < _MOST_NESTING:
        for key, member in value.items():
            yield from _leaves(member, f"{path}.{key}" if path else key, element, depth + 1)
    elif isinstance(value, list) and depth < _MOST_NESTING:
        for number, item in enumerate(value):
            yield from _leaves(item, path, (*element, (f"{path}[]", number)), depth + 1)

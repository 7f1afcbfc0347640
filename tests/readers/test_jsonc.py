import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracker.readers.base import MAX_NESTING, BadFile
from tracker.readers.jsonc import JsonObject, parse

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e300, 1e300) | st.text(),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(), inner, max_size=4),
    max_leaves=15,
)
GAPS = st.sampled_from(["", " ", "\n\t", "// a ] note\n", '/* "x", \n } */', "/**/ /***/"])


def loosely(value, gap):
    """JSON with comments between all tokens, and trailing commas."""
    if isinstance(value, dict):
        members = (f"{json.dumps(k)}{gap()}:{loosely(v, gap)},{gap()}" for k, v in value.items())
        return f"{gap()}{{{gap()}{''.join(members)}}}{gap()}"
    if isinstance(value, list):
        return f"{gap()}[{''.join(f'{loosely(item, gap)},' for item in value)}{gap()}]{gap()}"
    return gap() + json.dumps(value) + gap()


def objects(value):
    if isinstance(value, JsonObject):
        yield value
        value = list(value.values())
    for item in value if isinstance(value, list) else ():
        yield from objects(item)


@given(VALUES, st.booleans(), st.sampled_from([None, 0, 2]))
def test_agrees_with_the_standard_library(value, ascii_only, indent):
    text = json.dumps(value, ensure_ascii=ascii_only, indent=indent)
    assert repr(parse(text).value) == repr(json.loads(text))


@given(VALUES, st.data())
def test_comments_and_trailing_commas_change_nothing_and_keys_are_located(value, data):
    text = loosely(value, lambda: data.draw(GAPS))
    document = parse(text)
    assert document.value == value
    for found in objects(document.value):
        assert text[found.offset] == "{"
        for key, (offset, start, end) in found.offsets.items():
            assert parse(text[start:end]).value == found[key]
            line, column = document.source.position(offset)
            assert text.split("\n")[line - 1][column - 1 :].startswith(json.dumps(key))


@given(VALUES, st.data())
def test_damaged_text_is_refused_or_read_as_the_standard_library_reads_it(value, data):
    text = json.dumps(value)
    at = data.draw(st.integers(0, len(text)))
    text = text[:at] + data.draw(st.text('{}[]":,\\-.1e ', max_size=2)) + text[at + 1 :]
    try:
        expected = json.loads(text)
    except ValueError:
        expected = BadFile
    try:
        found = parse(text).value
    except BadFile:
        found = BadFile
    has_trailing_comma = any(pair in text.replace(" ", "") for pair in (",]", ",}"))
    assert found == expected or has_trailing_comma or "\\ud" in text


def test_strings_may_span_lines_and_hold_comment_marks():
    assert parse('["a\n  b", "https://x/*y*/"]').value == ["a\n  b", "https://x/*y*/"]


def test_values_that_python_could_not_convert_or_print_are_tamed():
    assert parse(f'["\\ud800", {"9" * 5000}]').value == ["\ufffd", float("inf")]


@pytest.mark.parametrize(
    ("text", "cause", "line", "column"),
    [
        ("", "the file ends where a value was expected", 1, 1),
        ('{\n  "a": 1\n  "b": 2}', "',' or '}' was expected", 3, 3),
        ('{"a" 1}', "':' was expected", 1, 6),
        ('{"a": hunter2}', "a value was expected", 1, 7),
        ("{a: 1}", "a quoted name or '}' was expected", 1, 2),
        ("[1,,2]", "a value or ']' was expected", 1, 4),
        ('{"a": [1', "the file ends where ',' or ']' was expected", 1, 9),
        ('{"a": "b}', "a string is never closed", 1, 7),
        ("[1, /* 2]", "a comment is never closed", 1, 5),
        ('["a\\qb"]', "a string has a bad escape", 1, 4),
        ("{} {}", "the end of the file was expected", 1, 4),
        ("[" * 9999, f"it is nested more than {MAX_NESTING} deep", 1, MAX_NESTING + 1),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_fault_is_named_and_located(text, cause, line, column):
    with pytest.raises(BadFile) as raised:
        parse(text)
    assert (raised.value.cause, raised.value.line, raised.value.column) == (cause, line, column)

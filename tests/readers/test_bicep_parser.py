import re
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracker.readers import literals
from tracker.readers.arm.syntax import Module
from tracker.readers.base import BadFile
from tracker.readers.bicep.parser import parse
from tracker.readers.bicep.references import included_files
from tracker.readers.bicep.scanner import Scanner
from tracker.readers.deployments.context import RootContext
from tracker.readers.deployments.template_files import TemplateFiles
from tracker.readers.source import Source
from tracker.readers.tree import Tree
from tracker.readers.values import Array, Object

WHOLE_LANGUAGE = (Path(__file__).parent / "fixtures" / "whole-language.bicep").read_text()
FILE = Path("/project/main.bicep")


def parsed(text):
    return parse(Source(text, FILE.name, FILE))


def plain(value):
    if isinstance(value, Object):
        return {field.name: plain(field.value) for field in value.fields.values()}
    return (
        [plain(item) for item in value.items] if isinstance(value, Array) else literals.plain(value)
    )


def value_of(expression):
    template = parsed(f"var it = {expression}")
    return plain(
        RootContext(TemplateFiles(Tree([]))).scope(template).evaluate(template.variables["it"])
    )


def quoted(text):
    special = {"\\": "\\\\", "'": "\\'", "$": "\\$", "\n": "\\n"}
    spelled = (special.get(c, c if c.isprintable() else f"\\u{{{ord(c):x}}}") for c in text)
    return f"'{''.join(spelled)}'"


def written(value, separator):
    if isinstance(value, dict):
        entries = (f"{quoted(k)}: {written(v, separator)}{separator()}" for k, v in value.items())
        return f"{{{''.join(entries)}}}"
    if isinstance(value, list):
        return f"[{''.join(written(item, separator) + separator() for item in value)}]"
    if isinstance(value, str):
        return quoted(value)
    return "null" if value is None else str(value).lower()


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**62), 2**62) | st.text(),
    lambda inner: (
        st.lists(inner, max_size=4) | st.dictionaries(st.text("abc'$ {}"), inner, max_size=4)
    ),
    max_leaves=15,
)
SEPARATORS = st.sampled_from(
    [", ", "\n", " // it's ] }\n", " /* ' */,", "\n#disable-next-line x\n"]
)
SUMS = st.recursive(
    st.integers(0, 9).map(str),
    lambda inner: (
        st.builds("{} {} {}".format, inner, st.sampled_from("+-*"), inner)
        | inner.map("({})".format)
        | inner.map("-{}".format)
    ),
    max_leaves=8,
)


@given(VALUES, st.data())
def test_literals_come_back_as_written(value, data):
    assert value_of(written(value, lambda: data.draw(SEPARATORS))) == value


@given(SUMS)
def test_arithmetic_binds_as_pythons_does(expression):
    assert value_of(expression) == eval(expression)


@given(st.data())
def test_damaged_text_is_parsed_or_refused_with_a_position_inside_it(data):
    start = data.draw(st.integers(0, len(WHOLE_LANGUAGE)))
    patch = data.draw(st.text("{}[]()'$\\:?.,=@/*\n x1", max_size=3))
    text = WHOLE_LANGUAGE[:start] + patch + WHOLE_LANGUAGE[start + data.draw(st.integers(0, 30)) :]
    try:
        places = [one.place.source.position(one.place.start) for one in parsed(text).declarations]
    except BadFile as error:
        places = [(error.line, error.column)]
    lines = text.split("\n")
    assert all(1 <= column <= len(lines[line - 1]) + 1 for line, column in places)


def test_the_whole_language_is_parsed():
    template = parsed(WHOLE_LANGUAGE)
    assert [one.symbol for one in template.declarations] == ["network", "group", "app", "vault"]
    assert list(template.defaults) == ["mode", "rules", "zones", "resource"]
    assert list(template.functions) == ["label"]
    assert template.imports["short"] == ("shared.bicep", "abbreviations")


def test_the_quick_search_for_modules_agrees_with_the_parser():
    modules = [one for one in parsed(WHOLE_LANGUAGE).declarations if isinstance(one, Module)]
    assert [one.target for one in modules] == [
        "app.bicep",
        "br/public:avm/res/key-vault/vault:0.9.0",
    ]
    assert included_files(FILE, WHOLE_LANGUAGE) == [FILE.with_name("app.bicep")]


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("'a${'b${1 + 1}'}c${{ d: '}' }.d}'", "ab2c}"),
        ("'''\nit's ${x}\\n''''", "it's ${x}\\n'"),
        ("$'''\n${'a'}-b'''", "a-b"),
        ("$$'''${a} $${'b'}'''", "${a} b"),
        ("true || false && false", True),
        ("null ?? 'a' == 'a'", True),
        ("false ? 1 : true ? 2 : 3", 2),
        ("'Ab' =~ 'aB' && 'a' !~ 'b' && 1 != 2", True),
        ("[\n1\n-2\n[3]\n!true\n(4)\n]", [1, -2, [3], False, 4]),
        ("[1, 2, 3][^1]", 3),
        ("{ a: null }.?a.?b ?? [7][?0]!", 7),
        ("[0, ...[1, 2]]", [0, 1, 2]),
        ("{ a: 1, b: 1, ...{ b: 2 } }", {"a": 1, "b": 2}),
        ("union({ a: { b: 1 } }, { a: { c: 2 } })", {"a": {"b": 1, "c": 2}}),
        ("shallowMerge([{ a: { b: 1 } }, { a: { c: 2 } }])", {"a": {"c": 2}}),
        ("[for (x, i) in ['a', 'b']: '${x}${i}']", ["a0", "b1"]),
        ("map(filter(range(1, 4), n => n > 2), (n, i) => n * i)", [0, 4]),
        ("sys.format('{0}-{{{1}}}', toUpper('a'), length([1]))", "A-{1}"),
        ("items({ b: 1 })[0].key", "b"),
        ("json('{\"a\": [1]}')", {"a": [1]}),
        ("contains({ a: 1 }, 'A') && !contains([1], 2) && empty({}) && [] == []", True),
        ("last(split(replace('a.b', '.', '/'), '/'))", "b"),
    ],
)
def test_expressions(expression, expected):
    assert value_of(expression) == expected


@pytest.mark.parametrize(
    ("text", "cause", "line", "column"),
    [
        ("var a = 'hunter2\nvar b = 1", "a string is never closed", 1, 9),
        ("var a = '''x", "a string is never closed", 1, 11),
        ('var a = "b"', "Bicep strings take single quotes", 1, 9),
        ("var a = 'b\\q'", "a string has a bad escape", 1, 11),
        ("var a = {\n  b: 1", "the file ends where ',', a new line or '}' was expected", 2, 7),
        ("var a = 1 var b = 2", "a new line was expected", 1, 11),
        ("\n/* resource", "a comment is never closed", 2, 1),
        ("<<<<<<< HEAD", "a declaration was expected", 1, 1),
        ("param a\nvar b = 1", "a type was expected", 2, 1),
        ("type a = {\n  b: int", "the file ends where '}' was expected", 2, 9),
        ("resource a 'A.B/${c}@1' = {}", "a resource type cannot be interpolated", 1, 12),
    ],
)
def test_a_fault_is_named_and_located(text, cause, line, column):
    with pytest.raises(BadFile) as raised:
        parsed(text)
    assert (raised.value.cause, raised.value.line, raised.value.column) == (cause, line, column)


@pytest.mark.parametrize("piece", ["[", "(", "{a:", "!", "1+", "a.", "f(", "'${", "x=>"])
def test_endless_nesting_is_refused(piece):
    with pytest.raises(BadFile, match="nested"):
        parsed("var a = " + piece * 5000)


def outline(text):
    """The parsed file, without its places."""
    return re.sub(r"Place\(.*?\)|<[^<>]* object at \w+>", "", repr(parsed(text)))


@pytest.mark.parametrize("comment", ["/* a ' ) */", "/* a\n// b\n*/"])
def test_a_comment_may_stand_between_any_two_tokens(monkeypatch, comment):
    text = WHOLE_LANGUAGE + "var pairs = map([1], (a, b) => (a))\n"
    starts = set()
    advance = Scanner.advance

    def noting(scanner):
        passed = advance(scanner)
        starts.add(scanner.start)
        return passed

    with monkeypatch.context() as patch:
        patch.setattr(Scanner, "advance", noting)
        expected = outline(text)
    pieces = [text[start:end] for start, end in pairwise([0, *sorted(starts)])]
    commented = f" {comment}".join(pieces)
    assert outline(commented) == expected
    assert included_files(FILE, commented) == included_files(FILE, text)


def test_a_lambdas_parameters_may_have_line_comments():
    assert value_of("map([5], (\n  a, // it's (the item)\n  b // its index\n) => a + b)") == [5]

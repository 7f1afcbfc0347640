import json
import random
from pathlib import Path

import pytest

from tracker.fixes.versions_and_values.files import File, NeedsPerson
from tracker.fixes.versions_and_values.rewriting import Rewrite
from tracker.readers.source import Source

WRAPPERS = {"bicep": "var v = ", "tf": "v = ", "json": ""}


def rewritten(suffix, text, change):
    lead = WRAPPERS[suffix]
    file = File(Source(f"{lead}{text}\n", "f", Path(f"f.{suffix}")))
    first = file.objects.members[min(at for at in file.objects.members if at > len(lead))]
    rewrite = Rewrite(file)
    change(rewrite, first.holder)
    result = file.text
    for each in reversed(rewrite.replacements()):
        result = result[: each.start] + each.text + result[each.end :]
    return result[len(lead) : -1]


@pytest.mark.parametrize(
    ("suffix", "before", "after"),
    [
        ("bicep", "{\n\ta: 1 // one\n}", "{\n\ta: 1 // one\n\tb: {\n\t\tc: 2\n\t}\n}"),
        ("bicep", "{ a: 1 }", "{ a: 1, b: { c: 2 } }"),
        ("bicep", "{\n  b: {}\n}", "{\n  b: {\n    c: 2\n  }\n}"),
        (
            "json",
            '{\n "b": {\n  "a": 1 // x,\n }\n}',
            '{\n "b": {\n  "a": 1, // x,\n  "c": 2\n }\n}',
        ),
        ("json", '{"b": {}}', '{"b": { "c": 2 }}'),
        ("tf", "{\n  b = {\n    a = 1,\n  }\n}", "{\n  b = {\n    a = 1,\n    c = 2,\n  }\n}"),
        (
            "tf",
            '{\n  b = {\n    a = "é" # x\n  }\n}',
            '{\n  b = {\n    a = "é" # x\n    c = 2\n  }\n}',
        ),
    ],
)
def test_a_new_member_follows_the_layout(suffix, before, after):
    assert rewritten(suffix, before, lambda r, top: r.add(top, ["b", "c"], "2")) == after


@pytest.mark.parametrize(
    ("suffix", "before", "after"),
    [
        ("bicep", "{\n  a: 1\n  b: 2 // why\n}", "{\n  a: 1\n  // why\n}"),
        ("bicep", "{ a: 1, b: 2 }", "{ a: 1 }"),
        ("bicep", "{ b: 2, a: 1 }", "{ a: 1 }"),
        ("json", '{\n  "a": 1,\n  "b": 2\n}', '{\n  "a": 1\n}'),
    ],
)
def test_a_removed_member_takes_its_comma_and_leaves_its_comment(suffix, before, after):
    assert rewritten(suffix, before, lambda r, top: r.remove(top.get("b"))) == after


def test_a_name_that_is_taken_needs_a_person():
    with pytest.raises(NeedsPerson, match="a is set as well"):
        rewritten("bicep", "{ a: 1, b: 2 }", lambda r, top: r.rename(top.get("b"), "a"))


@pytest.mark.parametrize("indent", [None, 2, "\t"])
def test_any_mix_of_changes_gives_the_json_that_is_meant(indent):
    rng = random.Random(7)
    for _ in range(300):
        before = {
            name: rng.choice([1, "x,", [1, 2], {"k": 1}]) for name in "abcd"[: rng.randint(1, 4)]
        }
        actions = {name: rng.choice(["keep", "remove", "rename", "move"]) for name in before}
        expected = {}
        for name, action in actions.items():
            if action == "move":
                expected.setdefault("new", {})[name] = before[name]
            elif action != "remove":
                expected[name * 2 if action == "rename" else name] = before[name]

        def change(rewrite, top, actions=actions):
            for name, action in actions.items():
                if action == "remove":
                    rewrite.remove(top.get(name))
                elif action != "keep":
                    names = ["new", name] if action == "move" else [name * 2]
                    rewrite.move(top.get(name), top, names)

        assert json.loads(rewritten("json", json.dumps(before, indent=indent), change)) == expected


def test_a_bicep_line_that_grows_too_long_is_spread_out():
    long = f"'{'x' * 88}'"
    after = rewritten(
        "bicep", f"{{ a: 1, b: {{ d: {long} }} }}", lambda r, top: r.add(top, ["b", "c"], "222")
    )
    assert after == f"{{\n  a: 1\n  b: {{\n    d: {long}\n    c: 222\n  }}\n}}"

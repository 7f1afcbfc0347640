"""Python of any version, whichever interpreter runs the tests."""

import pytest


@pytest.mark.parametrize(
    "source",
    [
        "type Names[T] = list[T]",
        "def first[T: (str, int), *Ts, **P](items: list[T]) -> T: ...",
        "class Box[T = int]: ...",
        "def first[T: str = str, *Ts = *tuple[int]](a): ...",
        'note = f"{\'\\n\'.join(["a", f"{b!r:>{width}}"])}"',
        'note = f"{a  # why\n}"',
        'query = t"select {column}"',
        "try: ...\nexcept OSError, ValueError: ...",
        "try: ...\nexcept* OSError: ...",
        "lazy import json\nlazy from os import path",
        "match kind:\n  case {'a': [first, *rest]}: ...",
        "def f():\n    total = (a.  # é\nb)\n    return total",
    ],
)
def test_the_resource_after_it_is_found_at_its_line(project, source):
    text = f"from pulumi_azure_native import web\n{source}\nweb.WebApp('w', kind='app')\n"
    [usage], unresolved = project({"__main__.py": text})
    assert (usage.location.line, usage.settings[0].values) == (text.count("\n"), ("app",))
    assert unresolved == []

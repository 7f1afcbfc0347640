"""The acceptance cases in tests/cases, judged from the bundled catalog.

Each `expect` pattern must match a row, no `forbid` pattern may, a `once` pattern must match exactly
one, and a `visible` pattern a row or an unresolved place. In a pattern a list means any of these,
and `re:` starts a regular expression.
"""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

CASES = Path(__file__).parent / "cases"
CHECKS = [
    pytest.param(file.parent, check, id=f"{file.parent.relative_to(CASES)}-{number}")
    for file in sorted(CASES.rglob("expect.json"))
    for number, check in enumerate(json.loads(file.read_text())["checks"], 1)
]


def fits(wanted, value):
    if isinstance(wanted, list):
        return any(fits(choice, value) for choice in wanted)
    if not (isinstance(wanted, str) and isinstance(value, str)):
        return wanted == value
    pattern = wanted[3:] if wanted.startswith("re:") else f"(?i){re.escape(wanted)}"
    return bool(re.fullmatch(pattern, value))


def matching(pattern, rows):
    return [row for row in rows if all(fits(pattern[key], row.get(key)) for key in pattern)]


def rows_of(document):
    for usage in document.get("usages", ()):
        yield from ({**usage, **call} for call in usage["calls"])
    for finding in document.get("findings", ()):
        flat = {**finding, "evidence": " ".join(finding["evidence"])}
        flat.update((f"fix.{key}", value) for key, value in finding["fix"].items())
        yield from ({**flat, **location} for location in finding["locations"])


@pytest.mark.parametrize(("case", "check"), CHECKS)
def test_case(aztrack, tmp_path, case, check):
    inputs = shutil.copytree(case, tmp_path / "case", ignore=lambda *_: ["expect.json"])
    if json.loads((case / "expect.json").read_text()).get("git"):
        for words in (["init", "--quiet"], ["add", "--force", "."]):
            subprocess.run(["git", *words], cwd=inputs, check=True)
    arguments = [check.get("command", "check"), *check.get("args", []), check.get("path", ".")]
    as_of = check.get("as_of", "2026-12-25")

    result = aztrack(*arguments, "--format", "json", "--as-of", as_of, cwd=inputs)

    document = json.loads(result.stdout)
    rows, unresolved = list(rows_of(document)), document["unresolved"]
    assert [pattern for pattern in check.get("expect", ()) if not matching(pattern, rows)] == []
    assert [row for pattern in check.get("forbid", ()) for row in matching(pattern, rows)] == []
    assert all(len(matching(pattern, rows)) == 1 for pattern in check.get("once", ()))
    assert all(matching(pattern, unresolved) for pattern in check.get("unresolved", ()))
    assert all(matching(pattern, rows + unresolved) for pattern in check.get("visible", ()))
    assert {"unresolved", "visible"} & check.keys() or "hits" in document or unresolved == []
    assert fits(check.get("exit", [0, 1]), result.exit_code)

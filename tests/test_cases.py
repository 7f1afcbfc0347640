"""The acceptance cases in tests/cases, judged from the bundled catalog.

Each `expect` pattern must match a row, no `forbid` pattern may, a `once` pattern must match exactly
one, and a `visible` pattern a row or an unresolved place. In a pattern a list means any of these,
and `re:` starts a regular expression. Each `tasks` pattern must match a task, with one of its edits
and one of its blockers. After the command, each of `files` has and lacks those expressions, or is
unchanged. A check sees what an earlier `fix` of its case wrote.
"""

import json
import re
import shutil
import subprocess
from collections import Counter
from itertools import product
from pathlib import Path

import pytest

CASES = Path(__file__).parent / "cases"
CHECKS = [
    pytest.param(file.parent, number, id=f"{file.parent.relative_to(CASES)}-{number}")
    for file in sorted(CASES.rglob("expect.json"))
    for number in range(1, len(json.loads(file.read_text())["checks"]) + 1)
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


def task_rows(document):
    for task in document.get("tasks", ()):
        for edit, blocker in product(task["edits"] or [{}], task["blockers"] or [{}]):
            row = task | {f"edit.{key}": value for key, value in edit.items()}
            yield row | {f"blocker.{key}": value for key, value in blocker.items()}


def assert_files(wanted_by_name, case, inputs):
    for name, wanted in wanted_by_name.items():
        content = (inputs / name).read_bytes()
        if wanted == "unchanged":
            assert content == (case / name).read_bytes(), name
        else:
            text = content.decode()
            assert [each for each in wanted.get("has", ()) if not re.search(each, text)] == []
            assert [each for each in wanted.get("lacks", ()) if re.search(each, text)] == []


def assert_tasks(document, inputs):
    """Each error and warning is in exactly one task, which points at lines that exist."""
    tasks = document["tasks"]
    urgent = [each["id"] for each in document["findings"] if each["severity"] != "info"]
    taken = Counter(id for task in tasks for id in task["findings"])
    assert {id: taken[id] for id in urgent} == dict.fromkeys(urgent, 1)
    assert len({task["id"] for task in tasks}) == len(tasks)
    for task in tasks:
        places = task["edits"] + task["blockers"]
        assert places, task["title"]
        for at in places:
            assert 0 < at["line"] <= len((inputs / at["file"]).read_bytes().splitlines()), at


@pytest.mark.parametrize(("case", "number"), CHECKS)
def test_case(aztrack, tmp_path, case, number):
    inputs = shutil.copytree(case, tmp_path / "case", ignore=lambda *_: ["expect.json"])
    plan = json.loads((case / "expect.json").read_text())
    if plan.get("git"):
        for words in (["init", "--quiet"], ["add", "--force", "."]):
            subprocess.run(["git", *words], cwd=inputs, check=True)

    def run(check, *options):
        arguments = [check.get("command", "check"), *check.get("args", []), check.get("path", ".")]
        return aztrack(
            *arguments, *options, "--as-of", check.get("as_of", "2026-12-25"), cwd=inputs
        )

    *earlier, check = plan["checks"][:number]
    for each in earlier:
        if each.get("command") == "fix":
            run(each)
    is_fix = check.get("command") == "fix"

    result = run(check) if is_fix else run(check, "--format", "json")

    assert fits(check.get("exit", [0, 1]), result.exit_code)
    assert_files(check.get("files", {}), case, inputs)
    if is_fix:
        return
    document = json.loads(result.stdout)
    rows, unresolved = list(rows_of(document)), document["unresolved"]
    assert [pattern for pattern in check.get("expect", ()) if not matching(pattern, rows)] == []
    assert [row for pattern in check.get("forbid", ()) for row in matching(pattern, rows)] == []
    assert all(len(matching(pattern, rows)) == 1 for pattern in check.get("once", ()))
    assert all(matching(pattern, unresolved) for pattern in check.get("unresolved", ()))
    assert all(matching(pattern, rows + unresolved) for pattern in check.get("visible", ()))
    assert {"unresolved", "visible"} & check.keys() or "hits" in document or unresolved == []
    assert all(matching(pattern, task_rows(document)) for pattern in check.get("tasks", ()))
    if "tasks" in document:
        assert_tasks(document, inputs)

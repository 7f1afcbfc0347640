"""`--verify`, with small programs that stand in for terraform, tofu, bicep and az."""

import json
import sys
from pathlib import Path

import pytest

import tracker
from tests.helpers.fixing import (
    DAY,
    ROUTES,
    VAULT,
    calls,
    lock,
    on_disk,
    reasons,
    requires,
    statuses,
)

LOCK = ".terraform.lock.hcl"
STAND_IN = """
import json, os, pathlib, sys

words, here = sys.argv[1:], pathlib.Path.cwd()
seen = {str(f.relative_to(here.parent)): f.read_text() for f in here.parent.rglob("*") if f.is_file()}
call = {"words": [pathlib.Path(sys.argv[0]).name, *words], "files": seen}
with open(os.environ["CALLS"], "a") as log:
    print(json.dumps(call | {"data": os.environ["TF_DATA_DIR"], "cwd": str(here)}), file=log)
lock = here / ".terraform.lock.hcl"
if words[0] == "init":
    if (here / "unreachable").exists():
        sys.exit("Error: cannot reach https://me:secret@example.com/x?token=secret")
    if not lock.exists() or (here / "stubborn").exists():
        lock.write_text('provider "example.com/hashicorp/azurerm" {\\n  version = "4.81.0"\\n}\\n')
    lock.write_text(lock.read_text() + "# checksums\\n")
elif (here / "invalid").exists():
    place = {"filename": "../module/main.tf", "start": {"line": 5}}
    problem = {"severity": "error", "summary": "Wrong type", "detail": "secret", "range": place}
    if words[0] == "validate":
        refusal = problem | {"summary": "expected name to be short, got secret", "detail": ""}
        print(json.dumps({"diagnostics": [problem, refusal]}))
    sys.exit(f"{here}/main.bicep(4,3) : Error BCP036: 'secret' is wrong")
"""
ROOT = {
    "a/main.tf": requires("~> 3.0") + calls("../module"),
    f"a/{LOCK}": lock(),
    "module/main.tf": ROUTES,
}


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Puts only these programs on PATH, and returns a function that gives their calls."""
    folder, log = tmp_path / "bin", tmp_path / "calls"
    folder.mkdir()
    log.touch()
    monkeypatch.setenv("PATH", str(folder))
    monkeypatch.setenv("CALLS", str(log))

    def put(*names):
        for name in names:
            (folder / name).write_text(f"#!{sys.executable}{STAND_IN}")
            (folder / name).chmod(0o755)
        return lambda: [json.loads(line) for line in log.read_text().splitlines()]

    return put


def test_the_target_is_validated_on_a_copy_and_its_lock_file_kept(
    project, upgrade, install, monkeypatch
):
    other = 'provider "registry.terraform.io/hashicorp/random" {\n  version = "3.1.0"\n}\n'
    extra = {f"a/{LOCK}": lock() + other, "a/terraform.tfstate": "{}", "scripts/init.sh": ""}
    folder, made = project(ROOT | extra), install("terraform", "tofu")
    monkeypatch.setenv("TF_DATA_DIR", str(folder / "data"))

    [task] = upgrade(verify=True).tasks

    init, validate = made()
    assert init["words"][:3] == ["terraform", "init", "-backend=false"]
    assert validate["words"][:2] == ["terraform", "validate"]
    assert init["files"].keys() == {*ROOT, "scripts/init.sh"}
    assert "bgp_route_propagation_enabled" in init["files"]["module/main.tf"]
    assert not any(Path(init[key]).is_relative_to(folder) for key in ("cwd", "data"))
    assert Path("a", LOCK).read_text() == lock("4.74.0") + other + "# checksums\n"
    assert (task.status, task.verification.result) == ("done", "passed")
    assert not any("init -upgrade" in step for step in task.follow_ups)


def test_comments_in_a_lock_file_are_not_taken_for_its_version(project, upgrade, install):
    project(ROOT | {f"a/{LOCK}": lock().replace("{", '{\n  # version = "4.74.0" }', 1)})
    install("terraform")
    assert statuses(upgrade(verify=True)) == {"a": "done"}
    assert Path("a", LOCK).read_text() == lock("4.74.0") + "# checksums\n"


def test_nothing_is_run_unasked(project, upgrade, install):
    project(ROOT)
    made = install("terraform")
    assert (statuses(upgrade()), made()) == ({"a": "done"}, [])


def test_without_a_lock_file_the_target_is_still_what_is_validated(project, upgrade, install):
    project({"a/main.tf": requires() + ROUTES})
    made = install("tofu")
    assert statuses(upgrade(verify=True)) == {"a": "done"}
    assert '"4.74.0"' in made()[-1]["files"][f"a/{LOCK}"]
    assert not Path("a", LOCK).exists()


@pytest.mark.parametrize(
    ("marker", "reason"),
    [
        ("invalid", "Wrong type (module/main.tf:5)"),
        ("unreachable", "init exits with 1: Error: cannot reach https://example.com/x"),
        ("stubborn", "did not select azurerm 4.74.0"),
    ],
)
def test_a_root_that_fails_keeps_its_files_as_do_its_sharers(
    project, upgrade, install, marker, reason
):
    others = {"b/main.tf": ROOT["a/main.tf"], f"b/{LOCK}": lock(), "c/main.tf": requires() + ROUTES}
    project(ROOT | others | {f"a/{marker}": ""})
    install("terraform")
    result = upgrade(verify=True)
    assert statuses(result) == {"a": "refused", "b": "refused", "c": "done"}
    assert [change.file for change in result.files] == ["c/main.tf"]
    assert reason in reasons(result, "a")
    assert "secret" not in repr(result)


def test_opentofus_lock_file_calls_for_tofu(project, upgrade, install):
    before = on_disk(project(ROOT | {f"a/{LOCK}": lock(registry="registry.opentofu.org")}))
    install("terraform")
    with pytest.raises(tracker.UsageError, match="--verify needs tofu on PATH for a"):
        upgrade(verify=True)
    assert on_disk() == before


@pytest.mark.parametrize(
    ("program", "words"), [("bicep", ["build"]), ("az", ["bicep", "build", "--file"])]
)
def test_bicep_is_built(project, install, program, words):
    project({"a $(b)/main.bicep": VAULT, "bad/main.bicep": VAULT, "bad/invalid": ""})
    made = install(program)
    result = tracker.fix(as_of=DAY, verify=True)
    assert statuses(result) == {"a $(b)/main.bicep": "done", "bad/main.bicep": "refused"}
    assert "Error BCP036 (bad/main.bicep:4)" in reasons(result, "bad/main.bicep")
    assert [call["words"] for call in made()] == [
        [program, *words, f"{call['cwd']}/main.bicep", "--stdout"] for call in made()
    ]


def test_a_root_that_no_program_checks_is_said_to_be_unverified(project, upgrade, install):
    unit = 'terraform {\n  source = "../module"\n}\n'
    project({"unit/terragrunt.hcl": unit, "module/main.tf": requires() + ROUTES})
    [task] = upgrade(verify=True).tasks
    assert (task.status, task.verification.result) == ("done", "unverified")

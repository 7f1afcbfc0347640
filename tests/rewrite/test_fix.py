"""Which edits are made, and what is then said of each task."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import tracker
from tests.helpers.fixing import (
    DAY,
    GONE,
    ROUTES,
    VAULT,
    calls,
    lock,
    on_disk,
    reasons,
    requires,
    statuses,
)
from tracker.outputs.json import report_document

MOVED = """\
resource "azurerm_route_table" "main" {
  name                          = "routes"
  location                      = "westeurope"
  resource_group_name           = "network"
  bgp_route_propagation_enabled = false # Agreed.
}
"""


def test_an_upgrade_is_written_and_done(project, upgrade):
    project({"main.tf": ROUTES, "versions.tf": requires()})
    result = upgrade(unsafe=False)
    assert (result.done, result.written, statuses(result)) == (True, True, {".": "done"})
    assert on_disk() == {"main.tf": MOVED.encode(), "versions.tf": requires("4.74.0").encode()}


def test_a_diff_writes_nothing(project, upgrade):
    before = on_disk(project({"main.tf": ROUTES, "versions.tf": requires()}))
    result = upgrade(diff=True)
    assert (result.done, result.written, on_disk()) == (False, False, before)
    assert result.files[0].after == MOVED.encode()


def test_the_lock_file_is_left_and_a_second_run_changes_nothing(project, upgrade):
    project({"main.tf": ROUTES + requires("~> 3.0"), ".terraform.lock.hcl": lock()})
    [task] = upgrade().tasks
    assert Path(".terraform.lock.hcl").read_text() == lock()
    assert any("init -upgrade" in step for step in task.follow_ups)
    assert upgrade().files == tracker.fix(as_of=DAY, unsafe=True).files == ()
    assert "init -upgrade" in upgrade().tasks[0].follow_ups[0]
    assert statuses(upgrade()) == {".": "done"}


def test_a_lock_file_that_nothing_forces_on_is_work_that_is_left(project, upgrade):
    code = "terraform {}\n" + MOVED.replace("bgp_", "# bgp_")
    project({"main.tf": code, ".terraform.lock.hcl": lock()})
    assert statuses(upgrade()) == {".": "manual"}


def test_a_root_with_no_constraint_is_done_once_it_has_one(project, upgrade):
    project({"main.tf": ROUTES, ".terraform.lock.hcl": lock()})
    assert statuses(upgrade()) == {".": "done"}
    assert b'version = ">= 4.74.0, < 5.0.0"' in on_disk()["main.tf"]
    assert not upgrade().files


def test_an_error_that_the_root_has_already_does_not_stop_its_upgrade(project, upgrade):
    setting = """\
resource "azurerm_monitor_aad_diagnostic_setting" "logs" {
  name               = "logs"
  storage_account_id = var.id
  log {
    category = "SignInLogs"
    retention_policy {
      enabled = true
      days    = 7
    }
  }
}
"""
    project({"main.tf": setting + requires(), ".terraform.lock.hcl": lock()})
    assert "feature-retired" in {found.rule for found in tracker.check(as_of=DAY).findings}
    assert [statuses(upgrade()), statuses(upgrade())] == [{".": "done"}] * 2
    assert "enabled_log" in Path("main.tf").read_text()


def test_an_upgrade_leaves_the_other_tasks(project, upgrade):
    project({"main.tf": ROUTES + requires(), "main.bicep": VAULT})
    assert [change.file for change in upgrade().files] == ["main.tf"]
    assert [change.file for change in tracker.fix(as_of=DAY).files] == ["main.bicep"]


def test_with_a_baseline_only_new_tasks_are_done(project, tmp_path):
    project({"old.bicep": VAULT})
    baseline = tmp_path / "baseline.json"
    baseline.write_text(json.dumps(report_document(tracker.check(as_of=DAY))))
    project({"new.bicep": VAULT})
    assert statuses(tracker.fix(as_of=DAY, baseline=baseline)) == {"new.bicep": "done"}


def test_a_baseline_does_not_hide_the_upgrade_that_is_asked_for(project, upgrade, tmp_path):
    project({"main.tf": ROUTES + requires()})
    report = tracker.check(as_of=DAY, upgrade_to={"azurerm": "4.74.0"})
    baseline = tmp_path / "baseline.json"
    baseline.write_text(json.dumps(report_document(report)))
    assert statuses(upgrade(baseline=baseline)) == {".": "done"}


def test_a_manual_edit_leaves_the_task_partly_done(project, upgrade):
    project({"main.tf": ROUTES + GONE + requires()})
    result = upgrade()
    [task] = result.tasks
    assert (task.status, result.done) == ("partial", False)
    assert "will not validate until" in reasons(result, ".")
    assert {(edit.safety, edit.location.line) for edit in task.left} == {("manual", 7)}
    assert Path("main.tf").read_text().startswith(MOVED + GONE)
    again = upgrade()
    assert (again.files, again.done) == ((), False)


@pytest.mark.parametrize("source", ["git::https://example.com/network.git", "./missing"])
def test_a_root_with_an_unread_module_is_never_done(project, upgrade, source):
    project({"main.tf": ROUTES + requires() + calls(source)})
    result = upgrade()
    assert (statuses(result), result.done) == ({".": "partial"}, False)
    assert "could not be read" in reasons(result, ".")
    assert Path("main.tf").read_text().startswith(MOVED)


def test_a_root_with_an_excluded_file_is_never_done(project, upgrade):
    project({"main.tf": requires() + ROUTES, "other.tf": ROUTES.replace('"main"', '"other"')})
    result = upgrade(exclude="other.tf")
    assert not result.done
    assert "other.tf" in reasons(result, ".")


def test_a_root_with_a_broken_file_gets_no_edit_and_the_others_do(project, upgrade):
    project({"a/main.tf": ROUTES + requires(), "a/b.tf": "x {", "b/main.tf": ROUTES + requires()})
    result = upgrade()
    assert statuses(result) == {"a": "refused", "b": "done"}
    assert [change.file for change in result.files] == ["b/main.tf"]
    assert "a/b.tf" in result.incomplete


def test_a_blocked_task_gets_no_edit(project, upgrade):
    installed = {
        "Key": "shared",
        "Source": "example/network/azurerm",
        "Dir": ".terraform/modules/m",
    }
    files = {
        "main.tf": ROUTES + requires() + calls(installed["Source"]),
        ".terraform/modules/modules.json": json.dumps({"Modules": [installed]}),
        ".terraform/modules/m/main.tf": requires("< 4.0.0") + ROUTES,
    }
    before = on_disk(project(files))
    assert (statuses(upgrade()), on_disk()) == ({".": "blocked"}, before)


@pytest.mark.parametrize(
    ("header", "paths", "options", "reason"),
    [
        ("", ["root"], {}, "module/main.tf is outside the paths"),
        ("", ["."], {"exclude": "module"}, "module/main.tf is excluded"),
        ("# Code generated by a script. DO NOT EDIT.\n", ["."], {}, "module/main.tf is generated"),
    ],
)
def test_an_upgrade_that_needs_a_protected_file_is_refused(
    project, upgrade, header, paths, options, reason
):
    files = {"root/main.tf": requires() + calls("../module"), "module/main.tf": header + ROUTES}
    before = on_disk(project(files))
    result = upgrade(*paths, **options)
    assert (statuses(result), on_disk()) == ({"root": "refused"}, before)
    assert reason in reasons(result, "root")
    assert "module/main.tf" in {edit.location.file for edit in result.tasks[0].left}


def test_a_link_stays_and_is_followed_only_inside_the_paths(project, upgrade):
    project({"a/main.tf": ROUTES, "b/main.tf": ROUTES, "common/versions.txt": requires()})
    for root in "ab":
        Path(root, "versions.tf").symlink_to("../common/versions.txt")
    assert "a/versions.tf links to a file outside" in reasons(upgrade("a"), "a")
    assert statuses(upgrade()) == {"a": "done", "b": "done"}
    assert Path("a/versions.tf").is_symlink()
    assert Path("common/versions.txt").read_text() == requires("4.74.0")


@pytest.mark.parametrize("flag", ["unsafe", "verify", "diff"])
def test_a_flag_must_be_a_boolean(project, flag):
    with pytest.raises(tracker.UsageError, match=f"{flag} takes True or False"):
        tracker.fix(**{flag: "no"})


def test_it_prints_nothing_and_starts_no_process(project):
    project({f"r{number}/main.tf": ROUTES + requires() for number in range(40)})
    program = """
import sys, tracker
assert "tracker.api" not in sys.modules
started = []
sys.addaudithook(lambda event, _: event in ("os.fork", "subprocess.Popen") and started.append(event))
result = tracker.fix(upgrade_to={"azurerm": "4.74.0"})
assert (len(result.files), started) == (40, [])
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")

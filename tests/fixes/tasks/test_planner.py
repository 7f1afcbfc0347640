from datetime import date

from tests.helpers.provider_roots import GROUP, LOCK, ROUTES, VAULT, lock, requires

WAIVER = '# aztrack: waive api-retiring reason="Planned" owner=me expires=2027-01-31\n'
BICEP_VAULT = "resource %s 'Microsoft.KeyVault/vaults@%s' = {\n  name: 'kv'\n  properties: {}\n}\n"
BASIC_IP = """resource "azurerm_public_ip" "%s" {
  name                = "ip"
  location            = "uksouth"
  resource_group_name = "rg"
  allocation_method   = "Static"
  sku                 = "Basic"
}
"""


def rules(report, task):
    return sorted({found.rule for found in report.findings if found.id in task.findings})


def test_a_move_is_one_task_with_its_deadline_and_the_breaks_on_the_way(project):
    report = project.check({"main.tf": requires("3.94.0") + VAULT + ROUTES})
    [task] = report.tasks
    assert task.title == "Upgrade azurerm from 3.94.0 to 4.81.0"
    assert (task.due, task.severity) == (date(2027, 2, 27), "warning")
    assert rules(report, task) == ["api-retiring", "upgrade-breaks"]
    assert [edit.location.line for edit in task.edits] == [5, 17]


def test_info_makes_no_task(project):
    report = project.check({"main.tf": requires("3.94.0") + ROUTES})
    assert ({found.severity for found in report.findings}, report.tasks) == ({"info"}, ())


def test_the_id_survives_moved_lines_and_another_target(project):
    first = project.task({"main.tf": requires("3.94.0") + VAULT})
    moved = project.task({"main.tf": "\n\n" + VAULT + requires("3.100.0")}, to="5.2.0")
    assert (moved.id, moved.to_version) == (first.id, "5.2.0")


def test_a_waived_finding_makes_no_task_and_does_not_set_the_target(project):
    report = project.check({"main.tf": requires("4.74.0") + WAIVER + VAULT})
    assert (len(report.waived), report.tasks) == (1, ())
    assert project.task({"routes.tf": ROUTES}).to_version == "4.74.0"


def test_upgrade_to_gives_a_task_to_each_root_below_it(project):
    files = {f"{pin}/main.tf": requires(pin) + GROUP for pin in ("3.94.0", "4.74.0", "4.80.0")}
    files["refused/main.tf"] = requires("4.74.0") + ROUTES
    tasks = project.check(files, to="4.74.0").tasks
    assert [(task.root, task.from_version, task.severity) for task in tasks] == [
        ("refused", "4.74.0", "error"),
        ("3.94.0", "3.94.0", "info"),
    ]


def test_a_finding_that_the_asked_release_does_not_end_has_its_own_task(project):
    left, upgrade = project.check({"main.tf": requires("3.94.0") + VAULT}, to="4.74.0").tasks
    assert (upgrade.to_version, upgrade.findings, upgrade.state) == ("4.74.0", (), "automatic")
    assert (left.to_version, left.state, left.due) == (None, "manual", date(2027, 2, 27))
    assert "4.81.0" in left.edits[0].summary


def test_a_finding_with_no_release_does_not_hold_up_the_others(project):
    files = {"main.tf": requires("3.94.0") + VAULT + BASIC_IP % "a" + BASIC_IP % "b"}
    report = project.check(files)
    feature, upgrade = report.tasks
    assert (rules(report, feature), feature.severity) == (["feature-retired"], "error")
    assert len(feature.edits) == 2
    assert upgrade.to_version == "4.81.0"


def test_a_floating_root_is_brought_to_the_asked_release(project):
    code = 'provider "azurerm" {\n  features {}\n}\n' + ROUTES
    task = project.task({"v.tf": requires(">= 3.0"), "main.tf": code}, to="4.74.0")
    project.apply(task)
    assert project.text("v.tf") == requires(">= 4.74, < 5.0")
    assert project.check(to="4.74.0").findings == ()


def test_what_only_the_assumed_release_refuses_needs_no_edit(project):
    code = ROUTES + 'provider "azurerm" {\n  features {}\n}\n'
    task = project.task({"v.tf": requires(">= 3.0"), "main.tf": code}, to="3.117.0")
    assert [edit.location.file for edit in task.edits if edit.safety == "manual"] == []
    project.apply(task)
    assert (project.text("v.tf"), project.check().tasks) == (requires(">= 3.117, < 4.0"), ())


def test_an_argument_of_a_later_release_moves_the_root_there(project):
    code = ROUTES.replace("disable_bgp_route_propagation", "bgp_route_propagation_enabled")
    report = project.check({"main.tf": requires("3.62.1") + code})
    [task] = report.tasks
    [found] = (each for each in report.findings if each.rule == "argument-unavailable")
    assert (task.to_version, task.state) == (found.fix.release, "automatic")


def test_a_roots_api_versions_are_one_task(project):
    code = BICEP_VAULT % ("a", "2022-07-01") + BICEP_VAULT % ("b", "2023-07-01")
    task = project.task({"main.bicep": code})
    assert (task.title, task.to_version, len(task.findings)) == ("Change 2 API versions", None, 2)


def test_owners_are_those_of_the_findings_and_of_the_edited_files(project):
    files = {"v.tf": requires("3.94.0"), "main.tf": VAULT, LOCK: lock("3.94.0")}
    task = project.task(files | {"CODEOWNERS": "v.tf @platform\nmain.tf @vaults\n"})
    assert task.owners == ("@platform", "@vaults")

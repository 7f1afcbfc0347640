"""What `fix` does with edits that overlap, are unsafe or are wrong. The tests plan them by hand."""

import re
from pathlib import Path

import pytest
from msgspec.structs import replace

import tracker
from tests.helpers.fixing import DAY, GONE, ROUTES, VAULT, on_disk, reasons, requires, statuses
from tracker.model.tasks import Edit, Replacement
from tracker.model.usage import Location
from tracker.rewrite import roots

ADDRESS = "azurerm_route_table.main"


@pytest.fixture
def plan_too(monkeypatch):
    """Adds an edit to each task that has any, wherever its file has the old text."""
    extra, judge_paths = [], roots.judge_paths

    def edits(task, tree):
        for file, old, new, safety, address in extra:
            if found := re.search(old, tree.text_of(file)):
                change = Replacement(file, *found.span(), new)
                yield Edit(Location(file, address=address), safety, f"Write {new}", (change,))

    def judge(workspace, code, view, policy):
        report = judge_paths(workspace, code, view, policy)
        tasks = [
            replace(t, edits=(*t.edits, *edits(t, code.tree))) for t in report.tasks if t.edits
        ]
        return replace(report, tasks=tuple(tasks))

    monkeypatch.setattr(roots, "judge_paths", judge)
    return lambda old, new, safety="safe", file="main.tf", address=ADDRESS: extra.append(
        (file, old, new, safety, address)
    )


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ('"routes"', "[", "main.tf would no longer parse"),
        ("location ", "name ", "main.tf would no longer be valid HCL"),
        (
            r'(?s)resource "azurerm_resource_group.*?\}',
            "",
            "a declaration in main.tf would be lost",
        ),
        ("location ", "place ", "would have a new error"),
    ],
)
def test_a_harmful_edit_is_refused_with_all_of_its_root(
    project, upgrade, plan_too, old, new, reason
):
    group = 'resource "azurerm_resource_group" "a" {\n  name = "a"\n  location = "b"\n}\n'
    before = on_disk(project({"main.tf": ROUTES + group + requires()}))
    plan_too(old, new)
    result = upgrade()
    assert (statuses(result), on_disk()) == ({".": "refused"}, before)
    assert reason in reasons(result, ".")


def test_a_retirement_that_a_new_arguments_default_only_shows_stops_no_upgrade(project, upgrade):
    cluster = """resource "azurerm_kubernetes_cluster" "a" {
  name                = "a"
  location            = "westeurope"
  resource_group_name = "rg"
  dns_prefix          = "a"
  default_node_pool {
    name    = "a"
    vm_size = "Standard_D2s_v5"
  }
  identity {
    type = "SystemAssigned"
  }
  web_app_routing {
    dns_zone_ids = []
  }
}
"""
    project({"main.tf": cluster + requires("3.117.1")})

    assert statuses(upgrade()) == {".": "done"}
    assert any("NGINX" in found.message for found in tracker.check(as_of=DAY).findings)


def test_edits_that_never_end_are_refused(project, upgrade, plan_too):
    before = on_disk(project({"main.tf": ROUTES + GONE + requires()}))
    plan_too("routes", "routes-")
    assert "without end" in reasons(upgrade(), ".")
    assert on_disk() == before


def test_an_upgrade_with_an_unsafe_edit_is_held_back_whole(project, upgrade, plan_too):
    before = on_disk(project({"main.tf": ROUTES + requires()}))
    plan_too("westeurope", "northeurope", "unsafe", address="another")
    assert (statuses(upgrade(unsafe=False)), on_disk()) == ({".": "held-back"}, before)
    assert statuses(upgrade()) == {".": "done"}
    assert "northeurope" in Path("main.tf").read_text()


def test_other_tasks_hold_back_only_the_declarations_with_an_unsafe_edit(project, plan_too):
    other = VAULT.replace("resource vault", "resource other").replace("secrets", "keys")
    project({"main.bicep": VAULT + other})
    plan_too("keys", "locks", "unsafe", "main.bicep", "other")
    result = tracker.fix(as_of=DAY)
    assert statuses(result) == {"main.bicep": "partial"}
    text = Path("main.bicep").read_text()
    assert (text.count("@2023-07-01"), text.endswith(other)) == (1, True)
    assert tracker.fix(as_of=DAY).files == ()


def test_an_edit_that_overlaps_is_planned_again(project, upgrade, plan_too):
    project({"main.tf": ROUTES + requires()})
    plan_too('"routes"', 'lower("routes-a")')
    plan_too('routes(?=[-"])', "paths")
    assert statuses(upgrade()) == {".": "done"}
    assert 'lower("paths-a")' in Path("main.tf").read_text()


def test_an_edit_that_overlaps_and_is_not_planned_again_is_left(project, upgrade, plan_too):
    project({"main.tf": ROUTES + requires()})
    plan_too('"routes"', '"other"')
    plan_too('route(?=s")', "path")
    [task] = upgrade().tasks
    assert (task.status, [edit.summary for edit in task.left]) == ("partial", ["Write path"])


def test_a_file_that_changes_meanwhile_stops_the_run(project, upgrade, monkeypatch):
    project({"main.tf": ROUTES, "versions.tf": requires()})
    judge_paths = roots.judge_paths

    def judge(*arguments, **options):
        report = judge_paths(*arguments, **options)
        Path("versions.tf").write_text(requires() + "# Theirs.\n")
        return report

    monkeypatch.setattr(roots, "judge_paths", judge)
    with pytest.raises(tracker.TrackerError, match=r"versions\.tf changed while it was read"):
        upgrade()
    assert Path("main.tf").read_text() == ROUTES

"""Tasks across teams, and in the reports of `run`."""

from tests.helpers.clusters import azapi
from tests.helpers.configs import team, waiver
from tests.helpers.provider_roots import ROUTES, requires

SECRET = "hunter2"
ROOT = {"infra/main.tf": requires("4.10.0") + ROUTES.replace("true", f'var.x == "{SECRET}"')}


def test_run_reports_the_tasks_of_check_without_their_code(estate):
    estate.write(team("A", "infra"), ROOT | {"infra/aks.tf": azapi(), "CODEOWNERS": "* @infra\n"})
    tasks = estate.run()["a"]["tasks"]
    assert tasks == estate.check()["tasks"]
    assert sorted((task["tool"], task["owners"]) for task in tasks) == [
        ("azapi", ["@infra"]),
        ("azurerm", ["@infra"]),
    ]
    assert tasks == estate.run()["a"]["tasks"]  # Now from the parse cache.
    written = (file for file in (estate.folder / "report").rglob("*") if file.is_file())
    assert not any(SECRET.encode() in file.read_bytes() for file in written)


def test_a_root_of_two_teams_has_one_task_unless_both_waive_it(estate):
    waived = waiver('rule = "argument-unavailable"')
    estate.write(team("A", "infra") + team("B", "infra"), ROOT)
    [task] = estate.check()["tasks"]
    assert len(task["edits"]) == 1

    estate.write(team("A", "infra") + waived + team("B", "infra"))
    assert estate.check()["tasks"] == [task]
    assert {name: report["tasks"] for name, report in estate.run().items()} == {
        "a": [],
        "b": [task],
    }

    estate.write(team("A", "infra") + waived + team("B", "infra") + waived)
    assert estate.check()["tasks"] == []

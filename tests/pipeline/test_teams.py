"""`check --config` judges each team's code as `run` does."""

import pytest

from tests.helpers.clusters import OLD_PREVIEW, STABLE, azapi, bicep
from tests.helpers.configs import open_files, team, waived_files, waiver

CLUSTER = 'resource "azurerm_kubernetes_cluster" "main" {}\n'
CALL = 'module "aks" {\n  source = "../modules/aks"\n}\n'
WORKING_DIRECTORIES = [(".", "."), ("infra", "."), ("infra/a", ".."), ("..", "estate")]


def test_check_and_run_give_the_same_findings_and_waivers(estate):
    settings = 'pins.azurerm = "3.97.1"\nthresholds.error_days = 1\nexclude = ["old/"]'
    estate.write(
        team("A", "a", more=settings) + waiver('rule = "api-retiring"\nfile = "a/known"'),
        {"a/main.tf": CLUSTER, "a/old/main.bicep": bicep(), "a/known/main.bicep": bicep()},
    )
    ran, checked = estate.run()["a"], estate.check()
    for key in ("findings", "waived", "unresolved", "roots", "notes"):
        assert checked[key] == ran[key]
    [retiring] = [found for found in checked["findings"] if found["rule"] == "api-retiring"]
    assert (retiring["release"], retiring["severity"]) == ("3.97.1", "warning")
    assert waived_files(checked) == ["a/known/main.bicep"]
    assert set(open_files(checked)) == {"a/main.tf"}


def test_each_team_has_its_own_pins_and_thresholds_and_the_option_wins(estate):
    estate.write(
        team("A", "a", more='pins.azurerm = "3.97.1"\nthresholds.error_days = 1')
        + team("B", "b", more='pins.azurerm = "v3.98.0"'),
        {"a/main.tf": CLUSTER, "b/main.tf": CLUSTER},
    )
    found = [f for f in estate.check()["findings"] if f["rule"] == "api-retiring"]
    assert [(f["root"], f["release"], f["severity"]) for f in found] == [
        ("b", "3.98.0", "error"),
        ("a", "3.97.1", "warning"),
    ]
    assert {r["release"] for r in estate.check("--pin", "azurerm=4.0.0")["roots"]} == {"4.0.0"}


@pytest.mark.parametrize(("cwd", "path"), WORKING_DIRECTORIES)
@pytest.mark.parametrize("key", ["file", "id", "comment"])
def test_waivers_use_the_names_of_run_from_any_directory(estate, cwd, path, key):
    estate.write(team("A", "infra"), {"infra/a/main.bicep": bicep(), "infra/b/b.bicep": bicep()})
    ids = {found["root"]: found["id"] for found in estate.run()["a"]["findings"]}
    finding_id = ids["infra/a/main.bicep"]
    comment = f"// aztrack: waive {finding_id} owner=me expires=2025-12-31 reason=Planned"
    config, above = {
        "file": (waiver('rule = "api-retiring"\nfile = "infra/a"'), ""),
        "id": (waiver(f'id = "{finding_id}"'), ""),
        "comment": ("", comment),
    }[key]
    estate.write(team("A", "infra") + config, {"infra/a/main.bicep": bicep(above=above)})
    report = estate.check(path, cwd=cwd)
    assert [file.rpartition("/")[2] for file in waived_files(report)] == ["main.bicep"]
    assert [file.rpartition("/")[2] for file in open_files(report)] == ["b.bicep"]
    assert report["notes"] == []


def test_an_id_does_not_cover_another_root_that_looks_the_same_from_elsewhere(estate):
    estate.write(team("A", "."), {"main.bicep": bicep(), "prod/main.bicep": bicep()})
    ids = {found["root"]: found["id"] for found in estate.check()["findings"]}
    estate.write(team("A", ".") + waiver(f'id = "{ids["main.bicep"]}"'))
    report = estate.check(cwd="prod")
    assert (open_files(report), report["exit"]) == (["main.bicep"], 1)
    assert report["notes"] == [
        "The waiver by me in the config does not cover main.bicep: the config goes by the names "
        f"of `aztrack run`, which calls it {ids['prod/main.bicep']} in prod/main.bicep."
    ]


def test_a_module_beside_the_working_directory_is_read_without_git(estate):
    estate.write(team("A", "a"), {"a/main.tf": CALL, "modules/aks/main.tf": azapi()})
    assert open_files(estate.run()["a"]) == ["modules/aks/main.tf"]
    report = estate.check(cwd="a")
    assert (open_files(report), report["unresolved"]) == (["../modules/aks/main.tf"], [])


def test_code_of_two_teams_is_open_until_both_waive_it(estate):
    first = team("A", ".", more="thresholds.error_days = 1")
    estate.write(first + team("B", "shared"), {"shared/main.bicep": bicep()})
    assert [found["severity"] for found in estate.check()["findings"]] == ["error"]

    estate.write(first + team("B", "shared") + waiver())
    report = estate.check()
    assert ([f["severity"] for f in report["findings"]], report["waived"]) == (["warning"], [])

    estate.write(first + waiver(expires="2025-03-01") + team("B", "shared") + waiver())
    report = estate.check()
    assert (report["findings"], report["exit"]) == ([], 0)
    assert [item["expires"] for item in report["waived"]] == ["2025-03-01"]


def test_a_team_that_excludes_shared_code_need_not_waive_it(estate):
    estate.write(
        team("A", ".", more='exclude = ["shared/"]') + team("B", "shared") + waiver(),
        {"shared/main.bicep": bicep(), "main.bicep": bicep(STABLE)},
    )
    assert [report["findings"] for report in estate.run().values()] == [[], []]
    for report in (estate.check(), estate.check("shared")):
        assert (open_files(report), waived_files(report)) == ([], ["shared/main.bicep"])


@pytest.mark.parametrize("options", [(), ("--team", "a")])
def test_a_waiver_does_not_cover_another_teams_folder(estate, options):
    files = {"app/main.bicep": bicep(), "app-two/main.bicep": bicep()}
    estate.write(team("A", "app") + waiver() + team("B", "app-two"), files)
    report = estate.check(*options)
    assert (waived_files(report), open_files(report)) == (
        ["app/main.bicep"],
        ["app-two/main.bicep"],
    )


def test_a_waiver_does_not_cover_another_teams_file_in_the_same_root(estate):
    files = {"infra/a.tf": azapi(), "infra/b.tf": azapi().replace('"aks"', '"other"')}
    estate.write(team("A", "infra") + waiver() + team("B", "infra/b.tf"), files)
    assert open_files(estate.check()) == open_files(estate.run()["b"]) == ["infra/b.tf"]

    estate.write(team("A", "infra/a.tf") + team("B", "infra/b.tf"))
    report = estate.check()
    assert (len(report["findings"]), open_files(report)) == (1, ["infra/a.tf", "infra/b.tf"])


def test_a_waiver_does_not_cover_another_teams_module(estate):
    files = {"a/main.tf": CALL, "modules/aks/main.tf": azapi()}
    estate.write(team("A", "a") + waiver() + team("B", "modules"), files)
    report = estate.check()
    assert report["findings"] == estate.run()["b"]["findings"]
    assert [found["root"] for found in report["findings"]] == ["modules/aks"]
    assert [item["finding"]["root"] for item in report["waived"]] == ["a"]


def test_a_module_that_no_team_lists_is_judged_with_its_caller(estate):
    estate.write(team("A", "a") + waiver(), {"a/main.tf": CALL, "modules/aks/main.tf": azapi()})
    report = estate.check()
    assert (report["findings"], report["notes"], report["exit"]) == ([], [], 0)
    assert waived_files(report) == ["modules/aks/main.tf"]


def test_an_excluded_path_is_read_when_it_is_asked_for(estate):
    files = {"main.bicep": bicep(STABLE), "old/main.bicep": bicep()}
    estate.write(team("A", ".", more='exclude = ["old/"]'), files)
    assert open_files(estate.check()) == []
    assert open_files(estate.check("old")) == ["old/main.bicep"]


def test_the_exclude_option_applies_to_every_team(estate):
    files = {f"{name}/main.bicep": bicep() for name in ("a", "a/x", "b", "x")}
    estate.write(team("A", "a") + team("B", "b"), files)
    report = estate.check("--exclude", "/x", "--exclude", "b/")
    assert open_files(report) == ["a/main.bicep", "a/x/main.bicep"]


def test_code_that_is_all_excluded_is_nothing_to_read(estate):
    estate.write(team("A", "a", more='exclude = ["*.bicep"]'), {"a/main.bicep": bicep()})
    result = estate.command("check", "a")
    assert (result.exit_code, "nothing to read in a" in result.stderr) == (3, True)


@pytest.mark.parametrize("settings", ["", waiver()])
def test_code_of_no_team_is_judged_and_noted(estate, settings):
    estate.write(team("A", "a", "gone") + settings, {"a/x.bicep": "", "b/main.bicep": bicep()})
    report = estate.check()
    assert (open_files(report), report["exit"]) == (["b/main.bicep"], 1)
    assert [note.partition(", so")[0] for note in report["notes"]] == [
        "No team in the config has b/main.bicep in its paths"
    ]


@pytest.mark.parametrize(
    "command",
    [
        ("inventory", "--format", "csv"),
        ("changes", "azurerm", "3.97.1", "4.0.0"),
        ("affected", OLD_PREVIEW),
    ],
)
def test_output_with_no_place_for_a_note_has_it_on_stderr(estate, command):
    estate.write(team("A", "a") + waiver(), {"a/main.tf": CLUSTER, "b/main.tf": CLUSTER})
    assert estate.command(*command, ".").stderr.startswith("note: No team in the config has b ")


def test_the_other_commands_apply_pins_and_excludes_and_list_shared_code_once(estate):
    settings = 'pins.azurerm = "3.97.1"\nexclude = ["old/"]'
    cluster = CLUSTER.replace("{}", '{\n  automatic_channel_upgrade = "patch"\n}')
    estate.write(
        team("A", "infra", more=settings) + team("B", "infra", more=settings),
        {"infra/main.tf": cluster, "infra/old/main.tf": cluster},
    )
    usages = estate.json("inventory", cwd="infra")["usages"]
    assert [(usage["file"], usage["release"]) for usage in usages] == [("main.tf", "3.97.1")]
    impact = estate.json("affected", OLD_PREVIEW, ".", cwd="infra")
    assert [(hit["release"], len(hit["locations"])) for hit in impact["hits"]] == [("3.97.1", 1)]
    assert impact["exit"] == 1
    [resource] = estate.json("changes", "azurerm", "3.97.1", "4.0.0", ".")["resources"]
    [renamed] = [b for b in resource["breaks"] if b["name"] == "automatic_channel_upgrade"]
    assert [at["file"] for at in renamed["locations"]] == ["infra/main.tf"]


@pytest.mark.parametrize(("cwd", "path"), [(".", "."), ("infra", ".."), ("../data", "../estate")])
def test_the_report_folder_is_not_read_as_code(estate, cwd, path):
    estate.write(team("A", "."), {"report/main.bicep": bicep(), "infra/main.bicep": bicep(STABLE)})
    assert open_files(estate.check(path, cwd=cwd)) == []


def test_code_in_another_folder_named_like_the_report_folder_is_read(estate):
    estate.write(team("A", "infra"), {"infra/report/main.bicep": bicep()})
    assert open_files(estate.run()["a"]) == ["infra/report/main.bicep"]
    assert open_files(estate.check("infra")) == ["infra/report/main.bicep"]

"""`--fetch-modules` on git sources and the public registry, and the cache that it fills."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import tracker
from tests.helpers.configs import open_files, team, waiver
from tests.helpers.module_servers import in_modules, module_call, preview
from tests.helpers.upstreams import write_files

AKS = "example/aks/azurerm"
REPOSITORY = "github.com/example/terraform-azurerm-aks"
COMMAND = [sys.executable, "-m", "tracker"]
ENVIRONMENT = {"PYTHONPATH": str(Path(tracker.__file__).parents[1])}


@pytest.mark.parametrize(
    ("source", "version", "month"),
    [
        (AKS, None, 2),
        (AKS, "1.0.0", 1),
        (AKS, "~> 1.9.0", 3),
        (AKS, "2.0.0-beta.1", 4),
        ("registry.terraform.io/Example/aks/azurerm//sub", "1.0.0", 6),
        (f"registry.opentofu.org/{AKS}", "v1.10.0", 2),
        (REPOSITORY, None, 5),
        (f"{REPOSITORY}//sub?ref=v1.0.0", None, 6),
        (f"{REPOSITORY}/sub?ref=v1.0.0", None, 6),
        (f"git::{REPOSITORY}.git?ref=main", None, 5),
        (f"git::https://{REPOSITORY}.git?depth=1&ref=refs/tags/v1.9.0", None, 3),
        (f"git::ssh://git@{REPOSITORY}.git//sub?ref=1.10.0", None, 7),
        ("git@github.com:example/terraform-azurerm-aks.git?ref=v1.0.0", None, 1),
    ],
)
def test_a_module_on_github_is_read_at_the_version_called(fetch, aks, source, version, month):
    result = fetch(source, version)
    assert (result.months, result.unresolved) == ([month], [])


@pytest.mark.parametrize("mirror", ["file://{git}/{{owner}}+{{repo}}", "{url}/{{owner}}/{{repo}}"])
def test_the_mirror_may_be_a_url(fetch, aks, server, tmp_path, monkeypatch, mirror):
    server.serve_git("/example/terraform-azurerm-aks", aks)
    monkeypatch.setenv("AZTRACK_GIT_MIRROR", mirror.format(git=tmp_path / "git", url=server.url))
    assert fetch(AKS, "~> 1.0").months == [2]


def test_a_mirror_that_lacks_a_file_is_enough_unless_it_is_code(fetch, aks):
    aks.commit({"video.mp4": "large"}, tag="v3.0.0")
    for name, version, months in (("video.mp4", "3.0.0", [5]), ("main.tf", "1.0.0", [])):
        blob = aks.git("rev-parse", f"v{version}:{name}")
        (aks.path / ".git" / "objects" / blob[:2] / blob[2:]).unlink()
        result = fetch(AKS, version)
        assert result.months == months
    assert "the git mirror lacks its file 'main.tf'" in result.unresolved[0]


def test_terragrunt_units_are_read(fetch, aks, estate):
    sources = {
        "a": f"tfr:///{AKS}//sub?version=1.0.0",
        "b": f"git::https://{REPOSITORY}.git//?ref=v1.9.0",
    }
    for unit, source in sources.items():
        write_files(
            estate.folder,
            {f"infra/{unit}/terragrunt.hcl": f'terraform {{\n source = "{source}"\n}}'},
        )
    result = fetch()
    assert (result.months, result.unresolved) == ([3, 6], [])


def test_a_git_server_gives_tags_branches_and_commits(fetch, aks, server):
    url = server.serve_git("/team/aks.git", aks)
    commit = aks.git("rev-parse", "v1.9.0")
    aks.git("tag", "--annotate", "--message", "Signed off", "annotated", "v1.0.0")
    aks.git("branch", "feature/x", "1.10.0")
    aks.git("update-ref", "refs/pull/1/head", "v2.0.0-beta.1")
    refs = {"": 5, "annotated": 1, "feature/x": 2, commit: 3, commit[:7]: 3, "refs/pull/1/head": 4}
    read = {ref: fetch(f"git::{url}?ref={ref}", hosts=[server.host]).months for ref in refs}
    assert read == {ref: [month] for ref, month in refs.items()}


@pytest.mark.parametrize(
    ("source", "arguments"),
    [
        ("git::ssh://me@localhost:7999/example/terraform-azurerm-aks.git", "-p 7999 me@localhost"),
        ("git@localhost:example/terraform-azurerm-aks.git", "git@localhost"),
    ],
)
def test_ssh(fetch, aks, fake_ssh, source, arguments):
    assert fetch(f"{source}?ref=v1.0.0", hosts=["localhost"]).months == [1]
    assert f"{arguments} git-upload-pack" in fake_ssh.read_text()


def test_nested_modules_are_read_in_one_pass_and_named_by_version(fetch, aks, github):
    for level in range(6):
        inner = module_call(f"example/level{level + 1}/azurerm" if level < 5 else AKS, "~> 1.0")
        github(f"example/terraform-azurerm-level{level}").commit(
            {"main.tf": module_call("./inner"), "inner/main.tf": inner}, tag="v1.0.0"
        )
    result = fetch("github.com/example/terraform-azurerm-level0?ref=v1.0.0")
    assert (result.files, result.unresolved) == ([f"{AKS}@1.10.0/main.tf"], [])
    progress = result.stderr.splitlines()
    assert (len(progress), progress[-1]) == (7, f"aztrack: fetching {AKS}@1.10.0")


def test_check_stays_offline_and_says_how_to_fetch(fetch, aks, tmp_path):
    assert fetch(AKS, "~> 1.0", flags=()).unresolved == [
        f"remote module: {AKS} (not fetched yet; pass --fetch-modules, "
        "or a --config that has fetch_modules = true)"
    ]
    assert list(tmp_path.glob("data/*.cache")) == []


def test_the_cache_is_read_with_no_flag_config_or_request(fetch, aks, server):
    source = f"git::{server.serve_git('/aks.git', aks)}?ref=main"
    fetch(source, hosts=[server.host])
    server.requests.clear()
    assert (fetch(flags=()).months, server.requests) == ([5], [])


def test_tags_and_commits_are_fetched_once(fetch, aks, server):
    url = server.serve_git("/aks.git", aks)
    for ref in ("v1.0.0", aks.git("rev-parse", "v1.0.0")):
        fetch(f"git::{url}?ref={ref}", hosts=[server.host])
        server.requests.clear()
        result = fetch(f"git::{url}//sub?ref={ref}", hosts=[server.host])
        assert (result.months, result.stderr, server.requests) == ([6], "", [])


def test_branches_and_ranges_are_refreshed(fetch, aks, estate):
    write_files(estate.folder, {"infra/b.tf": module_call(f"{REPOSITORY}?ref=main", name="b")})
    assert fetch(AKS, "~> 1.0").months == [2, 5]
    assert fetch().stderr == ""
    aks.commit({"main.tf": preview(11)}, tag="v1.11.0")
    assert fetch(flags=()).months == [2, 5]
    assert fetch().months == fetch(flags=()).months == [11, 11]


def test_a_branch_keeps_two_copies_at_most(fetch, aks, tmp_path):
    for month in (8, 9, 10, 11):
        aks.commit({"main.tf": preview(month)})
        assert fetch(REPOSITORY).months == [month]
    assert len(list(tmp_path.glob("data/*.cache/teams/modules/*/main.tf"))) == 2


def test_a_failed_refresh_uses_the_last_copy_and_says_so(fetch, aks):
    fetch(AKS, "~> 1.0")
    shutil.rmtree(aks.path)
    result = fetch()
    assert (result.months, result.unresolved) == ([2], [])
    assert result.notes == [
        f"The module {AKS} ~> 1.0 was read as it was last fetched: "
        f"the git mirror has no {REPOSITORY}; add it there."
    ]


def test_a_damaged_cache_is_fetched_again(fetch, aks, tmp_path):
    fetch(AKS, "1.0.0")
    for record in tmp_path.glob("data/*.cache/teams/modules/*.json"):
        record.write_text("{")
    assert fetch().months == [1]
    shutil.rmtree(next(tmp_path.glob("data/*.cache/teams/modules/*/main.tf")).parent)
    assert (len(fetch(flags=()).unresolved), fetch().months) == (1, [1])


def test_what_terraform_init_downloaded_is_not_fetched(fetch, aks, estate):
    entry = {"Key": "m", "Source": AKS, "Version": "1.0.0", "Dir": ".terraform/modules/m"}
    files = {"modules.json": json.dumps({"Modules": [entry]}), "m/main.tf": preview(9)}
    write_files(estate.folder / "infra/.terraform/modules", files)
    result = fetch(AKS, "~> 1.0")
    assert (result.months, result.stderr) == ([9], "")


def test_a_cache_beneath_the_checked_folder_is_not_read_as_code(fetch, aks, aztrack, tmp_path):
    fetch(AKS, "1.0.0")
    shutil.rmtree(aks.path)
    report = json.loads(aztrack("check", "--format=json", cwd=tmp_path).stdout)
    assert [root["path"] for root in report["roots"]] == ["estate/infra"]


def test_commands_and_their_workers_share_each_download(aks, estate):
    roots = {f"root{n}/main.tf": module_call(AKS, "~> 1.0") for n in range(70)}
    write_files(estate.folder, roots)
    processes = [
        subprocess.Popen(
            [*COMMAND, "inventory", "--fetch-modules", "--format=json"],
            cwd=estate.folder,
            env=os.environ | ENVIRONMENT,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        for _ in range(3)
    ]
    outputs = [process.communicate() for process in processes]
    assert [len(json.loads(out)["usages"]) for out, _ in outputs] == [70] * 3
    assert "".join(errors for _, errors in outputs) == f"aztrack: fetching {AKS}@1.10.0\n"


def test_code_with_no_remote_module_imports_nothing_for_them(estate):
    write_files(estate.folder, {"main.tf": preview(1)})
    program = "import sys, tracker; tracker.check(); print(*sys.modules)"
    imported = subprocess.check_output(
        [sys.executable, "-c", program], cwd=estate.folder, env=os.environ | ENVIRONMENT, text=True
    )
    assert ("terraform.reader" in imported, "pipeline.modules" in imported) == (True, False)


def test_the_python_function_fetches_in_silence(aks, estate, capfd):
    write_files(estate.folder, {"main.tf": module_call(AKS, "1.0.0")})
    assert [place.module for place in tracker.check(estate.folder).unresolved] == [(AKS, "1.0.0")]
    report = tracker.check(estate.folder, fetch_modules=True)
    assert ({f.api_version for f in report.findings}, report.unresolved) == (
        {"2023-01-02-preview"},
        (),
    )
    assert capfd.readouterr() == ("", "")
    with pytest.raises(tracker.UsageError, match="fetch_modules takes True or False"):
        tracker.check(estate.folder, fetch_modules="no")


def test_the_config_switches_it_on_and_the_flag_wins(aks, estate):
    estate.write("fetch_modules = true", {"main.tf": module_call(AKS, "1.0.0")})
    assert len(estate.check("--no-fetch-modules")["unresolved"]) == 1
    assert estate.check()["unresolved"] == []


def test_init_switches_it_on(aks, estate, aztrack):
    write_files(estate.folder, {"main.tf": module_call(f"{AKS}//sub", "1.0.0")})
    aztrack("init", cwd=estate.folder)
    assert in_modules(open_files(estate.run()["estate"])) == [f"{AKS}@1.0.0/sub/main.tf"]


@pytest.mark.parametrize(
    "command",
    [
        ("check",),
        ("changes", "azurerm", "3.97.1", "4.0.0", "infra"),
        ("affected", "2023-06-02-preview", "infra"),
        ("affected", "2023-06-02-preview"),
        ("run", "--dry-run", "--verbose"),
    ],
)
def test_every_command_that_reads_code_takes_the_flag(aks, estate, command):
    estate.write(team("A", "infra"), {"infra/main.tf": module_call(AKS, "1.0.0")})
    assert f"fetching {AKS}@1.0.0" in estate.command(*command, "--fetch-modules").stderr


def test_run_follows_a_range_although_the_teams_code_is_unchanged(aks, estate):
    files = {f"{name}/main.tf": module_call(f"{AKS}//sub", "~> 1.0") for name in "ab"}
    estate.write(team("A", "a") + team("B", "b"), files)
    assert len(estate.run()["a"]["unresolved"]) == 1
    estate.write("fetch_modules = true\n" + team("A", "a") + team("B", "b"))
    for version in ("1.10.0", "1.11.0"):
        reports = estate.run()
        assert [in_modules(open_files(reports[name])) for name in "ab"] == [
            [f"{AKS}@{version}/sub/main.tf"]
        ] * 2
        aks.commit({}, tag="v1.11.0" if version == "1.10.0" else None)


def test_run_keeps_a_finding_whose_module_can_no_longer_be_fetched(aks, estate):
    config = "fetch_modules = true\n" + team("A", "a")
    estate.write(config, {"a/main.tf": module_call(f"{AKS}//sub", "1.0.0")})
    [before] = estate.run()["a"]["findings"]
    estate.write(config, {"a/main.tf": module_call(f"{AKS}//sub", "7.0.0")})
    report = estate.run()["a"]
    assert ([f["id"] for f in report["findings"]], len(report["unresolved"])) == ([before["id"]], 1)


def test_waivers_and_baselines_hold_whatever_the_cause(aks, estate):
    estate.write("", {"a/main.tf": module_call(AKS, "7.0.0")})
    known = [{"file": "a/main.tf", "reason": f"remote module: {AKS}"}]
    baseline = estate.folder / "baseline.json"
    baseline.write_text(json.dumps({"format": 1, "findings": [], "unresolved": known}))
    strict = ("--fetch-modules", "--fail-on-unresolved")
    assert [estate.check(*strict, *more)["exit"] for more in ((), ("--baseline", baseline))] == [
        1,
        0,
    ]
    estate.write(team("A", "a") + waiver(f'rule = "unresolved"\nresource = "{AKS}"'))
    assert estate.check(*strict)["exit"] == 0


def test_the_flag_fetches_mapped_modules_too(aks, estate, server):
    url = server.serve_git("/aks.git", aks)
    unit = f'terraform {{\n source = "tfr:///{AKS}//sub?version=1.0.0"\n}}'
    estate.write(f'[[modules]]\nsource = "{AKS}"\nurl = "{url}"', {"terragrunt.hcl": unit})
    assert in_modules(open_files(estate.check("--fetch-modules"))) == [f"{AKS}/sub/main.tf"]
    assert server.requests


def test_a_wrong_host_in_the_config_is_named(estate):
    estate.write('module_hosts = ["https://git.example.com/"]')
    result = estate.command("check")
    assert (result.exit_code, "module_hosts[1]: expected a host" in result.stderr) == (2, True)


def test_the_fix_for_a_version_in_a_module_is_to_move_the_module(github, estate):
    cluster = 'resource "azapi_resource" "a" {\n type = %s\n}\n'
    old = '"Microsoft.ContainerService/managedClusters@2023-06-02-preview"'
    files = {"main.tf": cluster % old, "sub/main.tf": 'variable "t" {}\n' + cluster % "var.t"}
    github("example/terraform-azurerm-aks").commit(files, tag="v1.0.0")
    given = f'module "m" {{\n source = "{AKS}//sub"\n version = "1.0.0"\n t = {old}\n}}'
    estate.write("", {"a/main.tf": module_call(AKS, "1.0.0"), "b/main.tf": given})
    fixes = {f["root"]: f["fix"]["summary"] for f in estate.check("--fetch-modules")["findings"]}
    assert fixes["a"].startswith("The API version is written in a downloaded module, so move")
    assert fixes["b"].startswith("Change the API version")

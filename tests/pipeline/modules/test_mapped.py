"""The config's `[[modules]]`, in commands that stay offline."""

import os
import subprocess

import pytest

from tests.helpers.clusters import OLD_PREVIEW, STABLE, azapi
from tests.helpers.configs import open_files, team, waived_files, waiver
from tests.helpers.module_servers import in_modules
from tests.helpers.upstreams import Reply

CALL = {
    "infra/main.tf": 'module "aks" {\n  source = "example/aks/azurerm"\n  version = "1.0.0"\n}\n'
}
MODULE_FILE = "example/aks/azurerm@1.0.0/main.tf"


def mapped(url):
    return f'[[modules]]\nsource = "example/aks/azurerm"\nurl = "{url}"\n' + team("A", "infra")


@pytest.fixture
def module(github):
    repository = github("example/aks")
    repository.commit({"main.tf": azapi()}, tag="v1.0.0")
    repository.commit({"main.tf": azapi(STABLE)}, tag="v2.0.0")
    return repository


@pytest.fixture
def served(module, web):
    """The module's URL on a git server on loopback."""

    def serve(request):
        listing = request.method == "GET"
        options = ["--stateless-rpc", "--advertise-refs"] if listing else ["--stateless-rpc"]
        answer = subprocess.check_output(
            ["git", "upload-pack", *options, module.path],
            input=request.body,
            env=os.environ | {"GIT_PROTOCOL": "version=2"},
        )
        kind = "advertisement" if listing else "result"
        return Reply(answer, headers={"Content-Type": f"application/x-git-upload-pack-{kind}"})

    web.routes = {"/aks.git/info/refs": serve, "/aks.git/git-upload-pack": serve}
    return f"{web.url}/aks.git"


@pytest.mark.parametrize("url", ["{path}", "file://{path}", "../git/example+aks"])
def test_a_module_on_this_machine_is_read_at_once(estate, module, url):
    estate.write(mapped(url.format(path=module.path)), CALL)
    report = estate.check()
    assert (in_modules(open_files(report)), report["unresolved"], report["exit"]) == (
        [MODULE_FILE],
        [],
        1,
    )
    assert report["findings"] == estate.run()["a"]["findings"]


def test_every_command_reads_the_module(estate, module):
    estate.write(mapped(module.path), CALL)
    assert [usage["file"] for usage in estate.json("inventory")["usages"]] == [MODULE_FILE]
    assert estate.json("affected", OLD_PREVIEW, "infra")["answer"] == "yes"
    assert estate.json("changes", "azurerm", "3.97.1", "4.0.0", "infra")["unresolved"] == []


def test_a_waiver_names_a_modules_file_alike_from_any_directory(estate, module):
    terms = 'rule = "api-retiring"\nfile = "example/aks/*"'
    estate.write(mapped(module.path) + waiver(terms), CALL)
    assert in_modules(waived_files(estate.check(cwd="infra"))) == [MODULE_FILE]
    assert in_modules(waived_files(estate.run()["a"])) == [MODULE_FILE]


def test_a_module_on_the_network_is_read_only_from_the_clone_that_run_left(estate, served, web):
    estate.write(mapped(served), CALL)
    report = estate.check()
    assert [place["kind"] for place in report["unresolved"]] == ["remote module"]
    assert report["notes"] == [
        "The module example/aks/azurerm 1.0.0 could not be read: it has not been fetched yet; "
        "pass --fetch-modules."
    ]
    assert (report["exit"], estate.check("--fail-on-unresolved")["exit"]) == (0, 1)
    impact = estate.command("affected", OLD_PREVIEW, "infra")
    assert (impact.exit_code, "has not been fetched yet" in impact.stderr) == (3, True)
    assert web.requests == []

    ran = estate.run()["a"]
    assert web.requests
    web.requests.clear()
    report = estate.check()
    assert (report["findings"], report["notes"]) == (ran["findings"], [])
    assert in_modules(open_files(report)) == [MODULE_FILE]
    assert estate.json("affected", OLD_PREVIEW)["answer"] == "yes"
    assert len(estate.json("inventory")["usages"]) == 1
    assert web.requests == []


def test_a_module_that_cannot_be_read_is_unresolved_and_noted(estate, module):
    module.git("tag", "--delete", "v1.0.0")
    estate.write(mapped(module.path), CALL)
    report = estate.check()
    assert (len(report["unresolved"]), report["exit"]) == (1, 0)
    assert report["notes"] == [
        "The module example/aks/azurerm 1.0.0 could not be read: "
        "no tag is a release that meets '1.0.0'."
    ]


def test_a_broken_file_still_exits_with_3(estate, module):
    estate.write(mapped(module.path), CALL | {"infra/bad.bicep": "resource {{"})
    report = estate.check()
    assert (in_modules(open_files(report)), report["exit"]) == ([MODULE_FILE], 3)


def test_clones_beneath_the_checked_folder_are_not_read_as_code(estate, module, tmp_path):
    estate.write(mapped(module.path), CALL)
    module.path.rename(tmp_path / ".venv")  # Scans do not enter a folder of this name.
    estate.write(mapped(tmp_path / ".venv"))
    for _ in range(2):
        assert [root["path"] for root in estate.check(tmp_path)["roots"]] == ["infra"]

from pathlib import Path

import pytest

from tests.helpers.clients import (
    FLOW,
    LOCK,
    csproj,
    dev_container,
    go_mod,
    package_json,
    pom,
    requirement,
    workflow,
)

IMAGE = "FROM mcr.microsoft.com/azure-cli:"
HASH = f"sha256:{'a' * 64}"


def dockerfile(start):
    return {"Dockerfile": f"{start}\nRUN {LOCK}\n"}


def apt(release):
    return dockerfile(f"FROM ubuntu:22.04\nRUN apt-get install -y azure-cli={release}-1~jammy")


def module(release):
    return {"a.ps1": f"Install-Module Az.KeyVault -RequiredVersion {release}\nGet-AzKeyVault\n"}


def gradle(release):
    package = "com.azure.resourcemanager:azure-resourcemanager-keyvault"
    return {"build.gradle": f"dependencies {{\n  implementation '{package}:{release}'\n}}\n"}


def on_disk(files):
    return {name: Path(name).read_text() for name in files}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({FLOW: workflow("2.81.0", LOCK, LOCK)}, {FLOW: workflow("2.90.0", LOCK, LOCK)}),
        (dockerfile(f"{IMAGE}2.60.0"), dockerfile(f"{IMAGE}2.90.0")),
        (apt("2.81.0"), apt("2.90.0")),
        (module("6.0.0"), module("6.6.0")),
        (requirement("==13.0.0"), requirement("==14.0.0")),
        (requirement(">=10.0,<12.0"), requirement(">=14.0.0,<15.0")),
        (requirement("<14"), requirement(">=14.0.0,<15")),
        (package_json("<=4.0.0"), package_json(">=5.0.0 <6")),
        (package_json("^3.2.0"), package_json("^5.0.0")),
        (csproj("1.3.3"), csproj("1.4.0")),
        (go_mod("v2.0.1", "/v2"), go_mod("v2.0.2", "/v2")),
        (pom("2.40.0"), pom("2.55.0")),
        (pom("${v}", properties="<v>2.40.0</v>"), pom("${v}", properties="<v>2.55.0</v>")),
        (gradle("2.40.0"), gradle("2.55.0")),
    ],
)
def test_the_pin_is_edited_as_unsafe_and_then_nothing_is_left(project, ask, before, after):
    project(before)
    held, _ = ask("fix", ".")
    assert [task["status"] for task in held["tasks"]] == ["held-back"]
    assert on_disk(before) == before
    done, code = ask("fix", ".", "--unsafe")
    assert ([task["status"] for task in done["tasks"]], code) == (["done"], 0)
    assert on_disk(before) == after
    report, _ = ask("check", ".")
    assert (report["tasks"], report["unresolved"]) == ([], [])


@pytest.mark.parametrize(
    ("files", "state", "words"),
    [
        (requirement("==13.0.0"), "review", "a new vault defaults to RBAC"),
        (dockerfile(f"{IMAGE}2.60.0"), "review", "no longer based on Alpine"),
        (dockerfile(f"{IMAGE}2.70.0-cbl-mariner2.0"), "review", "built on the same base"),
        (apt("2.81.0"), "review", "packaged for that distribution"),
        (dockerfile(f"{IMAGE}2.81.0@{HASH}"), "manual", "the image has a digest"),
        (requirement(f"==13.0.0 --hash={HASH}"), "manual", "has hashes"),
        (go_mod("v1.5.0"), "manual", "other module paths"),
        (
            pom("${v}", "keyvault", "storage", properties="<v>2.40.0</v>"),
            "manual",
            "other packages take their version from the same place",
        ),
        (
            csproj("3.1.0", "Microsoft.Azure.Management.KeyVault"),
            "manual",
            "Move to Azure.Resource",
        ),
    ],
)
def test_an_edit_says_what_to_review_or_why_it_is_manual(project, ask, files, state, words):
    project(files)
    [task] = ask("check", ".")[0]["tasks"]
    [edit] = task["edits"]
    assert (task["state"], task["due"]) == (state, "2027-02-27")
    assert words in edit["summary"]


@pytest.mark.parametrize(("folder", "release"), [("app", "13.0.0"), ("other", "14.0.0")])
def test_a_package_is_not_moved_past_a_module_that_is_imported(project, ask, folder, release):
    code = "from azure.mgmt.keyvault.v2023_07_01 import models\n"
    project({"app/requirements.txt": "azure-mgmt-keyvault==13.0.0\n", f"{folder}/a.py": code})
    tasks = ask("fix", ".", "--unsafe")[0]["tasks"]
    assert Path("app/requirements.txt").read_text() == f"azure-mgmt-keyvault=={release}\n"
    reason = "app/a.py imports azure.mgmt.keyvault.v2023_07_01, which recent releases lack"
    assert (reason in str(tasks)) == (folder == "app")


def test_roots_that_share_a_pin_share_a_task(project, ask):
    scripts = {"a/lock.sh": LOCK, "b/lock.sh": LOCK, "c/list.sh": "az vm list"}
    project(scripts | dev_container("2.81.0"))
    report, _ = ask("check", ".")
    [task] = report["tasks"]
    assert (task["title"], task["root"]) == ("Upgrade az from 2.81.0 to 2.90.0", "a")
    assert sorted(task["findings"]) == sorted(found["id"] for found in report["findings"])
    assert (len(task["findings"]), len(task["edits"])) == (2, 1)
    assert ask("fix", ".", "--unsafe")[1] == 0
    assert on_disk(dev_container("")) == dev_container("2.90.0")
    assert ask("check", ".")[0]["findings"] == []


def test_the_task_of_a_shared_pin_is_shown_at_the_pin(project, aztrack):
    project({"a/lock.sh": LOCK, "b/lock.sh": LOCK} | dev_container("2.81.0"))
    text = aztrack("check", ".", "--as-of", "2026-12-25").stdout
    assert "to 2.90.0, in .devcontainer/devcontainer.json" in text
    assert "lock.sh:1:1  az keyvault update  az" in aztrack("inventory", ".").stdout


def test_only_the_pins_that_are_affected_change(project, ask):
    releases = {"a": "2.60.0", "b": "2.81.0", "c": "2.91.0"}
    files = {f".github/workflows/{name}.yml": workflow(each) for name, each in releases.items()}
    project(files)
    [task] = ask("check", ".")[0]["tasks"]
    assert (task["from"], task["to"], len(task["findings"])) == ("2.60.0", "2.90.0", 1)
    assert ask("fix", ".", "--unsafe")[1] == 0
    assert list(on_disk(files).values()) == list(map(workflow, ["2.90.0", "2.90.0", "2.91.0"]))


def test_a_lock_file_is_a_follow_up(project, ask):
    lock = '[[package]]\nname = "azure-mgmt-keyvault"\nversion = "13.0.0"\n'
    manifest = '[project]\nname = "pier"\ndependencies = ["azure-mgmt-keyvault>=12"]\n'
    project({"uv.lock": lock, "pyproject.toml": manifest})
    [task] = ask("fix", ".", "--unsafe")[0]["tasks"]
    assert task["follow_ups"] == [
        "Regenerate uv.lock with `uv lock`. Until then, its old release counts."
    ]
    expected = {"uv.lock": lock, "pyproject.toml": manifest.replace("12", "14.0.0")}
    assert on_disk(expected) == expected


def test_upgrade_to_moves_only_the_client_that_it_names(project, ask):
    files = {FLOW: workflow("2.81.0", "az vm list")}
    files["requirements.txt"] = "azure-mgmt-keyvault==13.0.0\nazure-mgmt-sql==3.0.1\n"
    project(files)
    moves = ("--upgrade-to", "az=2.91.0", "--upgrade-to", "azure-mgmt-keyvault=14.1.0")
    assert ask("fix", ".", "--unsafe", *moves)[1] == 0
    assert on_disk(files) == {
        FLOW: workflow("2.91.0", "az vm list"),
        "requirements.txt": "azure-mgmt-keyvault==14.1.0\nazure-mgmt-sql==3.0.1\n",
    }


def test_a_release_that_is_too_low_leaves_the_finding_a_task_of_its_own(project, ask):
    project({FLOW: workflow("2.60.0")})
    tasks = ask("check", ".", "--upgrade-to", "az=2.85.0")[0]["tasks"]
    assert [(task["to"], len(task["findings"])) for task in tasks] == [(None, 1), ("2.85.0", 0)]


def test_roots_that_need_different_releases_of_a_shared_pin_get_the_higher(project, ask):
    scripts = {"a/usage.sh": "az sql server list-usages -n sql-pier", "b/lock.sh": LOCK}
    project(scripts | dev_container("2.60.0"))
    for options, target in (((), "2.90.0"), (("--upgrade-to", "az=2.91.0"), "2.91.0")):
        [task] = ask("check", ".", *options)[0]["tasks"]
        [edit] = task["edits"]
        assert (task["to"], task["due"], len(task["findings"])) == (target, "2027-02-27", 2)
        assert edit["summary"].startswith(f"Change the version of az to {target}. Review it")
    assert ask("fix", ".", "--unsafe")[1] == 0
    assert ask("check", ".")[0]["findings"] == []


def test_a_file_keeps_its_encoding_and_line_ends(project, ask):
    def saved(release):
        return f"# Säule\r\n{module(release)['a.ps1']}".replace("t\n", "t\r\n").encode("utf-16")

    project({"a.ps1": ""})
    Path("a.ps1").write_bytes(saved("6.0.0"))
    assert ask("fix", ".", "--unsafe")[1] == 0
    assert Path("a.ps1").read_bytes() == saved("6.6.0")

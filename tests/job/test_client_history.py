import pytest

from tests.helpers.clients import FLOW, LOCK, csproj, dev_container, requirement, workflow

DAY = "2026-12-25"
UNKNOWN = ["no-longer-checked", "unresolved"]


def in_code(files):
    return {f"code/{name}": text for name, text in files.items()}


@pytest.mark.parametrize(
    ("before", "after", "pins", "events"),
    [
        ({FLOW: workflow("2.81.0")}, {FLOW: workflow("2.90.0")}, "", ["resolved"]),
        ({FLOW: workflow("2.60.0")}, {FLOW: workflow("2.81.0")}, "", []),
        ({FLOW: workflow("2.81.0")}, {FLOW: workflow("2.81.0", "az vm list")}, "", ["resolved"]),
        ({FLOW: workflow("2.81.0")}, {FLOW: workflow("latest")}, "", UNKNOWN),
        ({FLOW: workflow("2.81.0")}, {}, 'az = "2.90.0"', ["no-longer-checked"]),
        (
            {"lock.sh": "az keyvault list"} | dev_container("2.81.0"),
            dev_container("2.90.0"),
            "",
            ["resolved"],
        ),
        (requirement("==13.0.0"), requirement("==14.0.0"), "", ["resolved"]),
        (requirement("<14"), requirement(">=12"), "", UNKNOWN),
    ],
)
def test_a_clients_finding_is_resolved_only_by_a_safe_release(site, before, after, pins, events):
    site.configure('paths = ["code"]')
    site.step(in_code(before), DAY)
    assert len(site.report()["findings"]) == 1
    assert "None" not in site.new_mail()[0]
    assert "version not known" in site.page()
    site.configure(f'paths = ["code"]\npins = {{ {pins} }}')
    assert [event["kind"] for event in site.step(in_code(after), DAY)] == events


PINNED = {FLOW: workflow("2.81.0", "az login", LOCK)}
WITHOUT = {FLOW: workflow("2.81.0", "az login")}
LATEST = {".github/workflows/other.yml": workflow("latest")}
MODULE = "#Requires -Modules @{ModuleName='Az.KeyVault'; RequiredVersion='6.3.0'}\nGet-AzVM\n"
OLD_PACKAGE = csproj("3.1.0", "Microsoft.Azure.Management.KeyVault")


@pytest.mark.parametrize(
    ("before", "after", "events"),
    [
        (PINNED, WITHOUT | {"Jenkinsfile": f"sh '{LOCK}'"}, {"no-longer-checked"}),
        (PINNED, WITHOUT | {"ops/lock.sh": LOCK}, {"no-longer-checked"}),
        (PINNED, {FLOW: workflow("2.81.0", "az login", "sh ops/a.sh"), "ops/a.sh": LOCK}, set()),
        (PINNED, {FLOW: workflow("2.90.0", "command -v az", LOCK)}, {"resolved"}),
        (PINNED | LATEST, {FLOW: workflow("2.90.0")}, {"resolved"}),
        (
            {"a.ps1": f"{MODULE}Get-AzKeyVault"},
            {"a.ps1": MODULE, "ops/b.txt": "Get-AzKeyVault"},
            {"no-longer-checked"},
        ),
        (OLD_PACKAGE, csproj("1.4.0"), {"resolved"}),
    ],
)
def test_a_clients_finding_follows_its_own_commands(site, before, after, events):
    site.configure('paths = ["code"]')
    site.step(in_code(before | {".git/HEAD": ""}), DAY)
    assert site.report()["findings"]
    assert {event["kind"] for event in site.step(in_code(after), DAY)} - {"unresolved"} == events


def test_a_package_or_a_command_can_be_watched(site):
    site.configure('watch = ["@azure/arm-keyvault", "az keyvault update"]')
    assert site.run(day=DAY).exit_code == 0
    assert "@azure/arm-keyvault" in site.page().replace("<wbr>", "")

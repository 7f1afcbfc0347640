"""What `run` says about the findings of scripts as those change."""

import pytest

from tests.helpers.roots import BYSTANDER

DAY = "2026-12-25"
SCRIPT = "infra/ci/setup.sh"
VAULT = "https://management.azure.com/subscriptions/s/resourceGroups/g/providers/Microsoft.KeyVault/vaults/kv"
REQUEST = f'az rest --url "{VAULT}?api-version=2023-07-01"\n'
CURRENT = REQUEST.replace("2023-07-01", "2026-02-01")
APP = "az functionapp create -n a --os-type Linux --runtime node --runtime-version 18\n"
FIXED_APP = "az functionapp create -n a --os-type Linux --runtime custom --runtime-version 1\n"
CMDLET = "New-AzFunctionApp -Name a -OSType Linux -Runtime Node -RuntimeVersion 18\n"
OTHER = "az group list\n"
UNPINNED = "az keyvault update -n a"
INSTALL = "pip install azure-cli==2.81.0\n"
ACCOUNT = "az storage account create -n a"
WAIVER = 'aztrack: waive api-retiring owner=ops expires=2027-01-31 reason="Planned"'


def after(site, before, edit):
    """Return the events of an edit, without those about unresolved places."""
    site.configure('paths = "infra"\n')
    site.step(BYSTANDER | before, day=DAY)
    assert site.query("SELECT id FROM open_findings")
    events = site.step(edit, day=DAY)
    return [
        event for event in events if "resolved" not in event["kind"] or event["kind"] == "resolved"
    ]


def kinds(events):
    return [event["kind"] for event in events]


def provisioner(command):
    block = f'  provisioner "local-exec" {{\n    command = <<EOT\n{command}EOT\n  }}'
    return f'resource "null_resource" "a" {{\n{block}\n}}\n'


@pytest.mark.parametrize(
    ("name", "before", "now", "why"),
    [
        (SCRIPT, REQUEST, CURRENT, "cause is gone"),
        (SCRIPT, APP, FIXED_APP, "cause is gone"),
        (SCRIPT, APP + OTHER, f"# {APP}{OTHER}", "deleted"),
        (SCRIPT, REQUEST + UNPINNED, CURRENT + UNPINNED, "cause is gone"),
        (SCRIPT, REQUEST, None, "deleted"),
        (SCRIPT, f"{INSTALL}{ACCOUNT} --min-tls-version TLS1_0", ACCOUNT, "cause is gone"),
        ("infra/ci/setup", f"#!/bin/sh\n{APP}", "#!/bin/sh\n", "deleted"),
        (
            "infra/ci/a.ps1",
            CMDLET,
            CMDLET.replace("Node -RuntimeVersion 18", "Custom"),
            "cause is gone",
        ),
        ("infra/ci/main.tf", provisioner(APP), provisioner(FIXED_APP), "is gone"),
        ("infra/ci/Makefile", f"all:\n\t{APP}", f"all:\n\t{OTHER}", "deleted"),
    ],
)
def test_a_call_that_is_fixed_or_deleted_is_resolved(site, name, before, now, why):
    [event] = after(site, {name: before}, {name: now})
    assert (event["kind"], why in event["text"]) == ("resolved", True)


@pytest.mark.parametrize(
    ("name", "before", "now"),
    [
        (SCRIPT, REQUEST, f'echo "never closed\n{REQUEST}'),
        (SCRIPT, APP, f'echo "never closed\n{APP}'),
        (SCRIPT, CURRENT + REQUEST, f"{CURRENT}echo 'never closed\n{REQUEST}"),
        (SCRIPT, REQUEST, REQUEST.replace("2023-07-01", "$API")),
        (SCRIPT, CURRENT + REQUEST, CURRENT + REQUEST.replace("2023-07-01", "$API")),
        (SCRIPT, APP, APP.replace("18", '"$1"')),
        (SCRIPT, APP, APP.replace("--runtime-version 18", '"$@"')),
        (SCRIPT, APP, f"python3 - <<EOF\nos.system('{APP.strip()}')\nEOF\n"),
        (SCRIPT, REQUEST, f"python3 - <<EOF\nos.system('{REQUEST.strip()}')\nEOF\n"),
        ("infra/ci/a.ps1", CMDLET, f"$a = @'\n{CMDLET}"),
        ("infra/ci/main.tf", provisioner(REQUEST), provisioner(f"echo 'never closed\n{REQUEST}")),
        ("infra/ci/main.tf", provisioner(APP), provisioner(f"echo 'never closed\n{APP}")),
    ],
)
def test_a_call_that_can_no_longer_be_read_is_not_resolved(site, name, before, now):
    assert set(kinds(after(site, {name: before}, {name: now}))) <= {"no-longer-checked"}
    assert site.step(day=DAY) == []
    again = kinds(site.step({name: before}, day=DAY))
    assert not {"new", "resolved"} & set(again)


def test_a_pipeline_that_stops_parsing_resolves_nothing(site):
    name = "infra/azure-pipelines.yml"
    pipeline = f"steps:\n  - script: |\n      {REQUEST}"
    assert "resolved" not in kinds(after(site, {name: pipeline}, {name: f"{pipeline} - [: {{"}))


@pytest.mark.parametrize("call", [REQUEST, APP])
@pytest.mark.parametrize("new_name", ["infra/ci/deploy.sh", "infra/scripts/setup.sh"])
def test_a_script_that_moves_is_no_event(site, call, new_name):
    assert after(site, {SCRIPT: call}, {SCRIPT: None, new_name: f"set -e\n{call}"}) == []


def test_a_command_that_moves_to_unread_code_is_not_resolved_by_a_like_one(site):
    moved = {SCRIPT: FIXED_APP, "infra/windows/setup.cmd": APP}
    assert kinds(after(site, {SCRIPT: APP + FIXED_APP}, moved)) == ["no-longer-checked"]


def test_a_pinned_command_that_is_switched_off_is_not_resolved(site):
    name, on = "infra/ci/main.tf", provisioner(f"{INSTALL}{UNPINNED}\n")
    [event] = after(site, {name: on}, {name: on.replace("{\n", "{\n  count = 0\n", 1)})
    assert (event["kind"], "switches it off" in event["text"]) == ("no-longer-reported", True)


def test_a_script_that_is_left_out_is_no_longer_checked(site):
    [event] = after(site, {SCRIPT: APP}, {"infra/.gitignore": "ci/"})
    assert event["kind"] == "no-longer-checked"
    assert f"{SCRIPT} is ignored by .gitignore" in event["text"]


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("a.sh", f"# {WAIVER}\n{REQUEST}"),
        ("a.sh", f"# {WAIVER}\n" + REQUEST.replace("--url", "\\\n--output none \\\n--url")),
        ("a.ps1", f"<# {WAIVER} #>\nInvoke-AzRestMethod `\n-Uri '{VAULT}?api-version=2023-07-01'"),
        ("azure-pipelines.yml", f"steps:\n  # {WAIVER}\n  - script: |\n      ls\n      {REQUEST}"),
        ("Makefile", f"# {WAIVER}\nall:\n\t{REQUEST}"),
        ("Dockerfile", f"FROM a\n# {WAIVER}\nRUN ls && \\\n{REQUEST}"),
        ("main.tf", f"# {WAIVER}\n" + provisioner(f"      {REQUEST}")),
    ],
)
def test_a_comment_waives_a_call(site, name, code):
    site.configure('paths = "infra"\n')
    site.step({f"infra/{name}": code}, day=DAY)
    report = site.report()
    assert (report["findings"], len(report["waived"])) == ([], 1)


@pytest.mark.parametrize(
    ("now", "expected"),
    [
        ("az postgres server show -n a\n", []),
        ("az postgres flexible-server show -n a\n", ["resolved"]),
        ("az postgres server delete -n a\n", ["resolved"]),
    ],
)
def test_a_retired_services_finding_stays_while_any_command_uses_it(site, now, expected):
    before = "az postgres server create -n a\naz postgres server show -n a\n"
    assert kinds(after(site, {SCRIPT: before}, {SCRIPT: now})) == expected

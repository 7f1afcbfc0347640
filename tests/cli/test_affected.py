import json

import pytest

from tests.helpers.notices import health_event, mail
from tests.helpers.samples import AKS, CURRENT, RETIRED, azurerm, cluster

ALL_OF_AKS = [
    AKS,
    "Microsoft.ContainerService/snapshots",
    "Microsoft.ContainerService/managedclustersnapshots",
]
VAULT = ["Microsoft.KeyVault"]
NOTICE = """\
Azure Kubernetes Service (AKS): on 2025-02-24 the 2023-06-02-preview and 2023\u201107\u201102\u2011preview
APIs stop working. Move your tools to API version 2024-05-01 before 2025-02-20.
"""


@pytest.mark.parametrize(
    ("text", "versions", "before", "scopes"),
    [
        (NOTICE, ["2023-06-02-preview", "2023-07-02-preview"], None, ALL_OF_AKS),
        ("2022-03-02-PREVIEW, 2023-01-01", [RETIRED, "2023-01-01"], None, []),
        (
            "Update tools that make calls to 2022-03-02 preview before 2023-09-01.",
            [RETIRED],
            None,
            [],
        ),
        (
            f"{AKS}: 2023-05-02-preview through 2023-07-02-preview",
            [f"2023-{day}-preview" for day in ("05-02", "06-02", "06-15", "07-02")],
            None,
            [AKS],
        ),
        (
            "Microsoft.Sql: 2014-04-01 ends. Use a newer API version, such as 2021-11-01.",
            ["2014-04-01"],
            None,
            ["microsoft.sql"],
        ),
        (
            "Microsoft.Sql: move from 2014-04-01 to 2021-11-01. Version 2014-04-01 ends.",
            ["2014-04-01"],
            None,
            ["microsoft.sql"],
        ),
        (
            "Key Vault version 2026-02-01 is out. All versions prior to 2026-02-01 end.",
            [],
            "2026-02-01",
            VAULT,
        ),
        (
            "Update to Key Vault API 2026-02-01 or later. All earlier versions retire.",
            [],
            "2026-02-01",
            VAULT,
        ),
        (f"{AKS}@{RETIRED}", [RETIRED], None, [AKS]),
        (
            "Key Vault API versions prior to 2026-02-01 end. Use 2026-02-01 or later.",
            [],
            "2026-02-01",
            ["Microsoft.KeyVault"],
        ),
        (
            "Microsoft.ApiManagement: 2020-12-01 and earlier",
            ["2020-12-01"],
            "2020-12-01",
            ["microsoft.apimanagement"],
        ),
        (
            "Azure Monitor will tell you that you use 2023-06-02-preview.",
            ["2023-06-02-preview"],
            None,
            [],
        ),
    ],
)
def test_a_notice_is_read_for_what_retires(ask, project, text, versions, before, scopes):
    project({"main.bicep": cluster(CURRENT)})
    document, _ = ask("affected", text)
    assert (document["versions"], document["before"], document["scopes"]) == (
        versions,
        before,
        scopes,
    )


def test_yes_comes_with_the_places_and_the_fix(ask, project):
    project(azurerm("3.97.1"))
    document, code = ask("affected", "-", stdin=NOTICE)
    [hit] = document["hits"]
    assert (document["answer"], code) == ("yes", 1)
    assert (hit["locations"][0]["file"], hit["fix"]["release"]) == ("main.tf", "3.105.0")


def test_a_fix_avoids_what_the_notice_names_though_the_catalog_has_not_heard_of_it(ask, project):
    project(azurerm("3.117.1"))
    assert ask("affected", "2023-09-02-preview 2024-05-01")[0]["hits"][0]["fix"]["release"] not in (
        None,
        "4.0.0",
    )


@pytest.mark.parametrize(
    ("files", "answer", "code"),
    [
        (azurerm("4.0.0"), "no", 0),
        (azurerm(None), "cannot tell", 3),
        (azurerm(None, "azurerm_resource_group"), "no", 0),
        ({"main.tf": 'module "far" {\n  source = "example/far/azurerm"\n}'}, "cannot tell", 3),
    ],
)
def test_no_is_firm_or_it_cannot_tell(ask, project, files, answer, code):
    project(files)
    document, exit_code = ask("affected", NOTICE)
    assert (document["answer"], exit_code, bool(document["unresolved"])) == (
        answer,
        code,
        code == 3,
    )


def test_type_tells_apart_services_that_share_a_version(ask, project):
    project({"main.bicep": cluster()})
    assert (
        ask("affected", RETIRED, "--type", "Microsoft.ContainerService/fleets")[0]["answer"] == "no"
    )
    assert ask("affected", RETIRED, "--type", "microsoft.containerservice")[0]["answer"] == "yes"


def test_with_a_config_it_answers_for_every_team(ask, project, tmp_path, bundled_database):
    teams = "".join(
        f'[[teams]]\nname = "{name}"\npaths = ["{name}"]\n' for name in ("old", "new", "lost")
    )
    project(
        {"aztrack.toml": teams, "old/main.bicep": cluster(), "new/main.bicep": cluster(CURRENT)}
    )
    document, _ = ask("affected", RETIRED, "--config", "aztrack.toml")
    assert [hit["team"] for hit in document["hits"]] == ["old"]
    assert "lost's code could not be read" in document["unresolved"][0]["reason"]


def event(caller, version, operation):
    resource = f"/subscriptions/0/resourceGroups/rg/providers/{AKS.lower()}/aks"
    request = {
        "uri": f"https://management.example.com{resource}?api-version={version}",
        "clientIpAddress": "203.0.113.9",
    }
    return {
        "caller": caller,
        "httpRequest": request,
        "operationId": operation,
        "claims": {"appid": "42"},
    }


def test_the_activity_log_names_the_callers_of_a_retiring_version(ask, aztrack, project):
    log = [
        event("deploy", RETIRED, "a"),
        event("deploy", RETIRED, "a"),
        event("ci", CURRENT, "b"),
        {"httpRequest": None},
    ]
    project({"log.json": json.dumps(log).encode("utf-16")})
    [caller] = ask("affected", "log.json")[0]["callers"]
    assert (caller["caller"], caller["arm_type"], caller["calls"], caller["retires_on"]) == (
        "deploy",
        AKS,
        1,
        "2023-09-01",
    )
    assert (
        f"ci  application 42\n  1 call to {AKS}@{CURRENT}"
        in aztrack("affected", CURRENT, "--activity-log", "log.json").stdout
    )


def test_a_log_that_records_no_versions_cannot_tell(ask):
    assert ask("affected", '[{"caller": "deploy"}]')[0]["answer"] == "cannot tell"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["Something retires on 2026-01-01."], "names no retiring API version"),
        (["All versions before 2026-02-01"], "Name it with --type"),
        ([RETIRED, "--type", "Microsoft.KeyVaul"], "Did you mean"),
        (['[{"caller": 3}]'], "not the JSON of"),
        (['{"properties": {"communication": "cut sh'], "or of Service Health"),
        (["notice-2026-01-05.eml"], "there is no such file"),
    ],
)
def test_what_cannot_be_understood_is_refused(aztrack, arguments, message):
    result = aztrack("affected", *arguments)
    assert (result.exit_code, message in result.stderr) == (2, True)


def test_a_binary_file_is_refused_with_what_to_do(aztrack, project):
    project({"notice.msg": b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"})
    result = aztrack("affected", "notice.msg")
    assert (result.exit_code, "Save it as .eml" in result.stderr) == (2, True)


def test_an_attachment_that_was_not_read_prevents_a_no(ask, project):
    message = mail(NOTICE)
    message.add_attachment(b"%PDF-1.7", "application", "pdf", filename="versions.pdf")
    project({"main.bicep": cluster(CURRENT), "notice.eml": bytes(message)})
    document, code = ask("affected", "notice.eml")
    assert (code, "The attachment versions.pdf was not read" in str(document["notes"])) == (3, True)


def test_a_log_with_a_service_health_event_in_it_is_still_a_log(ask):
    log = [health_event(f"AKS retires {CURRENT}."), event("deploy", RETIRED, "a")]
    assert [c["api_version"] for c in ask("affected", json.dumps(log))[0]["callers"]] == [RETIRED]


def test_a_logged_call_that_the_notice_may_mean_cannot_tell(ask, project):
    project({"log.json": json.dumps([event("ci", CURRENT, "a")])})
    notice = "All AKS versions except 2024-05-01 retire."
    document, code = ask("affected", notice, "--activity-log", "log.json")
    assert (code, document["unresolved"][0]["file"]) == (3, "activity log")


def test_the_text_ends_with_what_was_read(aztrack, project):
    project({"main.bicep": cluster(CURRENT)})
    assert aztrack("affected", RETIRED).stdout.endswith(
        "\nCoverage: read 1 file, with 1 declaration in 1 root. Nothing is unresolved.\n"
    )

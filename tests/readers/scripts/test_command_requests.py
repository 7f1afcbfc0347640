"""The requests of az rest, az resource, curl and the like."""

import json

import pytest

from tracker.model.named_calls import UNKNOWN_TYPE
from tracker.readers.rest.requests import UNKNOWN_VERSION

SITE = "/subscriptions/$S/resourceGroups/g/providers/Microsoft.Web/sites/shop"
BASE = f"https://management.azure.com{SITE}"
URL = f"{BASE}?api-version=2022-03-01"
BODY = """'{"properties": {"httpsOnly": true, "count": '$N'}}'"""


@pytest.fixture
def read(read_files):
    def run(script):
        usages, unresolved, _ = read_files({"run.sh": script})
        return [usage for usage in usages if usage.tool == "rest"], unresolved

    return run


@pytest.mark.parametrize(
    "script",
    [
        f'az rest --url "{URL}"',
        f"az rest --uri={SITE}\\?api-version=2022-03-01 -m GET",
        f"az rest -u {SITE} --url-parameters a=b api-version=2022-03-01",
        f"""az rest -u {SITE} --uri-parameters '{{"api-version": "2022-03-01"}}'""",
        f"az resource show --ids {SITE} --api-version 2022-03-01",
        "az resource show -n a --resource-type Microsoft.Web/sites --api-version 2022-03-01",
        "az resource show --namespace Microsoft.Web --resource-type sites --api-version 2022-03-01",
        f'curl -sS -H "Authorization: Bearer $T" "{URL}" | jq .',
        f'curl -G --data-urlencode api-version=2022-03-01 --url "{BASE}"',
        f'wget -qO- "{URL}"',
        f"""retry "az rest --url '{URL}'" """,
        f'armclient get "{SITE}?api-version=2022-03-01"',
        f'V=2022-03-01\nget() {{ curl "$1?api-version=$V"; }}\nget "{BASE}"',
    ],
)
def test_a_read_is_one_reference(read, script):
    [usage], unresolved = read(script)
    assert (usage.arm_type, usage.api_version) == ("Microsoft.Web/sites", "2022-03-01")
    assert (usage.reference, unresolved) == (True, [])
    [span] = usage.version_origin.spans
    assert script.split("\n")[span.line - 1][span.column - 1 : span.end_column - 1] == "2022-03-01"


@pytest.mark.parametrize(
    "script",
    [
        f'az rest -m put -u "{URL}" -b {BODY}',
        f'curl -sXPATCH "{URL}" -d {BODY}',
        f'wget --method=PUT --body-data={BODY} "{URL}"',
        f'B=$(cat <<EOF\n{{"properties": {{"httpsOnly": true}}}}\nEOF\n)\ncurl -X PUT "{URL}" -d "$B"',
        f"""az resource create --id {SITE} --api-version 2022-03-01 -p '{{"httpsOnly": true}}'""",
    ],
)
def test_a_body_gives_settings(read, script):
    [usage], _ = read(script)
    settings = {setting.path: setting.values for setting in usage.settings}
    assert (usage.reference, settings["properties.httpsOnly"]) == (False, (True,))


def test_the_body_of_an_action_is_no_resource(read):
    [usage], _ = read(f'az rest -m post -u "{BASE}/restart?api-version=2022-03-01" -b {BODY}')
    assert (usage.reference, usage.settings) == (True, ())


def test_a_child_is_named_with_its_parent(read):
    [usage], _ = read(
        "az resource show --namespace Microsoft.Web --parent sites/$N --resource-type config "
        "--api-version 2022-03-01"
    )
    assert usage.arm_type == "Microsoft.Web/sites/config"


def test_a_request_is_shown_where_its_url_is_whole(read):
    script = f'B="{BASE}"\nU="$B?api-version=2022-03-01"\nU="$U&a=b"\ncurl "$U"\ncurl "$U"\n'
    [usage], unresolved = read(script)
    assert (usage.location.line, unresolved) == (2, [])


@pytest.mark.parametrize(
    "script",
    [
        f'export U="{URL}"',
        f'from_another_file "{URL}"',
        f'python3 - <<EOF\nimport requests\nrequests.get("{URL}")\nEOF',
        f"""send_batch '{{"requests": [{{"url": "{URL}"}}]}}'""",
    ],
)
def test_a_url_that_is_handed_on_is_a_call(read, script):
    [usage], _ = read(script)
    assert (usage.api_version, usage.reference) == ("2022-03-01", False)


@pytest.mark.parametrize(
    "script",
    [
        f'echo "{URL}"',
        f'# curl "{URL}"',
        f'cat <<EOF\nTry: curl "{URL}"\nEOF',
        f'curl -e "{URL}" https://example.org',
        f'az role assignment create --scope "{SITE}"',
        "az rest -u https://graph.microsoft.com/v1.0/me",
        'az rest -u "$U?api-version=2020-12-01" --resource https://dev.azuresynapse.net',
        "az apim api create --api-version 2022-03-01",
    ],
)
def test_no_request_to_arm(read, script):
    assert read(script) == ([], [])


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ('az rest -u "$ID?api-version=2022-03-01"', UNKNOWN_TYPE),
        ("az resource show --ids $ID --api-version 2022-03-01", UNKNOWN_TYPE),
        ('az rest -u "$URL"', UNKNOWN_VERSION),
        (f'curl "{BASE}?api-version=$V"', UNKNOWN_VERSION),
    ],
)
def test_an_unknown_part_is_unresolved(read, script, reason):
    usages, [place] = read(script)
    assert (usages, place.reason) == ([], reason)


@pytest.mark.parametrize(("version", "exit_code"), [("2023-07-01", 3), ("2026-02-01", 0)])
def test_an_unknown_type_prevents_a_no_at_a_retiring_version(aztrack, tmp_path, version, exit_code):
    (tmp_path / "run.sh").write_text(f'az rest -u "$ID?api-version={version}"\n')
    (tmp_path / "group.sh").write_text("az rest -u /tenants?api-version=2022-12-01\n")
    notice = "Key Vault API versions before 2026-02-01"
    result = aztrack("affected", notice, tmp_path, "--as-of", "2026-12-25")
    assert result.exit_code == exit_code, result.output


@pytest.mark.parametrize(
    ("path", "arm_type"),
    [
        ("Microsoft.Storage/storageAccounts/a/listKeys", "Microsoft.Storage/storageAccounts"),
        ("Microsoft.Storage/storageAccounts", "Microsoft.Storage/storageAccounts"),
        ("Microsoft.Storage/checkNameAvailability", "Microsoft.Storage/checkNameAvailability"),
    ],
)
def test_an_action_is_not_called_an_unknown_type(aztrack, tmp_path, path, arm_type):
    url = f"/subscriptions/s/providers/{path}?api-version=2023-05-01"
    (tmp_path / "run.sh").write_text(f"az rest -m post -u '{url}'\n")
    result = aztrack("inventory", tmp_path, "--format", "json")
    inventory = json.loads(result.stdout)["usages"]
    assert [each["resource"] for each in inventory if each["tool"] == "rest"] == [arm_type]
    assert "not in the catalog" not in result.stdout


@pytest.mark.parametrize(
    ("url", "reasons"),
    [
        ("$HOST/applications/$ID", []),
        ("$HOST/$REST", [UNKNOWN_VERSION]),
        ("$ID/listKeys$QUERY", [UNKNOWN_VERSION]),
        ("$HOST/subscriptions/$S/resourceGroups/$G", [UNKNOWN_VERSION]),
    ],
)
def test_a_name_at_the_end_of_an_unknown_hosts_path_hides_no_version(read, url, reasons):
    usages, unresolved = read(f'az rest --url "{url}"')
    assert (usages, [place.reason for place in unresolved]) == ([], reasons)

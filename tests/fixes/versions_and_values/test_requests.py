"""The edits to the API version of a request."""

import json
import stat

import pytest

from tests.helpers.small_templates import arm

OLD, NEW = "2023-07-01", "2026-02-01"
GROUP = "https://management.azure.com/subscriptions/s/resourceGroups/g/providers"
VAULT = f"{GROUP}/Microsoft.KeyVault/vaults/kv"
CALL = f'az rest --url "{VAULT}?api-version={OLD}"'
SHARED = f'API={OLD}\naz rest --url "{VAULT}?api-version=$API"\n'
FLOW = {"uri": f"[concat('{VAULT}', parameters('a'), '?api-version={OLD}')]"}
CODE = {
    "a.sh": f"{CALL}\n",
    "shared.sh": SHARED + f'az rest \\\n  --url "{VAULT}/secrets/a?api-version=${{API}}"\n',
    "option.sh": f"az resource show --resource-type Microsoft.KeyVault/vaults --api-version {OLD}",
    "a.ps1": f"$api = '{OLD}'\nInvoke-AzRestMethod -Uri \"{VAULT}?api-version=$api\"\n",
    "a.py": f'import requests\nAPI = "{OLD}"\nrequests.get(f"{VAULT}?api-version={{API}}")\n',
    "a.ts": f'const api: string = "{OLD}";\nfetch(`{VAULT}?api-version=${{api}}`);\n',
    "a.http": f"@api = {OLD}\n\nGET {VAULT}?api-version={{{{api}}}}\n",
    "Dockerfile": f"FROM alpine\nRUN {CALL}\n",
    "Makefile": f'API := {OLD}\nall:\n\taz rest --url "{VAULT}?api-version=$(API)"\n',
    ".github/workflows/a.yml": f"on: push\nenv:\n  API: {OLD}\njobs:\n  a:\n    runs-on: ubuntu-latest\n"
    f'    steps:\n      - run: az rest --url "{VAULT}?api-version=${{{{ env.API }}}}"\n',
    "main.tf": f'variable "api" {{\n  default = "{OLD}"\n}}\ndata "http" "a" {{\n'
    f'  url = "{VAULT}?api-version=${{var.api}}"\n}}\n',
    "main.json": arm(
        {"type": "Microsoft.Logic/workflows", "apiVersion": "2019-05-01", "properties": FLOW}
    ),
}


@pytest.mark.parametrize("name", CODE)
def test_a_literal_version_is_an_unsafe_edit(fixed, name):
    files = {name: CODE[name]}
    held = fixed(files)
    assert (held.unchanged, held.safeties) == (True, ["unsafe"])
    assert f"may differ in {NEW}" in held.summaries
    assert "also used" not in held.summaries
    result = fixed(files, "--unsafe")
    assert (result[name], result.result.exit_code) == (CODE[name].replace(OLD, NEW), 0)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_script_keeps_its_encoding_its_line_ends_and_its_mode(aztrack, tmp_path, encoding):
    text = f"# für später\r\n{CALL}"
    script = tmp_path / "code" / "a.sh"
    script.parent.mkdir()
    script.write_bytes(text.encode(encoding))
    script.chmod(0o750)
    assert aztrack("fix", "--unsafe", "--as-of", "2026-12-25", cwd=script.parent).exit_code == 0
    assert script.read_bytes() == text.replace(OLD, NEW).encode(encoding)
    assert stat.S_IMODE(script.stat().st_mode) == 0o750


def test_a_constant_stays_if_the_version_does_not_suit_all(fixed):
    other = f'az rest --url "{GROUP}/Microsoft.Resources/tags/default?api-version=$API"\n'
    result = fixed({"a.sh": SHARED + other}, "--unsafe")
    assert (result.unchanged, result.safeties) == (True, ["manual"])
    assert "Microsoft.Resources/tags, which that does not suit" in result.summaries


@pytest.mark.parametrize(
    "other",
    [
        'curl "https://a.search.windows.net/indexes?api-version=$API"\n',
        'QUERY="api-version=$API"\ncurl "$SEARCH/indexes?$QUERY"\n',
        'az resource show --ids "$1" --api-version "$API"\n',
    ],
)
def test_a_constant_that_may_serve_a_data_plane_is_left_to_a_person(fixed, other):
    result = fixed({"a.sh": SHARED + other}, "--unsafe")
    assert (result.unchanged, result.safeties) == (True, ["manual"])
    assert f"a.sh:{2 + other.count(chr(10))}, which may be to a data plane" in result.summaries


def test_any_other_use_of_a_constant_is_named(fixed):
    result = fixed({"a.sh": SHARED + '# $API\n./other.sh "$API"\n'}, "--unsafe")
    assert result["a.sh"].startswith(f"API={NEW}\n")
    assert "API is also used at a.sh:4, which was not checked" in result.summaries


def test_a_version_that_is_put_together_is_manual(fixed):
    code = f'YEAR=2023\naz rest --url "{VAULT}?api-version=$YEAR-07-01"\n'
    result = fixed({"a.sh": code}, "--unsafe")
    assert (result.unchanged, result.safeties) == (True, ["manual"])


def test_a_local_that_azapi_shares_with_a_request_stays(fixed):
    code = f"""locals {{
  api = "{OLD}"
}}
data "azapi_resource" "a" {{
  type = "Microsoft.Resources/tags@${{local.api}}"
}}
data "http" "a" {{
  url = "{VAULT}?api-version=${{local.api}}"
}}
"""
    assert f'api = "{OLD}"' in fixed({"main.tf": code}, "--unsafe")["main.tf"]


def test_a_loaded_script_is_edited_for_its_template(fixed):
    template = """resource run 'Microsoft.Resources/deploymentScripts@2023-08-01' = {
  kind: 'AzureCLI'
  properties: { scriptContent: loadTextContent('ci/a.sh') }
}
"""
    files = {"main.bicep": template, "ci/a.sh": CALL, "ci/b.sh": CALL}
    result = fixed(files, "--unsafe", "--format", "json")
    assert result["ci/a.sh"] == result["ci/b.sh"] == CALL.replace(OLD, NEW)
    assert {task["status"] for task in json.loads(result.result.stdout)["tasks"]} == {"done"}


def test_a_versioned_import_is_manual(fixed):
    code = "from azure.mgmt.keyvault.v2023_07_01 import KeyVaultManagementClient\n"
    result = fixed({"a.py": code}, "--unsafe")
    assert (result.unchanged, result.safeties) == (True, ["manual"])

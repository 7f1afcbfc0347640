"""A URL in Terraform that holds the id of a declared resource."""

import json

import pytest

from tests.helpers.upstreams import write_files
from tracker.model.named_calls import UNKNOWN_TYPE

VAULTS = "Microsoft.KeyVault/vaults"
HOST = "https://management.azure.com"
DECLARED = f"""
data "azurerm_key_vault" "a" {{}}
data "azurerm_key_vault_secret" "a" {{}}
data "azurerm_client_config" "a" {{}}
data "azapi_resource" "a" {{
  type = "{VAULTS}@2026-02-01"
}}
"""
ID = "${data.azurerm_key_vault.a.id}"


@pytest.fixture
def inventory(aztrack, tmp_path):
    def run(command):
        provisioner = f'provisioner "local-exec" {{\n command = {command}\n}}'
        script = f'resource "null_resource" "a" {{\n{provisioner}\n}}'
        folder = write_files(tmp_path / "code", {"main.tf": script + DECLARED})
        printed = aztrack("inventory", "--format", "json", cwd=folder).stdout
        assert "Terraform.azurerm" not in printed
        document = json.loads(printed)
        requests = [each["resource"] for each in document["usages"] if each["tool"] == "rest"]
        return requests, [place["reason"] for place in document["unresolved"]]

    return run


@pytest.mark.parametrize(
    ("command", "arm_type"),
    [
        (f'"az rest --url {HOST}{ID}?api-version=2023-07-01"', VAULTS),
        (f"\"az rest --url '{ID}/keys/a?api-version=2023-07-01'\"", f"{VAULTS}/keys"),
        (f'"curl ${{var.host}}{ID}?api-version=${{var.a ? "2023-07-01" : "2023-07-01"}}"', VAULTS),
        (f'"az resource show --ids {ID} --api-version 2023-07-01"', VAULTS),
        (f'format("curl {HOST}%s?api-version=2023-07-01", data.azurerm_key_vault.a.id)', VAULTS),
        (f'"curl {HOST}${{data.azapi_resource.a.id}}?api-version=2023-07-01"', VAULTS),
        (
            f'"curl {HOST}/subscriptions/s/resourceGroups/g/providers/Microsoft.Web/sites/'
            '${data.azurerm_key_vault.a.name}?api-version=2023-01-01"',
            "Microsoft.Web/sites",
        ),
    ],
)
def test_the_resource_gives_the_type(inventory, command, arm_type):
    assert inventory(command) == ([arm_type], [])


def test_the_id_of_a_secret_is_a_data_planes_url(inventory):
    assert inventory('"curl ${data.azurerm_key_vault_secret.a.id}?api-version=7.4"') == ([], [])


def test_a_resource_without_a_type_leaves_the_request_unresolved(inventory):
    command = f'"curl {HOST}${{data.azurerm_client_config.a.id}}?api-version=2023-07-01"'
    assert inventory(command) == ([], [f"{UNKNOWN_TYPE}: 2023-07-01"])

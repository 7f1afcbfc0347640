import json

import pytest

from tests.helpers.upstreams import write_files
from tests.helpers.world import argument, only, press
from tracker.model.retirements import Condition

VAULT = "Microsoft.KeyVault/vaults@2023-07-01"
LOCK = 'provider "registry.terraform.io/hashicorp/azurerm" {\n version = "4.57.0"\n}\n'
PULUMI = {
    "Pulumi.yaml": "name: shop\nruntime: nodejs\n",
    "package.json": '{"dependencies": {"@pulumi/azure-native": "2.90.0"}}',
    "index.ts": (
        'import * as keyvault from "@pulumi/azure-native/keyvault/v20230701";\n'
        'new keyvault.Vault("v", { properties: { tenantId: "t" } });'
    ),
}


def bicep(body, existing=""):
    vault = f"resource v '{VAULT}' {existing} = {{\n name: 'v'\n {body}\n}}"
    return {"main.bicep": f"param given object\n{vault}\noutput uri string = v.properties.vaultUri"}


def terraform(block, body=""):
    return {"main.tf": f'{block} "v" {{\n name = "v"\n {body}\n}}', ".terraform.lock.hcl": LOCK}


AZAPI = f'type = "{VAULT}"\n body = {{ properties = {{ tenantId = "t" }} }}'


@pytest.mark.parametrize(
    ("files", "name"),
    [
        (bicep("properties: { tenantId: 't' }"), "properties.enableRbacAuthorization"),
        (terraform('resource "azapi_resource"', AZAPI), "properties.enableRbacAuthorization"),
        (PULUMI, "enableRbacAuthorization"),
        (bicep("properties: { enableRbacAuthorization: false }"), None),
        (bicep("properties: { enableRbacAuthorization: true }"), None),
        (bicep("properties: given"), "properties.enableRbacAuthorization"),
        (bicep("", "existing"), None),
        (terraform('resource "azapi_update_resource"', AZAPI), None),
        (terraform('resource "azurerm_key_vault"'), None),
        (terraform('data "azurerm_key_vault"'), None),
    ],
)
def test_key_vaults_caveat_is_for_a_new_vault_that_leaves_it_to_azure(
    aztrack, tmp_path, files, name
):
    folder = write_files(tmp_path / "code", files)
    result = aztrack("check", folder, "--as-of", "2026-12-01", "--format", "json")
    [finding] = [f for f in json.loads(result.stdout)["findings"] if f["rule"] == "api-retiring"]
    summary = finding["fix"]["summary"]
    assert f"set {name} to false" in summary if name else "RBAC" not in summary


@pytest.mark.parametrize(("mode", "shown"), [("hot", True), ("cold", False)])
def test_a_caveat_names_the_argument_where_its_condition_holds(world, mode, shown):
    when = (Condition("properties.mode", values=("hot",)),)
    world.retire("2020-01-01", "2025-06-01", caveat="Mind {properties.mode}.", caveat_when=when)
    heat = argument("heat", "properties.mode")
    world.azurerm({"3.0.0": press("2020-01-01", heat), "4.0.0": press("2021-01-01", heat)})
    fix = only(world.terraform("3.0.0", f'heat = "{mode}"'), "api-retiring").fix
    assert fix.summary.endswith("Mind heat.") == shown

"""Versions that are given to management SDKs."""

import pytest

SITE = '"GROUP/providers/Microsoft.Web/sites/shop"'
GO = 'package a\nimport "github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/{}"\nfunc f() {{ {} }}\n'


@pytest.mark.parametrize(
    "line",
    [
        "from azure.mgmt.keyvault.v2023_07_01 import KeyVaultManagementClient",
        "from azure.mgmt.keyvault.v2023_07_01.models import Sku, Vault",
        "from azure.mgmt.keyvault import v2023_07_01",
        "import azure.mgmt.keyvault.v2023_07_01.aio",
    ],
)
def test_a_versioned_import(read, line):
    found = read("a.py", line)
    [usage] = [usage for usage in found.usages if usage.api_version]
    assert (usage.tool, usage.api_version) == ("azure-sdk-for-python", "2023-07-01")
    assert usage.arm_type == "Microsoft.KeyVault/vaults"
    assert found.written(usage.version_origin) == [(1, "v2023_07_01")]


@pytest.mark.parametrize(
    ("name", "tool", "arm_type", "code"),
    [
        (
            "a.py",
            "python",
            "Microsoft.KeyVault/vaults",
            "from azure.mgmt.keyvault import KeyVaultManagementClient as C\n"
            'C(credential, subscription, api_version="2021-04-01")',
        ),
        (
            "a.py",
            "python",
            "Microsoft.KeyVault/vaults",
            "from azure.mgmt.keyvault import KeyVaultManagementClient\n"
            'self.client_of(KeyVaultManagementClient, api_version="2021-04-01")',
        ),
        ("a.py", "python", "Microsoft.Web/sites", f'c.resources.get_by_id({SITE}, "2021-04-01")'),
        (
            "a.py",
            "python",
            "Microsoft.Web/sites",
            f'c.resources.begin_delete_by_id(resource_id={SITE}, api_version="2021-04-01")',
        ),
        (
            "a.py",
            "python",
            "Microsoft.Sql/servers/databases",
            "import azure.mgmt.resource\n"
            'c.resources.get(g, "Microsoft.Sql", f"servers/{s}", "databases", n, "2021-04-01")',
        ),
        (
            "a.ts",
            "js",
            "Microsoft.KeyVault/vaults",
            'import { KeyVaultManagementClient } from "@azure/arm-keyvault";\n'
            'new KeyVaultManagementClient(credential, id, { apiVersion: "2021-04-01" });',
        ),
        (
            "a.js",
            "js",
            "Microsoft.KeyVault/vaults",
            'const { KeyVaultManagementClient: C } = require("@azure/arm-keyvault");\n'
            'const apiVersion = "2021-04-01"; new C(credential, id, { apiVersion });',
        ),
        (
            "a.py",
            "python",
            "Microsoft.Authorization",
            'from azure.mgmt.resource import PolicyClient\nPolicyClient(c, s, api_version="2021-04-01")',
        ),
        (
            "a.py",
            "python",
            "Microsoft.KeyVault/managedHSMs",
            "import azure.mgmt.keyvault as kv\n"
            'kv.KeyVaultManagementClient(c, s, api_version="2021-04-01").managed_hsms.get(g, n)',
        ),
        ("a.ts", "js", "Microsoft.Web/sites", f'c.resources.getById({SITE}, "2021-04-01")'),
        (
            "a.cs",
            "net",
            "Microsoft.Web/sites",
            'options.SetApiVersion(new ResourceType("Microsoft.Web/sites"), "2021-04-01");',
        ),
        (
            "a.go",
            "go",
            "Microsoft.KeyVault/vaults",
            GO.format(
                "keyvault/armkeyvault/v2",
                'o := arm.ClientOptions{ClientOptions: policy.ClientOptions{APIVersion: "2021-04-01"}}'
                "; armkeyvault.NewVaultsClient(id, credential, &o)",
            ),
        ),
        (
            "a.go",
            "go",
            "Microsoft.Web/sites",
            GO.format("resources/armresources", f'c.GetByID(ctx, {SITE}, "2021-04-01", nil)'),
        ),
    ],
)
def test_a_version_that_a_client_is_given(read, name, tool, arm_type, code):
    found = read(name, code)
    [usage] = [usage for usage in found.usages if usage.api_version]
    assert (usage.tool, usage.api_version) == (f"azure-sdk-for-{tool}", "2021-04-01")
    assert usage.arm_type == arm_type
    assert [text for _, text in found.written(usage.version_origin)] == ["2021-04-01"]
    assert not [detail for _, detail in found.unresolved if "2021" in detail]


def test_an_unknown_id_or_version_is_unresolved(read):
    found = read(
        "a.py",
        f"""
        client.resources.get_by_id(resource.id, "2021-04-01")
        client.resources.get_by_id({SITE}, latest)
        """,
    )
    assert found.unresolved == [(1, "2021-04-01"), (2, "Microsoft.Web/sites")]


def test_data_plane_clients_and_models_are_not_arm(read):
    found = read(
        "a.py",
        """
        from azure.mgmt.web import WebSiteManagementClient
        from azure.storage.blob import BlobServiceClient
        from openai import AzureOpenAI
        API_VERSION = "2024-02-01"
        AzureOpenAI(api_version=API_VERSION)
        BlobServiceClient(url, api_version="2023-11-03")
        WebSiteManagementClient(credential, subscription)
        """,
    )
    assert (found.calls, found.unresolved) == ([], [])

"""Code for `fix` to edit, and ways to look at what it did."""

from pathlib import Path

DAY = "2026-12-25"
ROUTES = """\
resource "azurerm_route_table" "main" {
  name                          = "routes"
  location                      = "westeurope"
  resource_group_name           = "network"
  disable_bgp_route_propagation = true # Agreed.
}
"""
"""In azurerm 3.62.1 it needs a safe edit to work on 4.x, after which it no longer works on 3.62.1."""
GONE = 'resource "azurerm_sql_server" "old" {\n  name = "old"\n}\n'
"""azurerm 4 lacks it, and its state must be moved by hand."""
VAULT = """\
resource vault 'Microsoft.KeyVault/vaults@2023-07-01' = {
  name: 'secrets'
  location: 'westeurope'
  properties: {
    tenantId: tenant().tenantId
    sku: {
      family: 'A'
      name: 'standard'
    }
    accessPolicies: []
  }
}
"""


def requires(constraint="3.62.1"):
    return f"""\
terraform {{
  required_providers {{
    azurerm = {{
      source  = "hashicorp/azurerm"
      version = "{constraint}"
    }}
  }}
}}
"""


def lock(release="3.62.1", registry="registry.terraform.io"):
    return f'provider "{registry}/hashicorp/azurerm" {{\n  version = "{release}"\n}}\n'


def calls(source, name="shared"):
    return f'module "{name}" {{\n  source = "{source}"\n}}\n'


def on_disk(folder=Path()):
    return {str(f.relative_to(folder)): f.read_bytes() for f in folder.rglob("*") if f.is_file()}


def statuses(result):
    return {each.task.root: each.status for each in result.tasks}


def reasons(result, root):
    return " ".join(
        text for each in result.tasks if each.task.root == root for text in each.reasons
    )

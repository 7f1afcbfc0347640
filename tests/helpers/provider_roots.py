"""Terraform roots whose azurerm release is judged from the bundled catalog."""

DAY = "2026-12-25"
"""On this day Key Vault's old API versions are retiring, and azurerm 4.81.0 is the first off them."""
LOCK = ".terraform.lock.hcl"
VAULT = 'data "azurerm_key_vault" "main" {\n  name = "kv"\n  resource_group_name = "rg"\n}\n'
GROUP = 'resource "azurerm_resource_group" "main" {\n  name = "rg"\n  location = "uksouth"\n}\n'
ROUTES = """resource "azurerm_route_table" "main" {
  name                          = "routes"
  location                      = "uksouth"
  resource_group_name           = "rg"
  disable_bgp_route_propagation = true
}
"""
"""azurerm 4 refuses it."""


def requires(constraint, tool="azurerm"):
    """The constraint is on line 5."""
    owner = "Azure" if tool == "azapi" else "hashicorp"
    return (
        f"terraform {{\n  required_providers {{\n    {tool} = {{\n"
        f'      source  = "{owner}/{tool}"\n      version = "{constraint}"\n    }}\n  }}\n}}\n'
    )


def lock(release):
    return f'provider "registry.terraform.io/hashicorp/azurerm" {{\n  version = "{release}"\n}}\n'

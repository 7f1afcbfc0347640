"""Ids in place of names, with the bundled catalog."""

import re

import pytest

ZONES = """
variable "x" {}
variable "zone" { type = object({ id = string, name = string }) }

resource "azurerm_private_dns_zone" "one" {
  name                = "one.example"
  resource_group_name = "rg"
}

resource "azurerm_private_dns_zone" "many" {
  for_each            = var.x
  name                = each.key
  resource_group_name = "rg"
}

data "azurerm_private_dns_zone" "read" {
  name                = "read.example"
  resource_group_name = "rg"
}
"""
ONE = "azurerm_private_dns_zone.one"
BUILT = (
    '"/subscriptions/${data.azurerm_client_config.current.subscription_id}/resourceGroups/rg'
    '/providers/Microsoft.Network/privateDnsZones/${var.x}"'
)


def record(name, group='"rg"', meta="", label="a"):
    return f"""
resource "azurerm_private_dns_a_record" "{label}" {{
  {meta}
  name                = "a"
  zone_name           = {name}
  resource_group_name = {group}
  ttl                 = 60
  records             = []
}}
"""


def value_of(argument, text):
    return re.search(rf"{argument} += (.*)", text)[1]


@pytest.mark.parametrize(
    ("name", "group", "written", "safety"),
    [
        (f"{ONE}.name", '"rg"', f"{ONE}.id", "safe"),
        (f"{ONE}.name", f"{ONE}.resource_group_name", f"{ONE}.id", "safe"),
        (f"{ONE}.name", '"other"', f"{ONE}.id", "unsafe"),
        (
            'azurerm_private_dns_zone.many["a"].name',
            '"rg"',
            'azurerm_private_dns_zone.many["a"].id',
            "safe",
        ),
        (
            "data.azurerm_private_dns_zone.read.name",
            '"rg"',
            "data.azurerm_private_dns_zone.read.id",
            "safe",
        ),
        ('"one.example"', '"rg"', f"{ONE}.id", "unsafe"),
        (
            f"try({ONE}.name, var.zone.name, null)",
            '"rg"',
            f"try({ONE}.id, var.zone.id, null)",
            "unsafe",
        ),
        ("var.x", '"rg"', BUILT, "unsafe"),
        (f"var.x == 1 ? {ONE}.name : var.x", '"rg"', f"var.x == 1 ? {ONE}.id : {BUILT}", "unsafe"),
    ],
)
def test_a_name_and_a_resource_group_become_an_id(upgrade, name, group, written, safety):
    result = upgrade({"main.tf": record(name, group), "zones.tf": ZONES})

    assert value_of("private_dns_zone_id", result.text) == written
    assert "resource_group_name" not in result.text
    assert result.safeties == [safety]


def test_each_value_stands_for_the_resource_that_is_looped_over(upgrade):
    code = record("each.value.name", meta="for_each = azurerm_private_dns_zone.many")

    result = upgrade({"main.tf": code, "zones.tf": ZONES})

    assert value_of("private_dns_zone_id", result.text) == "each.value.id"


def test_the_subscription_is_read_once_for_each_provider(upgrade):
    files = {
        "main.tf": 'variable "x" {}' + record("var.x") + record("var.x", label="b"),
        "hub.tf": record("var.x", meta="provider = azurerm.hub", label="c"),
    }

    result = upgrade(files)

    assert result.text.count('data "azurerm_client_config" "current" {}') == 1
    assert 'data "azurerm_client_config" "hub" {\n  provider = azurerm.hub\n}' in result.text
    assert "data.azurerm_client_config.hub.subscription_id" in result.files["hub.tf"]


def test_a_name_alone_gives_no_id(upgrade):
    code = 'resource "azurerm_storage_queue" "a" {\n  name = "abc"\n  storage_account_name = "abc"\n}\n'

    result = upgrade(code)

    assert (result.text, result.safeties) == (code, ["manual"])


def test_an_inner_name_is_added_to_the_id_of_its_parent(upgrade):
    result = upgrade("""
        data "azurerm_storage_account" "a" {
          name                = "abc"
          resource_group_name = "rg"
        }

        resource "azurerm_storage_blob" "a" {
          name                   = "a"
          type                   = "Block"
          storage_account_name   = data.azurerm_storage_account.a.name
          storage_container_name = "$web"
        }
    """)

    assert value_of("storage_container_id", result.text) == (
        '"${data.azurerm_storage_account.a.id}/blobServices/default/containers/$web"'
    )


@pytest.mark.parametrize(
    ("version", "attribute"),
    [("null", "versionless_id"), ("data.azurerm_key_vault_key.a.version", "id")],
)
def test_a_key_keeps_rotating_only_if_it_had_no_version(upgrade, version, attribute):
    result = upgrade(f"""
        variable "x" {{}}

        data "azurerm_key_vault_key" "a" {{
          name         = "a"
          key_vault_id = var.x
        }}

        resource "azurerm_storage_account_customer_managed_key" "a" {{
          storage_account_id = var.x
          key_vault_id       = var.x
          key_name           = data.azurerm_key_vault_key.a.name
          key_version        = {version}
        }}
    """)

    assert value_of("key_vault_key_id", result.text) == f"data.azurerm_key_vault_key.a.{attribute}"
    assert result.safeties == ["safe"]


@pytest.mark.parametrize(
    ("name", "written"),
    [("local.name", "data.azurerm_storage_account.a.id"), ("module.m.title", "module.m.key")],
)
def test_a_name_is_followed_through_a_local_value_or_an_output(upgrade, name, written):
    account = (
        'data "azurerm_storage_account" "a" {\n  name = "abc"\n  resource_group_name = "rg"\n}'
    )
    files = {
        "main.tf": f"""
            module "m" {{ source = "./m" }}
            locals {{ name = data.azurerm_storage_account.a.name }}
            resource "azurerm_storage_queue" "a" {{
              name                 = "abc"
              storage_account_name = {name}
            }}
        """,
        "account.tf": account,
        "m/account.tf": account,
        "m/outputs.tf": """
            output "title" { value = data.azurerm_storage_account.a.name }
            output "key" { value = data.azurerm_storage_account.a.id }
        """,
    }

    result = upgrade(files)

    assert (value_of("storage_account_id", result.text), result.safeties) == (written, ["safe"])

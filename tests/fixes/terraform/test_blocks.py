"""Rewriting blocks, with the bundled catalog."""

from textwrap import dedent, indent

import pytest

SUBNET = """resource "azurerm_subnet" "a" {
  name                 = "a"
  resource_group_name  = "rg"
  virtual_network_name = "v"
  address_prefixes     = ["10.0.0.0/24"]
"""
DIAGNOSTICS = """resource "azurerm_monitor_diagnostic_setting" "a" {
  name                       = "a"
  target_resource_id         = var.x
  log_analytics_workspace_id = var.x

  enabled_log {
    category = "Audit"
  }
"""
DEPLOYMENT = """resource "azurerm_cognitive_deployment" "a" {
  name                 = "a"
  cognitive_account_id = var.x

  model {
    format = "OpenAI"
    name   = "own"
  }
"""
RULE = """resource "azurerm_cdn_frontdoor_rule" "a" {
  name                      = "a"
  cdn_frontdoor_rule_set_id = var.x
  order                     = 1
"""


def code(head, body):
    body = indent(dedent(body).strip("\n"), "  ").rstrip()
    return 'variable "x" {}\n\n' + head + (f"\n{body}\n" if body else "") + "}\n"


@pytest.mark.parametrize(
    ("head", "before", "after"),
    [
        (
            SUBNET,
            """
            # For the firewall.
            service_endpoints = [
              "Microsoft.Storage", # Blobs.
              # Keys.
              "Microsoft.KeyVault",
            ]
            """,
            """
            # For the firewall.
            # Blobs.
            service_endpoint {
              service = "Microsoft.Storage"
            }

            # Keys.
            service_endpoint {
              service = "Microsoft.KeyVault"
            }
            """,
        ),
        (SUBNET, "service_endpoints = []", ""),
        (
            SUBNET,
            'service_endpoints = var.x ? ["Microsoft.Sql"] : null',
            """
            dynamic "service_endpoint" {
              for_each = var.x ? ["Microsoft.Sql"] : []
              content {
                service = service_endpoint.value
              }
            }
            """,
        ),
        (DIAGNOSTICS, 'metric { category = "All" }', 'enabled_metric { category = "All" }'),
        (DIAGNOSTICS, 'metric {\n  category = "All"\n  enabled  = false\n}', ""),
        (
            DIAGNOSTICS,
            """
            metric {
              category = "All"
              enabled  = var.x

              retention_policy {
                enabled = false
              }
            }
            """,
            """
            dynamic "enabled_metric" {
              for_each = var.x ? [1] : []
              content {
                category = "All"
              }
            }
            """,
        ),
        (
            DIAGNOSTICS,
            """
            dynamic "metric" {
              for_each = var.x
              content {
                category = metric.value.name
                enabled  = metric.value.on
              }
            }
            """,
            """
            dynamic "enabled_metric" {
              for_each = [for metric in var.x : metric if coalesce(metric.on, true)]
              iterator = metric
              content {
                category = metric.value.name
              }
            }
            """,
        ),
        (
            RULE,
            """
            actions {
              route_configuration_override_action {
                # An hour.
                cache_duration = "01:00:00"
                cache_behavior = "OverrideAlways" # Always.
              }
            }

            conditions {
              is_device_condition {
                negate_condition = true
                match_values     = ["Mobile"]
              }

              request_method_condition { match_values = ["GET"] }
            }
            """,
            """
            actions {
              route_configuration_override {
                caching {
                  # An hour.
                  duration  = "01:00:00"
                  behaviour = "OverrideAlways" # Always.
                }
              }
            }

            conditions {
              device_type {
                values   = ["Mobile"]
                operator = "NotEqual"
              }

              request_method {
                values   = ["GET"]
                operator = "Equal"
              }
            }
            """,
        ),
    ],
)
def test_blocks_are_reshaped_for_5(upgrade, head, before, after):
    result = upgrade(code(head, before))

    assert result.text == code(head, after)
    assert set(result.safeties) == {"safe"}


def test_a_block_is_renamed_with_its_members_or_not_at_all(upgrade):
    body = 'metric {\n  category = "All"\n\n  retention_policy {\n    enabled = true\n  }\n}'

    result = upgrade(code(DIAGNOSTICS, body))

    assert (result.text, result.safeties) == (code(DIAGNOSTICS, body), ["manual"])


def test_steps_chain_over_two_major_releases(upgrade):
    result = upgrade(code(DEPLOYMENT, 'scale {\n  type = "Standard"\n}'), old="3.117.1")

    assert result.text == code(DEPLOYMENT, 'sku {\n  name = "Standard"\n}')
    assert result.summaries[0].startswith(
        "Replace scale with sku, and in it replace type with name"
    )


def test_a_block_moves_into_a_one_line_block(upgrade):
    result = upgrade("""
        provider "azurerm" {
          resource_provider_registrations = "none"

          # Fail early.
          enhanced_validation {
            locations          = true
            resource_providers = true
          }

          features {}
        }
    """)

    assert result.text == dedent("""\
        provider "azurerm" {
          resource_provider_registrations = "none"

          features {
            # Fail early.
            enhanced_validation {
              locations          = true
              resource_providers = true
            }
          }
        }
    """)


def test_a_block_becomes_a_resource_that_is_repeated_like_its_own(upgrade):
    result = upgrade("""
        resource "azurerm_storage_account" "a" {
          for_each = toset(["abc"])

          name                            = each.key
          location                        = "westeurope"
          resource_group_name             = "rg"
          account_tier                    = "Standard"
          account_replication_type        = "LRS"
          allow_nested_items_to_be_public = false

          # The site.
          static_website {
            index_document = "${each.key}.html"
          }
        }
    """)

    assert result.safeties == ["unsafe"]
    assert result.text.endswith(
        dedent("""\
              allow_nested_items_to_be_public = false
            }

            # The site.
            resource "azurerm_storage_account_static_website" "a" {
              for_each = toset(["abc"])

              storage_account_id = azurerm_storage_account.a[each.key].id
              index_document     = "${each.key}.html"
            }
        """)
    )


def test_a_resource_of_another_type_is_manual_and_shows_how_its_state_moves(upgrade):
    module = 'resource "azurerm_static_site" "a" {\n  name = "a"\n}\n'

    result = upgrade({"main.tf": 'module "m" { source = "./m" }', "m/main.tf": module})

    assert (result.files["m/main.tf"], result.safeties) == (module, ["manual"])
    assert "from = module.m.azurerm_static_site.a\n" in result.edits[0].snippet
    assert "to = module.m.azurerm_static_web_app.a\n" in result.edits[0].snippet


@pytest.mark.parametrize(
    ("kind", "attribute", "renamed"),
    [
        ("azurerm_app_service_plan", "id", True),
        ("azurerm_app_service_plan", "is_xenon", False),
        ("azurerm_postgresql_server", "id", False),
    ],
)
def test_a_data_source_is_renamed_if_it_reads_the_same_thing(upgrade, kind, attribute, renamed):
    files = {
        "main.tf": f'data "{kind}" "a" {{\n  name = "abc"\n  resource_group_name = "rg"\n}}\n',
        "outputs.tf": f'output "a" {{ value = data.{kind}.a.{attribute} }}\n',
    }

    result = upgrade(files)

    new = "azurerm_service_plan" if renamed else kind
    assert result.files == {name: text.replace(kind, new) for name, text in files.items()}


def test_a_new_block_is_written_only_where_what_it_requires_is_not_null(upgrade):
    body = """
        actions {
          route_configuration_override_action {
            cache_behavior                = "Disabled"
            cdn_frontdoor_origin_group_id = var.x.group
            forwarding_protocol           = var.x.protocol
          }
        }
    """

    text = upgrade(code(RULE, body)).text

    assert 'dynamic "origin_group" {\n        for_each = var.x.group != null ? [1] : []' in text


@pytest.mark.parametrize("order", [1, -1])
def test_a_negation_and_a_default_both_go_into_the_operator(upgrade, order):
    lines = ["operator = var.x.operator", "negate_condition = true"][::order]
    body = (
        "conditions {\n  is_device_condition {\n    %s\n    %s\n    match_values = var.x.a\n  }\n}"
    )

    text = upgrade(code(RULE, body % tuple(lines))).text

    assert 'operator = "Not${var.x.operator != null ? var.x.operator : "Equal"}"' in text


@pytest.mark.parametrize(("enabled", "moved"), [("true", True), ("var.x", False)])
def test_a_block_becomes_a_resource_only_if_that_takes_all_of_it(upgrade, enabled, moved):
    head = 'resource "azurerm_storage_account" "a" {\n  name = "abc"\n'
    body = f"""
        queue_properties {{
          hour_metrics {{
            enabled = {enabled}
            version = "1.0"
          }}
        }}
    """

    text = upgrade(code(head, body)).text

    assert text.endswith('.id\n\n  hour_metrics {\n    version = "1.0"\n  }\n}\n') == moved


@pytest.mark.parametrize("value", ['"Free_F1"', "var.x"])
def test_a_value_that_never_stood_for_blocks_is_not_made_into_them(upgrade, value):
    before = code(
        'resource "azurerm_web_pubsub_socketio" "a" {\n  name = "abc"\n', f"sku = {value}"
    )

    assert upgrade(before).text == before


@pytest.mark.parametrize(
    ("other", "safeties"),
    [("", ["manual"]), ('enabled_log {\n    category = "a"\n  }', ["safe"])],
)
def test_a_block_that_is_off_stays_if_the_release_needs_one_of_its_kind(upgrade, other, safeties):
    result = upgrade(f"""
resource "azurerm_monitor_diagnostic_setting" "a" {{
  name               = "a"
  target_resource_id = var.id
  storage_account_id = var.id
  metric {{
    category = "Capacity"
    enabled  = false
  }}
  {other}
}}
variable "id" {{}}
""")

    assert result.safeties == safeties
    assert ("Capacity" in result.text) == (not other)


def test_advice_names_no_successor_that_the_target_lacks(upgrade):
    code = """
resource "azurerm_container_registry" "a" {
  name                = "a"
  location            = "westeurope"
  resource_group_name = "rg"
  sku                 = "Premium"
  trust_policy {
    enabled = true
  }
}
"""
    summary = " ".join(upgrade(code, old="3.117.1").summaries)

    assert "sign images with Notation" in summary

"""Rewriting single arguments, with the bundled catalog."""

import re

import pytest


def insights(body, more=""):
    return f"""{more}
resource "azurerm_application_insights" "a" {{
  name                = "a"
  location            = "westeurope"
  resource_group_name = "rg"
  application_type    = "web"

  {body}
}}
"""


def vault(body, more=""):
    return f"""{more}
resource "azurerm_key_vault" "a" {{
  name                = "a"
  location            = "westeurope"
  resource_group_name = "rg"
  tenant_id           = "t"
  sku_name            = "standard"

  {body}
}}
"""


def bus(value):
    return f"""
resource "azurerm_servicebus_namespace" "a" {{
  name                = "a"
  location            = "westeurope"
  resource_group_name = "rg"
  sku                 = "Basic"
  minimum_tls_version = {value}
}}
"""


def test_an_inverted_switch_keeps_its_comment(upgrade):
    result = upgrade(insights("disable_ip_masking = true # Agreed."))

    assert result.text == insights("ip_masking_enabled = false # Agreed.").lstrip()
    assert result.safeties == ["safe"]


@pytest.mark.parametrize(
    ("declaration", "value", "guarded"),
    [
        ('variable "x" { type = bool }', "var.x", False),
        ('variable "x" { default = null }', "var.x", True),
        ('variable "x" { type = object({ a = bool }) }', "var.x.a", False),
        ('variable "x" { type = object({ a = optional(bool) }) }', "var.x.a", True),
        ('variable "x" { type = object({ a = optional(bool, true) }) }', "var.x.a", False),
        ('variable "x" { type = any }', "var.x.a", True),
        ('variable "y" {}\nlocals { x = var.y == "a" }', "local.x", False),
        ('variable "y" {}\nlocals { x = var.y ? true : null }', "local.x", True),
    ],
)
def test_null_is_guarded_where_the_module_allows_it(upgrade, declaration, value, guarded):
    text = upgrade(insights(f"disable_ip_masking = {value}", declaration)).text

    guard = f"{value} == null ? null : " * guarded
    assert f"ip_masking_enabled = {guard}!{value}\n" in text


def test_null_is_guarded_where_a_caller_passes_it(upgrade):
    module = insights("disable_ip_masking = var.x", 'variable "x" { type = bool }')
    root = 'module "m" {\n  source = "./m"\n  x      = null\n}\n'

    result = upgrade({"main.tf": root, "m/main.tf": module})

    assert "= var.x == null ? null : !var.x\n" in result.files["m/main.tf"]


@pytest.mark.parametrize(
    ("body", "after", "safety"),
    [
        ("enable_rbac_authorization = true", "= true", "safe"),
        ("enable_rbac_authorization = null", "= false", "unsafe"),
        ("enable_rbac_authorization = var.x", "= coalesce(var.x, false)", "unsafe"),
        ("rbac_authorization_enabled = var.x", "= coalesce(var.x, false)", "unsafe"),
        ("enable_rbac_authorization = null\n  rbac_authorization_enabled = true", "= true", "safe"),
        ("enable_rbac_authorization = true\n  rbac_authorization_enabled = null", "= true", "safe"),
        ("tags = {}", "= false", "unsafe"),
    ],
)
def test_an_argument_that_becomes_required_is_never_null(upgrade, body, after, safety):
    result = upgrade(vault(body, 'variable "x" { default = null }'))

    (line,) = [line for line in result.text.splitlines() if "rbac" in line]
    assert " ".join(line.split()) == f"rbac_authorization_enabled {after}"
    assert result.safeties == [safety]


def test_old_and_new_with_different_values_are_left_alone(upgrade):
    code = insights("disable_ip_masking = true\n  ip_masking_enabled = true")

    result = upgrade(code)

    assert (result.text, result.safeties) == (code.lstrip(), ["manual"])
    assert "ip_masking_enabled is set too" in result.summaries[0]


@pytest.mark.parametrize(
    ("value", "safety"),
    [
        ("true", "safe"),
        ("null", "safe"),
        ("var.on", "unsafe"),
        ("false", "manual"),
        ("var.x", "manual"),
    ],
)
def test_only_a_setting_that_does_nothing_is_deleted(upgrade, value, safety):
    result = upgrade(f"""
        variable "on" {{ default = true }}
        variable "x" {{}}
        resource "azurerm_recovery_services_vault" "a" {{
          name                = "abc"
          location            = "westeurope"
          resource_group_name = "rg"
          sku                 = "Standard"
          soft_delete_enabled = {value} # Audited.
        }}
    """)

    assert result.safeties == [safety]
    assert ("soft_delete_enabled" in result.text) == (safety == "manual")
    assert "# Audited.\n" in result.text


def test_an_override_file_is_rewritten_with_what_it_overrides(upgrade):
    override = 'resource "azurerm_key_vault" "a" { enable_rbac_authorization = true }\n'

    result = upgrade(
        {"main.tf": vault("enable_rbac_authorization = false"), "override.tf": override}
    )

    assert "rbac_authorization_enabled = false" in result.text
    assert "{ rbac_authorization_enabled = true }" in result.files["override.tf"]


def test_in_json_a_plain_rename_is_made(upgrade):
    code = '{"resource": {"azurerm_key_vault": {"a": {"enable_rbac_authorization": true}}}}'

    result = upgrade({"main.tf.json": code})

    assert result.files["main.tf.json"] == code.replace(
        "enable_rbac_authorization", "rbac_authorization_enabled"
    )


def test_an_argument_that_followed_from_another_is_written_out(upgrade):
    code = """
        variable "x" {{}}
        resource "azurerm_container_app_environment" "a" {{
          name                = "abc"
          location            = "westeurope"
          resource_group_name = "rg"
          {}
        }}
    """

    with_logs = upgrade(code.format("log_analytics_workspace_id = var.x")).text

    assert re.search(r'logs_destination += "log-analytics"', with_logs)
    assert "logs_destination" not in upgrade(code.format("")).text


def test_in_json_a_conversion_is_left_to_a_person(upgrade):
    code = '{"resource": {"azurerm_application_insights": {"a": {"disable_ip_masking": true}}}}'

    result = upgrade({"main.tf.json": code})

    assert result.files["main.tf.json"] == code
    assert (
        "Replace disable_ip_masking with ip_masking_enabled (with the opposite value) by hand:"
        " it is written in JSON."
    ) in result.summaries


def test_a_file_that_is_parsed_only_after_respelling_is_edited_in_the_right_place(upgrade):
    more = "locals {\n  a = {\n    b = true\n    (path.root) = 1e3\n  }\n}"

    assert upgrade(insights("disable_ip_masking = true", more)).text == insights(
        "ip_masking_enabled = false", more
    )


def test_code_that_the_pinned_release_refuses_already_is_brought_to_it(upgrade):
    result = upgrade(insights("disable_ip_masking = true"), old="5.2.0")

    assert "ip_masking_enabled = false" in result.text


def test_an_old_default_is_written_out(upgrade):
    result = upgrade("""
        resource "azurerm_powerbi_embedded" "a" {
        \tname = "abcd"
        \tlocation = "westeurope"
        \tresource_group_name = "rg"
        \tsku_name = "A1"
        \tadministrators = ["a@example.com"] # Ours.
        \ttags = {}
        }
    """)

    assert '] # Ours.\n\tmode = "Gen1"\n\ttags' in result.text


@pytest.mark.parametrize(
    ("body", "value"),
    [
        ("", '"legacy"'),
        ("skip_provider_registration = true", '"none"'),
        ("skip_provider_registration = null", '"legacy"'),
    ],
)
def test_the_provider_goes_on_registering_what_it_did(upgrade, body, value):
    text = upgrade(f'provider "azurerm" {{\n  {body}\n  features {{}}\n}}\n' + bus('"1.2"')).text

    assert [line for line in text.splitlines() if "registration" in line] == [
        f"  resource_provider_registrations = {value}"
    ]


def test_a_refused_value_is_changed_among_the_alternatives(upgrade):
    result = upgrade('variable "x" {}\n' + bus('var.x ? "1.0" : "1.2"'))

    assert 'var.x ? "1.2" : "1.2"' in result.text
    assert result.safeties == ["unsafe"]


@pytest.mark.parametrize(
    ("files", "changed"),
    [
        ({"v.tf": 'variable "x" { default = "1.0" }'}, "v.tf"),
        ({"v.tf": 'variable "x" {}', "terraform.tfvars": 'x = "1.0"'}, "terraform.tfvars"),
        ({"v.tf": 'variable "x" { default = "1.0" }\noutput "o" { value = var.x }'}, None),
        ({"v.tf": 'variable "x" {}', "terraform.tfvars.json": '{"x": "1.0"}'}, None),
    ],
)
def test_a_refused_value_is_changed_in_an_input_that_nothing_else_uses(upgrade, files, changed):
    result = upgrade({"main.tf": bus("var.x")} | files)

    assert [name for name, text in result.files.items() if '"1.2"' in text] == [changed] * bool(
        changed
    )
    assert result.safeties == ["unsafe" if changed else "manual"]


def test_an_input_is_changed_though_its_text_was_dropped_from_the_cache(upgrade, monkeypatch):
    """As happens to a shared file in an estate of thousands."""
    monkeypatch.setattr("tracker.readers.terraform.files.lru_cache", lambda _: lambda read: read)

    result = upgrade({"main.tf": bus("var.x"), "v.tf": 'variable "x" { default = "1.0" }'})

    assert result.files["v.tf"] == 'variable "x" { default = "1.2" }'


def test_a_refused_value_is_changed_in_the_call_that_passes_it(upgrade):
    root = 'module "m" {\n  source = "./m"\n  x      = "1.1"\n}\n'

    result = upgrade({"main.tf": root, "m/main.tf": 'variable "x" {}\n' + bus("var.x")})

    assert result.text == root.replace("1.1", "1.2")


def test_old_and_new_that_can_both_be_null_become_one_argument(upgrade):
    body = "enable_rbac_authorization = var.x\n  rbac_authorization_enabled = var.y"
    inputs = 'variable "x" { default = null }\nvariable "y" { default = true }'

    text = upgrade(vault(body, inputs)).text

    assert "rbac_authorization_enabled = var.y != null ? var.y : coalesce(var.x, false)\n" in text

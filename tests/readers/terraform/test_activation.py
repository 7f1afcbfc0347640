"""Which Terraform code is on, optional or off."""

import pytest

VAULT = 'resource "azurerm_key_vault" "v" {{\n{}\n}}\n'
COUNTED = VAULT.format("count = var.on ? 1 : 0")
OFF_BY_DEFAULT = 'variable "on" { default = false }\n' + COUNTED
BACKEND = 'terraform {\n  backend "azurerm" {}\n}\n'


def states(result):
    return sorted((usage.root, usage.activation) for usage in result.all_usages)


def paths(usage):
    return {setting.path: setting.values for setting in usage.settings}


@pytest.mark.parametrize(
    ("variable", "switch"),
    [
        ("default = false", "count = var.x ? 1 : 0"),
        ("default = 0", "count = var.x"),
        ('default = "basic"', 'count = var.x == "premium" ? 1 : 0'),
        ("default = 1", "count = var.x > 1 ? 1 : 0"),
        ('default = "a"', "count = lookup({ a = 0, b = 1 }, var.x)"),
        ("default = null", "count = var.x == null ? 0 : 1"),
        ("default = []", "for_each = toset(var.x)"),
        ("type = map(object({ a = string }))\ndefault = {}", "for_each = var.x"),
        ("type = object({ on = optional(bool, false) })\ndefault = {}", "count = var.x.on ? 1 : 0"),
        ("default = { on = false }", "lifecycle { enabled = var.x.on }"),
    ],
)
def test_what_only_a_default_switches_off_is_optional(read, variable, switch):
    result = read(f'variable "x" {{\n{variable}\n}}\n' + VAULT.format(switch))
    assert (states(result), result.unresolved) == ([(".", "optional")], [])


@pytest.mark.parametrize(
    ("files", "activation", "deployed"),
    [
        ({}, "optional", False),
        ({"backend.tf": BACKEND}, "optional", True),
        ({"cloud.tf": "terraform {\n  cloud {}\n}"}, "optional", True),
        ({"terraform.tfvars": "on = false"}, "off", True),
        ({"terraform.tfvars": "other = 1"}, "optional", True),
        ({"dev.tfvars": "on = false", "prod.tfvars": "on = false"}, "off", True),
        ({"dev.tfvars": "on = false", "prod.tfvars": ""}, "optional", True),
        ({"dev.tfvars": "on = false", "prod.tfvars": "on = true"}, "on", True),
        ({"tests/min.tfvars": "on = false"}, "optional", False),
        ({"tests/max.tfvars": "on = true"}, "on", False),
    ],
)
def test_variable_files_decide_what_is_left_at_its_default(read, files, activation, deployed):
    [usage] = read({"main.tf": OFF_BY_DEFAULT} | files).all_usages
    assert (usage.activation, usage.deployed) == (activation, deployed)


@pytest.mark.parametrize(
    ("given", "activation"),
    [("", "optional"), ("on = false", "off"), ("on = true", "on"), ("on = true\ncount = 0", "off")],
)
def test_a_call_decides_for_the_teams_own_module(read, given, activation):
    files = {"main.tf": f'module "m" {{\nsource = "./m"\n{given}\n}}', "m/main.tf": OFF_BY_DEFAULT}
    assert states(read(files)) == [(".", activation)]


def test_a_downloaded_modules_defaults_stay_unless_the_call_passes_an_input_on(read):
    manifest = (
        '{"Modules": [{"Key": "a", "Dir": ".terraform/m"}, {"Key": "b", "Dir": ".terraform/m"}]}'
    )
    result = read(
        {
            "main.tf": """
                variable "on" { default = false }
                module "a" { source = "acme/vault/azurerm" }
                module "b" {
                  source = "acme/vault/azurerm"
                  on     = var.on
                }
            """,
            ".terraform/modules/modules.json": manifest,
            ".terraform/m/main.tf": OFF_BY_DEFAULT,
        }
    )
    assert {usage.location.address: usage.activation for usage in result.all_usages} == {
        "module.a.azurerm_key_vault.v": "off",
        "module.b.azurerm_key_vault.v": "optional",
    }


def test_a_resource_that_is_on_can_have_optional_and_switched_off_arguments(read):
    body = """
        name = "v"
        soft_delete_retention_days = var.days
        tenant_id = null
        dynamic "contact" {
          for_each = []
          content { email = "a" }
        }
    """
    result = read('variable "days" { default = null }\n' + VAULT.format(body))
    assert {usage.activation: sorted(paths(usage)) for usage in result.all_usages} == {
        "on": ["name"],
        "optional": ["name", "soft_delete_retention_days"],
        "off": ["contact", "name", "soft_delete_retention_days", "tenant_id"],
    }


def test_a_default_that_switches_nothing_off_adds_no_usage(read):
    variables = 'variable "sku" { default = "standard" }\nvariable "purge" { default = true }\n'
    result = read(
        variables + VAULT.format("sku_name = var.sku\npurge_protection_enabled = var.purge")
    )
    assert states(result) == [(".", "on")]


def test_the_default_of_an_optional_attribute_names_the_type_of_optional_code(read):
    result = read(
        """
        variable "jobs" {
          type    = map(object({ type = optional(string, "Microsoft.App/jobs@2024-03-01") }))
          default = {}
        }
        resource "azapi_resource" "job" {
          for_each = var.jobs
          type     = each.value.type
        }
        """
    )
    [usage] = result.all_usages
    assert (usage.activation, usage.api_version, result.unresolved) == (
        "optional",
        "2024-03-01",
        [],
    )


def test_optional_code_that_cannot_be_read_is_unresolved(read):
    result = read(
        """
        variable "all" { default = {} }
        resource "azapi_resource" "a" {
          for_each = var.all
          type     = each.value.type
        }
        module "b" {
          for_each = var.all
          source   = "acme/vault/azurerm"
        }
        """
    )
    assert [place.location.line for place in result.unresolved] == [2, 6]


@pytest.mark.parametrize("folder", ["examples/min", "test", "tests/e2e/min", "sample-app"])
def test_a_test_or_an_example_adds_a_use_and_hides_no_root(read, folder):
    source = "/".join([".."] * len(folder.split("/")))
    files = {
        "main.tf": 'variable "on" { default = true }\n' + COUNTED,
        f"{folder}/main.tf": f'module "m" {{\nsource = "{source}"\non = false\n}}',
    }
    assert states(read(files)) == [(".", "on"), (folder, "off")]


def test_an_example_does_not_repeat_its_librarys_optional_code(read):
    files = {"main.tf": OFF_BY_DEFAULT, "examples/a/main.tf": 'module "m" { source = "../.." }'}
    assert states(read(files)) == [(".", "optional"), ("examples/a", "off")]


@pytest.mark.parametrize("caller", ["envs/test", "live/testing"])
def test_a_test_environment_with_a_backend_is_a_real_caller(read, caller):
    files = {
        "modules/vault/main.tf": 'variable "on" { default = true }\n' + COUNTED,
        f"{caller}/main.tf": BACKEND + 'module "m" { source = "../../modules/vault" }',
    }
    assert states(read(files)) == [(caller, "on")]

"""Modules with several callers, or with callers that are not known."""

import pytest

import tracker
from tests.helpers.fixing import DAY, ROUTES, requires, statuses
from tests.helpers.upstreams import write_files

PROVIDER = 'provider "azurerm" {\n  features {}\n}\n'
STORAGE = """resource "azurerm_storage_account" "a" {
  name                     = "a"
  location                 = "westeurope"
  resource_group_name      = "rg"
  account_tier             = "Standard"
  account_replication_type = "LRS"
}
"""
POOL = """resource "azurerm_kubernetes_cluster_node_pool" "a" {
  name                  = "a"
  kubernetes_cluster_id = var.cluster
  vm_size               = "Standard_D2s_v5"
  message_of_the_day    = var.x
}
variable "cluster" {}
variable "x" {
  default = null
}
"""
REGISTRY = """variable "policy" {
  default = null
}
resource "azurerm_container_registry" "a" {
  name                = "a"
  location            = "westeurope"
  resource_group_name = "rg"
  sku                 = "Premium"

  dynamic "retention_policy" {
    for_each = var.policy != null ? [var.policy] : []
    content {
      enabled = true
      days    = retention_policy.value.days
    }
  }
}
"""


def routes(variable):
    return ROUTES.replace("true # Agreed.", "var.x") + f'variable "x" {{\n  {variable}\n}}\n'


def caller(value):
    call = f'module "m" {{\n  source = "../m"\n  x      = {value}\n}}\n'
    return requires("3.117.1") + PROVIDER + call


@pytest.fixture
def fix(tmp_path, monkeypatch, bundled_database):
    """Returns the result of `fix --unsafe`, and a function that reads a file."""

    def run(files, release="4.74.0"):
        monkeypatch.chdir(folder := write_files(tmp_path / "code", files))
        upgrade = {"azurerm": release}
        result = tracker.fix(as_of=DAY, db=bundled_database, upgrade_to=upgrade, unsafe=True)
        return result, lambda name: (folder / name).read_text()

    return run


@pytest.mark.parametrize(
    ("variable", "more", "guarded"),
    [
        ("default = false", "", True),
        ("default = false\n  nullable = false", "", False),
        ("type = bool", "", False),
        ("default = false", PROVIDER, False),
    ],
)
def test_a_librarys_optional_variable_may_be_given_null(fix, variable, more, guarded):
    _, text = fix({"main.tf": routes(variable) + requires("~> 3.0") + more})

    assert f"= {'var.x == null ? null : ' * guarded}!var.x\n" in text("main.tf")


@pytest.mark.parametrize(("first", "second"), [("true", "null"), ("null", "true")])
def test_a_shared_module_gets_the_guard_that_any_root_needs(fix, first, second):
    files = {"a/main.tf": caller(first), "b/main.tf": caller(second)}

    result, text = fix(files | {"m/main.tf": routes("type = bool")})

    assert "= var.x == null ? null : !var.x\n" in text("m/main.tf")
    assert statuses(result) == {"a": "done", "b": "done"}


@pytest.mark.parametrize(
    ("value", "passed", "after"),
    [
        ("var.x", "true", "!var.x"),
        ("var.x", "try(var.any.x, null)", "var.x == null ? null : !var.x"),
        ("true ? var.x : true", "null", "true ? (var.x == null ? null : !var.x) : false"),
    ],
)
def test_a_module_is_guarded_unless_its_callers_value_is_known(fix, value, passed, after):
    module = routes("type = bool").replace("= var.x", f"= {value}")

    _, text = fix({"a/main.tf": caller(passed) + 'variable "any" {}\n', "m/main.tf": module})

    assert f"= {after}\n" in text("m/main.tf")


def test_a_module_that_is_switched_off_is_guarded(fix):
    root = caller("each.value.x").replace("  x ", "  for_each = {}\n  x ")

    _, text = fix({"a/main.tf": root, "m/main.tf": routes("type = bool")})

    assert "= var.x == null ? null : !var.x\n" in text("m/main.tf")


def test_a_library_and_its_example_are_done_in_one_run(fix):
    example = caller("true").replace("../m", "../..")
    library = routes("type = bool") + requires(">= 3.106.1, < 4.0")

    result, text = fix({"examples/a/main.tf": example, "main.tf": library})

    assert statuses(result) == {".": "done", "examples/a": "done"}
    assert 'version = ">= 4.74' in text("main.tf")


def test_a_library_that_needs_no_edit_needs_no_constraint(fix):
    group = 'resource "azurerm_resource_group" "a" {\n  name = "a"\n  location = "b"\n}\n'

    result, _ = fix({"a/main.tf": group + PROVIDER + requires("3.117.1"), "m/main.tf": group})

    assert statuses(result) == {"a": "done", "m": "done"}


def test_an_argument_stays_while_another_root_gives_it_a_value(fix):
    files = {"a/main.tf": caller("null"), "b/main.tf": caller('"Hello"'), "m/main.tf": POOL}

    result, text = fix(files)

    assert text("m/main.tf") == POOL
    assert statuses(result) == {"a": "partial", "b": "partial"}
    assert "Another root" in result.tasks[0].left[0].summary


def test_the_only_element_of_a_dynamic_block_takes_its_iterators_place(fix):
    _, text = fix({"main.tf": REGISTRY + requires("3.117.1")})

    assert "retention_policy_in_days = var.policy != null ? var.policy.days : null" in text(
        "main.tf"
    )


@pytest.mark.parametrize("release", ["4.74.0", "5.2.0"])
def test_code_that_the_assumed_release_refuses_keeps_the_defaults_that_it_ran_with(fix, release):
    _, text = fix({"main.tf": ROUTES + STORAGE + PROVIDER + requires(">= 3.0")}, release)

    assert "cross_tenant_replication_enabled = true" in text("main.tf")
    assert '"none"' not in text("main.tf")


def test_an_assumed_release_above_the_target_gives_no_defaults(fix):
    _, text = fix({"main.tf": STORAGE + PROVIDER + requires(">= 3.0")})

    assert text("main.tf").startswith(STORAGE + PROVIDER)


def test_a_reference_keeps_the_value_that_it_had_before_the_assumed_release(fix):
    share = """resource "azurerm_storage_share" "a" {
  name                 = "a"
  storage_account_name = azurerm_storage_account.a.name
  quota                = 5
}
output "share" {
  value = azurerm_storage_share.a.id
}
"""
    _, text = fix({"main.tf": STORAGE + share + requires(">= 3.0")}, "5.2.0")

    assert "value = azurerm_storage_share.a.url" in text("main.tf")

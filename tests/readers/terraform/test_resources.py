import json

import pytest

from tracker.model.usage import Location

IP = 'resource "azurerm_public_ip" "a" {{\n{}\n}}\n'


def test_settings_are_arguments_and_blocks_at_their_names(read):
    result = read("""
        resource "azurerm_network_security_group" "a" {
          count    = 1
          provider = azurerm.west
          /* é */ name = "nsg"
          id_of    = azurerm_subnet.a.id
          absent   = null
          tags     = { team = "x" }
          zones    = ["1", "2"]
          rule     = [{ access = "Allow", note = null, labels = { a = 1 } }]
          outer {
            inner { count = 2 }
          }
          lifecycle { prevent_destroy = true }
          timeouts { create = "1h" }
          provisioner "local-exec" { command = "x" }
        }
    """)
    assert result.values == {
        "name": {"nsg"},
        "id_of": {...},
        "tags": set(),
        "zones": {"1", "2"},
        "rule": set(),
        "rule.access": {"Allow"},
        "rule.labels": set(),
        "outer": set(),
        "outer.inner": set(),
        "outer.inner.count": {2},
    }
    [usage] = result.usages
    address = "azurerm_network_security_group.a"
    assert (usage.tool, usage.root, usage.location) == (
        "azurerm",
        ".",
        Location("main.tf", 1, 1, address),
    )
    assert usage.settings[0].location == Location("main.tf", 4, 11, address)


def test_data_sources_and_ephemerals_are_references(read):
    result = read("""
        data "azurerm_subnet" "a" {}
        ephemeral "azurerm_key_vault_secret" "b" {}
        check "up" {
          data "azurerm_public_ip" "c" {}
        }
        resource "random_id" "d" {}
    """)
    assert [(u.resource, u.reference) for u in result.usages] == [
        ("data.azurerm_subnet", True),
        ("ephemeral.azurerm_key_vault_secret", True),
        ("data.azurerm_public_ip", True),
    ]


@pytest.mark.parametrize(
    ("line", "in_use"),
    [
        ("count = 0", False),
        ("count = var.off ? 1 : 0", False),
        ('count = var.text == "false" ? 0 : 1', False),
        ("count = var.open && var.off ? 1 : 0", False),
        ("count = length(random_id.none)", False),
        ("for_each = random_id.no_keys", False),
        ("for_each = toset([])", False),
        ("for_each = { for k, v in { a = false } : k => v if v }", False),
        ("lifecycle { enabled = var.off }", False),
        ("count = 5000", True),
        ("count = var.open ? 1 : 0", True),
        ("count = var.undeclared", True),
        ("count = data.external.x.result.on ? 1 : 0", True),
        ('count = terraform.workspace == "prod" ? 1 : 0', True),
        ("for_each = var.open", True),
        ("for_each = { for k, v in { a = 1 } : k => v if var.open }", True),
    ],
)
def test_only_what_can_take_effect_is_in_use(read, line, in_use):
    context = """
        variable "off" { default = false }
        variable "open" {}
        variable "text" {
          type    = string
          default = false
        }
        resource "random_id" "none" { count = 0 }
        resource "random_id" "no_keys" { for_each = {} }
    """
    assert len(read(context + IP.format(line)).usages) == in_use


def test_dynamic_blocks_follow_their_collections(read):
    result = read("""
        variable "pools" {
          type = map(object({
            os   = optional(string, "Linux")
            disk = optional(object({ gb = number }))
            gpu  = optional(bool)
          }))
          default = { a = {}, b = { os = "Windows", disk = { gb = "30" } } }
        }
        resource "azurerm_x" "a" {
          dynamic "pool" {
            for_each = var.pools
            iterator = it
            content {
              os  = it.value.os
              gpu = it.value.gpu
              dynamic "disk" {
                for_each = it.value.disk[*]
                content { gb = disk.value.gb }
              }
            }
          }
          dynamic "never" {
            for_each = []
            content { on = true }
          }
          dynamic "perhaps" {
            for_each = var.other
            content { on = perhaps.value }
          }
        }
    """)
    assert result.values == {
        "pool": set(),
        "pool.os": {"Linux", "Windows"},
        "pool.disk": set(),
        "pool.disk.gb": {30},
        "perhaps": set(),
        "perhaps.on": {...},
    }


def test_copies_are_one_usage_unless_they_set_different_arguments(read):
    result = read(
        IP.format('for_each = { a = "Basic", b = null, c = "Standard" }\nsku = each.value')
    )
    assert [[s.values for s in u.settings] for u in result.usages] == [[("Basic", "Standard")], []]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, {"default"}),
        ({"terraform.tfvars": 'sku = "a"'}, {"a"}),
        ({"terraform.tfvars": 'sku = "a"', "b.auto.tfvars": 'sku = "b"'}, {"b"}),
        ({"a.auto.tfvars": 'sku = "a"', "b.auto.tfvars.json": '{"sku": "${b}"}'}, {"${b}"}),
        ({"terraform.tfvars": 'sku = "a"', ".gitignore": "*.tfvars"}, {"a"}),
        ({"terraform.tfvars": 'sku = "a"\r\n'.encode("utf-16")}, {"a"}),
        ({"dev.tfvars": 'sku = "a"', "env/prod/x.tfvars": 'sku = "b"'}, {"default", "a", "b"}),
        ({"other/main.tf": "", "other/terraform.tfvars": 'sku = "a"'}, {"default"}),
        ({"terraform.tfvars": "sku = "}, {"default", ...}),
    ],
)
def test_variable_files(read, files, expected):
    main = 'variable "sku" { default = "default" }\n' + IP.format("sku = var.sku")
    assert read({"main.tf": main, **files}).values["sku"] == expected


def test_a_nearby_variable_file_counts_unless_another_root_fits_it_better(read):
    files = {
        "app/code/main.tf": 'variable "sku" { default = "a" }\n' + IP.format("sku = var.sku"),
        "app/envs/prod.tfvars": 'sku = "b"',
        "app/envs/stray.tfvars": 'sku = "c"\nteam = "x"',
        "app/envs/vm.tfvars": 'sku = "e"\nsize = 1\nzone = 2',
        "app/vm/main.tf": 'variable "sku" {}\nvariable "size" {}\nvariable "zone" {}',
        "far/code/main.tf": 'variable "sku" {}',
        "far/envs/prod.tfvars": 'sku = "d"',
    }
    assert read(files).values["sku"] == {"a", "b", "c"}


def test_an_optional_file_does_not_rule_out_other_values(read):
    main = 'variable "on" {}\n' + IP.format("count = var.on ? 1 : 0")
    assert len(read({"main.tf": main, "dev.tfvars": "on = false"}).usages) == 1


def test_values_come_from_files_inside_the_tree_only(read, tmp_path):
    (tmp_path / "outside").write_text("hush")
    body = """
        a = yamldecode(file("${path.module}/ip.yaml")).sku
        b = templatefile("sku.tpl", { n = 1 })
        c = file("../outside")
    """
    result = read({"main.tf": IP.format(body), "ip.yaml": "sku: Basic", "sku.tpl": "v${n}"})
    assert result.values == {"a": {"Basic"}, "b": {"v1"}, "c": {...}}


def test_override_files_replace_arguments_and_blocks(read):
    result = read(
        {
            "main.tf": IP.format('sku = "Basic"\nname = "a"\nrule { x = 1 }\nkept {}'),
            "a_override.tf": IP.format('sku = "Standard"\nrule { y = 2 }'),
        }
    )
    assert result.values == {
        "sku": {"Standard"},
        "name": {"a"},
        "kept": set(),
        "rule": set(),
        "rule.y": {2},
    }


def test_a_tofu_file_stands_in_for_its_tf_twin(read):
    result = read(
        {"main.tf": IP.format("a = 1"), "main.tofu": IP.format("b = 1"), ".#main.tf": "{"}
    )
    assert (result.values, result.unresolved) == ({"b": {1}}, [])


def test_json_syntax(read):
    cluster = {
        "//": "a comment",
        "sku": "${local.sku}-${var.size.n}",
        "tags": {"team": "x"},
        "network_profile": {"network_plugin": "kubenet"},
        "pool": [{"n": 1}, {"n": 2}],
        "lifecycle": {"ignore_changes": ["tags"]},
        "dynamic": {"addon": {"for_each": "${[true]}", "content": {"on": "${addon.value}"}}},
    }
    document = {
        "terraform": {"required_providers": {"azurerm": {"version": "3.1.0"}}},
        "variable": {"size": {"type": "object({n = optional(number, 2)})", "default": {}}},
        "locals": [{"sku": "Free"}],
        "resource": {"azurerm_kubernetes_cluster": {"a": cluster, "b": {"count": 0}}},
    }
    result = read({"main.tf.json": json.dumps(document, indent=1)})
    assert result.values == {
        "sku": {"Free-2"},
        "tags": set(),
        "network_profile": set(),
        "network_profile.network_plugin": {"kubenet"},
        "pool": set(),
        "pool.n": {1, 2},
        "addon": set(),
        "addon.on": {True},
    }
    [usage] = result.usages
    assert (usage.location.line, usage.pin.bounds[0].release) == (22, "3.1.0")


@pytest.mark.parametrize(
    ("content", "unresolved"),
    [
        ("jsonencode({})", 0),
        ('templatefile("a.tpl", {})', 1),
        ('file("${path.module}/a.json")', 1),
        ('file("b.json")', 0),
    ],
)
def test_a_deployed_template_is_unresolved_if_it_cannot_be_had(read_files, content, unresolved):
    source = f'resource "azurerm_subscription_template_deployment" "a" {{\n template_content = {content}\n}}'
    _, places, _ = read_files({"main.tf": source, "b.json": "{}"})
    assert [place.reason.startswith("ARM template") for place in places] == [True] * unresolved

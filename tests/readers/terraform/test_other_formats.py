"""Terraform Stacks, actions, queries, and Terragrunt's inputs and stacks."""

import pytest

IP = 'variable "sku" { default = "Standard" }\nresource "azurerm_public_ip" "a" { sku = var.sku }\n'
UNIT = 'terraform {{\n  source = "../ip"\n{}\n}}\n{}'
EXTRA = 'extra_arguments "x" {{\n{}\n}}'


def test_a_stack_gives_each_deployments_inputs_to_its_components(read):
    result = read(
        {
            "a.tfcomponent.hcl": """
                required_providers {
                  azurerm = { source = "hashicorp/azurerm", version = "~> 4.1" }
                }
                variable "tier" { type = string }
                provider "azurerm" "main" {
                  config {}
                }
                component "ip" {
                  source = "./ip"
                  inputs = { sku = var.tier }
                }
                component "far" {
                  source  = "acme/aks/azurerm"
                  version = "1.0.0"
                }
            """,
            "a.tfdeploy.hcl": """
                locals { cheap = "Basic" }
                deployment "dev" { inputs = { tier = local.cheap } }
                deployment "prod" { inputs = { tier = "Premium" } }
            """,
            "ip/main.tf": IP,
        }
    )
    [usage] = result.usages
    assert (usage.root, usage.location.address) == (".", "component.ip.azurerm_public_ip.a")
    assert (usage.deployed, usage.pin.allows("4.9.0"), usage.pin.allows("5.0.0")) == (
        True,
        True,
        False,
    )
    assert result.values["sku"] >= {"Basic", "Premium"}
    assert [place.module for place in result.unresolved] == [("acme/aks/azurerm", "1.0.0")]


def test_actions_and_lists_name_api_versions(read):
    result = read(
        {
            "main.tf": """
                action "azapi_resource_action" "stop" {
                  config { type = "Microsoft.Web/sites@2021-01-01" }
                }
            """,
            "find.tfquery.hcl": """
                list "azapi_resource" "sites" {
                  provider = azapi
                  config { type = "Microsoft.Web/sites@2022-03-01" }
                }
                list "azapi_resource" "everything" {
                  config { parent_id = "x" }
                }
                list "azurerm_storage_account" "all" {
                  config { resource_group_name = "g" }
                }
            """,
        }
    )
    assert sorted((u.resource, u.api_version, u.reference, u.settings) for u in result.usages) == [
        ("action.azapi_resource_action", "2021-01-01", False, ()),
        ("azurerm_storage_account", None, True, ()),
        ("list.azapi_resource", "2022-03-01", True, ()),
    ]
    assert result.unresolved == []


@pytest.mark.parametrize(
    ("inside", "beside"),
    [
        (EXTRA.format('arguments = ["-var", "sku=Basic"]'), ""),
        (EXTRA.format('arguments = ["-var=sku=Basic"]'), 'inputs = { sku = "Other" }'),
        (EXTRA.format('arguments = ["-var-file", "../vars/prod.tfvars"]'), ""),
        (EXTRA.format('arguments = ["-var-file=../vars/${get_env("E")}.tfvars"]'), ""),
        (EXTRA.format('env_vars = { TF_VAR_sku = "Basic" }'), ""),
        ("", 'inputs = jsondecode(read_tfvars_file("../vars/prod.tfvars"))'),
        ("", 'feature "sku" { default = "Basic" }\ninputs = { sku = feature.sku.value }'),
        ("", "inputs = { sku = values.tier }"),
        ("", 'generate "v" {\npath = "v.auto.tfvars"\ncontents = "sku = \\"Basic\\""\n}'),
        (
            "",
            'generate "v" {\npath = "v.auto.tfvars.json"\ncontents = jsonencode({ sku = "Basic" })\n}',
        ),
        ("", 'generate = { v = { path = "terraform.tfvars", contents = "sku = \\"Basic\\"" } }'),
    ],
)
def test_terragrunt_passes_inputs_in_many_ways(read, inside, beside):
    result = read(
        {
            "ip/main.tf": IP,
            "live/terragrunt.hcl": UNIT.format(inside, beside),
            "live/terragrunt.values.hcl": 'tier = "Basic"',
            "vars/prod.tfvars": 'sku = "Basic"',
        }
    )
    assert ("Basic" in result.values["sku"], "Other" in result.values["sku"]) == (True, False)
    assert result.unresolved == []


def test_a_map_on_terragrunts_command_line_is_read_as_hcl(read):
    code = 'variable "ips" { default = {} }\n'
    code += 'resource "azurerm_public_ip" "a" {\nfor_each = var.ips\nsku = each.value\n}'
    extra = EXTRA.format('arguments = ["-var", "ips={ a = \\"Basic\\" }"]')
    result = read({"ip/main.tf": code, "live/terragrunt.hcl": UNIT.format(extra, "")})
    assert result.values == {"sku": {"Basic"}}


def test_a_unit_may_be_written_in_json(read):
    unit = '{"terraform": {"source": "../ip"}, "inputs": {"sku": "Basic"}}'
    result = read({"ip/main.tf": IP, "live/terragrunt.hcl.json": unit})
    assert (result.usages[0].root, result.values) == ("live", {"sku": {"Basic"}})


def test_a_terragrunt_stack_generates_units_with_their_values(read):
    result = read(
        {
            ".git/HEAD": "",
            "root.hcl": 'inputs = { sku = "Other" }',
            "ip/main.tf": IP,
            "units/ip/terragrunt.hcl": """
                include "root" { path = find_in_parent_folders("root.hcl") }
                terraform { source = "${get_repo_root()}/ip" }
                inputs = { sku = values.tier }
            """,
            "stacks/net/terragrunt.stack.hcl": """
                unit "ip" {
                  source = "${get_repo_root()}/units/ip"
                  path   = "ip"
                  values = { tier = values.tier }
                }
            """,
            "live/terragrunt.stack.hcl": """
                locals { tier = "Basic" }
                stack "net" {
                  source = "../stacks/net"
                  path   = "net"
                  values = { tier = local.tier }
                }
                unit "far" {
                  source = "git::https://user:hush@example.com/units.git//aks?ref=v1"
                  path   = "far"
                }
            """,
        }
    )
    assert result.usages[0].root == "live/.terragrunt-stack/net/.terragrunt-stack/ip"
    assert result.values == {"sku": {"Basic"}}
    [(file, line, _, detail)] = result.places
    assert (file, line, "hush" in detail) == ("live/terragrunt.stack.hcl", 7, False)


def test_terragrunt_stacks_in_a_cycle_are_refused(read):
    result = read({"terragrunt.stack.hcl": 'stack "a" {\nsource = "."\npath = "a"\n}'})
    assert [(place.broken, place.detail) for place in result.unresolved] == [
        (True, "its stacks include each other in a cycle")
    ]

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


SITE = '{{ type = "Microsoft.Web/sites", apiVersion = {} }}'
TEMPLATE = 'jsonencode({{ parameters = {{ v = {{ type = "string" }} }}, resources = [{}] }})'
DEPLOYMENT = 'resource "azurerm_resource_group_template_deployment" "d" {{\n{}\n}}\n'
ASO = '{ apiVersion = "web.azure.com/v1api20220301", kind = "Site", metadata = { name = "a" } }'


def embedded(result):
    return [
        (usage.api_version, usage.activation, usage.remediation)
        for usage in result.all_usages
        if usage.tool not in ("azurerm", "azapi")
    ]


def test_a_template_takes_the_parameters_that_terraform_passes(read):
    content = TEMPLATE.format(SITE.format("\"[parameters('v')]\""))
    arguments = f"template_content = {content}\n"
    arguments += 'parameters_content = jsonencode({ v = { value = "2022-03-01" } })'
    result = read(DEPLOYMENT.format(arguments))
    assert (embedded(result), result.unresolved) == ([("2022-03-01", "on", False)], [])


def test_a_template_is_as_optional_as_the_resource_that_holds_it(read):
    content = TEMPLATE.format(SITE.format('"2022-03-01"'))
    code = DEPLOYMENT.format(f"count = var.n\ntemplate_content = {content}")
    assert embedded(read('variable "n" { default = 0 }\n' + code)) == [
        ("2022-03-01", "optional", False)
    ]


def test_a_template_file_with_placeholders_is_read_through_terraform(read):
    text = '{"resources": [{"type": "Microsoft.Web/sites", "apiVersion": "${version}"}]}'
    call = 'template_content = templatefile("site.json.tftpl", { version = "2022-03-01" })'
    result = read({"main.tf": DEPLOYMENT.format(call), "site.json.tftpl": text})
    assert (embedded(result), result.unresolved) == ([("2022-03-01", "on", False)], [])


@pytest.mark.parametrize("argument", ["template_content", "template_spec_version_id"])
@pytest.mark.parametrize("count", [0, 1])
def test_a_template_that_is_not_in_the_code_is_unresolved(read, argument, count):
    code = DEPLOYMENT.format(f"count = var.n\n{argument} = data.http.t.body")
    assert len(read(f'variable "n" {{ default = {count} }}\n' + code).unresolved) == 1


@pytest.mark.parametrize(
    "resource",
    [
        f'"kubernetes_manifest" "a" {{ manifest = {ASO} }}',
        f'"kubectl_manifest" "a" {{ yaml_body = yamlencode({ASO}) }}',
        '"kubectl_manifest" "a" {\nyaml_body = <<Y\n'
        "apiVersion: web.azure.com/v1api20220301\nkind: Site\nY\n}",
    ],
)
def test_aso_objects_are_read_in_a_root_with_no_azure_provider(read, resource):
    result = read(f"resource {resource}\n")
    assert (embedded(result), result.unresolved) == ([("2022-03-01", "on", False)], [])


def test_a_value_with_too_many_alternatives_names_the_limit(read):
    skus = ", ".join(f'"s{number}"' for number in range(70))
    result = read(f'resource "azurerm_public_ip" "a" {{ sku = [{skus}][data.a.b.c] }}')
    assert [place.detail for place in result.unresolved] == ["it has over 64 possible values"]

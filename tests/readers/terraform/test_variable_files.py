"""The files from which a root takes its values."""

import pytest

from tests.helpers.upstreams import write_files
from tracker.readers.scan import scan
from tracker.readers.tree import ScanOptions, Tree

SKU = 'variable "sku" { default = "Standard" }\n'
RESOURCE = 'resource "azurerm_public_ip" "a" {{\n{}\n}}\n'
IP = SKU + RESOURCE.format("sku = var.sku")
BACKEND = 'terraform {\n  backend "azurerm" {}\n}\n'
BASIC = 'sku = "Basic"\n'
OTHER = 'resource "azurerm_resource_group" "g" {}\n'
UNIT = 'terraform {{\nsource = "../app"\nextra_arguments "a" {{\n{}\n}}\n}}\n'


def skus(result, root=None):
    usages = [usage for usage in result.usages if root in (None, usage.root)]
    return {value for u in usages for s in u.settings if s.path == "sku" for value in s.values}


@pytest.mark.parametrize(
    "files",
    [
        {"versions.tf": "terraform {}", "envs/prod.tfvars": BASIC},
        {"envs/prod/backend.tf": BACKEND, "envs/prod/prod.tfvars": BASIC},
        {"main.tf": OTHER, "common.tfvars": BASIC},
        {"deploy/bootstrap/main.tf": OTHER, "deploy/vars/prod.tfvars": BASIC},
        {"b/main.tf": 'variable "x" {}\nvariable "y" {}', "global.tfvars": BASIC + "x = 1\ny = 2"},
        {"envs/prod.tfvars": BASIC + "n = #{count}#\nm = $(M)"},
        {"app/terraform.tfvars.tmpl": BASIC + "n = ${N}"},
        {
            "app/backend.tf": BACKEND,
            "app/terraform.tfvars": BASIC,
            "w/main.tf": 'module "m" { source = "../app" }',
        },
        {"u/terragrunt.hcl": UNIT.format(""), "u/prod.tfvars": BASIC},
        {
            "u/terragrunt.hcl": UNIT.format(
                'optional_var_files = ["../v/${get_env("E")}/a.tfvars"]'
            ),
            "v/x/a.tfvars": BASIC,
        },
    ],
)
def test_a_variable_file_reaches_the_root_that_it_is_for(read, files):
    result = read({"app/main.tf": IP} | files)
    assert ("Basic" in skus(result), result.unresolved) == (True, [])


def test_a_file_that_is_named_after_one_root_is_not_for_another(read):
    result = read({"a/main.tf": IP, "b/main.tf": IP, "vars/b.tfvars": BASIC})
    assert (skus(result, "a"), skus(result, "b")) == ({"Standard"}, {"Standard", "Basic"})


def test_a_nearby_file_that_does_not_parse_is_listed_and_fails_nothing(read):
    [place] = read({"app/main.tf": IP, "envs/prod.tfvars": BASIC + "a = ["}).unresolved
    assert (place.location.file, place.broken) == ("envs/prod.tfvars", False)


def test_terragrunt_applies_required_files_in_order_and_misses_none(read):
    files = {"app/main.tf": IP, "u/a.tfvars": BASIC, "u/b.tfvars": 'sku = "Premium"'}
    unit = UNIT.format('required_var_files = ["a.tfvars", "b.tfvars", "gone.tfvars"]')
    result = read(files | {"u/terragrunt.hcl": unit})
    assert (skus(result), len(result.unresolved)) == ({"Premium"}, 1)


def test_a_terragrunt_example_hides_no_module(read):
    unit = 'terraform { source = "../.." }\ninputs = { sku = "Basic" }'
    assert skus(read({"main.tf": IP, "examples/a/terragrunt.hcl": unit})) == {"Standard", "Basic"}


@pytest.mark.parametrize(
    "arguments",
    [
        'sku = yamldecode(file("ips/${terraform.workspace}.yaml")).sku',
        'for_each = fileset(path.module, "**/*.{yml,yaml}")\nsku = yamldecode(file(each.key)).sku',
        'sku = csvdecode(file("ips.csv"))[0].sku',
    ],
)
def test_values_come_from_config_files_however_they_are_chosen(read, arguments):
    files = {"ips/a.yaml": "sku: Basic", "ips.csv": "name,sku\na,Basic\n"}
    assert skus(read({"main.tf": RESOURCE.format(arguments)} | files)) == {"Basic"}


def test_a_default_that_chooses_from_a_map_makes_the_other_values_optional(read):
    code = 'variable "env" { default = "prod" }\nlocals { skus = { prod = "Standard", dev = "Basic" } }\n'
    [optional] = read(code + RESOURCE.format("sku = local.skus[var.env]")).those("optional")
    assert "Basic" in optional.settings[0].values


def test_a_template_file_that_is_not_scanned_is_read_through_its_resource(read):
    deployment = 'resource "azurerm_resource_group_template_deployment" "d" {\n'
    files = {
        "env/main.tf": 'module "m" { source = "../m" }',
        "m/main.tf": deployment + 'template_content = file("${path.module}/t.json")\n}',
        "m/t.json": '{"resources": [{"type": "Microsoft.Web/sites", "apiVersion": "2022-03-01"}]}',
    }
    assert "2022-03-01" in [usage.api_version for usage in read(files, "env").usages]


SECRET = 'variable "s" {{\nsensitive = true\n{}\n}}\n'
NAMED = RESOURCE.format('name = "hush"')


@pytest.mark.parametrize(
    ("files", "sensitive"),
    [
        ({"main.tf": SECRET.format("") + RESOURCE.format("name = var.s")}, False),
        ({"main.tf": SECRET.format('default = ""') + NAMED}, False),
        ({"main.tf": SECRET.format("") + NAMED, "terraform.tfvars": 's = "hush"'}, True),
        ({"main.tf": SECRET.format("default = { hush = true }") + NAMED}, True),
        ({"main.tf": NAMED + 'output "o" {\nvalue = "hush"\nsensitive = true\n}'}, True),
        ({"main.tf": RESOURCE.format('name = sensitive("hush")')}, True),
        ({"main.tf": IP, "terragrunt.hcl": 'inputs = { sku = sensitive("hush") }'}, True),
    ],
)
def test_a_reading_says_if_it_may_hold_a_sensitive_value(tmp_path, files, sensitive):
    folder = write_files(tmp_path, files)
    assert any(each.sensitive for each in scan(Tree([folder], ScanOptions(folder)))) == sensitive

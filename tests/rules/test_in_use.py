"""How findings depend on whether code is in use, and on whose it is, from the bundled catalog."""

import json

import pytest

from tests.helpers.upstreams import write_files

LOCK = 'provider "registry.terraform.io/hashicorp/azurerm" {{\n  version = "{}"\n}}\n'
OLD_CLUSTER = "Microsoft.ContainerService/managedClusters@2023-06-02-preview"
CLUSTER = f'resource "azapi_resource" "a" {{{{\n  type = "{OLD_CLUSTER}"\n  {{}}\n}}}}\n'
STORAGE = 'resource "azurerm_storage_account" "s" {{\n{}\n}}\n'
VAULT = 'data "azurerm_key_vault" "v" {}\n'
REQUIRED = 'terraform {{\n  required_providers {{\n    azurerm = {{ version = "{}" }}\n  }}\n}}\n'


@pytest.fixture
def check(aztrack, tmp_path):
    def run(files, *arguments, as_of="2026-12-25"):
        folder = write_files(tmp_path / "code", files)
        result = aztrack("check", *arguments, "--format=json", f"--as-of={as_of}", cwd=folder)
        return json.loads(result.stdout)

    return run


def summary(document, *keys):
    return [tuple(finding[key] for key in keys) for finding in document["findings"]]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, [("warning", True)]),
        ({"prod.tfvars": ""}, [("info", True)]),
        ({"prod.tfvars": "on = false"}, []),
        ({"prod.tfvars": "on = true"}, [("error", False)]),
        ({"other.tf": CLUSTER.format("").replace('"a"', '"b"')}, [("error", False)]),
    ],
)
def test_optional_code_is_a_warning_in_a_library_and_info_where_deployed(check, files, expected):
    main = 'variable "on" { default = false }\n' + CLUSTER.format("count = var.on ? 1 : 0")
    assert summary(check({"main.tf": main} | files), "severity", "optional") == expected


@pytest.mark.parametrize(
    "body", ["count = 0\nenable_https_traffic_only = true", "enable_https_traffic_only = null"]
)
@pytest.mark.parametrize(
    ("release", "expected"),
    [("3.100.0", ("upgrade-breaks", "info")), ("4.10.0", ("argument-unavailable", "error"))],
)
def test_switched_off_code_must_still_be_valid(check, body, release, expected):
    document = check({"main.tf": STORAGE.format(body), ".terraform.lock.hcl": LOCK.format(release)})
    found = [f for f in document["findings"] if f["argument"] == "enable_https_traffic_only"]
    assert [(f["rule"], f["severity"], f["optional"]) for f in found] == [(*expected, False)]


@pytest.mark.parametrize(
    ("constraint", "severity"),
    [("4.57.0", "error"), (">= 4.57.0, < 4.58.0", "error"), (">= 4.56, < 4.58", "warning")],
)
def test_a_constraint_that_allows_one_release_is_a_pin(check, constraint, severity):
    document = check({"main.tf": REQUIRED.format(constraint) + VAULT}, as_of="2027-03-15")
    assert summary(document, "rule", "severity") == [("api-retired", severity)]


def test_a_range_that_only_the_newest_release_meets_is_assumed(check):
    [newest] = check({"main.tf": VAULT}, as_of="2030-01-01")["roots"]
    for constraint, assumed in ((">=", True), ("=", False)):
        files = {"main.tf": REQUIRED.format(f"{constraint} {newest['release']}") + VAULT}
        assert check(files, as_of="2030-01-01")["roots"][0]["assumed"] == assumed


@pytest.mark.parametrize("path", [".", "modules/site"])
@pytest.mark.parametrize(
    ("module", "release"),
    [
        (STORAGE.format("enable_https_traffic_only = true"), "3.100.0"),
        (STORAGE.format("https_traffic_only_enabled = true"), "4.20.0"),
        (STORAGE.format(""), "4.20.0"),
        (STORAGE.format("") + REQUIRED.format(">= 4.30"), "4.57.0"),
    ],
)
def test_a_module_that_nothing_calls_takes_the_median_pin_that_accepts_it(
    check, path, module, release
):
    document = check(
        {
            ".git/HEAD": "",
            "modules/site/main.tf": module,
            "old/main.tf": VAULT,
            "old/.terraform.lock.hcl": LOCK.format("3.100.0"),
            "new/main.tf": VAULT,
            "new/.terraform.lock.hcl": LOCK.format("4.20.0"),
            "unlocked/main.tf": REQUIRED.format("4.57.0") + 'provider "azurerm" {}',
        },
        path,
    )
    [root] = [root for root in document["roots"] if root["path"] == "modules/site"]
    assert (root["release"], root["assumed"]) == (release, True)


def test_a_finding_in_a_downloaded_module_leads_with_the_teams_own_line(check):
    document = check(
        {
            "main.tf": 'module "net" {\n  source = "acme/net/azurerm"\n  sku    = "Basic"\n}\n',
            ".terraform.lock.hcl": LOCK.format("4.20.0"),
            ".terraform/modules/modules.json": '{"Modules": [{"Key": "net", "Dir": ".terraform/m"}]}',
            ".terraform/m/main.tf": 'variable "sku" {}\nmodule "inner" { source = "./inner" }\n'
            'resource "azurerm_public_ip" "a" { sku = var.sku }\n',
            ".terraform/m/inner/main.tf": VAULT,
        }
    )
    assert {
        finding["resource"]: [(at["file"], at["line"]) for at in finding["locations"]]
        for finding in document["findings"]
        if finding["severity"] != "info"
    } == {
        "azurerm_public_ip": [("main.tf", 3), (".terraform/m/main.tf", 3)],
        "data.azurerm_key_vault": [("main.tf", 1), (".terraform/m/inner/main.tf", 1)],
    }


def test_each_place_of_a_merged_finding_says_whether_it_is_optional(check):
    main = 'variable "on" { default = false }\n' + CLUSTER.format("count = var.on ? 1 : 0")
    other = CLUSTER.format("").replace('"a"', '"b"')
    [finding] = check({"main.tf": main, "other.tf": other})["findings"]
    places = [(at["file"], at["optional"]) for at in finding["locations"]]
    assert places == [("main.tf", True), ("other.tf", False)]

"""What the findings about commands, requests and imports say, with the bundled catalog."""

import json

import pytest

from tests.helpers.upstreams import write_files

ARM = "https://management.azure.com/subscriptions/s"
OLD_AZ = "pip install azure-cli==2.50.0\n"
OLD_MODULE = "Install-Module Az.KeyVault -RequiredVersion 5.0.0\n"


@pytest.fixture
def findings(aztrack, tmp_path):
    def run(name, code):
        folder = write_files(tmp_path / "project", {name: code + "\n"})
        result = aztrack("check", "--as-of", "2026-12-25", "--format", "json", cwd=folder)
        return json.loads(result.stdout)["findings"]

    return run


@pytest.mark.parametrize(
    ("name", "code", "ending"),
    [
        ("a.sh", f"{OLD_AZ}az keyvault show -n a", "Upgrade to az 2.90.0 or later."),
        (
            "a.sh",
            f"{OLD_AZ}az keyvault show -n a\naz keyvault create -n a",
            "give az keyvault create --enable-rbac-authorization false.",
        ),
        ("a.ps1", f"{OLD_MODULE}Get-AzKeyVault", "Upgrade to Az.KeyVault 6.6.0 or later."),
        ("a.ps1", f"{OLD_MODULE}New-AzKeyVault", "give New-AzKeyVault -DisableRbacAuthorization."),
    ],
)
def test_a_changed_default_is_told_for_the_command_that_has_it(findings, name, code, ending):
    [found] = findings(name, code)
    assert found["fix"]["summary"].endswith(ending)


def test_the_commands_of_a_retired_service_share_a_finding(findings):
    script = "az postgres server create -n a\naz postgres server show -n a\naz mysql server list"
    found = findings("a.sh", script)
    retired = [each for each in found if each["rule"] == "feature-retired"]
    lines = sorted([at["line"] for at in each["locations"]] for each in retired)
    assert (lines, {each["resource"] for each in retired}) == ([[1, 2], [3]], {"az"})


@pytest.mark.parametrize(
    ("plan", "is_shown"), [("", False), (', "supportPlan": "AKSLongTermSupport"', True)]
)
def test_long_term_support_is_only_claimed_where_the_code_shows_it(findings, plan, is_shown):
    url = f"{ARM}/resourceGroups/g/providers/Microsoft.ContainerService/managedClusters/a"
    body = f'{{"properties": {{"kubernetesVersion": "1.27"{plan}}}}}'
    [found] = findings("a.sh", f"az rest -m put -u {url}?api-version=2025-05-01 -b '{body}'")
    assert ("1.27 with long-term support" in found["message"]) == is_shown
    assert ("does not show the support plan" in found["message"]) != is_shown


@pytest.mark.parametrize(
    ("version", "rules"), [("2024-03-01", []), ("2024-03-09", ["api-unknown"])]
)
def test_a_type_that_is_only_read_has_each_version_of_its_specs(findings, version, rules):
    images = "locations/l/publishers/p/artifacttypes/vmimage/offers/o/skus/s/versions"
    script = f"curl {ARM}/providers/Microsoft.Compute/{images}?api-version={version}"
    assert [each["rule"] for each in findings("a.sh", script)] == rules


@pytest.mark.parametrize(
    ("package", "module", "version"),
    [
        ("keyvault", "v2021_06_01_preview", "2026-02-01"),
        ("msi", "v2022_01_31_preview", "a newer API version"),
    ],
)
def test_the_fix_for_a_versioned_import_drops_the_version(findings, package, module, version):
    [found] = findings("a.py", f"from azure.mgmt.{package}.{module} import models")
    assert found["fix"]["summary"].startswith(
        f"Import from azure.mgmt.{package} itself, at a release that calls {version}."
    )


@pytest.mark.parametrize(
    ("command", "is_later"),
    [("create -k 1.29", False), ("upgrade -k 1.29", True), ('create -k 1.29 "$@"', True)],
)
def test_a_command_that_hides_the_support_plan_gets_the_later_date(findings, command, is_later):
    [found] = [each for each in findings("a.sh", f"az aks {command}") if each["feature"]]
    assert found["feature"].endswith("with long-term support") == is_later
    assert ("this is the later date" in found["message"]) == is_later

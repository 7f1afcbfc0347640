import json
import tomllib
from datetime import date

import pytest
from tracker.notices import load_notices

from tracker.catalog.view import CatalogView
from tracker.model.arm import namespace_of, within
from tracker.model.package_deprecations import PackageDeprecation
from tracker.readers.sdks.names import tool_of
from tracker.readers.sdks.services import package_types, service_key
from tracker.support.paths import DATA

TABLE = tomllib.loads((DATA / "sdk_services.toml").read_text("utf-8"))
CALLED = {name for names in TABLE["services"].values() for name in names}
# Services that have ended, or whose types bicep-types does not publish.
NOT_IN_CATALOG = (
    "BatchAI",
    "ChangeAnalysis",
    "DeploymentManager",
    "HybridData",
    "IoTSecurity",
    "LocationBasedServices",
    "Logz",
    "MachineLearningCompute",
    "MachineLearningExperimentation",
    "MobileEngagement",
    "MobileNetwork",
    "Neon.Postgres",
    "NetworkAnalytics",
    "ResourceNotifications",
    "SecurityDevOps",
    "ServerManagement",
    "StorSimple",
    "VisualStudio",
    "VoiceServices",
)


@pytest.fixture(scope="module")
def view(bundled):
    return CatalogView(bundled, date(2026, 12, 25), load_notices())


@pytest.fixture
def checked(aztrack, tmp_path):
    def run(*requirements):
        (tmp_path / "app").mkdir()
        (tmp_path / "app" / "requirements.txt").write_text("\n".join(requirements))
        result = aztrack("check", "app", "--as-of", "2026-12-25", "--format", "json", cwd=tmp_path)
        return json.loads(result.stdout)["findings"]

    return run


def test_the_tables_names_are_the_catalogs(view):
    known = {*view.type_names(), *map(namespace_of, view.type_names())}
    unknown = {name for name in CALLED if name.lower() not in known and not view.features(name)}
    in_specs = {name for name in unknown if "/" not in name and view.versions_of(name)}
    assert {name.removeprefix("Microsoft.") for name in unknown - in_specs} == set(NOT_IN_CATALOG)


def test_other_names_and_bundles_lead_to_services():
    bundled = (service for services in TABLE["bundles"].values() for service in services)
    assert {*TABLE["other_names"].values(), *bundled} <= TABLE["services"].keys()
    assert not TABLE["other_names"].keys() & TABLE["services"].keys()
    assert all(map(service_key, TABLE["other_names"]))


def test_every_api_notice_has_a_package(view):
    scopes = {scope for notice in view.api_notices() for scope in notice.scopes}
    assert scopes
    assert [scope for scope in scopes if not any(within(scope, name) for name in CALLED)] == []


@pytest.mark.parametrize(
    "name",
    [
        "azure_mgmt_keyvault",
        "Azure.ResourceManager.KeyVault",
        "Microsoft.Azure.Management.KeyVault.Fluent",
        "@azure/arm-keyvault-profile-2020-09-01-hybrid",
        "azure-arm-keyvault",
        "com.azure.resourcemanager:azure-resourcemanager-keyvault",
        "com.microsoft.azure.keyvault.v2019_09_01:azure-mgmt-keyvault",
        "github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/keyvault/armkeyvault/v2",
    ],
)
def test_each_languages_name_for_a_service(name):
    assert package_types(name) == ("Microsoft.KeyVault",)


@pytest.mark.parametrize(
    "name",
    [
        "azure-mgmt",
        "Microsoft.Azure.Management.Fluent",
        "com.azure.resourcemanager:azure-resourcemanager",
        "com.microsoft.azure:azure",
    ],
)
def test_a_bundle_calls_all_its_services(name):
    assert {"Microsoft.KeyVault", "Microsoft.Sql"} < set(package_types(name))


@pytest.mark.parametrize(
    "name",
    [
        "azure-keyvault",
        "Azure.Security.KeyVault.Secrets",
        "@azure/identity",
        "com.azure:azure-core-management",
    ],
)
def test_a_data_planes_package_is_none(name):
    assert tool_of(name) is None


def test_a_services_end_reaches_only_a_package_that_is_for_nothing_else(checked):
    others = ("frontdoor", "rdbms", "network", "monitor", "automation", "containerservice", "web")
    findings = checked(
        "azure-mgmt==4.0.0", *(f"azure-mgmt-{name}" for name in ("datashare", *others))
    )
    ended = [each["resource"] for each in findings if each["rule"].startswith("feature-")]
    assert ended == ["azure-mgmt-datashare"]


def test_a_package_of_an_unknown_service_raises_nothing_and_clears_nothing(checked, aztrack):
    assert checked("azure-mgmt-orchard==1.0.0") == []
    assert "azure-mgmt-orchard" in aztrack("inventory", "app").stdout
    assert aztrack("affected", "Key Vault API versions before 2026-02-01", "app").exit_code == 3


def test_the_bundled_deprecations_are_of_packages_that_are_read(bundled, checked):
    assert all(tool_of(fact.name) for fact in bundled.all(PackageDeprecation))
    [finding] = checked("azure-mgmt-compute==13.0.0", "azure-mgmt-network==28.0.0")
    assert (finding["rule"], finding["resource"]) == ("deprecated", "azure-mgmt-compute")

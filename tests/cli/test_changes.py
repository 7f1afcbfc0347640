from tests.helpers.samples import AKS, azurerm


def test_it_shows_the_switch_and_the_entries_of_the_resources_in_use_only(ask, project):
    project(azurerm(None))
    document, code = ask("changes", "azurerm", "2.56.0", "v2.63.0", ".")
    [cluster] = document["resources"]
    switch = cluster["api_versions"][0]
    assert (switch["arm_type"], switch["from"], switch["to"], code) == (
        AKS,
        ["2021-02-01"],
        ["2021-03-01"],
        0,
    )
    assert {"2.57.0" <= entry["release"] <= "2.63.0" for entry in cluster["changelog"]} == {True}
    assert all("github.com" in entry["url"] for entry in cluster["changelog"])


def test_it_names_the_arguments_that_break_with_their_places(aztrack, project):
    project(azurerm("3.117.1", "azurerm_storage_account", "enable_https_traffic_only = true"))
    text, markdown = (
        aztrack("changes", "azurerm", "3.117.1", "4.0.0", ".", "--format", f).stdout
        for f in ("text", "markdown")
    )
    assert "breaks: replace enable_https_traffic_only with https_traffic_only_enabled" in text
    assert "(`main.tf:2`)" in markdown


def test_with_no_path_it_covers_every_resource(ask):
    resources = {
        r["resource"]: r for r in ask("changes", "azurerm", "4.81.0", "5.0.0")[0]["resources"]
    }
    breaks = resources["azurerm_private_dns_zone_virtual_network_link"]["breaks"]
    assert ("private_dns_zone_name", "private_dns_zone_id") in [
        (b["name"], b["successor"]) for b in breaks
    ]


def test_a_registry_module_is_compared_by_its_own_releases(ask, project):
    source = "br/public:avm/res/container-service/managed-cluster:0.9.0"
    project({"main.bicep": f"module aks '{source}' = {{\n  name: 'aks'\n}}"})
    [module] = ask("changes", "avm", "0.9.0", "0.11.0", ".")[0]["resources"]
    assert module["api_versions"][0]["from"] == ["2024-09-02-preview"]


def test_an_unknown_tool_or_release_names_the_nearest(aztrack):
    assert "Did you mean azurerm?" in aztrack("changes", "azurrm", "3.0.0", "4.0.0").stderr
    result = aztrack("changes", "azurerm", "3.0.0", "3.118.0")
    assert (result.exit_code, "3.117.1 and 4.0.0" in result.stderr) == (2, True)


def test_pulumis_versioned_modules_break_on_3_0(ask, project):
    program = (
        "from pulumi_azure_native.storage.v20230101 import StorageAccount\nStorageAccount('a')"
    )
    project(
        {
            "Pulumi.yaml": "name: a\nruntime: python",
            "__main__.py": program,
            "requirements.txt": "pulumi-azure-native==2.44.0",
        }
    )
    document, code = ask("check", "--upgrade-to", "pulumi-azure-native=3.0.0")
    assert ([(f["rule"], f["removed_in"]) for f in document["findings"]], code) == (
        [("upgrade-breaks", "3.0.0")],
        1,
    )
    assert ask("check", "--upgrade-to", "pulumi-azure-native=2.90.0")[0]["findings"] == []
    [account] = ask("changes", "pulumi-azure-native", "2.44.0", "3.0.0", ".")[0]["resources"]
    assert account["breaks"][0]["locations"][0]["line"] == 2


def test_with_no_path_it_lists_types_attributes_defaults_and_the_provider_block(ask):
    document, _ = ask("changes", "azurerm", "3.117.1", "4.74.0")
    found = {
        (each["resource"], change["kind"], change["name"])
        for each in document["resources"]
        for change in each["breaks"] + each["behaviour"]
    }
    assert found >= {
        ("azurerm_cosmosdb_account", "type", "ip_range_filter"),
        ("azurerm_cosmosdb_account", "reference", "connection_strings"),
        ("azurerm_virtual_network", "type", "address_space"),
        ("azurerm_public_ip", "default", "sku"),
        ("azurerm_nat_gateway", "replacement", "sku_name"),
    }
    assert any(resource == "provider.azurerm" for resource, _, _ in found)


def test_it_names_the_defaults_that_change_for_the_code(ask, aztrack, project):
    project(azurerm("3.117.1", "azurerm_public_ip", 'name = "a"'))
    arguments = ("changes", "azurerm", "3.117.1", "4.74.0", ".")
    [address] = ask(*arguments)[0]["resources"]
    [change] = address["behaviour"]
    assert (change["keep"], change["default"], change["replaces"]) == ("Basic", "Standard", True)
    assert change["locations"][0]["line"] == 1
    assert "behaviour: It changes the default of sku" in aztrack(*arguments).stdout

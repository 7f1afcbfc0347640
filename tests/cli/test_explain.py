import pytest

from tests.helpers.samples import AKS

VNET = "api_server_access_profile.vnet_integration_enabled"


def timeline(lifecycle):
    return [(step["on"], step["stage"]) for step in lifecycle["milestones"]]


@pytest.mark.parametrize(
    "name",
    [
        f"azurerm_kubernetes_cluster.{VNET}",
        "azurerm_kubernetes_cluster.virtual_network_integration_enabled",
        f"{AKS}:properties.apiServerAccessProfile.enableVnetIntegration",
        f"{AKS.lower()}.enablevnetintegration",
    ],
)
def test_the_whole_story_is_told_under_any_of_its_names(ask, name):
    lifecycle, _ = ask("explain", name)
    steps = iter(timeline(lifecycle))
    turns = [
        ("2023-01", "added"),
        ("2024-08-22", "removed"),
        ("2025-05-12", "stable"),
        ("2025-", "imported"),
        ("2025-09", "returned"),
    ]
    assert timeline(lifecycle)[0][1] == "preview"
    assert all(
        any(on.startswith(day) and stage == turn for on, stage in steps) for day, turn in turns
    )
    assert all(step["url"].startswith("https://") for step in lifecycle["milestones"])


def test_a_story_stops_at_the_day_asked_about(ask):
    lifecycle, _ = ask("explain", f"azurerm_kubernetes_cluster.{VNET}", as_of="2024-06-01")
    assert "Preview-only" in lifecycle["summary"]
    assert max(timeline(lifecycle))[0] <= "2024-06-01"


def test_a_resource_shows_its_api_version_by_release_range(aztrack):
    rows = [
        line.split()
        for line in aztrack("explain", "azurerm_kubernetes_cluster").stdout.splitlines()
    ]
    assert ["3.105.0", "to", "3.117.1", "2023-09-02-preview"] in rows


def test_a_version_tells_announced_from_estimated(ask):
    assert ("2025-02-24", "retires") in timeline(ask("explain", f"{AKS}@2023-06-02-preview")[0])
    assert ("2024-09-02", "estimated") in timeline(ask("explain", f"{AKS}@2023-09-02-preview")[0])


def test_a_rule_has_a_reason_and_a_remedy(aztrack):
    text = aztrack("explain", "stranded").stdout
    assert "why: " in text
    assert "fix: " in text


@pytest.mark.parametrize(
    ("name", "hint"),
    [
        ("azurerm_kubernets_cluster", "azurerm_kubernetes_cluster"),
        ("azurerm_key_vault.sku_nam", "sku_name"),
        ("Microsoft.KeyVault/vault", "Microsoft.KeyVault/vaults"),
        (f"{AKS}@2023-06-03-preview", "2023-06-02-preview"),
        (f"{AKS}:properties.dnsPrefx", "properties.dnsPrefix"),
        ("api-agin", "api-aging"),
        ("dnsPrefix", "Give the full name"),
    ],
)
def test_a_misspelt_name_gets_the_nearest_ones(aztrack, name, hint):
    result = aztrack("explain", name)
    [line] = result.stderr.splitlines()
    assert (result.exit_code, hint in line) == (2, True)

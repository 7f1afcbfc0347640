"""Which code counts as in use for `affected`."""

from datetime import date

import pytest

from tests.helpers.samples import azurerm
from tracker.catalog.notices import load_notices
from tracker.catalog.view import CatalogView
from tracker.model.query_results import Retiring, RetiringVersions
from tracker.model.usage import Location, Reading, Unresolved, Usage
from tracker.outputs.affected import impact_text
from tracker.pipeline.report import Policy, scopes
from tracker.queries.affected import impact_on

VAULT = "Microsoft.KeyVault/vaults"
VAULTS = Retiring((RetiringVersions(("Microsoft.KeyVault",), before="2026-02-01"),))
NETWORKS = Retiring((RetiringVersions(("Microsoft.Network",), before="2030-01-01"),))
PUBLIC_IPS = Retiring(
    (RetiringVersions(("Microsoft.Network/publicIPAddresses",), before="2030-01-01"),)
)
KEY = 'customer_managed_key {\n key_vault_key_id = "https://a.example.com/keys/k"\n}'


@pytest.fixture
def impact(bundled):
    def run(usages=(), unresolved=(), retiring=VAULTS):
        view = CatalogView(bundled, date(2026, 12, 25), load_notices())
        reading = Reading(tuple(usages), tuple(unresolved))
        return impact_on(scopes([reading], view, Policy()), retiring)

    return run


def vault(line=1, **marks):
    place = Location("main.bicep", line)
    return Usage("bicep", VAULT, ".", place, arm_type=VAULT, api_version="2023-02-01", **marks)


@pytest.mark.parametrize(
    ("marks", "answer", "optional"),
    [
        ({}, "yes", [False]),
        ({"reference": True}, "yes", [False]),
        ({"reference": True, "side": True}, "no", []),
        ({"activation": "off"}, "no", []),
        ({"activation": "optional"}, "yes", [True]),
        ({"activation": "optional", "deployed": True}, "cannot tell", [True]),
        ({"activation": "optional", "owned": False}, "cannot tell", [True]),
    ],
)
def test_a_declaration_counts_as_far_as_it_is_in_use(impact, marks, answer, optional):
    found = impact([vault(**marks)])
    assert (found.answer, [hit.optional for hit in found.hits]) == (answer, optional)
    assert ("main.bicep:1:1" in "\n".join(impact_text(found))) == bool(optional)


def test_a_declaration_with_optional_settings_is_listed_once(impact):
    found = impact([vault(1, activation="optional"), vault(2, activation="optional"), vault(1)])
    assert sorted((hit.optional, [at.line for at in hit.locations]) for hit in found.hits) == [
        (False, [1]),
        (True, [2]),
    ]


@pytest.mark.parametrize(
    ("release", "resource", "body", "retiring", "answer"),
    [
        ("4.40.0", "storage_account", 'name = "a"', VAULTS, "no"),
        ("4.40.0", "storage_account", KEY, VAULTS, "yes"),
        (None, "storage_account", 'name = "a"', VAULTS, "no"),
        (None, "storage_account", KEY, VAULTS, "cannot tell"),
        ("4.40.0", "kubernetes_cluster", "key_vault_secrets_provider {}", VAULTS, "no"),
        ("4.40.0", "linux_virtual_machine", 'network_interface_ids = ["a"]', NETWORKS, "yes"),
        # No argument says whether the machine has a public address.
        ("4.40.0", "linux_virtual_machine", 'name = "a"', PUBLIC_IPS, "cannot tell"),
    ],
)
def test_a_side_call_counts_if_the_code_triggers_it(
    impact, read_files, release, resource, body, retiring, answer
):
    usages, _, _ = read_files(azurerm(release, f"azurerm_{resource}", body))
    assert impact(usages, retiring=retiring).answer == answer


def test_only_the_declarations_that_trigger_a_side_call_are_listed(impact, read_files):
    files = azurerm("4.40.0", "azurerm_storage_account", KEY)
    usages, _, _ = read_files(files | {"other.tf": 'resource "azurerm_storage_account" "b" {}'})
    assert {at.file for hit in impact(usages).hits for at in hit.locations} == {"main.tf"}


@pytest.mark.parametrize(
    ("detail", "answer", "unread"),
    [
        ("", "cannot tell", "1 place that could matter"),
        ("Ansible", "cannot tell", "1 place that could matter"),
        (f"{VAULT}@2023-02-01", "cannot tell", "1 place that could matter"),
        (f"Microsoft.Web/sites, {VAULT}", "cannot tell", "1 place that could matter"),
        ("Microsoft.Web/sites@2023-01-01", "no", "1 place about other services"),
    ],
)
def test_a_file_that_was_not_read_prevents_a_no_unless_it_is_about_another_service(
    impact, detail, answer, unread
):
    found = impact([vault(activation="off")], [Unresolved(Location("a.sh"), "not read", detail)])
    assert (found.answer, list(impact_text(found))[-1]) == (
        answer,
        f"Read 1 declaration in 1 file. Not read or not worked out: {unread}.",
    )

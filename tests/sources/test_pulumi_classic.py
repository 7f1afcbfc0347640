import json
from datetime import date

import pytest

from tracker.catalog.store import Row
from tracker.model.releases import Release
from tracker.model.report import SourceState
from tracker.model.resources import (
    Argument,
    Call,
    Change,
    HistoryBuilder,
    Limits,
    Outline,
    ResourceHistory,
    Shape,
)
from tracker.sources.pulumi.bridge import Naming

SOURCE = "pulumi-azure"
TOKEN = "azure:orchard:Tree"
AZURERM = ("3.116.0", "3.117.0", "4.0.0", "4.1.0")
METADATA = "provider/cmd/pulumi-resource-azure/bridge-metadata.json"
OVERRIDES = """
\t\tResources: map[string]*tfbridge.ResourceInfo{
\t\t\t"azurerm_tree": {
\t\t\t\tFields: map[string]*tfbridge.SchemaInfo{
\t\t\t\t\t"urn": {Name: "treeUrn"},
\t\t\t\t},
\t\t\t},
\t\t},
"""


def shape(version, switch):
    names = ("access_policy", f"access_policy.{switch}", "urn")
    name = Argument(
        "name", required=True, type="string", one_of=("name", "urn"), limits=Limits(max_length=8)
    )
    calls = (Call("Microsoft.Orchard/trees", version, own=True),)
    return Shape(calls, (name, *map(Argument, names)), Outline(attributes_known=True))


def save_azurerm(store, releases=AZURERM):
    builder = HistoryBuilder("azurerm", releases)
    for release in releases:
        old = release < "4"
        tree = shape("2023-01-01", "vnet_on") if old else shape("2024-01-01", "network_on")
        builder.add(release, {"azurerm_tree": tree, "data.azurerm_tree": Shape(tree.calls)})
    facts = [Release("azurerm", r, date(2024, 1, 1), "") for r in releases]
    changes = [
        Change("azurerm", "3.117.0", "azurerm_tree", "fixed", ""),
        Change("azurerm", "4.0.0", "azurerm_tree", "renamed", "", "vnet_on", "network_on"),
    ]
    with store.database.writing():
        store.save(SourceState("azurerm"), map(Row.of, [*facts, *builder.histories("")]))
        store.save(SourceState("azurerm-changelog"), map(Row.of, changes))


def metadata(*, single, legacy):
    fields = {"access_policy": {"maxItemsOne": single}}
    resources = {"azurerm_tree": {"current": "azure:orchard/tree:Tree", "fields": fields}}
    if legacy:
        resources["azurerm_tree_legacy"] = {"current": "azure:core/tree:Tree"}
    functions = {"azurerm_tree": {"current": "azure:orchard/getTree:getTree"}}
    return json.dumps({"auto-aliasing": {"resources": resources, "datasources": functions}})


@pytest.fixture
def provider(github, store):
    azurerm = github("hashicorp/terraform-provider-azurerm")
    commits = {
        release: azurerm.commit({"version": release}, tag=f"v{release}") for release in AZURERM
    }
    commits["untagged"] = azurerm.commit({})
    save_azurerm(store)
    repository = github("pulumi/pulumi-azure")
    repository.commit({}, tag="v5.0.0")
    (repository.path / "upstream").mkdir()
    for version, wraps in (
        ("5.89.0", "3.116.0"),
        ("6.0.0", "4.0.0"),
        ("6.0.1", "untagged"),
        ("6.1.0", "4.1.0"),
    ):
        repository.git("update-index", "--add", "--cacheinfo", f"160000,{commits[wraps]},upstream")
        files = {METADATA: metadata(single=version >= "6.1", legacy=version < "6")}
        repository.commit(files | {"provider/resources.go": OVERRIDES}, tag=f"v{version}")
    return repository


def history(store, token):
    [found] = store.find(ResourceHistory, f"{SOURCE}:{token}")
    return found


def test_each_release_wraps_the_azurerm_release_of_its_submodule(provider, sync_source, store):
    state = sync_source(SOURCE)
    assert {release.version: release.wraps for release in store.all(Release, SOURCE)} == {
        "5.89.0": "azurerm 3.116.0",
        "6.0.0": "azurerm 4.0.0",
        "6.0.1": "azurerm 4.0.0",
        "6.1.0": "azurerm 4.1.0",
    }
    assert state.problems == ("6.0.1 is built on no azurerm tag, and is taken as 4.0.0",)


def test_histories_use_pulumis_names_and_numbers(provider, sync_source, store):
    sync_source(SOURCE)
    tree = history(store, TOKEN)
    assert {entry.item.name: entry.spans for entry in tree.arguments} == {
        "name": (("5.89.0", "6.1.0"),),
        "treeUrn": (("5.89.0", "6.1.0"),),
        "accessPolicies": (("5.89.0", "6.0.1"),),
        "accessPolicies.vnetOn": (("5.89.0", "5.89.0"),),
        "accessPolicies.networkOn": (("6.0.0", "6.0.1"),),
        "accessPolicy": (("6.1.0", "6.1.0"),),
        "accessPolicy.networkOn": (("6.1.0", "6.1.0"),),
    }
    assert not any(entry.item.required for entry in tree.arguments)
    assert history(store, "azure:orchard:getTree").at("6.0.0").calls[0].api_version == "2024-01-01"
    former = history(store, "azure:core:Tree")
    assert (former.at("5.89.0").outline.successor, former.at("6.0.0")) == (TOKEN, None)


def test_only_the_rules_on_values_carry_over(provider, sync_source, store):
    sync_source(SOURCE)
    tree = history(store, TOKEN).at("6.1.0")
    assert Argument("name", limits=Limits(max_length=8)) in tree.arguments
    assert not tree.outline.attributes_known


def test_changes_are_azurerms_and_pulumis_own(provider, sync_source, store):
    sync_source(SOURCE)
    assert {
        (c.release, c.resource, c.argument, c.successor) for c in store.all(Change, SOURCE)
    } == {
        ("6.0.0", TOKEN, "vnetOn", "networkOn"),
        ("6.0.0", "azure:core:Tree", None, TOKEN),
        ("6.1.0", TOKEN, "accessPolicies", "accessPolicy"),
    }


def test_it_is_recomputed_only_when_the_tags_or_azurerms_facts_change(provider, sync_source, store):
    save_azurerm(store, AZURERM[:-1])
    assert "6.1.0 is left out" in sync_source(SOURCE).problems[-1]
    messages = []
    sync_source(SOURCE, progress=messages.append)
    assert messages == []
    save_azurerm(store)
    sync_source(SOURCE)
    assert history(store, TOKEN).at("6.1.0")


def test_reshaped_metadata_is_an_error(provider, sync_source):
    provider.commit({METADATA: "{}"}, tag="v6.2.0")
    assert "changed shape" in sync_source(SOURCE).error


@pytest.mark.parametrize(
    ("path", "others", "name"),
    [
        ("registry", [], "registries"),
        ("registry", ["registries"], "registry"),
        ("composite_index", [], "compositeIndices"),
        ("ip_address", [], "ipAddresses"),
        ("gateway", [], "gateways"),
        ("zones", [], "zones"),
    ],
)
def test_a_list_is_named_in_the_plural_unless_that_is_taken(path, others, name):
    assert Naming(TOKEN, (), frozenset([path]), ()).among({path, *others}).argument(path) == name

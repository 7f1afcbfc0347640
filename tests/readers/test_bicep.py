import json

import pytest

from tests.helpers.spans import without_byte_offsets
from tests.helpers.templates import arm_file, calls, module, reasons, settings
from tracker.model.releases import Pin
from tracker.model.usage import Location

CLUSTER = "Microsoft.ContainerService/managedClusters@2024-02-01"
VAULT = "Microsoft.KeyVault/vaults@2023-07-01"
A_VAULT = f"resource vault '{VAULT}' = {{ name: 'kv' }}\n"


def cluster(properties, before=""):
    return (
        f"{before}\nresource aks '{CLUSTER}' = {{\n  name: 'aks'\n  properties: {properties}\n}}\n"
    )


def test_a_resource_with_its_properties_and_their_places(read_files):
    text = """\
resource aks 'Microsoft.ContainerService/managedClusters@2024-02-02-PREVIEW' = {
  name: 'aks'
  dependsOn: [other]
  tags: { team: 'orchard' }
  sku: { name: 'Base' }
  properties: {
    dnsPrefix: uniqueString('a')
    fqdnSubdomain: null
    agentPoolProfiles: [{ osSKU: 'Ubuntu', zones: ['1', '2'] }, { osSKU: 'Mariner' }]
  }
}
"""
    [usage], unresolved, _ = read_files({"infra/main.bicep": text})
    assert (usage.tool, usage.root, usage.naming) == ("bicep", "infra/main.bicep", "properties")
    assert (usage.resource, usage.api_version) == (CLUSTER.partition("@")[0], "2024-02-02-preview")
    assert usage.location == Location("infra/main.bicep", 1, 1, "aks")
    assert settings(usage) == {
        "tags": set(),
        "sku": set(),
        "sku.name": {"Base"},
        "properties": set(),
        "properties.dnsPrefix": {...},
        "properties.agentPoolProfiles": set(),
        "properties.agentPoolProfiles.osSKU": {"Ubuntu", "Mariner"},
        "properties.agentPoolProfiles.zones": {"1", "2"},
    }
    assert usage.settings[-1].location == Location("infra/main.bicep", 9, 67, "aks")
    assert not unresolved


def test_nested_and_existing_resources(read_files):
    text = """\
resource sql 'Microsoft.Sql/servers@2021-11-01' existing = {
  name: 'sql'
  resource db 'databases' = {
    resource advisor 'advisors@2014-04-01' = { name: 'a' }
  }
}
resource rule 'Microsoft.Sql/servers/firewallRules@2021-11-01' = { parent: sql }
resource off 'Microsoft.Sql/servers@2014-04-01' = if (false) {
  resource child 'databases' = {}
}
"""
    usages, _, _ = read_files({"main.bicep": text})
    assert calls(usages) == [
        "Microsoft.Sql/servers@2021-11-01",
        "Microsoft.Sql/servers/databases@2021-11-01",
        "Microsoft.Sql/servers/databases/advisors@2014-04-01",
        "Microsoft.Sql/servers/firewallRules@2021-11-01",
    ]
    assert [usage.reference for usage in usages] == [True, False, False, False]
    assert usages[2].location.address == "sql::db::advisor"
    assert not usages[3].settings


@pytest.mark.parametrize(
    ("properties", "expected"),
    [
        ("{ a: off ? 1 : 2 }", {"a": {2}}),
        ("{ a: asked ? 1 : 2 }", {"a": {1, 2}}),
        ("{ a: asked && off ? { b: 1 } : null }", {}),
        ("{ a: asked ? { b: 1 } : null }", {"a": set(), "a.b": {1}}),
        ("{ a: given.?b ?? 'c' }", {"a": {"c", ...}}),
        ("{ a: off }", {"a": {False}}),
        ("{ a: byDefault }", {"a": {"kubenet"}}),
        ("{ a: { dev: 1, prod: 2 }[given.stage] }", {"a": {1, 2, ...}}),
        ("union({ a: 1 }, asked ? { a: 2, b: 3 } : {})", {"a": {1, 2}, "b": {3}}),
        ("union({ a: 1 }, given, { b: 2 })", {"": {...}, "a": {1, ...}, "b": {2}}),
        ("{ a: 1, ...(off ? { b: 2 } : { a: null }) }", {}),
        ("{ '${given.key}': 1 }", {"": {...}}),
        ("{ a: [for x in given.list: { b: x.b, c: 1 }] }", {"a": set(), "a.b": {...}, "a.c": {1}}),
        ("{ a: [for x in []: { b: 1 }] }", {"a": {""}}),
        ("{ a: looped }", {"a": {...}}),
        ("{ a: twice(2) }", {"a": {4}}),
    ],
)
def test_what_is_in_use(read_files, properties, expected):
    before = """
param asked bool
param given object
param byDefault string = 'kubenet'
var off = false
var looped = looped
func twice(n int) int => n * 2
"""
    [usage], _, _ = read_files({"main.bicep": cluster(properties, before)})
    found = {path.removeprefix("properties")[1:]: one for path, one in settings(usage).items()}
    assert found == {"": set()} | expected


def test_only_the_live_passes_of_a_loop_give_values(read_files):
    text = f"""
var kinds = [{{ on: true, sku: 'a' }}, {{ on: false, sku: 'b' }}, {{ on: true, sku: 'c' }}]
resource vault '{VAULT}' = [for kind in kinds: if (kind.on) {{ size: kind.sku }}]
"""
    [usage], _, _ = read_files({"main.bicep": text})
    assert settings(usage) == {"size": {"a", "c"}}


def test_passes_with_different_skus_keep_their_values_apart(read_files):
    text = f"""
var gateways = [{{ type: 'a', sku: 'b' }}, {{ type: 'c', sku: 'd' }}, {{ type: 'e', sku: 'd' }}]
resource vault '{VAULT}' = [for one in gateways: {{ use: one.type, sku: one.sku }}]
"""
    assert [settings(usage) for usage in read_files({"main.bicep": text})[0]] == [
        {"use": {"a"}, "sku": {"b"}},
        {"use": {"c", "e"}, "sku": {"d"}},
    ]


def test_modules_take_their_callers_values_and_keep_the_address_chain(read_files):
    usages, unresolved, _ = read_files(
        {
            "main.bicep": module("modules/mid.bicep", "{ net: { plugin: 'kubenet' } }", "mid"),
            "modules/mid.bicep": "param net object\n"
            + module("../leaf/aks.bicep", "{ net: net, tier: null }"),
            "leaf/aks.bicep": cluster(
                "{ net: net, tier: tier, extra: extra }",
                "param net object\nparam tier string = 'Free'\nparam extra string?",
            ),
        }
    )
    [usage] = [one for one in usages if one.activation == "on"]
    assert (usage.root, usage.location) == (
        "main.bicep",
        Location("leaf/aks.bicep", 4, 1, "mid.inner.aks"),
    )
    assert settings(usage)["properties.tier"] == {"Free"}
    assert "properties.extra" not in settings(usage)
    [plugin] = [one for one in usage.settings if one.path == "properties.net.plugin"]
    assert (plugin.values, plugin.location.file, plugin.location.line) == (
        ("kubenet",),
        "main.bicep",
        2,
    )
    assert not unresolved


def test_a_json_module_is_read_once_with_its_callers_values(read_files):
    resource = {"type": "Microsoft.Sql/servers", "apiVersion": "[parameters('api')]"}
    [usage], _, _ = read_files(
        {
            "main.bicep": module("sql.json", "{ API: '2014-04-01' }"),
            "sql.json": arm_file(resource, parameters={"api": {"type": "string"}}),
        }
    )
    assert (usage.tool, usage.root, usage.api_version) == ("arm", "main.bicep", "2014-04-01")


def test_imports_and_loaded_json(read_files):
    before = """
import { plugin as chosen, tier } from 'shared.bicep'
import * as all from 'shared.bicep'
var loaded = loadJsonContent('values.json')
"""
    [usage], _, _ = read_files(
        {
            "main.bicep": cluster(
                "{ a: chosen, b: all.tier('x'), c: loaded.c, d: all.plugin }", before
            ),
            "shared.bicep": "@export()\nvar plugin = 'kubenet'\n"
            "func tier(n string) string => '${n}-${plugin}'",
            "values.json": '{"c": 3}',
        }
    )
    assert list(settings(usage).values())[1:] == [{"kubenet"}, {"x-kubenet"}, {3}, {"kubenet"}]


def test_parameter_files_replace_defaults_and_can_switch_a_resource_off(read_files):
    before = f"""
param plugin string = 'kubenet'
param withVault bool = true
resource vault '{VAULT}' = if (withVault) {{}}
"""
    [usage], unresolved, _ = read_files(
        {
            "main.bicep": cluster("{ plugin: plugin }", before),
            "base.bicepparam": "using none\nparam withVault = false",
            "env/dev.bicepparam": "using '../main.bicep'\nextends '../base.bicepparam'\n"
            "param plugin = 'azure'",
            "env/prod.bicepparam": "using '../main.bicep'\nvar p = 'none'\nparam plugin = p\n"
            "param withVault = false",
        }
    )
    assert (usage.root, settings(usage)["properties.plugin"]) == ("main.bicep", {"azure", "none"})
    assert not unresolved


def test_types_extensions_and_properties_named_like_versions_deploy_nothing(read_files):
    text = """
extension kubernetes with { namespace: 'a' }
param rules resourceInput<'Microsoft.Sql/servers@2014-04-01'>.properties
resource app 'Microsoft.Graph/applications@v1.0' = {}
resource ingress 'networking.k8s.io/Ingress@v1' = {}
resource service 'core/Service@v1' = {}
"""
    usages, unresolved, _ = read_files(
        {"main.bicep": cluster("{ apiVersion: '2014-04-01' }", text)}
    )
    assert (calls(usages), unresolved) == ([CLUSTER], [])


def test_functions_that_name_an_api_version_are_references(read_files):
    text = """
param id string
output a string = listKeys(resourceId('rg', 'Microsoft.Storage/storageAccounts', id), '2016-01-01').key
output b string = listKeys('${vault.id}/keys/${id}', '2016-10-01').key
output c string = listKeys(vault.id, vault.apiVersion).key
output d string = reference(split(id, '/subnets/')[0], '2020-06-01', 'Full').location
output e string = reference(id, '2020-01-01').name
"""
    usages, unresolved, _ = read_files({"main.bicep": A_VAULT + text})
    assert calls(one for one in usages if one.reference) == [
        "Microsoft.Storage/storageAccounts@2016-01-01",
        "Microsoft.KeyVault/vaults/keys@2016-10-01",
        "Microsoft.Network/virtualNetworks@2020-06-01",
    ]
    assert [place.location.line for place in unresolved] == [8]


@pytest.mark.parametrize(
    "target",
    [
        "br/public:avm/res/key-vault/vault:0.9.0",
        "br:mcr.microsoft.com/bicep/avm/res/key-vault/vault:0.9.0",
        "br/verified:key-vault/vault:0.9.0",
    ],
)
def test_a_verified_module_is_a_pinned_usage(read_files, target):
    alias = {"registry": "mcr.microsoft.com", "modulePath": "bicep/avm/res"}
    [usage], _, _ = read_files(
        {
            "bicepconfig.json": json.dumps({"moduleAliases": {"br": {"verified": alias}}}),
            "infra/main.bicep": module(target, "{ name: 'kv', keys: [{ kty: 'EC' }], sku: null }"),
        }
    )
    name = "avm/res/key-vault/vault"
    assert (usage.tool, usage.resource, usage.package, usage.pin) == (
        "avm",
        name,
        name,
        Pin("0.9.0"),
    )
    assert settings(usage) == {"name": {"kv"}, "keys": set(), "keys.kty": {"EC"}}


def test_a_parameter_file_may_deploy_a_verified_module_itself(read_files):
    text = "using 'br/public:avm/res/key-vault/vault:0.9.0'\nparam sku = 'premium'"
    [usage], _, _ = read_files({"kv.bicepparam": text})
    assert (usage.root, settings(usage)) == ("kv.bicepparam", {"sku": {"premium"}})


@pytest.mark.parametrize(
    "target",
    [
        "br:acr.example.com/bicep/avm/res/key-vault/vault:0.9.0",
        "br/public:avm/res/key-vault/vault:0.9.0",
        "ts/corp:vault:v1",
        "ts:0000/rg/vault:v1",
    ],
)
def test_other_registries_and_template_specs_are_unresolved(read_files, target):
    config = {"moduleAliases": {"br": {"public": {"registry": "acr.example.com"}}}}
    files = {"main.bicep": module(target), "bicepconfig.json": json.dumps(config)}
    usages, unresolved, _ = read_files(files)
    assert (usages, reasons(unresolved)) == ([], [("remote module", target)])


def test_a_cycle_hides_no_file(read_files):
    usages, unresolved, _ = read_files(
        {
            "a-leaf.bicep": A_VAULT,
            "b.bicep": module("c.bicep"),
            "c.bicep": module("b.bicep") + module("a-leaf.bicep", name="leaf"),
        }
    )
    assert [(usage.root, usage.location.address) for usage in usages] == [
        ("b.bicep", "inner.leaf.vault")
    ]
    assert reasons(unresolved) == [("module includes itself", "b.bicep")]


@pytest.mark.parametrize(
    "caller", [f"/*\n{module('vault.bicep')}*/", module("vault.bicep") + "var"]
)
def test_a_module_of_a_commented_or_broken_caller_is_still_read(read_files, caller):
    usages, _, _ = read_files({"main.bicep": caller, "vault.bicep": A_VAULT})
    assert calls(usages) == [VAULT]


def test_a_broken_module_is_reported_even_in_a_dead_branch(read_files):
    usages, [place], _ = read_files(
        {"main.bicep": A_VAULT + "module m 'bad.bicep' = if (false) {}", "bad.bicep": "\nvar a ="}
    )
    assert (calls(usages), place.broken, place.location) == (
        [VAULT],
        True,
        Location("bad.bicep", 2, 8),
    )


def test_modules_that_are_missing_or_outside_are_not_read(read_files, tmp_path):
    (tmp_path / "outside.bicep").write_text(A_VAULT)
    text = module("../outside.bicep") + module("gone.bicep", name="gone")
    usages, unresolved, _ = read_files({"main.bicep": text})
    assert not usages
    assert reasons(unresolved) == [
        ("local module is outside the scanned tree", "../outside.bicep"),
        ("local module was not found", "gone.bicep"),
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_encodings_and_line_ends_change_nothing(read_files, encoding):
    text = cluster("{ a: '''\nb\nc''' }")
    saved = text.replace("\n", "\r\n").encode(encoding)
    clean, other = (read_files({"main.bicep": content}) for content in (text, saved))
    assert without_byte_offsets(other) == without_byte_offsets(clean)


def doubling(step, first="{ a: 1 }"):
    lines = [
        f"var v0 = {first}",
        *(f"var v{n + 1} = {step.replace('@', f'v{n}')}" for n in range(60)),
    ]
    return {"main.bicep": cluster("{ a: v60 }", "\n".join(lines))}


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (doubling("[@, @]"), "expands to more than"),
        (doubling("{ a: @, b: @ }"), "expands to more than"),
        (
            doubling("[for i in range(0, 60): '${@[0]}${i}']", f"['{'x' * 9000}']"),
            "expands to more than",
        ),
        ({"main.bicep": cluster("v", "var v = { a: v }")}, "nested"),
        ({"main.bicep": cluster("f(1)", "func f(n int) int => f(n + 1)")}, "nested"),
        ({f"m{n}.bicep": module(f"m{n + 1}.bicep") for n in range(50)}, "nested more than 40"),
        ({f"m{n}.bicep": module(f"m{n + 1}.bicep") * 4 for n in range(20)}, "calls modules more"),
    ],
)
def test_a_root_past_a_limit_is_refused_and_the_rest_is_read(read_files, monkeypatch, files, cause):
    monkeypatch.setattr("tracker.readers.deployments.context.MAX_EXPANSION", 20_000)
    monkeypatch.setattr("tracker.readers.deployments.deployment.MAX_MODULE_CALLS", 500)
    usages, [place], _ = read_files(files | {"good.bicep": A_VAULT})
    assert (calls(usages), place.broken) == ([VAULT], True)
    assert cause in place.detail


def test_a_string_that_keeps_doubling_becomes_unknown(read_files):
    [usage], _, _ = read_files(doubling("'${@}${@}'", "'ab'"))
    assert settings(usage)["properties.a"] == {...}

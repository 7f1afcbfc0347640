"""What counts as in use in Bicep and ARM templates."""

import pytest

from tests.helpers.templates import (
    activations,
    arm_file,
    calls,
    module,
    parameter_file,
    reasons,
    settings,
)

VAULT = "Microsoft.KeyVault/vaults@2023-07-01"
SWITCHED = f"param on bool = false\nresource vault '{VAULT}' = if (on) {{}}\n"
PARAMETERS = """
param asked bool
param switch bool = false
param extras array = []
param id string?
param lock lockType
param stage string = 'dev'
param config object = { enabled: false }
type lockType = { kind: string }?
var off = false
"""


@pytest.mark.parametrize(
    ("definition", "expected"),
    [
        ("if (asked) {}", ["on"]),
        ("if (!switch) {}", ["on"]),
        ("if (off) {}", []),
        ("if (switch) {}", ["optional"]),
        ("if (switch && off) {}", []),
        ("if (id != null) {}", ["optional"]),
        ("if (!empty(lock ?? {})) {}", ["optional"]),
        ("if (stage == 'prod') {}", ["optional"]),
        ("if (config.enabled) {}", ["optional"]),
        ("[for x in []: {}]", []),
        ("[for x in range(0, 0): {}]", []),
        ("[for x in extras: {}]", ["optional"]),
        ("[for x in extras: if (x.on) {}]", ["optional"]),
        ("[for x in [{ on: false }]: if (x.on) {}]", []),
    ],
)
def test_what_only_a_default_switches_off_is_optional(read_files, definition, expected):
    text = f"{PARAMETERS}resource vault '{VAULT}' = {definition}"
    usages, unresolved, _ = read_files({"main.bicep": text})
    assert (activations(usages), unresolved) == (expected, [])


@pytest.mark.parametrize(
    ("value", "on", "with_optional"),
    [
        ("switch ? 'old' : 'new'", {"new"}, {"new", "old"}),
        ("switch ? 'old' : null", None, {"old"}),
        ("{ dev: 'new', prod: 'old' }[stage]", {"new"}, {"new", "old"}),
        ("switch", {False}, {False, True}),
        ("id", None, {...}),
        ("stage", {"dev"}, None),
        ("off ? 'old' : 'new'", {"new"}, None),
    ],
)
def test_an_optional_property_makes_a_further_usage(read_files, value, on, with_optional):
    text = f"{PARAMETERS}resource vault '{VAULT}' = {{ kind: 'k', sku: {value} }}"
    usages, _, _ = read_files({"main.bicep": text})
    expected = [("on", on), ("optional", with_optional)][: 2 if with_optional else 1]
    assert [(one.activation, settings(one).get("sku")) for one in usages] == expected
    assert all(settings(one)["kind"] == {"k"} for one in usages)


@pytest.mark.parametrize(
    ("params", "expected"),
    [
        ("{}", ["optional"]),
        ("{ on: switch }", ["optional"]),
        ("{ on: true }", ["on"]),
        ("{ on: asked }", ["on"]),
        ("{ on: false }", []),
        ("{ on: null }", []),
    ],
)
def test_a_modules_default_is_optional_and_what_its_caller_writes_is_not(
    read_files, params, expected
):
    files = {"main.bicep": PARAMETERS + module("inner.bicep", params), "inner.bicep": SWITCHED}
    assert activations(read_files(files)[0]) == expected


def test_all_of_an_optional_module_is_optional(read_files):
    text = PARAMETERS + "module a 'a.bicep' = if (switch) {}\n"
    text += "module b 'br/public:avm/res/key-vault/vault:0.9.0' = [for x in extras: {}]"
    usages, _, _ = read_files({"main.bicep": text, "a.bicep": f"resource v '{VAULT}' = {{}}"})
    assert activations(usages) == ["optional", "optional"]


def test_an_empty_array_that_a_caller_may_fill_reaches_a_verified_module(read_files):
    text = PARAMETERS + module("br/public:avm/res/key-vault/vault:0.9.0", "{ keys: extras }")
    on, optional = read_files({"main.bicep": text})[0]
    assert (settings(on), settings(optional)) == ({"keys": {""}}, {"keys": {"", ...}})


def test_an_optional_version_is_known_and_adds_nothing_unresolved(read_files):
    resource = {"type": "[parameters('type')]", "apiVersion": "[parameters('api')]"}
    chosen = "[if(parameters('old'), '2014-04-01', parameters('api'))]"
    text = arm_file(
        resource | {"condition": "[parameters('old')]"},
        resource | {"apiVersion": chosen},
        parameters={
            "old": {"defaultValue": False},
            "type": {"defaultValue": "Microsoft.Sql/servers"},
            "api": {"defaultValue": "2021-11-01"},
        },
    )
    usages, unresolved, _ = read_files({"main.json": text})
    assert [(one.api_version, one.activation) for one in usages] == [
        ("2021-11-01", "on"),
        ("2021-11-01", "optional"),
        ("2014-04-01", "optional"),
    ]
    assert not unresolved


def test_an_optional_link_is_followed(read_files):
    path = "[if(parameters('old'), 'old.json', 'new.json')]"
    link = {
        "type": "Microsoft.Resources/deployments",
        "apiVersion": "2022-09-01",
        "properties": {"templateLink": {"relativePath": path}},
    }
    usages, unresolved, _ = read_files(
        {
            "main.json": arm_file(link, parameters={"old": {"defaultValue": False}}),
            "new.json": arm_file({"type": "Microsoft.Sql/servers", "apiVersion": "2021-11-01"}),
            "old.json": arm_file({"type": "Microsoft.Sql/servers", "apiVersion": "2014-04-01"}),
        }
    )
    found = {one.api_version: one.activation for one in usages if "Sql" in one.arm_type}
    assert (found, unresolved) == ({"2021-11-01": "on", "2014-04-01": "optional"}, [])


@pytest.mark.parametrize(
    ("files", "deployed"),
    [
        ({}, False),
        ({"infra/main.bicepparam": "using 'main.bicep'"}, True),
        ({"infra/main.parameters.json": parameter_file()}, True),
        ({"infra/tests/a.bicepparam": "using '../main.bicep'"}, False),
        ({"azure.yaml": "name: shop"}, True),
        ({"azure.yaml": "name: shop\ninfra: {module: other}"}, False),
        ({"infra/azure.yaml": "name: shop\ninfra: {path: ., module: main}"}, True),
        ({"azure.yaml": "name: shop\ninfra:\n  layers: [{path: ./infra}]"}, True),
        ({"azure.yaml": "name: ["}, False),
    ],
)
def test_a_root_is_deployed_if_it_has_parameter_files_or_azd_names_it(read_files, files, deployed):
    [usage], _, _ = read_files({"infra/main.bicep": SWITCHED} | files, "infra")
    assert (usage.activation, usage.deployed) == ("optional", deployed)


@pytest.mark.parametrize("caller", ["tests/e2e/main.bicep", "examples/a.bicep", "main.test.bicep"])
@pytest.mark.parametrize(("given", "added"), [("false", []), ("true", ["on"])])
def test_a_test_adds_a_use_and_hides_nothing(read_files, caller, given, added):
    target = "../" * caller.count("/") + "main.bicep"
    usages, _, _ = read_files(
        {"main.bicep": SWITCHED, caller: module(target, f"{{ on: {given} }}")}
    )
    assert activations(one for one in usages if one.root == "main.bicep") == ["optional"]
    assert activations(one for one in usages if one.root == caller) == added


def test_a_tests_own_helper_is_no_root(read_files):
    files = {"tests/main.test.bicep": module("setup.bicep", "{ on: false }")}
    assert read_files(files | {"tests/setup.bicep": SWITCHED})[0] == []


def test_a_tests_parameter_file_does_not_replace_the_defaults(read_files):
    files = {
        "main.bicep": SWITCHED.replace("false", "true"),
        "tests/off.bicepparam": "using '../main.bicep'\nparam on = false",
    }
    assert activations(read_files(files)[0]) == ["on"]


def test_optional_code_past_a_limit_leaves_the_rest(read_files, monkeypatch):
    monkeypatch.setattr("tracker.readers.deployments.deployment.MAX_MODULE_CALLS", 2)
    optional = "".join(f"module m{n} 'a.bicep' = if (switch) {{}}\n" for n in range(3))
    text = f"{PARAMETERS}{optional}resource vault '{VAULT}' = {{}}"
    usages, unresolved, _ = read_files({"main.bicep": text, "a.bicep": ""})
    assert calls(usages) == [VAULT]
    assert reasons(unresolved) == [
        ("optional code is past a limit, so it was not read", "it calls modules more than 2 times")
    ]

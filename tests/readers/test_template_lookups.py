"""`reference` and `list…` calls, and what makes an `existing` resource call Azure."""

import json

import pytest

from tests.helpers.templates import arm, arm_file, calls, reasons

STORE = "Microsoft.Storage/storageAccounts"
BEFORE = f"""
param asked string
param switch bool = false
resource store '{STORE}@2023-01-01' existing = {{
  name: 'st'
  resource blobs 'blobServices' existing = {{ name: 'default' }}
}}
resource stores '{STORE}@2023-05-01' = [for n in range(0, 2): {{}}]
func listBoth(a string, b string) string => a
"""
UNKNOWN_VERSION = ("API version could not be worked out", STORE)
UNKNOWN_TYPE = ("type of a referenced resource could not be worked out", "")


def lookups(usages):
    return [one for one in usages if one.api_version == "2016-01-01"]


@pytest.mark.parametrize(
    ("expression", "arm_type", "activation"),
    [
        ("store.listKeys('2016-01-01')", STORE, "on"),
        ("store!.listAccountSas('2016-01-01', {})", STORE, "on"),
        ("stores[0].listKeys(old)", STORE, "on"),
        ("store::blobs.listKeys('2016-01-01')", f"{STORE}/blobServices", "on"),
        ("listKeys(stores[0].id, old)", STORE, "on"),
        ("az.reference(store::blobs.id, old, 'Full')", f"{STORE}/blobServices", "on"),
        ("switch ? store.listKeys(old) : null", STORE, "optional"),
        ("false ? store.listKeys(old) : null", None, None),
        ("listBoth(store.id, old)", None, None),
    ],
)
def test_a_call_that_names_a_version(read_files, expression, arm_type, activation):
    text = f"{BEFORE}var old = '2016-01-01'\nvar key = {expression}\noutput key object = key"
    usages, unresolved, _ = read_files({"main.bicep": text})
    found = [(one.arm_type, one.activation, one.side) for one in lookups(usages)]
    assert (found, unresolved) == ([(arm_type, activation, False)] if arm_type else [], [])


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("store.listKeys(asked)", [UNKNOWN_VERSION]),
        ("reference(store.id, asked)", [UNKNOWN_VERSION]),
        ("listKeys(store.id, providers('a', 'b').apiVersions[0])", [UNKNOWN_VERSION]),
        ("listKeys(asked, asked)", [UNKNOWN_TYPE]),
        ("listKeys(asked, store.apiVersion)", []),
        ("store.listKeys(store.apiVersion)", []),
    ],
)
def test_a_call_that_cannot_be_worked_out_is_unresolved(read_files, expression, expected):
    _, unresolved, _ = read_files({"main.bicep": f"{BEFORE}output key object = {expression}"})
    assert reasons(unresolved) == expected


def test_a_call_in_a_variable_that_nothing_uses_is_a_side_call(read_files):
    usages, _, _ = read_files({"main.bicep": f"{BEFORE}var key = store.listKeys('2016-01-01')"})
    assert [one.side for one in lookups(usages)] == [True]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("", "side"),
        ("output a string = '${store.id}${store.name}'", "side"),
        ("resource r 'A.B/c@2020-01-01' = { scope: store, dependsOn: [store] }", "side"),
        ("module m 'br:a.io/m:1' = { params: { a: store.getSecret('a') } }", "side"),
        ("var unused = store.properties", "side"),
        ("output a object = store.listKeys('2016-01-01')", "side"),
        ("output a object = store::blobs.properties", "side"),
        ("resource r 'A.B/c@2020-01-01' = if (false) { kind: store.kind }", "side"),
        ("resource r 'A.B/c@2020-01-01' = if (switch) { kind: store.kind }", "optional"),
        ("output a string = switch ? store.kind : ''", "optional"),
        ("resource r 'A.B/c@2020-01-01' = { tags: { a: store.location } }", "on"),
        ("var a = b\nvar b = { c: store.properties }\noutput a object = a.c", "on"),
        ("output a object = store.listKeys()", "on"),
        ("output a object = listKeys(store.id, store.apiVersion)", "on"),
    ],
)
def test_an_existing_resource_counts_only_where_it_is_read(read_files, code, expected):
    store = min(read_files({"main.bicep": BEFORE + code})[0], key=lambda usage: usage.location)
    assert ("side" if store.side else store.activation) == expected


@pytest.mark.parametrize(("output", "side"), [("[reference('store').a]", False), ("a", True)])
def test_an_existing_resource_in_json(read_files, output, side):
    store = {"type": STORE, "apiVersion": "2023-01-01", "existing": True}
    template = arm(outputs={"a": {"value": output}}) | {"resources": {"store": store}}
    [usage], unresolved, _ = read_files({"main.json": json.dumps(template)})
    assert (usage.side, unresolved) == (side, [])


def test_a_call_by_name_inside_a_container_apps_template(read_files):
    key = "[listKeys(parameters('name'), '2016-01-01').keys[0].value]"
    text = arm_file(
        {"type": STORE, "apiVersion": "2023-01-01", "name": "[parameters('name')]"},
        {
            "type": "Microsoft.App/containerApps",
            "apiVersion": "2024-03-01",
            "name": "app",
            "properties": {"template": {"containers": [{"env": [{"value": key}]}]}},
        },
        parameters={"name": {}},
    )
    usages, unresolved, _ = read_files({"main.json": text})
    assert (calls(lookups(usages)), unresolved) == ([f"{STORE}@2016-01-01"], [])


def test_a_call_in_an_expression_that_does_not_parse_is_unresolved(read_files):
    text = arm_file(outputs={"a": {"value": "[listKeys('a', '2016-01-01']"}})
    assert reasons(read_files({"main.json": text})[1]) == [UNKNOWN_TYPE]

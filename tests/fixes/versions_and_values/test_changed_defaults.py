"""A vault must not get RBAC by default, whichever inputs its code is given."""

import pytest

from tests.helpers.small_templates import VAULT, arm, azapi, resource, vault

RBAC = "enableRbacAuthorization"


@pytest.mark.parametrize(
    ("above", "value", "safety"),
    [
        ("param on bool", "on", "safe"),
        ("@description('Never null.')\nparam on bool = true", "on", "safe"),
        ("param o object", "o.?rbac ?? true", "safe"),
        ("param o object", "o.?rbac == true", "safe"),
        ("param o object?", "o == null ? true : false", "safe"),
        ("param o object", "o.?rbac", "manual"),
        ("param on bool = true", "on ? true : null", "manual"),
        ("param o object\nvar on = o.?rbac", "on", "manual"),
        ("param o {\n  rbac: bool?\n}", "o.rbac", "manual"),
    ],
)
def test_a_value_that_can_be_null_in_bicep(fixed, above, value, safety):
    code = f"{above}\n" + vault(f"{{ {RBAC}: {value} }}")
    assert fixed({"main.bicep": code}).safeties == [safety]


def test_a_caller_can_pass_null(fixed):
    main = "param o object\nmodule m 'm.bicep' = {\n  name: 'm'\n  params: { on: o.?rbac }\n}\n"
    module = "param on bool?\n" + vault(f"{{ {RBAC}: on }}")
    result = fixed({"main.bicep": main, "m.bicep": module}, "--unsafe")
    assert result.unchanged
    assert "can be null, and then a new vault gets RBAC" in result.summaries


@pytest.mark.parametrize(
    ("value", "safety"),
    [("[parameters('on')]", "safe"), ("[if(parameters('on'), true(), null())]", "manual")],
)
def test_a_value_that_can_be_null_in_json(fixed, value, safety):
    code = arm(resource(VAULT, "2023-07-01", **{RBAC: value}), parameters={"on": {"type": "bool"}})
    assert fixed({"main.json": code}).safeties == [safety]


@pytest.mark.parametrize(
    ("kind", "value", "safety"),
    [
        ("object({ on = bool, other = optional(bool) })", "var.x.on", "safe"),
        ("object({ on = optional(bool, true) })", "var.x.on", "safe"),
        ("object({ on = optional(bool) })", "coalesce(var.x.on, true)", "safe"),
        ("object({ on = optional(bool) })", "var.x.on", "manual"),
        ("any", "try(var.x.on, null)", "manual"),
    ],
)
def test_a_value_that_can_be_null_in_azapi(fixed, kind, value, safety):
    code = f'variable "x" {{\n  type = {kind}\n}}\n'
    code += azapi(f"{{ properties = {{ {RBAC} = {value} }} }}")
    assert fixed({"main.tf": code}).safeties == [safety]


@pytest.mark.parametrize(
    ("above", "properties", "safety"),
    [
        ("", f"union({{ a: 1 }}, {{ {RBAC}: true }})", "safe"),
        ("param on bool = true", f"union({{ a: 1 }}, on ? {{ {RBAC}: true }} : {{}})", "unsafe"),
        (f"param given object = {{ {RBAC}: true }}", "given", "unsafe"),
    ],
)
def test_a_property_that_only_some_inputs_set(fixed, above, properties, safety):
    assert fixed({"main.bicep": f"{above}\n{vault(properties)}"}).safeties == [safety]


def test_an_existing_vault_gets_only_the_version(fixed):
    code = f"resource kv '{VAULT}@2023-07-01' existing = {{\n  name: 'v'\n}}\n"
    code += "output uri string = kv.properties.vaultUri\n"
    assert fixed({"main.bicep": code})["main.bicep"] == code.replace("2023-07-01", "2026-02-01")


def test_the_old_default_would_undo_an_update(fixed):
    update = azapi(f"{{ properties = {{ {RBAC} = true }} }}", "2026-02-01", "azapi_update_resource")
    result = fixed({"main.tf": azapi("{ properties = { a = 1 } }") + update})
    assert result.unchanged
    assert f"an azapi_update_resource sets properties.{RBAC} too" in result.summaries


def test_the_description_warns_of_changes_made_outside_the_code(fixed):
    assert (
        f"changed properties.{RBAC} outside the code" in fixed({"a.bicep": vault()}).result.stdout
    )

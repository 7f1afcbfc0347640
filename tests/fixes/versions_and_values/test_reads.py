"""What code reads from a resource decides whether its version can move."""

import pytest

from tests.helpers.small_templates import DATABASE, arm

SUBSCRIPTION = "Microsoft.ApiManagement/service/subscriptions"
ID = f"resourceId('{SUBSCRIPTION}', 'a', 'b')"


def reading(arm_type, version, read):
    return f"resource r '{arm_type}@{version}' = {{\n  name: 'a/b'\n}}\noutput o string = {read}\n"


@pytest.mark.parametrize(
    ("read", "safety"),
    [
        ("r.name", "safe"),
        ("r.properties.status", "safe"),
        ("r.name // not r.properties.edition", "safe"),
        ("r.properties", "unsafe"),
        ("r.properties.?edition", "unsafe"),
        ("reference(r.id).serviceLevelObjective", "unsafe"),
        ("r.properties.edition", "manual"),
        ("'${join(['a', r.properties.edition, 'b'], '-')}'", "manual"),
        (f"reference(resourceId('{DATABASE}', 'a', 'b')).edition", "manual"),
    ],
)
def test_reading_what_the_new_version_lacks(fixed, read, safety):
    assert fixed({"main.bicep": reading(DATABASE, "2014-04-01", read)}).safeties == [safety]


def test_a_key_that_get_no_longer_returns_needs_a_person(fixed):
    code = reading(SUBSCRIPTION, "2019-01-01", "r.properties.primaryKey")
    result = fixed({"main.bicep": code}, "--unsafe")
    assert result.unchanged
    assert "properties.primaryKey, which only listSecrets returns" in result.summaries


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("main.bicep", reading(SUBSCRIPTION, "2020-12-01", "r.listSecrets().primaryKey")),
        ("main.bicep", reading(SUBSCRIPTION, "2024-05-01", "r.listSecrets('2020-12-01').primaryKey")),
        ("main.bicep", reading(SUBSCRIPTION, "2020-12-01", "listSecrets(r.id, r.apiVersion).primaryKey")),
        ("main.json", arm(outputs={"o": {"value": f"[listSecrets({ID}, '2020-12-01')]"}})),
    ],
)  # fmt: skip
def test_the_result_of_a_list_call_is_not_known(fixed, name, code):
    result = fixed({name: code})
    assert result.safeties == ["unsafe"]
    assert "does not say what listSecrets returns" in result.summaries


def test_an_exported_value_that_goes_is_unsafe(fixed):
    exports = 'response_export_values = ["properties.edition"]'
    code = f'data "azapi_resource" "d" {{\n  type = "{DATABASE}@2014-04-01"\n  {exports}\n}}\n'
    assert fixed({"main.tf": code}).safeties == ["unsafe"]

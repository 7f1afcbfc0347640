"""An azapi release that is older than the API version to move to."""

import pytest

from tests.helpers.small_templates import azapi, moved

LOCK = {
    ".terraform.lock.hcl": 'provider "registry.terraform.io/azure/azapi" {\n  version = "2.4.0"\n}\n'
}
BODY = "{\n    properties = { enableRbacAuthorization = true }\n  }"
OUTPUT = 'output "uri" {\n  value = %s.kv.output.properties.vaultUri\n}\n'


def test_validation_is_not_switched_off_unasked(fixed):
    result = fixed({"main.tf": azapi(BODY), **LOCK})
    assert result.unchanged
    assert result.safeties == ["unsafe"]
    assert "which you avoid if you upgrade azapi to 2." in result.summaries


def test_validation_is_switched_off_until_azapi_is_upgraded(fixed):
    result = fixed({"main.tf": azapi(BODY), **LOCK}, "--unsafe")
    assert result["main.tf"] == moved(azapi(f"{BODY}\n  schema_validation_enabled = false"))
    assert "then remove schema_validation_enabled" in result.tasks[0]["follow_ups"][0]


@pytest.mark.parametrize("kind", ["azapi_resource", "azapi_update_resource"])
def test_the_default_output_needs_a_schema(fixed, kind):
    result = fixed({"main.tf": azapi(BODY, kind=kind) + OUTPUT % kind, **LOCK}, "--unsafe")
    assert result.unchanged
    assert "azapi 2.4.0 gives no output for that version" in result.summaries


def test_an_output_that_is_asked_for_needs_none(fixed):
    kind = "azapi_update_resource"
    code = azapi(f'{BODY}\n  response_export_values = ["*"]', kind=kind) + OUTPUT % kind
    assert fixed({"main.tf": code, **LOCK})["main.tf"] == moved(code)

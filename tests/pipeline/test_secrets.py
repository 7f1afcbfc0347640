"""Values that code marks as secrets never reach the parse cache."""

import json

import pytest

from tests.helpers.upstreams import write_files

TERRAFORM = 'variable "a" {{\ndefault = "zqhush"\n{}\n}}\n'
TERRAFORM += 'resource "azurerm_subnet" "a" {{ name = "x${{var.a}}" }}'
BICEP = "{}\nparam a string = 'zqhush'\nresource r 'Microsoft.Web/sites@2024-04-01' = {{ kind: a }}"
# The reader cannot see which of a verified module's parameters are secure.
VERIFIED = """module m 'br/public:avm/res/compute/virtual-machine:0.10.0' = {
  params: { adminUsername: 'zqhush' }
}"""


@pytest.mark.parametrize(
    ("name", "code", "cached"),
    [
        ("main.tf", TERRAFORM.format(""), True),
        ("main.tf", TERRAFORM.format("sensitive = true"), False),
        ("main.bicep", BICEP.format(""), True),
        ("main.bicep", BICEP.format("@secure()"), False),
        ("main.bicep", VERIFIED, False),
    ],
)
def test_a_marked_value_is_not_cached(aztrack, tmp_path, name, code, cached):
    config = 'database = "state/a.db"\n[[teams]]\nname = "a"\npaths = ["a"]'
    site = write_files(tmp_path / "site", {"aztrack.toml": config, f"a/{name}": code})
    assert aztrack("run", "--offline", "--db", "state/a.db", cwd=site).exit_code == 0
    written = [path.read_bytes() for path in (site / "state").rglob("*") if path.is_file()]
    assert any(b"zqhush" in content for content in written) == cached


def test_a_value_leaves_the_cache_once_it_is_marked(aztrack, tmp_path):
    config = 'database = "state/a.db"\n[[teams]]\nname = "a"\npaths = ["a"]'
    for mark in ("", "sensitive = true"):
        files = {"aztrack.toml": config, "a/main.tf": TERRAFORM.format(mark)}
        site = write_files(tmp_path / "site", files)
        assert aztrack("run", "--offline", "--db", "state/a.db", cwd=site).exit_code == 0
    written = [path.read_bytes() for path in (site / "state").rglob("*") if path.is_file()]
    assert not any(b"zqhush" in content for content in written)


@pytest.mark.parametrize(
    "code",
    [
        'resource "azurerm_linux_web_app" "a" {\napp_settings = { PIN = "zqhush" }\n}',
        'resource "azurerm_subnet" "a" {\nany_map = { note = "zqhush" }\n}',
    ],
)
def test_the_values_of_a_map_are_not_cached(aztrack, tmp_path, code):
    _, written = run_twice(aztrack, tmp_path, "main.tf", code)
    assert any(b"azurerm_" in content for content in written)
    assert not any(b"zqhush" in content for content in written)


def run_twice(aztrack, tmp_path, name, code):
    """Returns the findings of a run that reads the cache, and the bytes of each file that is kept."""
    config = 'database = "state/a.db"\n[[teams]]\nname = "a"\npaths = ["a"]'
    site = write_files(tmp_path / "site", {"aztrack.toml": config, f"a/{name}": code})
    for _ in range(2):
        assert aztrack("run", "--offline", "--db", "state/a.db", cwd=site).exit_code == 0
    findings = json.loads((site / "report" / "team-a.json").read_text())["findings"]
    return findings, [path.read_bytes() for path in (site / "state").rglob("*") if path.is_file()]


def test_app_settings_in_a_resource_of_their_own_are_judged_and_not_cached(aztrack, tmp_path):
    code = """resource a 'Microsoft.Web/sites/config@2024-04-01' = {
      name: 'a/appsettings'
      properties: { stripe: 'zqhush', FUNCTIONS_EXTENSION_VERSION: '~3' }
    }"""
    findings, written = run_twice(aztrack, tmp_path, "main.bicep", code)
    assert [found["value"] for found in findings] == ["~3"]
    assert any(b"properties.stripe" in content for content in written)
    assert not any(b"zqhush" in content for content in written)


def test_a_url_or_a_long_value_that_a_notice_names_is_judged(aztrack, tmp_path):
    code = f"""resource a 'Microsoft.MachineLearningServices/workspaces/serverlessEndpoints@2024-10-01' = {{
      properties: {{ modelSettings: {{ modelId: 'azureml://registries/meta/models/Llama-2-7b' }} }}
    }}
    resource b 'Microsoft.CognitiveServices/accounts/deployments@2025-06-01' = {{
      properties: {{ model: {{ name: 'gpt-4o-2024-08-06.ft-{"0" * 70}-zqhush' }} }}
    }}"""
    findings, written = run_twice(aztrack, tmp_path, "main.bicep", code)
    assert sorted(found["feature"] for found in findings if found["feature"]) == [
        "a fine-tuning of the model gpt-4o version 2024-08-06",
        "the model Llama-2-7b",
    ]
    assert not any(b"zqhush" in content for content in written)

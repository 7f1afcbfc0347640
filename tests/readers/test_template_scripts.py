"""Deployment scripts and URLs in Bicep and ARM."""

import json

import pytest

from tests.helpers.small_templates import arm

VAULTS = "Microsoft.KeyVault/vaults"
SCRIPTS = "Microsoft.Resources/deploymentScripts"
URL = f"https://management.azure.com/subscriptions/s/resourceGroups/g/providers/{VAULTS}/kv"


def script(content, more="azCliVersion: '2.52.0'", kind="AzureCLI", condition=""):
    return (
        f"resource run '{SCRIPTS}@2023-08-01' = {condition}{{\n  name: 'run'\n  kind: '{kind}'\n"
        f"  properties: {{\n    {more}\n    scriptContent: {content}\n  }}\n}}\n"
    )


@pytest.fixture
def calls(read_files):
    def run(files):
        usages, unresolved, _ = read_files(files)
        assert unresolved == []
        return [usage for usage in usages if usage.tool in ("az", "az-powershell", "rest")]

    return run


def written(files, origin):
    [span] = origin.spans
    return span.file, span.line, files[span.file].encode()[span.start_byte : span.end_byte].decode()


@pytest.mark.parametrize(
    ("content", "line"),
    [
        ("'az vm create --size A1'", 6),
        ("'echo \\'a\\'\\naz vm create --size \\'A1\\''", 6),
        ("'''\n      set -e\n      az vm create --size A1\n    '''", 8),
        ("'az vm create -n ${uniqueString('a')} --size ${size}'", 6),
        ("format('''\naz vm create -n {0} --size {1}''', uniqueString('a'), size)", 7),
        ("replace(replace('az vm create -n N --size S', 'S', size), 'N', guid('a'))", 6),
    ],
)
def test_a_deployment_script_is_read_with_its_pin(calls, content, line):
    files = {"main.bicep": script(content) + "var size = 'A1'\n"}
    [usage] = calls(files)
    assert (usage.resource, usage.root, usage.location.line) == ("az vm create", "main.bicep", line)
    assert (usage.location.address, usage.pin.exact) == ("run: az vm create", "2.52.0")
    assert written(files, usage.pin.origins[0]) == ("main.bicep", 5, "2.52.0")
    [size] = [setting for setting in usage.settings if setting.path == "--size"]
    assert (size.values, written(files, size.origins[0])[2].strip("\\'")) == (("A1",), "A1")


def test_powershell_has_the_pin_of_az(calls):
    code = script("'Get-AzVM'", "azPowerShellVersion: '11.0'", "AzurePowerShell")
    [usage] = calls({"main.bicep": code})
    assert (usage.tool, usage.resource, usage.pin.exact) == ("az-powershell", "Get-AzVM", "11.0")


def test_a_loaded_script_is_reported_once_with_the_pin(calls):
    files = {"main.bicep": script("loadTextContent('ci/a.sh')"), "ci/a.sh": "set -e\naz vm list\n"}
    [usage] = calls(files)
    assert (usage.location.file, usage.location.line) == ("ci/a.sh", 2)
    assert (usage.root, usage.pin.exact) == ("main.bicep", "2.52.0")


def test_a_script_that_is_loaded_for_something_else_is_read_where_it_stands(calls):
    code = """resource vm 'Microsoft.Compute/virtualMachines@2024-07-01' = {
  properties: { userData: base64(loadTextContent('a.sh')) }
}
"""
    [usage] = calls({"main.bicep": code, "a.sh": "az vm list\n"})
    assert (usage.root, usage.pin) == (".", None)


def test_environment_variables_give_values(calls):
    variables = "environmentVariables: [{ name: 'API', value: '2023-07-01' }]"
    files = {"main.bicep": script(f"'az rest --url {URL}?api-version=$API'", variables)}
    [request] = [usage for usage in calls(files) if usage.tool == "rest"]
    assert written(files, request.version_origin) == ("main.bicep", 5, "2023-07-01")


def test_a_script_that_is_off_by_default_is_optional(calls):
    code = "param on bool = false\n" + script("'az vm list'", condition="if (on) ")
    assert [usage.activation for usage in calls({"main.bicep": code})] == ["optional"]


def test_the_verified_module_runs_a_script_too(calls):
    code = """module run 'br/public:avm/res/resources/deployment-script:0.5.1' = {
  params: {
    kind: 'AzureCLI'
    azCliVersion: '2.52.0'
    scriptContent: 'az vm list'
  }
}
"""
    [usage] = calls({"main.bicep": code})
    assert (usage.resource, usage.location.line, usage.pin.exact) == ("az vm list", 5, "2.52.0")


def resource(arm_type, properties, **more):
    return {
        "type": arm_type,
        "apiVersion": "2023-08-01",
        "name": "a",
        "properties": properties,
    } | more


def test_a_script_beside_an_arm_template_is_found_by_its_link(calls):
    uri = "[uri(deployment().properties.templateLink.uri, concat('a.sh', parameters('sas')))]"
    properties = {"azCliVersion": "2.52.0", "primaryScriptUri": uri}
    files = {"main.json": arm(resource(SCRIPTS, properties, kind="AzureCLI")), "a.sh": "az vm list"}
    assert [(usage.root, usage.pin.exact) for usage in calls(files)] == [("main.json", "2.52.0")]


def test_a_script_at_a_url_is_unresolved_without_that_url(read_files):
    properties = {"primaryScriptUri": "https://example.com/a.sh?sig=hush"}
    _, [place], _ = read_files({"main.json": arm(resource(SCRIPTS, properties, kind="AzureCLI"))})
    assert place.explanation == "a deployment script was not read: it is at a URL"
    assert not place.broken


@pytest.mark.parametrize(
    "inputs",
    [
        {"uri": f"{URL}?api-version=2023-07-01"},
        {"uri": URL, "queries": {"api-version": "2023-07-01"}},
        {"uri": f"{URL}@{{concat('a', ' b')}}?api-version=2023-07-01"},
        {"uri": f"[concat('{URL}', parameters('n'), '@{{f(''a'')}}?api-version=2023-07-01')]"},
        {"uri": f"[format('{URL}{{0}}?api-version=2023-07-01', parameters('n'))]"},
        {"url": {"value": f"@concat('{URL}', pipeline().parameters.n, '?api-version=2023-07-01')"}},
    ],
)
def test_the_url_of_an_action_is_a_request(calls, inputs):
    workflow = resource("Microsoft.Logic/workflows", {"definition": {"actions": {"a": inputs}}})
    files = {"main.json": arm(workflow)}
    [request] = calls(files)
    assert (request.arm_type, request.api_version) == (VAULTS, "2023-07-01")
    assert written(files, request.version_origin)[2] == "2023-07-01"


def test_bicep_knows_the_type_behind_an_id(calls):
    files = {
        "main.bicep": f"""resource vault '{VAULTS}@2024-11-01' existing = {{ name: 'a' }}
resource flow 'Microsoft.Logic/workflows@2019-05-01' = {{
  properties: {{
    description: '{URL}?api-version=2019-09-01'
    uri: '${{environment().resourceManager}}${{vault.id}}?api-version=2023-07-01'
    definition: loadJsonContent('flow.json')
  }}
}}
""",
        "flow.json": json.dumps({"uri": f"{URL}/secrets/a?api-version=2022-07-01"}),
    }
    found = [(each.arm_type, *written(files, each.version_origin)) for each in calls(files)]
    assert found == [
        (VAULTS, "main.bicep", 5, "2023-07-01"),
        (f"{VAULTS}/secrets", "flow.json", 1, "2022-07-01"),
    ]


def test_what_is_unresolved_in_a_loaded_script_is_listed_once(read_files):
    files = {
        "main.bicep": script("loadTextContent('a.sh')"),
        "a.sh": f'curl "{URL}?api-version=$1"',
    }
    assert [place.location.file for place in read_files(files)[1]] == ["a.sh"]

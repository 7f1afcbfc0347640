import json
from pathlib import Path

import pytest

from tests.helpers.templates import arm, arm_file, calls, policy, reasons, settings
from tracker.model.usage import Location

SQL = {"type": "Microsoft.Sql/servers", "apiVersion": "2014-04-01", "name": "sql"}
SQL_CALL = "Microsoft.Sql/servers@2014-04-01"
OWN_ADDRESS = "deployment().properties.templateLink.uri"
COMPILED = {"_generator": {"name": "bicep", "version": "0.30.3"}}


def deployment(**properties):
    return {
        "type": "Microsoft.Resources/deployments",
        "apiVersion": "2022-09-01",
        "name": "inner",
        "properties": properties,
    }


def test_a_template_as_people_write_it(read_files):
    text = """\
{ // The schema need not come first.
  "Resources": [
    {
      "NAME": "aks", /* any case */
      "Type": "microsoft.containerservice/ManagedClusters",
      "APIVersion": " 2024-02-02-Preview",
      "dependsOn": [], "comments": "x",
      "properties": { "dnsPrefix": "[concat('a',
          'b')]", "note": "[[literal]", "apiVersion": "v1", "gone": "[null()]", },
    },
  ],
  "$schema": "https://schema.management.azure.com/schemas/2019-04-01/deploymentTemplate.json#",
}"""
    [usage], unresolved, _ = read_files({"azuredeploy.json": text})
    assert (usage.tool, usage.root, usage.api_version) == (
        "arm",
        "azuredeploy.json",
        "2024-02-02-preview",
    )
    assert usage.location == Location("azuredeploy.json", 5, 7, "aks")
    assert settings(usage) == {
        "properties": set(),
        "properties.dnsPrefix": {"ab"},
        "properties.note": {"[literal]"},
        "properties.apiVersion": {"v1"},
    }
    assert (usage.settings[1].location.line, unresolved) == (8, [])


@pytest.mark.parametrize(
    ("version", "expected"),
    [
        ("[variables('Versions').SQL]", ["2014-04-01"]),
        ("[variables('versions')['sql']]", ["2014-04-01"]),
        ("[parameters('api')]", ["2021-11-01"]),
        ("[format('{0}-preview', parameters('api'))]", ["2021-11-01-preview"]),
        ("[if(parameters('asked'), '2014-04-01', '2021-11-01')]", ["2014-04-01", "2021-11-01"]),
        ("[our.preview('2020-02-02')]", ["2020-02-02-preview"]),
        ("[variables('copied')[0]]", ["2019-01-01"]),
        (
            "[first(map(createArray('2018'), lambda('y', concat(lambdaVariables('y'), '-01-01'))))]",
            ["2018-01-01"],
        ),
        ("[parameters('asked')]", []),
        ("[providers('Microsoft.Sql', 'servers').apiVersions[0]]", []),
        ("[variables('loop')]", []),
        ("[concat('a']", []),
        ("hunter2", []),
        (None, []),
    ],
)
def test_versions_in_expressions(read_files, version, expected):
    function = {
        "parameters": [{"name": "day"}],
        "output": {"value": "[concat(parameters('day'), '-preview')]"},
    }
    text = arm_file(
        SQL | {"apiVersion": version},
        parameters={"api": {"defaultValue": "2021-11-01"}, "asked": {"type": "bool"}},
        variables={
            "versions": {"sql": "2014-04-01"},
            "loop": "[variables('loop')]",
            "copy": [{"name": "copied", "count": 2, "input": "2019-01-01"}],
        },
        functions=[{"namespace": "our", "members": {"preview": function}}],
    )
    usages, unresolved, _ = read_files({"main.json": text})
    assert [usage.api_version for usage in usages] == expected
    unknown = [("API version could not be worked out", "Microsoft.Sql/servers")]
    assert reasons(unresolved) == ([] if expected else unknown)


def test_children_deploy_whatever_their_parents_condition(read_files):
    children = [
        {"type": "databases", "apiVersion": "2021-11-01"},
        {"type": "Microsoft.Sql/servers/keys", "apiVersion": "2021-11-01"},
        {
            "type": "providers/diagnosticSettings",
            "apiVersion": "2017-05-01-preview",
            "name": "[concat('Microsoft.Insights/', deployment().name)]",
        },
    ]
    usages, _, _ = read_files(
        {"main.json": arm_file(SQL | {"condition": False, "resources": children})}
    )
    assert calls(usages) == [
        "Microsoft.Sql/servers/databases@2021-11-01",
        "Microsoft.Sql/servers/keys@2021-11-01",
        "Microsoft.Insights/diagnosticSettings@2017-05-01-preview",
    ]


@pytest.mark.parametrize(
    ("envelope", "deployed"),
    [
        ({"condition": "[equals(variables('stage'), 'prod')]"}, False),
        ({"condition": "[parameters('switch')]"}, True),
        ({"copy": {"name": "n", "count": 0}}, False),
        ({"copy": {"name": "n", "count": "[length(parameters('extras'))]"}}, True),
    ],
)
def test_conditions_and_copies(read_files, envelope, deployed):
    parameters = {"switch": {"defaultValue": False}, "extras": {"defaultValue": []}}
    text = arm_file(SQL | envelope, parameters=parameters, variables={"stage": "dev"})
    assert len(read_files({"main.json": text})[0]) == deployed


def test_a_copied_property_is_the_array_that_it_makes(read_files):
    copy = {
        "name": "pools",
        "count": 2,
        "input": {"os": "[variables('systems')[copyIndex('pools')]]"},
    }
    text = arm_file(SQL | {"properties": {"copy": [copy]}}, variables={"systems": ["a", "b"]})
    [usage], _, _ = read_files({"main.json": text})
    assert settings(usage) == {
        "properties": set(),
        "properties.pools": set(),
        "properties.pools.os": {"a", "b"},
    }


def test_symbolic_names_existing_resources_and_extensions(read_files):
    resources = {
        "server": SQL | {"existing": True},
        "group": {"extension": "graph", "type": "Microsoft.Graph/groups@v1.0"},
    }
    text = json.dumps(arm(languageVersion="2.0") | {"resources": resources})
    [usage], unresolved, _ = read_files({"main.json": text})
    assert (usage.location.address, usage.reference, unresolved) == ("server", True, [])


@pytest.mark.parametrize(
    ("options", "sections", "expected"),
    [
        ({}, {}, "2014-04-01"),
        ({"expressionEvaluationOptions": {"scope": "Inner"}}, {}, "2021-11-01"),
        ({}, {"languageVersion": "2.0"}, "2021-11-01"),
    ],
)
def test_a_nested_template_has_its_parents_scope_or_its_own(
    read_files, options, sections, expected
):
    nested = arm(SQL | {"apiVersion": "[parameters('api')]"}, parameters={"api": {}})
    text = arm_file(
        deployment(template=nested, parameters={"api": {"value": "2021-11-01"}}, **options),
        parameters={"api": {"defaultValue": "2014-04-01"}},
        **sections,
    )
    [outer, inner], _, _ = read_files({"main.json": text})
    assert (inner.api_version, inner.location.address) == (expected, "inner.sql")
    assert not any(path.startswith("properties.template") for path in settings(outer))


def test_a_nested_templates_unset_parameter_is_null(read_files):
    nested = arm(SQL | {"kind": "[parameters('kind')]"}, parameters={"kind": {"nullable": True}})
    [_, inner, optional], _, _ = read_files(
        {"main.json": arm_file(deployment(template=nested), languageVersion="2.0")}
    )
    assert not inner.settings
    assert (optional.activation, settings(optional)) == ("optional", {"kind": {...}})


@pytest.mark.parametrize(
    "link",
    [
        {"relativePath": "nested/sql.json"},
        {"uri": f"[uri({OWN_ADDRESS}, concat('nested/sql.json', parameters('sas')))]"},
    ],
)
def test_a_linked_template_beside_its_caller_is_followed_and_is_no_root(read_files, link):
    main = deployment(templateLink=link, parameters={"api": {"value": "2014-04-01"}})
    usages, unresolved, _ = read_files(
        {
            "main.json": arm_file(main, parameters={"sas": {}}),
            "nested/sql.json": arm_file(
                SQL | {"apiVersion": "[parameters('api')]"}, parameters={"api": {}}
            ),
        }
    )
    assert (calls(usages), {usage.root for usage in usages}, unresolved) == (
        [SQL_CALL],
        {"main.json"},
        [],
    )


@pytest.mark.parametrize(
    ("properties", "expected"),
    [
        (
            {"templateLink": {"uri": "https://me:hunter2@example.com/a.json?sig=hunter2"}},
            ("remote module", "https://example.com/a.json"),
        ),
        ({"templateLink": {"relativePath": "."}}, ("local module was not found", ".")),
        ({"templateLink": {"id": "[parameters('spec')]"}}, ("remote module", "template spec")),
        (
            {"template": "[reference('a').template]"},
            ("nested template is computed during deployment", ""),
        ),
    ],
)
def test_other_templates_are_unresolved_without_their_secrets(read_files, properties, expected):
    _, unresolved, _ = read_files({"main.json": arm_file(deployment(**properties))})
    assert reasons(unresolved) == [expected]


@pytest.mark.parametrize("bracket", ["[", "[["])
def test_a_policy_file_deploys_the_template_in_it(read_files, bracket):
    template = arm(SQL | {"apiVersion": f"{bracket}parameters('api')]"}, parameters={"api": {}})
    properties = policy(template, api={"value": f"{bracket}parameters('chosen')]"})
    properties["parameters"] = {"chosen": {"defaultValue": "2014-04-01"}}
    usages, unresolved, _ = read_files({"policy.json": json.dumps({"properties": properties})})
    assert (calls(usages), len(usages), unresolved) == ([SQL_CALL], 1, [])


def test_templates_stored_in_policies_and_template_specs(read_files):
    stored = arm(SQL | {"apiVersion": "[[variables('api')]"}, variables={"api": "2014-04-01"})
    text = arm_file(
        {
            "type": "Microsoft.Authorization/policyDefinitions",
            "apiVersion": "2021-06-01",
            "properties": policy(stored),
        },
        {
            "type": "Microsoft.Resources/templateSpecs/versions",
            "apiVersion": "2022-02-01",
            "properties": {"mainTemplate": stored},
        },
    )
    usages, unresolved, _ = read_files({"main.json": text})
    assert (calls(usages)[1::2], unresolved) == ([SQL_CALL, SQL_CALL], [])


def test_functions_that_name_an_api_version_are_references(read_files):
    key = "[listKeys(variables('store'), '2016-01-01').keys[0].value]"
    store = "[resourceId('Microsoft.Storage/storageAccounts', 'st')]"
    text = arm_file(
        SQL | {"properties": {"key": key}},
        SQL | {"properties": {"key": key}, "condition": False},
        variables={"store": store},
    )
    [_, usage], _, _ = read_files({"main.json": text})
    assert (calls([usage]), usage.reference) == (
        ["Microsoft.Storage/storageAccounts@2016-01-01"],
        True,
    )


@pytest.mark.parametrize(
    ("name", "resource", "metadata", "tools"),
    [
        ("main.json", SQL, COMPILED, ["bicep"]),
        ("azuredeploy.json", SQL, COMPILED, ["bicep"]),
        ("other.json", SQL | {"apiVersion": "2021-11-01"}, COMPILED, ["bicep", "arm"]),
        ("main.json", SQL, {}, ["bicep", "arm"]),
        ("build/main.json", SQL, COMPILED, ["bicep", "arm"]),
    ],
)
def test_a_template_compiled_from_the_bicep_beside_it_counts_once(
    read_files, name, resource, metadata, tools
):
    files = {
        "main.bicep": f"resource sql '{SQL_CALL}' = {{}}",
        name: arm_file(resource, metadata=metadata),
    }
    assert [usage.tool for usage in read_files(files)[0]] == tools


def test_other_json_is_passed_over_but_a_broken_template_is_not(read_files):
    usages, [place], _ = read_files(
        {
            "package.json": '{"name": "a", "resources": [',
            "image.json": b"\x89PNG\0\0\0",
            "recording.json": json.dumps({"entries": [{"request": {"template": arm(SQL)}}]}),
            "good.json": arm_file(SQL),
            "cut.json": arm_file(SQL)[:-20],
        }
    )
    assert [usage.root for usage in usages] == ["good.json"]
    assert (place.location.file, place.broken) == ("cut.json", True)


@pytest.mark.parametrize("content", [b"", b"{\0\0\0"])
def test_a_file_named_as_a_template_is_reported_whatever_is_left_of_it(read_files, content):
    _, [place], _ = read_files({"azuredeploy.json": content})
    assert place.broken


@pytest.mark.parametrize(
    "resources", [[1], ["a"], [{}], [{"type": ["a"]}], {"a": None}, "[variables('a')]"]
)
def test_a_malformed_resource_is_unresolved(read_files, resources):
    _, unresolved, _ = read_files({"main.json": json.dumps(arm() | {"resources": resources})})
    assert reasons(unresolved) == [("resource type could not be worked out", "")]


def test_a_template_with_everything_in_it(read_files):
    text = (Path(__file__).parent / "fixtures" / "whole-template.json").read_text()
    usages, unresolved, _ = read_files({"main.json": text, "other.json": arm_file(SQL)})
    assert calls(usages) == [
        "Microsoft.Sql/servers@2021-11-01",
        "Microsoft.Sql/servers/databases@2022-05-01-preview",
        "Microsoft.Authorization/locks@2020-05-01",
        "Microsoft.Web/sites@2022-03-01",
        SQL_CALL,
        "Microsoft.Authorization/policyDefinitions@2021-06-01",
        "Microsoft.Insights/metricAlerts@2018-03-01",
        "Microsoft.Storage/storageAccounts@2019-06-01",
    ]
    assert (settings(usages[1])["sku.name"], unresolved) == ({"S0"}, [])


def test_an_object_built_from_many_undecided_values_keeps_them_all(read_files):
    members = ", ".join(f"'p{n}', if(parameters('asked'), 1, 2)" for n in range(10))
    [usage], _, _ = read_files({"main.json": arm_file(SQL | {"sku": f"[createObject({members})]"})})
    assert settings(usage) == {"sku": set()} | {f"sku.p{n}": {1, 2} for n in range(10)}

"""Templates inside policies, exports and other languages' code."""

import json

import pytest

from tests.helpers.templates import arm, arm_file, calls, policy, reasons, settings
from tracker.model.usage import Unresolved, Usage
from tracker.readers.deployments.embedded import read_embedded
from tracker.readers.source import Place
from tracker.readers.tree import ScanOptions, Tree
from tracker.readers.values import HOLE, UNKNOWN, Array, Field, Object, PartialString, either

SQL = {"type": "Microsoft.Sql/servers", "apiVersion": "2014-04-01", "name": "sql"}
SQL_CALL = "Microsoft.Sql/servers@2014-04-01"
ASKING = arm(SQL | {"apiVersion": "[parameters('api')]"}, parameters={"api": {}})
GIVEN = {"api": {"value": "2014-04-01"}}
POLICY = policy(ASKING, **GIVEN)
DEFINITIONS = "Microsoft.Authorization/policyDefinitions"


def servers(usages):
    return [(one.api_version, one.remediation) for one in usages if one.arm_type == SQL["type"]]


@pytest.mark.parametrize(
    ("content", "remediation"),
    [
        ({"template": arm(SQL)}, False),
        ({"properties": {"template": ASKING, "parameters": GIVEN}}, False),
        ({"kind": "template", "properties": {"template": {"resources": [SQL]}}}, False),
        ({"value": [{"properties": {"mainTemplate": arm(SQL)}}]}, False),
        ([arm(SQL)], False),
        (POLICY["policyRule"], True),
        ([{"properties": POLICY}], True),
        ({"parameters": {"input": {"value": {"properties": POLICY}}}}, True),
    ],
)
def test_a_template_wrapped_in_other_json(read_files, content, remediation):
    usages, unresolved, _ = read_files({"export.json": json.dumps(content)})
    assert (servers(usages), unresolved) == ([("2014-04-01", remediation)], [])


@pytest.mark.parametrize(
    "definition",
    [
        "{ properties: loadJsonContent('a.json').properties }",
        "{ properties: loadJsonContent('a.json', '$.properties') }",
        "{ properties: { policyRule: json(loadTextContent('a.json')).properties.policyRule } }",
        "[for p in [loadJsonContent('b.json'), loadJsonContent('a.json')]: {\n"
        "properties: { parameters: p.properties.?parameters, policyRule: p.properties.policyRule } }]",
    ],
)
@pytest.mark.parametrize("bracket", ['"[', '"[['])
def test_a_policy_that_bicep_loads(read_files, definition, bracket):
    files = {
        "main.bicep": f"resource p '{DEFINITIONS}@2021-06-01' = {definition}",
        "a.json": json.dumps({"properties": POLICY}).replace('"[', bracket),
        "b.json": json.dumps({"properties": {"policyRule": {"then": {"effect": "deny"}}}}),
    }
    usages, unresolved, _ = read_files(files, "main.bicep")
    assert (servers(usages), unresolved) == ([("2014-04-01", True)], [])
    assert not usages[0].remediation


def test_a_policy_whose_rule_is_unknown_is_unresolved(read_files):
    text = f"param p object\nresource r '{DEFINITIONS}@2021-06-01' = {{ properties: p }}"
    assert reasons(read_files({"main.bicep": text})[1]) == [
        ("a policy's rule could not be worked out, and may deploy a template", "")
    ]


def test_a_blueprints_artifact(read_files):
    artifact = {
        "type": "Microsoft.Blueprint/blueprints/artifacts",
        "apiVersion": "2018-11-01-preview",
        "properties": {"template": arm(SQL)},
    }
    assert servers(read_files({"main.json": arm_file(artifact)})[0]) == [("2014-04-01", False)]


def shared(value):
    """As Terraform has it: keys keep their letter case, and nothing has a place."""
    if isinstance(value, dict):
        return Object({key: Field(key, shared(item)) for key, item in value.items()})
    return Array([*map(shared, value)]) if isinstance(value, list | tuple) else value


@pytest.fixture
def embedded(tmp_path):
    def read(value, parameters=None, code="\nresource a {}"):
        (tmp_path / "main.tf").write_text(code)
        tree = Tree([tmp_path], ScanOptions(tmp_path))
        place = Place(tree.source(tmp_path / "main.tf"), 1, len(code))
        found = list(read_embedded(value, tree, "infra", place, "a", parameters))
        usages = [one for one in found if isinstance(one, Usage)]
        return usages, [one for one in found if isinstance(one, Unresolved)]

    return read


@pytest.mark.parametrize("form", [shared, json.dumps])
@pytest.mark.parametrize(
    ("content", "parameters", "remediation"),
    [
        ({"resources": [SQL]}, None, False),
        (ASKING, GIVEN, False),
        (ASKING, {"parameters": GIVEN}, False),
        ({"properties": {"template": ASKING, "parameters": GIVEN}}, None, False),
        ({"properties": {"template": json.dumps(arm(SQL))}}, None, False),
        ({"properties": {"mainTemplate": arm(SQL)}}, None, False),
        (POLICY["policyRule"], None, True),
        ({"properties": POLICY}, None, True),
    ],
)
def test_a_template_in_code(embedded, form, content, parameters, remediation):
    [usage], unresolved = embedded(form(content), parameters and form(parameters))
    assert (calls([usage]), usage.remediation, unresolved) == ([SQL_CALL], remediation, [])
    assert (usage.root, usage.location.file, usage.location.line) == ("infra", "main.tf", 2)
    assert usage.location.address.startswith("a.")


def test_a_heredoc_keeps_its_lines(embedded):
    text = arm_file(SQL) + "\n"
    [usage], _ = embedded(text, code=f"\ncontent = <<JSON\n{text}JSON")
    assert usage.location.line == 3 + text[: text.index('"type"')].count("\n")


def test_text_with_unknown_parts_and_alternatives(embedded):
    text = arm_file(SQL | {"kind": f"a{HOLE}", "sku": 0}).replace('"sku": 0', f'"sku": {HOLE}')
    other = shared(arm(SQL | {"apiVersion": "2021-11-01"}))
    usages, unresolved = embedded(either([PartialString(text), other, None]))
    assert ([one.api_version for one in usages], unresolved) == (["2014-04-01", "2021-11-01"], [])
    assert settings(usages[0]) == {"kind": {...}, "sku": {...}}


@pytest.mark.parametrize(
    ("value", "reason"),
    [
        (UNKNOWN, "ARM template could not be worked out"),
        (PartialString(HOLE), "ARM template could not be worked out"),
        (shared({"properties": UNKNOWN}), "ARM template could not be worked out"),
        (shared({"properties": {"template": UNKNOWN}}), "ARM template could not be worked out"),
        (shared({"resources": UNKNOWN}), "resource type could not be worked out"),
        (shared({"then": UNKNOWN}), "a policy's rule could not be worked out"),
        (shared({"properties": {"templateLink": {"id": "a"}}}), "remote module"),
        (shared(ASKING), "API version could not be worked out"),
        ('{"resources": [', "ARM template in the code is not valid JSON"),
    ],
)
def test_what_cannot_be_worked_out_in_code_is_unresolved(embedded, value, reason):
    usages, [place] = embedded(value)
    assert (usages, place.location.line, place.broken) == ([], 2, False)
    assert place.reason.startswith(reason)


def test_a_policy_that_deploys_nothing_gives_nothing(embedded):
    assert embedded(shared({"if": UNKNOWN, "then": {"effect": UNKNOWN}})) == ([], [])


def test_a_policy_file_that_names_its_own_api_version_is_a_declaration(read_files):
    definition = {
        "type": "Microsoft.Authorization/policyDefinitions",
        "apiVersion": "2021-06-01",
        "properties": {"policyRule": {"then": {"effect": "audit"}}},
    }
    usages, unresolved, _ = read_files({"audit.json": json.dumps(definition)})
    assert ([usage.api_version for usage in usages], unresolved) == (["2021-06-01"], [])

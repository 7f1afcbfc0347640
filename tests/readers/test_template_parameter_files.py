import json

import pytest

from tests.helpers.templates import activations, arm_file, parameter_file, settings

SQL = {"type": "Microsoft.Sql/servers", "apiVersion": "2021-11-01"}
TEMPLATE = arm_file(
    SQL | {"kind": "[parameters('kind')]", "condition": "[parameters('on')]"},
    parameters={"kind": {"defaultValue": "default"}, "on": {"type": "bool", "defaultValue": True}},
)
BICEP = """
param kind string = 'default'
param on bool = true
resource sql 'Microsoft.Sql/servers@2021-11-01' = if (on) { kind: kind }
"""
GIVEN = parameter_file(kind="given")


def kinds(usages):
    found = {}
    for usage in usages:
        if usage.activation == "on":
            found.setdefault(usage.root, set()).update(settings(usage)["kind"])
    return found


@pytest.mark.parametrize(
    ("template", "file"),
    [
        ("template.json", "parameters.json"),
        ("template.json", "parametersFile.json"),
        ("azuredeploy.json", "azuredeploy.parameters.json"),
        ("sql.json", "sql.parameters.prod.json"),
        ("sql.json", "sql.prod.parameters.json"),
        ("sql.json", "sql-params-prod.json"),
        ("sql.json", "prod.json"),
        ("main.bicep", "parameters/prod.json"),
        ("main.bicep", "env/prod/westeurope/parameters.json"),
        ("templates/sql.json", "parameters/prod/sql.json"),
        ("bicep/main.bicep", "config/prod.json"),
        ("modules/sql/main.bicep", "parameters/sql.prod.json"),
    ],
)
def test_layouts(read_files, template, file):
    text = BICEP if template.endswith(".bicep") else TEMPLATE
    usages, unresolved, _ = read_files({template: text, file: GIVEN})
    assert (kinds(usages), usages[0].deployed, unresolved) == ({template: {"given"}}, True, [])


@pytest.mark.parametrize(
    "text",
    [
        json.dumps({"kind": {"value": "given"}}),
        parameter_file(KIND="given", stray=1),
        '// prod\n{"parameters": {"kind": {\n// chosen\n"value": "given"},}}',
        '{"parameters": {"on": {"value": #{on}#}, "kind": {"value": "given"}}}',
        json.dumps({"parameters": {"on": {"reference": {}}, "kind": {"value": "given"}}}),
    ],
)
def test_forms(read_files, text):
    usages, unresolved, _ = read_files({"template.json": TEMPLATE, "parameters.json": text})
    assert (kinds(usages), unresolved) == ({"template.json": {"given"}}, [])


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"parameters/b.prod.json": GIVEN}, {"a.json": {"default"}, "b.json": {"given"}}),
        ({"other.json": parameter_file(size=1)}, {"a.json": {"default"}, "b.json": {"default"}}),
        ({"prod.json": GIVEN}, {"a.json": {"default", "given"}, "b.json": {"default", "given"}}),
        (
            {"prod.json": json.dumps(json.loads(GIVEN) | {"metadata": {"template": "./a.json"}})},
            {"a.json": {"given"}, "b.json": {"default"}},
        ),
    ],
)
def test_among_several_templates(read_files, files, expected):
    assert kinds(read_files({"a.json": TEMPLATE, "b.json": TEMPLATE} | files)[0]) == expected


def test_a_file_is_not_given_to_the_project_next_door(read_files):
    usages, _, _ = read_files({"a/template.json": TEMPLATE, "b/parameters.json": GIVEN})
    assert kinds(usages) == {"a/template.json": {"default"}}


def test_the_file_of_a_compiled_template_is_for_its_source(read_files):
    compiled = arm_file(
        SQL, parameters={"kind": {}, "on": {}}, metadata={"_generator": {"name": "bicep"}}
    )
    files = {"main.bicep": BICEP, "azuredeploy.json": compiled}
    usages, _, _ = read_files(files | {"azuredeploy.parameters.json": GIVEN})
    assert kinds(usages) == {"main.bicep": {"given"}}


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([False], []),
        (["false"], []),
        ([False, True], ["on"]),
        (["${WITH_SQL}"], ["on"]),
        (["${WITH_SQL=true}"], ["on"]),
        (["${WITH_SQL=false}"], ["optional"]),
    ],
)
def test_what_every_file_switches_off_is_not_in_use(read_files, values, expected):
    files = {f"main.parameters.{n}.json": parameter_file(on=on) for n, on in enumerate(values)}
    assert activations(read_files({"main.bicep": BICEP} | files)[0]) == expected


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        *((token, ...) for token in ("#{a}#", "#{a}", "$(a.b)", "${A}", "{{ a }}", "__A__")),
        ("v-${{ vars.a }}", ...),
        ("${A=v12.0}", "v12.0"),
        ("${A:-v}12", "v12"),
        ("a_b__c", "a_b__c"),
    ],
)
@pytest.mark.parametrize("in_bicep", [False, True])
def test_tokens(read_files, written, expected, in_bicep):
    escaped = written.replace("$", "\\$")
    files = (
        {"main.bicepparam": f"using 'main.bicep'\nparam on = #{{on}}#\nparam kind = '{escaped}'"}
        if in_bicep
        else {"parameters.json": parameter_file(kind=written)}
    )
    usages, unresolved, _ = read_files({"main.bicep": BICEP} | files)
    assert (kinds(usages), unresolved) == ({"main.bicep": {expected}}, [])


@pytest.mark.parametrize(("count", "expected"), [(2, {"new"}), (20, {"new", "old"})])
def test_a_few_files_are_each_a_deployment_of_their_own(read_files, count, expected):
    files = {
        f"env/{n}.json": parameter_file(on=n > 0, kind="new" if n else "old") for n in range(count)
    }
    assert kinds(read_files({"main.bicep": BICEP} | files)[0]) == {"main.bicep": expected}


def test_a_broken_file_is_reported_and_switches_nothing_off(read_files):
    files = {"main.bicep": BICEP, "main.parameters.json": '{"parameters": {'}
    usages, [place], _ = read_files(files)
    assert (activations(usages), place.location.file) == (["on"], "main.parameters.json")
    assert place.broken

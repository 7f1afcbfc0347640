"""What the Bicep and ARM readers say about their own reading: files, secrets and limits."""

import json

import pytest

from tests.helpers.templates import arm_file, module, parameter_file, reasons
from tests.helpers.upstreams import write_files
from tracker.readers.cuts import CUT_SHORT
from tracker.readers.scan import scan
from tracker.readers.tree import ScanOptions, Tree

SQL = {"type": "Microsoft.Sql/servers", "apiVersion": "2021-11-01"}


@pytest.fixture
def readings(tmp_path):
    return lambda files: list(scan(Tree([write_files(tmp_path, files)], ScanOptions(tmp_path))))


def test_every_file_that_was_understood_is_named(readings):
    link = {
        "type": "Microsoft.Resources/deployments",
        "apiVersion": "2022-09-01",
        "condition": False,
        "properties": {"templateLink": {"relativePath": "linked.json"}},
    }
    understood = {
        "main.bicep": module("a.bicep") + "module off 'off.bicep' = if (false) {}",
        "main.bicepparam": "using 'main.bicep'\nextends 'base.bicepparam'",
        "base.bicepparam": "using none",
        "a.bicep": "resource a 'A.B/c@2020-01-01' = { sku: loadJsonContent('sku.json') }",
        "a.json": arm_file(SQL, metadata={"_generator": {"name": "bicep"}}),
        "off.bicep": "",
        "sku.json": "{}",
        "arm/template.json": arm_file(link, parameters={"a": {}}),
        "arm/parameters.json": parameter_file(a=1),
        "arm/linked.json": arm_file(),
        "deny.json": json.dumps({"properties": {"policyRule": {"then": {"effect": "deny"}}}}),
    }
    others = {"package.json": "{}", "orphan/parameters.json": parameter_file(unheard=1)}
    named = {name for reading in readings(understood | others) for name in reading.files}
    assert named == understood.keys()


@pytest.mark.parametrize(
    ("declaration", "given", "sensitive"),
    [
        ("@secure()\nparam a string", "'hunter2'", True),
        ("@sys.secure()\n@minLength(1)\nparam a object", "{ b: ['hunter2'] }", True),
        ("@secure()\nparam a string", "'hunter2${asked}'", True),
        ("@secure()\nparam a string", "switch ? 'hunter2' : ''", True),
        ("@secure()\nparam a string = 'hunter2'", "null", True),
        ("param a b[]\ntype b = {\n@secure()\nc: string\n}", "[{ c: 'hunter2' }]", True),
        ("import { login } from 'types.bicep'\nparam a login", "'hunter2'", True),
        ("@secure()\nparam a string", "''", False),
        ("@secure()\nparam a string", "asked", False),
        ("@secure()\nparam b string?\nparam a string", "'plain'", False),
    ],
)
def test_a_known_secure_value_is_announced(readings, declaration, given, sensitive):
    files = {
        "main.bicep": "param asked string\nparam switch bool = false\n"
        + module("inner.bicep", f"{{ a: {given} }}"),
        "inner.bicep": declaration,
        "types.bicep": "@export()\n@secure()\ntype login = string",
    }
    assert any(reading.sensitive for reading in readings(files)) == sensitive


@pytest.mark.parametrize("kind", ["securestring", "secureObject", "string"])
def test_a_secure_value_in_a_parameter_file_is_announced(readings, kind):
    files = {
        "template.json": arm_file(parameters={"a": {"type": kind}}),
        "parameters.json": parameter_file(a={"b": "hunter2"} if "Object" in kind else "hunter2"),
    }
    assert any(reading.sensitive for reading in readings(files)) == (kind != "string")


def test_a_template_is_read_however_many_resources_it_has(read_files):
    usages, unresolved, _ = read_files({"main.json": arm_file(*[SQL] * 2_100)})
    assert (len(usages), unresolved) == (2_100, [])


MANY = f"[{', '.join(map(str, range(40)))}]"


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (f"[{'1, ' * 2_001}]", "an array has more than 2,000 items"),
        (f"split('{'a,' * 2_001}', ',')", "an array has more than 2,000 items"),
        (f"'{'a' * 100_000}${{1}}'", "a string is longer than 100,000 characters"),
        (f"'${{{MANY}[n]}}-${{{MANY}[n]}}'", "combine in more than 1,000 ways"),
        ("{" + "".join(f"a{n}: {n}, " for n in range(2_001)) + "}[n]", "more than 2,000 values"),
    ],
    ids=range(5),
)
def test_a_limit_that_cuts_a_value_short_is_named(read_files, value, cause):
    text = f"param n int\nresource a 'A.B/c@2020-01-01' = {{ sku: {value} }}"
    usages, [place], _ = read_files({"main.bicep": text})
    assert (len(usages), place.reason, place.location.line) == (1, CUT_SHORT, 2)
    assert cause in place.detail


def test_an_expression_that_is_too_deep_is_named(read_files):
    deep = f"[{'concat(' * 151}'a'{')' * 151}]"
    _, unresolved, _ = read_files({"main.json": arm_file(SQL | {"kind": deep})})
    assert reasons(unresolved) == [(CUT_SHORT, "an expression is nested more than 150 deep")]

import pytest

from tracker.fixes.templates.files import NeedsPerson
from tracker.fixes.templates.package_pins import moved_range
from tracker.readers.packages.ranges import npm_range, nuget_range, python_specifier

PROGRAM = {
    "Pulumi.yaml": "name: shop\nruntime: nodejs\n",
    "index.ts": 'import * as r from "@pulumi/azure-native/resources";\nnew r.ResourceGroup("g");\n',
}


def manifest(version):
    return f'{{"dependencies": {{"@pulumi/azure-native": "{version}"}}}}'


@pytest.mark.parametrize(
    ("parse", "old", "new"),
    [
        (npm_range, "^2.0.0", "^3.5.1"),
        (npm_range, "2.x", "3.x"),
        (npm_range, ">=2.0.0 <3.0.0", ">=3.5.1 <4.0.0"),
        (npm_range, "latest", "latest"),
        (python_specifier, "==2.1.0", "==3.5.1"),
        (python_specifier, ">=2.0.0,<3.0.0", ">=3.5.1,<4.0.0"),
        (python_specifier, ">=3.0, <5", ">=3.5.1, <5"),
        (python_specifier, "~=2.1", "~=3.5"),
        (python_specifier, "v3.1.0", "v3.5.1"),
        (nuget_range, "2.*", "3.*"),
        (nuget_range, "[2.0.0,3.0.0)", "[3.5.1,4.0.0)"),
        (nuget_range, "[2.1.0]", "[3.5.1]"),
    ],
)
def test_a_range_keeps_its_style(parse, old, new):
    assert moved_range(old, "3.5.1", parse) == new


def test_a_range_of_another_form_needs_a_person():
    with pytest.raises(NeedsPerson):
        moved_range("^1.0.0 || ^2.0.0", "3.5.1", npm_range)


def test_the_manifest_is_edited_and_the_lock_file_is_named(fixed):
    lock = '{"packages": {"node_modules/@pulumi/azure-native": {"version": "3.1.0"}}}'
    files = PROGRAM | {"package.json": manifest("^3.0.0"), "package-lock.json": lock}
    result = fixed(files, "--upgrade-to", "pulumi-azure-native=3.5.1")
    assert result.files == files | {"package.json": manifest("^3.5.1")}
    assert result.tasks[0]["follow_ups"] == ["Regenerate package-lock.json with `npm install`."]


def test_an_import_that_the_next_major_version_drops_is_manual(fixed):
    index = PROGRAM["index.ts"].replace("resources", "resources/v20220901")
    files = PROGRAM | {"package.json": manifest("2.90.0"), "index.ts": index}
    result = fixed(files, "--upgrade-to", "pulumi-azure-native=3.5.1")
    assert result.safeties == ["manual", "unsafe"]
    assert result.unchanged


def test_a_verified_module_gets_the_version_that_is_asked_for(fixed):
    code = "module v 'br/public:avm/res/key-vault/vault:0.11.0' = {\n  params: { name: 'v' }\n}\n"
    result = fixed({"main.bicep": code}, "--unsafe", "--upgrade-to", "avm=0.13.0")
    assert result["main.bicep"] == code.replace("0.11.0", "0.13.0")
    assert [task["state"] for task in result.tasks if task["to"]] == ["review"]

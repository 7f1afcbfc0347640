import pytest

from tracker.fixes.versions_and_values.files import NeedsPerson
from tracker.fixes.versions_and_values.package_pins import moved_range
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


@pytest.mark.parametrize(
    ("module", "old", "new", "before", "after"),
    [
        ("compute/virtual-machine", "0.15.1", "0.16.0", "zone: 1", "availabilityZone: 1"),
        ("container-service/managed-cluster", "0.11.0", "0.12.0", "sshPublicKey: 'k'", None),
    ],
)
def test_a_parameter_is_renamed_only_if_it_takes_the_same_value(
    fixed, module, old, new, before, after
):
    def call(version, given):
        body = f"{{\n  params: {{ name: 'm', {given} }}\n}}"
        return f"module m 'br/public:avm/res/{module}:{version}' = {body}\n"

    result = fixed({"main.bicep": call(old, before)}, "--unsafe", "--upgrade-to", f"avm={new}")
    assert result["main.bicep"] == (call(new, after) if after else call(old, before))


SDK = "github.com/pulumi/pulumi-azure-native-sdk/resources"


@pytest.mark.parametrize(
    ("runtime", "program", "code", "name", "text"),
    [
        ("python", "__main__.py", 'from pulumi_azure_native import resources\nresources.ResourceGroup("g")\n',
         "requirements.txt", "pulumi-azure-native=={}\n"),
        ("dotnet", "Program.cs", 'new Pulumi.AzureNative.Resources.ResourceGroup("g");\n', "a.csproj",
         '<Project><PackageReference Include="Pulumi.AzureNative" Version="{}" /></Project>'),
        ("go", "main.go",
         f'package main\nimport "{SDK}/v3"\nfunc main() {{ resources.NewResourceGroup(c, "g", nil) }}\n',
         "go.mod", f"module a\n\nrequire {SDK}/v3 v{{}}\n"),
    ],
)  # fmt: skip
def test_each_language_gets_its_pin(fixed, runtime, program, code, name, text):
    files = {"Pulumi.yaml": f"name: a\nruntime: {runtime}\n", program: code}
    result = fixed(
        files | {name: text.format("3.1.0")}, "--upgrade-to", "pulumi-azure-native=3.5.1"
    )
    assert result[name] == text.format("3.5.1")


def test_capz_is_pinned_where_it_is_installed(fixed):
    files = {
        "provider.yaml": "apiVersion: operator.cluster.x-k8s.io/v1alpha2\nkind: InfrastructureProvider\n"
        "metadata:\n  name: azure\nspec:\n  version: v1.17.0\n",
        "cluster.yaml": "apiVersion: infrastructure.cluster.x-k8s.io/v1beta1\nkind: AzureCluster\n"
        "metadata:\n  name: c\nspec:\n  location: westeurope\n",
    }
    result = fixed(files, "--unsafe", "--upgrade-to", "capz=1.18.0")
    assert result["provider.yaml"].endswith("version: v1.18.0\n")

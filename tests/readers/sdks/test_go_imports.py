import pytest

SDK = "github.com/Azure/azure-sdk-for-go"
AKS = f"{SDK}/services/preview/containerservice/mgmt/2022-03-02-preview/containerservice"


def program(imports, body=""):
    return f"package main\n\nimport (\n\t{imports}\n)\n\nfunc main() {{ {body} }}\n"


def test_an_old_import_names_its_version(read_files):
    [usage], _, _ = read_files({"tool/go.mod": "", "tool/cmd/main.go": program(f'"{AKS}"')})
    assert usage.resource == "services/preview/containerservice/mgmt/2022-03-02-preview"
    assert usage.arm_type == "Microsoft.ContainerService/managedClusters"
    assert (usage.api_version, usage.root, usage.location.line) == ("2022-03-02-preview", "tool", 4)


@pytest.mark.parametrize(
    ("package", "body", "arm_type"),
    [
        ("keyvault/mgmt/2021-10-01/keyvault", "x.NewManagedHsmsClient(id)", "KeyVault/managedHSMs"),
        ("keyvault/mgmt/2021-10-01/keyvault", "var c x.VaultsClient", "KeyVault/vaults"),
        ("cosmos-db/mgmt/2021-10-15/documentdb", "", "DocumentDB"),
        ("resources/mgmt/2016-09-01/locks", "", "Authorization"),
        ("sql/mgmt/2014-04-01/sql/sqlapi", "", "Sql"),
    ],
)
def test_the_type_is_as_narrow_as_notices_need(read_files, package, body, arm_type):
    [usage], _, _ = read_files({"a.go": program(f'x "{SDK}/services/{package}"', body)})
    assert usage.arm_type == f"Microsoft.{arm_type}"


@pytest.mark.parametrize(
    "package",
    [
        "services/preview/sql/mgmt/v5.0/sql",
        "profiles/latest/compute/mgmt/compute",
    ],
)
def test_a_path_without_a_version_is_unresolved(read_files, package):
    usages, [place], _ = read_files({"a.go": f'package a\nimport "{SDK}/{package}"\n'})
    assert (usages, place.detail, place.broken) == ([], package, False)


def test_only_the_teams_own_management_imports_count(read_files):
    files = {
        "vendor/example.com/a/a.go": program(f'"{AKS}"'),
        "comment.go": program(f'// "{AKS}"', f'print("{AKS}")'),
        "data_plane.go": program(f'"{SDK}/services/keyvault/v7.1/keyvault"'),
    }
    assert read_files(files) == ([], [], [])


def test_malformed_imports_are_broken(read_files):
    _, [place], _ = read_files({"a.go": f'package a\nimport (\n"{AKS}\n'})
    assert place.broken

import pytest

KV = "azure-mgmt-keyvault"
IMPORT = "from azure.mgmt.keyvault.models import Sku\n"


@pytest.mark.parametrize(
    ("file", "code", "name"),
    [
        ("a.py", IMPORT + IMPORT, KV),
        ("a.py", "from azure.mgmt import keyvault", KV),
        ("a.ts", 'import { A } from "@azure/arm-keyvault";', "@azure/arm-keyvault"),
        ("a.js", "const a = require('azure-arm-keyvault');", "azure-arm-keyvault"),
        ("a.cs", "using Azure.ResourceManager.KeyVault.Models;", "Azure.ResourceManager.KeyVault"),
        (
            "A.java",
            "import com.azure.resourcemanager.AzureResourceManager;",
            "com.azure.resourcemanager:azure-resourcemanager",
        ),
    ],
)
def test_an_import_with_no_manifest(packages, file, code, name):
    assert packages({file: code}) == [f"{file}:1 {name}"]


def test_comments_and_data_planes_are_no_imports(packages):
    files = {
        "a.py": f'"""\n{IMPORT}"""\n# {IMPORT}from azure.keyvault.secrets import A',
        "a.ts": '// import "@azure/arm-sql"\n/*\nimport "@azure/arm-sql"\n*/',
        "vendor/b.py": IMPORT,
    }
    assert packages(files) == []


@pytest.mark.parametrize(
    "files",
    [
        {"requirements.txt": KV, "src/deep/a.py": IMPORT},
        {"docker/requirements.txt": KV, "src/a.py": IMPORT},
        {"requirements.txt": "azure-mgmt==4.0.0", "a.py": IMPORT},
        {
            "requirements.txt": "azure-mgmt-datalake-store",
            "a.py": "import azure.mgmt.datalake.store",
        },
        {
            "lib/a.csproj": '<Project><PackageReference Include="Azure.ResourceManager.Sql"/></Project>',
            "app/b.csproj": "<Project/>",
            "app/b.cs": "using Azure.ResourceManager;\nusing Azure.ResourceManager.Sql;",
        },
    ],
)
def test_a_manifest_accounts_for_its_imports(packages, files):
    [found] = packages(files)
    assert found.startswith(next(iter(files)))


def test_another_projects_manifest_does_not(packages):
    files = {"a/requirements.txt": f"{KV}==14.1.0", "b/requirements.txt": "six", "b/b.py": IMPORT}
    assert packages(files) == [f"a/requirements.txt:1 {KV} 14.1.0", f"b/b.py:1 {KV}"]


def test_a_package_that_comes_through_another_is_the_teams_once_it_is_imported(packages):
    compiled = (
        f"azure-cli==2.81.0\n    # via -r requirements.in\n{KV}==12.1.0\n    # via azure-cli\n"
    )
    assert packages({"requirements.txt": compiled, "a.py": IMPORT}) == [f"a.py:1 {KV} 12.1.0"]


def test_a_scripts_own_block_pins_it(origins):
    script = f'# /// script\n# dependencies = ["{KV}==13.0.0"]\n# ///\n{IMPORT}'
    assert origins({"a.py": script}) == [("a.py", "==13.0.0", True)]


@pytest.mark.parametrize("file", ["pyproject.toml", "package.json", "a.csproj", "pom.xml"])
def test_a_manifest_that_does_not_parse(read_files, file):
    assert read_files({file: "<[{ nothing"}) == ([], [], [])
    usages, [place], _ = read_files({file: "<[{ azure"})
    assert (usages, place.location.file, place.broken) == ([], file, False)


def test_a_lock_that_does_not_parse_leaves_the_range(read_files):
    files = {"Pipfile": f'[packages]\n{KV} = ">=12"', "Pipfile.lock": "<<<<<<< azure"}
    [usage], [place], _ = read_files(files)
    assert (usage.pin.pep440, place.location.file, place.broken) == (">=12", "Pipfile.lock", False)


def test_another_build_tools_manifest_is_listed_as_not_read(read_files):
    usages, [place], _ = read_files({"paket.dependencies": "nuget Azure.ResourceManager.Sql"})
    assert (usages, place.reason[:8]) == ([], "not read")


@pytest.mark.parametrize(
    ("file", "text"),
    [
        (
            "A.java",
            "import com.azure.resourcemanager.dns.Zone;\n"
            'String url = "/providers/Microsoft.KeyVault/vaults?api-version=2023-07-01";',
        ),
        ("a.cs", "using Azure.ResourceManager.Dns;\nusing Azure.Provisioning;"),
        (
            "package.json",
            '{"dependencies": {"@azure/arm-dns": "1"},\n"scripts": {"a": "az keyvault create -n a"}}',
        ),
    ],
)
def test_a_package_hides_nothing_else_in_its_file(read_files, file, text):
    usages, unresolved, _ = read_files({file: text})
    assert sorted(each.location.line for each in (*usages, *unresolved)) == [1, 2]


def test_built_and_installed_code_is_not_the_teams(packages):
    files = {"setup.py": "", "build/lib/a.py": IMPORT, "env/pyvenv.cfg": "", "env/bin/a.py": IMPORT}
    assert packages(files) == []


def test_a_package_that_a_script_installs_with_a_version(packages, origins):
    line = "pip install -q azure-mgmt-sql azure-identity==1.2.0 'Azure_Mgmt_KeyVault==10.3.1'"
    files = {"Dockerfile": f"FROM python:3.12\nRUN {line}\nRUN echo pip install {KV}==9.0.0\n"}

    assert packages(files) == [f"Dockerfile:2 {KV} 10.3.1"]
    assert origins(files) == [("Dockerfile", "10.3.1", True)]


def test_a_line_that_is_repeated_many_times_is_edited_everywhere(read_files):
    usages, _, _ = read_files({"requirements.txt": f"{KV}==10.3.1\n" * 100})

    assert [len(each.pin.origins) for each in usages] == [100] * 8

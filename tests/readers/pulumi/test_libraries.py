"""Programs that have no Pulumi.yaml."""

import subprocess
import sys

import pytest

from tests.helpers.upstreams import write_files
from tracker.readers.scan import scan
from tracker.readers.tree import ScanOptions, Tree

PY = "import pulumi_azure_native as n\nn.web.WebApp('w')\n"
TS = 'import * as n from "@pulumi/azure-native";\nnew n.web.WebApp("w");\n'
CS = 'new Pulumi.AzureNative.Web.WebApp("w");'
SDK = "github.com/pulumi/pulumi-azure-native-sdk/web/v2"
GO = f'package lib\nimport "{SDK}"\nfunc F() {{ web.NewWebApp(ctx, "w", nil) }}'
PINNED = "pulumi-azure-native==2.68.0"
CSPROJ = '<Project><PackageReference Include="Pulumi.AzureNative" Version="[2.68.0]"/></Project>'


@pytest.mark.parametrize(
    "files",
    [
        {"requirements.txt": PINNED, "src/a.py": PY},
        {"setup.py": f"setup(install_requires=['{PINNED}'])", "src/a.py": PY},
        {"setup.cfg": f"[options]\ninstall_requires =\n  {PINNED}", "a.py": PY},
        {"requirements-infra.txt": PINNED, "a.py": PY},
        {"requirements/base.txt": PINNED, "a.py": PY},
        {"environment.yml": f"dependencies:\n- pip:\n  - {PINNED}", "a.py": PY},
        {"pyproject.toml": f"[dependency-groups]\ninfra = ['{PINNED}']", "src/a.py": PY},
        {
            "pyproject.toml": "[tool.poetry.group.a.dependencies]\npulumi-azure-native = '2.68.0'",
            "a.py": PY,
        },
        {"a.py": f"# /// script\n# dependencies = ['{PINNED}']\n# ///\n{PY}"},
        {"package.json": '{"dependencies": {"@pulumi/azure-native": "2.68.0"}}', "src/a.ts": TS},
        {
            "bun.lock": '{"packages": {"@pulumi/azure-native": ["@pulumi/azure-native@2.68.0"]}}',
            "a.js": TS,
        },
        {"lib.csproj": CSPROJ, "src/A.cs": CS},
        {"go.mod": f"require {SDK} v2.68.0", "src/a.go": GO},
    ],
)
def test_the_nearest_manifest_gives_the_root_and_the_pin(read_files, files):
    [usage], unresolved, _ = read_files({f"lib/{name}": text for name, text in files.items()})
    assert (usage.root, usage.pin.exact, unresolved) == ("lib", "2.68.0", [])


@pytest.mark.parametrize(
    ("file", "source"),
    [
        ("App.java", "import com.pulumi.azurenative.web.WebApp;"),
        ("App.fs", "open Pulumi.AzureNative.Web"),
        ("App.vb", "Imports Pulumi.Azure.Core"),
    ],
)
def test_another_language_is_unresolved(read_files, file, source):
    _, [place], _ = read_files({file: source})
    assert (place.location.file, place.broken) == (file, False)


SHARED = [
    {"app/__main__.py": "import shared.site", "shared/site.py": PY},
    {
        "app/__main__.py": "import acme",
        "app/requirements.txt": "-e ../shared",
        "shared/src/acme/__init__.py": PY,
    },
    {"app/index.ts": 'import "../shared/site"', "shared/site.ts": TS},
    {
        "app/index.ts": 'import "@acme/shared"',
        "package.json": '{"workspaces": ["shared"]}',
        "shared/package.json": '{"name": "@acme/shared"}',
        "shared/src/index.ts": TS,
    },
    {
        "app/a.csproj": '<Project><ProjectReference Include="..\\shared\\s.csproj"/></Project>',
        "shared/s.csproj": CSPROJ,
        "shared/A.cs": CS,
    },
    {
        "app/main.go": 'package main\nimport "acme.test/shared"',
        "go.mod": "module acme.test",
        "shared/a.go": GO,
    },
]


@pytest.mark.parametrize("files", SHARED)
@pytest.mark.parametrize("path", [".", "app"])
def test_a_shared_package_is_read_with_the_project_that_imports_it(read_files, files, path):
    [usage], unresolved, _ = read_files({"app/Pulumi.yaml": "name: app"} | files, path)
    assert (usage.location.file.partition("/")[0], unresolved) == ("shared", [])


def test_a_global_using_reaches_a_referenced_project_outside_the_paths(tmp_path):
    files = {
        "Directory.Build.props": '<Project><Using Include="Pulumi.AzureNative.Web"/></Project>',
        "app/Pulumi.yaml": "name: app",
        "app/a.csproj": '<Project><ProjectReference Include="../shared/s.csproj"/></Project>',
        "shared/s.csproj": CSPROJ,
        "shared/A.cs": 'new WebApp("w");',
    }
    folder = write_files(tmp_path / "repository", files)
    tree = Tree([folder / "app", folder / "Directory.Build.props"], ScanOptions(folder))
    usages = [usage for reading in scan(tree, parallel=False) for usage in reading.usages]
    assert {usage.location.file for usage in usages} == {"shared/A.cs"}


def test_an_excluded_file_stays_unread_though_it_is_imported(read_files):
    usages, _, _ = read_files({"app/Pulumi.yaml": "name: app"} | SHARED[0], exclude=["shared"])
    assert usages == []


def test_a_library_runs_on_the_releases_of_the_projects_that_import_it(read_files):
    files = {"shared/site.py": PY, "shared/requirements.txt": "pulumi-azure-native>=2"}
    for name, release in (("a", "2.68.0"), ("b", "3.1.0"), ("c", "3.2.0")):
        files[f"{name}/Pulumi.yaml"] = f"name: {name}"
        files[f"{name}/requirements.txt"] = f"pulumi-azure-native=={release}"
        files[f"{name}/__main__.py"] = "import shared.site" if name != "c" else ""
    usages, _, _ = read_files(files)
    assert [usage.pin.exact for usage in usages] == ["2.68.0", "3.1.0"]


@pytest.mark.parametrize(
    "files",
    [
        {
            "any/pyvenv.cfg": "",
            "any/lib/python3.12/site-packages/acme/a.py": PY,
            "any/bin/a.py": PY,
        },
        {"env/conda-meta/history": "", "env/Lib/acme/a.py": PY},
        {"deps/acme-1.0.dist-info/RECORD": "", "deps/acme/a.py": PY},
        {"vendor/acme.test/lib/a.go": GO},
        {
            "sdk/a.py": f"# *** WARNING: this file was generated by pulumi-language-python. ***\n{PY}"
        },
        {"sdk/a.go": f"// Code generated by the Pulumi SDK Generator DO NOT EDIT.\n{GO}"},
        {
            "tsconfig.json": "{}",
            "package.json": "{}",
            "out/a.js": f"{TS}//# sourceMappingURL=a.js.map",
        },
        {"setup.py": "", "build/lib/a.py": PY},
    ],
)
def test_installed_generated_and_compiled_code_is_no_program(read_files, files):
    assert read_files(files)[:2] == ([], [])


def test_a_file_that_only_mentions_the_sdk_fails_no_check(read_files):
    _, [place], _ = read_files({"tool.py": "PACKAGE = 'pulumi-azure-native'\n{{ body }} = ="})
    assert not place.broken


def test_understood_files_are_listed_even_with_no_usage(readings):
    files = {"a.py": PY, "b.py": "import pulumi_azure", "c.py": PY + "= =", "d.py": "import os"}
    assert [name for reading in readings(files) for name in reading.files] == ["a.py", "b.py"]


def test_no_parser_is_imported_for_code_without_pulumi(tmp_path):
    names = ("a.py", "a.ts", "a.cs", "a.go", "A.java", "a.yaml")
    folder = write_files(tmp_path / "code", dict.fromkeys(names, "azure = 1"))
    code = (
        "import sys, pathlib; from tracker.readers import scan, tree;"
        "list(scan.scan(tree.Tree([pathlib.Path(sys.argv[1])]))); print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", code, folder], text=True).split()
    assert "tracker.readers.pulumi.reader" in modules
    assert not [name for name in modules if name.startswith(("tree_sitter", "yaml"))]


def test_a_library_that_nothing_imports_is_assumed_to_run_on_a_projects_release(read_files):
    files = {"app/Pulumi.yaml": "name: app", "app/requirements.txt": PINNED, "shared/a.py": PY}
    [usage], _, _ = read_files(files)
    assert [pin.exact for pin in usage.pin.among] == ["2.68.0"]

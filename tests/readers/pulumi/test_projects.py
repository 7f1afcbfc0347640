import subprocess
import sys

import pytest

from tests.helpers.upstreams import write_files
from tracker.readers.pulumi.reader import PulumiReader
from tracker.readers.tree import ScanOptions, Tree

PYTHON = "import pulumi_azure_native as n\nn.web.WebApp('w')\n"
SCRIPT = 'import * as n from "@pulumi/azure-native";\nnew n.web.WebApp("w");\n'


def test_roots_are_azure_projects_and_libraries(tmp_path):
    files = {
        "app/Pulumi.yaml": "name: app",
        "app/__main__.py": PYTHON,
        "app/inner/Pulumi.yml": "name: inner",
        "app/inner/index.ts": SCRIPT,
        "other/Pulumi.yaml": "name: other",
        "other/__main__.py": "import pulumi_azuread, pulumi_aws",
        "library/package.json": "{}",
        "library/src/site.ts": SCRIPT,
    }
    tree = Tree([write_files(tmp_path, files)], ScanOptions(tmp_path))
    assert [tree.name(root) for root in PulumiReader(tree).roots()] == [
        "app",
        "app/inner",
        "library",
    ]


def test_installed_and_compiled_copies_are_not_read(project):
    usages, _ = project(
        {
            "index.ts": SCRIPT,
            "index.js": SCRIPT,
            "tsconfig.json": "{}",
            "bin/index.js": SCRIPT,
            "venv/lib/site-packages/component/site.py": PYTHON,
        }
    )
    assert [usage.location.file for usage in usages] == ["index.ts"]


@pytest.mark.parametrize(
    ("file", "source", "language"),
    [
        ("src/App.java", "import com.pulumi.azurenative.web.WebApp;", "Java"),
        ("Program.fs", "open Pulumi.Azure.Core", "F#"),
    ],
)
def test_another_language_is_unresolved(project, file, source, language):
    _, [place] = project({file: source})
    assert (place.location.file, place.detail, place.broken) == ("Pulumi.yaml", language, False)


@pytest.mark.parametrize(
    ("file", "source"),
    [
        ("__main__.py", PYTHON + "hunter2 = = 1"),
        ("index.ts", SCRIPT + "const hunter2 = = ;"),
        ("main.go", 'package main\nimport "github.com/pulumi/pulumi-azure/sdk/go/core"\nhunter2 ) {'),
        ("Program.cs", "using Pulumi.Azure.Core;\n\nvar hunter2 = = ;"),
        ("Pulumi.yaml", "resources:\n  w:\n    type: azure:core:X: hunter2"),
    ],
)  # fmt: skip
def test_a_syntax_error_is_reported_without_quoting_the_file(project, file, source):
    _, [place] = project({file: source})
    assert (place.location.file, place.location.line, place.broken) == (file, 3, True)
    assert "hunter2" not in repr(place)


def test_deep_nesting_breaks_only_its_own_file(project):
    deep = SCRIPT.replace('"w"', '"w", {a: ' + "[" * 3000 + "]" * 3000 + "}")
    usages, [place] = project({"deep.ts": deep, "index.ts": SCRIPT})
    assert ([u.location.file for u in usages], place.location.file) == (["index.ts"], "deep.ts")


def test_looking_for_stacks_imports_nothing_else():
    code = "import sys, tracker.readers.pulumi.state; print(*[m for m in sys.modules if 'pulumi.' in m])"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert result.stdout.split() == ["tracker.readers.pulumi.state"]

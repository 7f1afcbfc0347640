import json
import subprocess
import sys

import pytest
from markdown_it import MarkdownIt

from tests.helpers.fixing import DAY, GONE, ROUTES, VAULT, calls, on_disk, requires
from tests.helpers.upstreams import write_files

UPGRADE = ("--upgrade-to", "azurerm=4.74.0", "--unsafe")
KILLED_AT_SECOND_RENAME = """
import os, sys
from tracker.cli import main

renamed = []

def die(event, given):
    if event == "os.rename" and str(given[1]).endswith(".tf"):
        renamed.append(given)
        if len(renamed) == 2:
            os.kill(os.getpid(), 9)

sys.addaudithook(die)
main()
"""


@pytest.fixture
def fix(aztrack, tmp_path):
    def run(files, *options):
        folder = write_files(tmp_path / "code", files)
        return aztrack("fix", "--as-of", DAY, *options, cwd=folder)

    return run


@pytest.mark.parametrize(
    ("code", "options", "expected"),
    [
        (ROUTES, [], 0),
        (ROUTES, ["--diff"], 1),
        (GONE, [], 1),
        (GONE, ["--fail-on", "never"], 0),
        (ROUTES + calls("example/network/azurerm"), [], 1),
        (ROUTES, ["--upgrade-to", "azurerm=4.999.0"], 2),
        (ROUTES, ["--format", "sarif"], 2),
        ("azurerm {", [], 3),
    ],
)
def test_exit_codes(fix, code, options, expected):
    assert fix({"main.tf": requires() + code}, *UPGRADE, *options).exit_code == expected


def test_the_patch_gives_what_fix_writes_and_the_description_goes_to_stderr(fix):
    files = {"a/main.tf": (requires() + ROUTES).replace("\n", "\r\n").rstrip()}
    result = fix(files, *UPGRADE, "--diff")
    assert "Nothing is written" in result.stderr
    subprocess.run(["git", "apply"], input=result.stdout_bytes, check=True)
    patched = on_disk()
    again = fix({}, *UPGRADE, "--diff")
    assert (again.exit_code, again.stdout) == (0, "")
    fix(files, *UPGRADE)
    assert on_disk() == patched


def test_the_description_groups_equal_edits(fix):
    files = {f"r{n}/main.tf": requires() + ROUTES for n in range(30)}
    text = fix(files | {"left/main.tf": requires() + GONE}, *UPGRADE).stdout
    assert text.startswith("## aztrack fix: 30 of 31 tasks done\n")
    assert text.count("disable_bgp_route_propagation") == 1
    assert "`r0/main.tf:13`, `r1/main.tf:13`, `r10/main.tf:13` and 27 more" in text
    assert "will not validate until the rest is done" in text
    assert "removed {" in text
    assert len(text.splitlines()) < 70
    assert "`r9/main.tf:13`" in fix(files, *UPGRADE, "--all").stdout


def test_a_name_gives_no_markup(fix):
    root = "<b>[x](y) @team `\x1b"
    text = fix({f"{root}/main.tf": requires() + ROUTES, f"{root}/b.tf": "{"}, *UPGRADE).stdout
    html = MarkdownIt().render(text)
    assert "&lt;b&gt;" in html
    assert not any(part in html for part in ("<b>", "<a ", "\x1b"))


def test_the_json_holds_no_code(fix):
    result = fix({"main.bicep": VAULT}, "--format", "json")
    document = json.loads(result.stdout)
    [task] = document["tasks"]
    assert (document["format"], document["done"], document["files"]) == (1, True, ["main.bicep"])
    assert (task["status"], task["left"], task["made"][0]["file"]) == ("done", [], "main.bicep")
    assert "secrets" not in result.stdout


def test_the_sarif_log_is_of_the_edited_code(fix, tmp_path):
    fix({"main.bicep": VAULT}, "--sarif", tmp_path / "log")
    assert "2023-07-01" not in (tmp_path / "log").read_text()


def test_a_run_that_was_killed_is_completed_first(fix, tmp_path, bundled_database):
    files = {"main.tf": ROUTES, "versions.tf": requires()}
    fix(files, *UPGRADE)
    whole = on_disk()
    write_files(tmp_path / "code", files)
    words = ["fix", "--as-of", DAY, "--db", bundled_database, *UPGRADE]
    assert subprocess.run([sys.executable, "-c", KILLED_AT_SECOND_RENAME, *words]).returncode == -9
    assert sum(on_disk()[name] == whole[name] for name in files) == 1

    assert fix({}, *UPGRADE, "--diff").exit_code == 3
    result = fix({}, *UPGRADE)

    assert (result.exit_code, on_disk()) == (0, whole)
    assert "An earlier fix was interrupted" in result.stdout

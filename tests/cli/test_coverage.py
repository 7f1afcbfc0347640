import json
import re

import pytest

from tests.helpers.samples import AKS, CURRENT, cluster
from tests.helpers.upstreams import GitRepo, write_files

SCRIPT = "az resource show --ids $ID --api-version 2023-02-01\n"
REMOTE = "module far 'br:modules.example.com/far:1.0' = {\n  name: 'far'\n}\n"
WAIVER = '# aztrack: waive unresolved owner=a expires=2999-01-01 reason="Known"\n'
FILES = {"main.bicep": cluster(CURRENT) + REMOTE, "a.fish": SCRIPT, "b.fish": WAIVER + SCRIPT}
READ = "Coverage: read 1 file, with 1 declaration in 1 root."
LINE = f"{READ} Not read: 1 remote module call, 1 place in other files, 1 waived place."
CONFIG = '[[teams]]\nname = "a"\npaths = ["a"]\n[[teams]]\nname = "b"\npaths = ["a", "b"]\n'


def last_line_of(page):
    return re.search(r'<p [^>]*id="coverage">(.*)</p>\s*</main>', page.read_text())[1]


def test_every_format_ends_with_the_same_line(aztrack, project):
    folder = project(FILES)
    for output in ("text", "markdown"):
        result = aztrack("check", "--format", output, "--html", folder.parent / "out")
        assert (result.stdout.splitlines()[-1], result.exit_code) == (LINE, 0)
    assert last_line_of(folder.parent / "out" / "index.html") == LINE
    [run] = json.loads(aztrack("check", "--format", "sarif").stdout)["runs"]
    assert run["invocations"][0]["toolExecutionNotifications"][-1]["message"]["text"] == LINE
    coverage = json.loads(aztrack("check", "--format", "json").stdout)["coverage"]
    assert run["properties"]["coverage"] == coverage
    missing = {"remote_modules": 1, "other_files": 1, "waived": 1}
    assert coverage == {
        "files": 1, "roots": 1, "declarations": 1, "optional": 0, "switched_off": 0,
        "not_read": {"failures": 0, "broken": 0, "unknown": 0, "no_longer_checked": 0, **missing},
        "complete": False, "summary": LINE,
    }  # fmt: skip
    # The inventory applies no waivers.
    assert aztrack("inventory").stdout.endswith("1 remote module call, 2 places in other files.\n")


@pytest.mark.parametrize(
    ("files", "ending", "code"),
    [
        ({"main.bicep": cluster(CURRENT)}, f"{READ} Nothing is unresolved.", 0),
        ({"main.bicep": cluster(CURRENT), "b.bicep": "resource '"}, "1 unreadable file.", 3),
        ({"a.fish": SCRIPT}, "Not read: 1 place in other files.", 3),
        ({"a.txt": ""}, "Coverage: nothing was read.", 3),
    ],
)  # fmt: skip
def test_it_is_complete_only_if_something_was_read_and_nothing_is_missing(
    ask, project, files, ending, code
):
    project(files)
    document, exit_code = ask("check")
    assert document["coverage"]["summary"].endswith(ending)
    assert (document["coverage"]["complete"], exit_code) == (code == 0, code)


def test_what_aztrack_wrote_is_not_taken_for_code(aztrack, ask, project):
    project({"main.bicep": cluster()})
    aztrack("check", "--html", "out", "--sarif", "out/log.json")
    for output in ("json", "markdown"):
        project({f"out/check.{output}": aztrack("check", "--format", output).stdout})
    project({"out/inventory.json": aztrack("inventory", "--format", "json").stdout})
    project(
        {"out/affected.json": aztrack("affected", "2023-06-02-preview", "--format", "json").stdout}
    )
    assert ask("check")[0]["unresolved"] == []


def test_code_that_teams_share_counts_once_and_is_not_unread_for_its_other_team(ask, project):
    call = "module m '../shared/m.arm' = {\n  name: 'm'\n}\n"
    resources = [{"type": AKS, "apiVersion": CURRENT, "name": "a"}]
    template = json.dumps({"contentVersion": "1.0.0.0", "resources": resources})
    files = {"a/main.bicep": call, "shared/m.arm": template, "b/a.fish": SCRIPT}
    project(files | {"aztrack.toml": CONFIG})
    with_teams, without = (ask("check", *flags)[0] for flags in (["--config", "aztrack.toml"], []))
    assert with_teams["coverage"] == without["coverage"]
    assert with_teams["coverage"]["declarations"] == 1
    assert [place["file"] for place in with_teams["unresolved"]] == ["b/a.fish"]


def test_run_reads_ignored_files_in_a_clone_and_counts_what_failed(aztrack, tmp_path):
    repository = GitRepo(tmp_path / "code")
    repository.commit({"env/main.bicep": cluster()})
    repository.commit({".gitignore": "env/\n"})
    table = f'[[teams.repositories]]\nurl = "{repository.path}"\n'
    config = f'[[teams]]\nname = "a"\n{table}[[teams]]\nname = "b"\npaths = ["gone"]\n{table}'
    site = write_files(tmp_path / "site", {"aztrack.toml": config})
    assert aztrack("run", "--offline", cwd=site).exit_code == 3
    failed = "Not read: 1 part of the code that failed."
    assert last_line_of(site / "report/team-a.html") == f"{READ} Nothing is unresolved."
    assert last_line_of(site / "report/team-b.html") == f"{READ} {failed}"
    assert last_line_of(site / "report/index.html").endswith(f"in 2 roots. {failed}")
    assert not json.loads((site / "report/team-b.json").read_text())["coverage"]["complete"]


def test_changes_and_the_csv_have_the_line_too(aztrack, ask, project):
    project(FILES)
    line = aztrack("inventory").stdout.splitlines()[-1]
    assert aztrack("inventory", "--format", "csv").stderr.splitlines()[-1] == line
    upgrade = ("changes", "azurerm", "3.117.1", "4.0.0", ".")
    assert ask(*upgrade)[0]["coverage"]["summary"] == line
    for output in ("text", "markdown"):
        assert aztrack(*upgrade, "--format", output).stdout.splitlines()[-1] == line


def test_run_fails_with_nothing_to_read_and_notices_a_file_that_is_then_committed(
    aztrack, tmp_path
):
    repository = GitRepo(tmp_path / "site" / "a")
    repository.commit({".gitignore": "env/\n", "env/main.bicep": cluster(), "a.fish": SCRIPT})
    site = write_files(tmp_path / "site", {"aztrack.toml": '[[teams]]\nname = "a"\npaths = ["a"]'})
    assert aztrack("run", "--offline", cwd=site).exit_code == 3
    repository.git("add", "--force", "env")
    assert aztrack("run", "--offline", cwd=site).exit_code == 0
    assert last_line_of(site / "report/index.html").startswith(READ)

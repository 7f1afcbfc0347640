"""The progress line, in a real terminal. Work is made long by holding it up, and is never timed."""

import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from tests.helpers.terminal import Terminal
from tests.helpers.upstreams import Reply
from tracker.support import progress

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it has no pseudo-terminals")

AZTRACK = ("-m", "tracker")
DAY = ("--as-of", "2026-12-25")
ROOT = 'resource "azurerm_storage_account" "a" {\n  min_tls_version = "TLS1_0"\n}\n'
TEAMS = '[[teams]]\nname = "A"\npaths = ["a"]\n[[teams]]\nname = "B"\npaths = ["b"]\n'
WORK = """
import os, sys, time
from tracker.cli import progress
from tracker.support.progress import counted
with progress.shown("Working"):
    for item in counted(sys.argv[2:], "Checking", "teams", name=str):
        exec(sys.argv[1])
print("result", file=sys.stderr)
"""


def work(code, *items, **options):
    return Terminal("-c", WORK, code, *items, **options)


@pytest.fixture
def database(bundled_database):
    path = Path(os.environ["AZTRACK_DB"])
    path.parent.mkdir()
    shutil.copy(bundled_database, path)


@pytest.fixture
def held_source(database, project, web):
    """A sync waits for its source until the event is set, and then that source fails."""
    release = threading.Event()
    web.routes["/updates"] = lambda _: release.wait() and Reply(status=404)
    project({"aztrack.toml": f'[sources.azure-updates]\nurl = "{web.url}/updates"\n'})
    yield release
    release.set()


SYNC = (*AZTRACK, "sync", "--config=aztrack.toml", "--source=azure-updates", "--source=pandora")


def test_first_use_shows_the_catalog_and_leaves_only_the_results(project, aztrack):
    project({"main.tf": ROOT})
    with Terminal(*AZTRACK, "inventory", *DAY, "--format=json") as terminal:
        terminal.wait_for("Unpacking the catalog: ")
        assert terminal.finish() == 0
    assert terminal.screen == aztrack("inventory", *DAY, "--format=json").stdout


def test_a_sync_shows_its_source_and_keeps_each_result_on_a_line_of_its_own(held_source):
    with Terminal(*SYNC, columns=200) as terminal:
        terminal.wait_for("Syncing azure-updates: 1 of 2 sources")
        held_source.set()
        assert terminal.finish() == 3
    starts = [line.partition(":")[0] for line in terminal.screen.splitlines()]
    assert starts == ["pandora", "azure-updates", "aztrack"]


def test_ctrl_c_leaves_a_clean_line(held_source):
    with Terminal(*SYNC) as terminal:
        terminal.wait_for("Syncing azure-updates")
        terminal.type(b"\x03")
        assert terminal.finish() == 130
    assert terminal.screen.startswith("pandora: failed")
    assert terminal.screen.split("\n")[1:] == [""]
    assert terminal.output.endswith("\r")


def test_a_run_in_a_terminal_leaves_only_where_the_report_is(database, project):
    folder = project({"a/main.tf": ROOT, "b/main.tf": ROOT, "aztrack.toml": TEAMS})
    with Terminal(*AZTRACK, "run", "--offline", *DAY) as terminal:
        assert terminal.finish() == 0
    assert terminal.screen == f"aztrack: the report is at {folder / 'report' / 'index.html'}\n"


def test_the_line_waits_half_a_second():
    clock = "time.monotonic = lambda: 0\nimport signal; signal.setitimer = lambda *a: print(*a[1:])"
    with Terminal("-c", f"import time\n{clock}\n{WORK}", "pass", "A", "B") as terminal:
        terminal.finish()
    assert terminal.output == "0.5 0.1\r\n0\r\nresult\r\n"


@pytest.mark.parametrize(
    "options",
    [{"env": {"TERM": "dumb"}}, {"stdout": subprocess.PIPE}, {"stderr": subprocess.PIPE}],
    ids=["dumb", "stdout", "stderr"],
)
def test_without_a_terminal_nothing_is_drawn_or_imported(options):
    code = "print('tracker.cli.progress_line' in sys.modules, file=open('/dev/tty', 'w'))"
    with work(code, "A", **options) as terminal:
        assert terminal.finish() == 0
    assert terminal.output.removesuffix("result\r\n") == "False\r\n"


def test_the_line_is_shown_while_stdout_goes_to_a_file(tmp_path):
    with (
        (tmp_path / "out").open("w") as file,
        work("time.sleep(999)", "A", "B", stdout=file) as terminal,
    ):
        terminal.wait_for("Checking A: 0 of 2 teams")


def test_a_forked_worker_names_its_download_in_the_line():
    code = "os.fork() or (progress.tell('fetching x'), os._exit(0)); time.sleep(999)"
    with work(code, "A", "B") as terminal:
        terminal.wait_for("Checking A: 0 of 2 teams - fetching x")
    assert "\n" not in terminal.output


def test_the_step_of_a_forked_process_is_shown_until_it_ends():
    forked = "[os.read(0, 1) for _ in counted('xyz', 'Reading', 'roots')], os._exit(0)"
    code = f"os.fork() or ({forked}); os.wait(); progress.tell('read'); time.sleep(999)"
    with work(code, "A", "B") as terminal:
        terminal.wait_for("Checking A: 0 of 2 teams - Reading: 0 of 3 roots")
        terminal.type(b"x\x04")
        terminal.wait_for("Reading: 1 of 3 roots")
        terminal.type(b"yz\x04")
        terminal.wait_for("Checking A: 0 of 2 teams - read")


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("x" * 50, "Checking " + "x" * 15 + "..."),
        ("支" * 50, "Checking " + "支" * 6 + "..."),
        ("a\x1b[2J\nb", "Checking a\ufffd[2J b"),
    ],
)
def test_a_name_can_neither_wrap_the_line_nor_control_the_terminal(name, line):
    with work("time.sleep(999)", name, columns=30) as terminal:
        terminal.wait_for(line)
    assert "\x1b" not in terminal.output


def test_an_error_is_printed_on_a_clean_line():
    with work("os.read(0, 1); sys.exit('failed')", "A", "B") as terminal:
        terminal.wait_for("Checking A")
        terminal.type(b"x\x04")
        terminal.finish()
    assert terminal.screen == "failed\n"


class Recorder:
    def __init__(self):
        self.shown, self.open = set(), set()

    def show(self, step):
        self.open.add(step)
        self.shown.add((step.doing, step.item, step.done, step.total))

    def remove(self, step):
        self.open.remove(step)


READING = ("Reading Terraform", "", 1, 2)


@pytest.mark.parametrize(
    ("command", "step"),
    [
        (["check"], READING),
        (["check", "--config=aztrack.toml"], ("Checking", "B", 2, 3)),
        (["fix", "--diff"], ("Trying the edits", "", 0, 0)),
        (["changes", "azurerm", "3.97.1", "4.0.0", "."], READING),
        (["affected", "2023-01-01", "--type=Microsoft.Storage"], READING),
        (["run", "--offline"], ("Checking", "B", 1, 2)),
    ],
    ids=str,
)
def test_each_command_counts_its_work(aztrack, project, monkeypatch, command, step):
    project({"a/main.tf": ROOT, "b/main.tf": ROOT, "aztrack.toml": TEAMS})
    monkeypatch.setattr(progress, "display", recorder := Recorder())
    aztrack(*command, *DAY)
    assert step in recorder.shown
    assert not recorder.open

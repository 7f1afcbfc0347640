"""The failures are real ones: limits of the system, and signals sent at a chosen rename."""

import os
import signal
import subprocess
import sys

import pytest

from tests.helpers.upstreams import write_files
from tracker.errors import TrackerError
from tracker.rewrite.writing import JOURNAL, finish_interrupted, journals_above, write_together

NAMES = ("root/a.tf", "root/b.tf", "module/c.tf")
OLD, NEW = (dict.fromkeys(NAMES, content) for content in (b"old", b"new"))
WRITER = """
import os, pathlib, resource, signal, sys
from tracker.rewrite.writing import JOURNAL, finish_interrupted, write_together

folder, seen = pathlib.Path(sys.argv[1]), []
changes = {{folder / name: (b"old", b"new") for name in {names}}}

def at_rename(event, arguments):
    if event == "os.rename":
        seen.append(arguments)
        if len(seen) == {rename}:
            {action}

sys.addaudithook(at_rename)
{first}
write_together(changes)
"""


@pytest.fixture
def folder(tmp_path):
    return write_files(tmp_path / "code", OLD)


def contents(folder):
    return {str(f.relative_to(folder)): f.read_bytes() for f in folder.rglob("*") if f.is_file()}


def write(folder, rename=0, action="pass", first=""):
    program = WRITER.format(names=NAMES, rename=rename, action=action, first=first)
    return subprocess.run([sys.executable, "-c", program, folder], capture_output=True, text=True)


def killed(folder, rename):
    assert write(folder, rename, "os.kill(os.getpid(), signal.SIGKILL)").returncode == -9
    [journal] = journals_above([str(folder / NAMES[0])])
    return journal


def test_files_keep_their_mode_and_owner_and_nothing_else_is_left(folder):
    file = folder / NAMES[0]
    file.chmod(0o751)
    owner = (1234, 5678) if os.geteuid() == 0 else (os.getuid(), os.getgid())
    os.chown(file, *owner)
    os.utime(file, (1, 1))
    write_together({folder / name: (b"old", b"new") for name in NAMES})
    about = file.stat()
    assert (about.st_mode & 0o777, about.st_uid, about.st_gid) == (0o751, *owner)
    assert about.st_mtime > 1
    assert contents(folder) == NEW


def test_a_file_that_changed_since_it_was_read_stops_all(folder):
    (folder / NAMES[2]).write_bytes(b"theirs")
    with pytest.raises(TrackerError, match=r"c\.tf changed since it was read"):
        write_together({folder / name: (b"old", b"new") for name in NAMES})
    assert contents(folder) == OLD | {NAMES[2]: b"theirs"}


@pytest.mark.parametrize("room", [10, 2000])
def test_with_no_room_nothing_changes(folder, room):
    first = (
        f"changes[folder / {NAMES[2]!r}] = b'old', b'n' * 5000\n"
        f"resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room}))"
    )
    assert "File too large. No file was changed." in write(folder, first=first).stderr
    assert contents(folder) == OLD


def test_a_rename_that_fails_takes_back_the_others(folder):
    assert "No file was changed" in write(folder, 3, "os.unlink(arguments[0])").stderr
    assert contents(folder) == OLD


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_waits_for_the_last_rename(folder, number):
    default = "signal.SIG_DFL" if number != signal.SIGINT else "signal.default_int_handler"
    first = f"signal.signal({number:d}, {default})"
    assert write(folder, 2, f"os.kill(os.getpid(), {number:d})", first).returncode == -number
    assert contents(folder) == NEW


@pytest.mark.parametrize(("rename", "expected"), [(1, OLD), (2, NEW), (3, NEW)])
def test_the_next_run_completes_one_that_was_killed(folder, rename, expected):
    journal = killed(folder, rename)
    assert [contents(folder)[name] for name in NAMES].count(b"new") == rename - 1
    finish_interrupted(journal, lambda _: True, dry=False)
    assert contents(folder) == expected


def test_it_is_taken_back_if_someone_has_edited_a_file_since(folder):
    journal = killed(folder, 2)
    (folder / NAMES[2]).write_bytes(b"theirs")
    finish_interrupted(journal, lambda _: True, dry=False)
    assert contents(folder) == OLD | {NAMES[2]: b"theirs"}


@pytest.mark.parametrize(
    ("may_write", "dry"), [(lambda _: True, True), (lambda path: "root" in path.parts[-2], False)]
)
def test_a_run_that_may_not_complete_it_says_so(folder, may_write, dry):
    journal = killed(folder, 2)
    before = contents(folder)
    with pytest.raises(TrackerError, match="an earlier fix was interrupted"):
        finish_interrupted(journal, may_write, dry=dry)
    assert contents(folder) == before


def test_a_journal_about_other_files_is_left(folder):
    journal = killed(folder, 2)
    before = contents(folder)
    assert finish_interrupted(journal, lambda _: False, dry=False) == []
    assert contents(folder) == before


def test_a_journal_that_was_cut_short_is_deleted(folder):
    (folder / JOURNAL).write_bytes(b"\x83\xa9root")
    assert finish_interrupted(folder / JOURNAL, lambda _: True, dry=False) == []
    assert contents(folder) == OLD


def test_the_journal_of_a_live_run_is_not_touched(folder):
    action = "finish_interrupted(folder / JOURNAL, lambda _: True, dry=False)"
    assert "another fix is writing" in write(folder, 2, action).stderr
    assert contents(folder) == OLD

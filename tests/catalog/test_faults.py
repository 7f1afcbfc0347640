"""The database under faults: each ends in a clear message or a right answer, with nothing lost."""

import json
import os
import resource
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from tests.helpers.samples import cluster
from tracker.catalog.database import Database, DatabaseError
from tracker.catalog.store import Row
from tracker.model.report import SourceState

# Replaces the AKS table's facts with nothing, and waits before it commits.
HALF_A_SYNC = """
import sys, pathlib
from tracker.catalog.bundle import open_store
with open_store(pathlib.Path(sys.argv[1])) as store, store.database.writing():
    for name in ("aks-previews", "bicep-types"):
        store.save(store.states()[name], [])
    print(flush=True)
    input()
"""


@pytest.fixture
def database(tmp_path, bundled_database):
    return shutil.copyfile(bundled_database, tmp_path / "copy.db")


@pytest.fixture
def start_check(tmp_path):
    (tmp_path / "main.bicep").write_text(cluster())

    def start(database, **options):
        command = [
            sys.executable,
            "-m",
            "tracker",
            "check",
            "main.bicep",
            "--format=json",
            "--db",
            database,
        ]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen(command, cwd=tmp_path, **pipes, **options)

    return start


def rules_from(process):
    out, err = process.communicate()
    assert (process.returncode, err) == (1, "")
    return [finding["rule"] for finding in json.loads(out)["findings"]]


def complaint_from(process):
    _, err = process.communicate()
    [line] = err.splitlines()
    assert process.returncode == 3
    return line


def test_several_first_runs_at_once_all_succeed(start_check, tmp_path):
    processes = [start_check(tmp_path / "new" / "aztrack.db") for _ in range(4)]
    assert [rules_from(process) for process in processes] == [["api-retired"]] * 4


def test_a_check_is_right_during_a_sync_and_after_it_is_killed(start_check, database):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HALF_A_SYNC, database], **pipes) as sync:
        assert sync.stdout.readline()
        assert rules_from(start_check(database)) == ["api-retired"]
        sync.kill()
    assert rules_from(start_check(database)) == ["api-retired"]


def test_a_disk_that_fills_during_first_use_is_named_and_the_next_use_works(start_check, tmp_path):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, 2**20))

    assert "nothing was lost" in complaint_from(
        start_check(tmp_path / "new.db", preexec_fn=small_disk)
    )
    assert rules_from(start_check(tmp_path / "new.db")) == ["api-retired"]


def test_a_full_disk_keeps_the_last_good_facts(store):
    with store.database.writing():
        store.save(SourceState("log"), [Row("change", "key", "{}")])
    store.database.connection.exec_driver_sql("PRAGMA max_page_count = 1")
    with pytest.raises(DatabaseError, match="Free some disk space"), store.database.writing():
        store.save(SourceState("log"), [Row("change", "key", "x" * 100_000)])
    assert store.rows("log") == [Row("change", "key", "{}")]


@pytest.mark.parametrize("kept_bytes", [0, 4096 * 12])
def test_a_corrupt_database_is_named_and_left_as_it_is(start_check, database, kept_bytes):
    damaged = database.read_bytes()[:kept_bytes] + b"\xff" * 100_000
    database.write_bytes(damaged)
    assert "Restore a backup" in complaint_from(start_check(database))
    assert database.read_bytes() == damaged


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("UPDATE alembic_version SET version_num = '9999'", "written by a newer aztrack"),
        ("DROP TABLE alembic_version", "is not an aztrack database"),
    ],
)
def test_someone_elses_database_is_refused(database, change, message):
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute(change)
    with pytest.raises(DatabaseError, match=message):
        Database(database)


def test_a_folder_that_cannot_be_written_is_named(start_check, tmp_path):
    # Root ignores permissions, so for root a file stands where the folder should be.
    folder = tmp_path / "locked"
    folder.touch() if os.geteuid() == 0 else folder.mkdir(mode=0o500)
    assert "--db" in complaint_from(start_check(folder / "aztrack.db"))

"""A lock that keeps two runs from using one database at the same time."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from tracker.errors import TrackerError


@contextmanager
def run_lock(database: Path) -> Iterator[None]:
    """Hold the lock, or raise at once if another run does.

    SQLite's lock is used because it ends with its process and, unlike `flock`, is not inherited by
    forked workers.
    """
    file = Path(f"{database}.run.lock")
    with ExitStack() as stack:
        try:
            holder = stack.enter_context(closing(sqlite3.connect(file, timeout=0)))
            holder.execute("PRAGMA journal_mode = OFF")
            holder.execute("BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise TrackerError(f"another run on {database} has not finished yet") from None
            raise TrackerError(f"cannot lock {file}: {error}") from None
        yield

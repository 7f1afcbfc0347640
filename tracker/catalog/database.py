"""Opening the SQLite database and keeping its schema current."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

from sqlalchemy import URL, Connection, create_engine, event
from sqlalchemy.engine import ExceptionContext

from tracker.catalog.sql.refresh import outdated, rebuild_outdated
from tracker.errors import TrackerError
from tracker.support.paths import packaged

_BUSY_SECONDS = 120
# Alembic keeps its connection in a global, so threads must not migrate two databases at once.
_MIGRATING = threading.Lock()
_ADVICE = {
    "SQLITE_FULL": "Free some disk space and try again; nothing was lost.",
    "SQLITE_IOERR": "Check that the disk has room and try again; nothing was lost.",
    "SQLITE_BUSY": "Another aztrack is writing to it; try again when it has finished.",
    "SQLITE_READONLY": "Make it and its folder writable, or choose another with --db.",
    "SQLITE_CANTOPEN": "Make it and its folder writable, or choose another with --db.",
    "SQLITE_CORRUPT": "Restore a backup, or move it aside to start again without its history.",
    "SQLITE_NOTADB": "Restore a backup, or move it aside to start again without its history.",
}


class DatabaseError(TrackerError):
    pass


class _ReadOnlyError(DatabaseError):
    pass


class Database:
    """One connection to a database whose schema and `catalog.sql` tables are current."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise DatabaseError(
                f"cannot create {path.parent}: {error.strerror}. Choose another place with --db."
            ) from None
        self._engine = create_engine(
            URL.create("sqlite", database=str(path)),
            connect_args={"timeout": _BUSY_SECONDS},
            isolation_level="AUTOCOMMIT",
        )
        event.listen(self._engine, "handle_error", self._raise_with_advice)
        self.connection = self._engine.connect()
        try:
            self._migrate()
            self._refresh_sql_tables()
        except BaseException:
            self.close()
            raise

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """A transaction that holds the write lock from its start.

        If it changes facts, the tables made from them are rebuilt before it commits.
        """
        with self._transaction("BEGIN IMMEDIATE"):
            yield self.connection
            rebuild_outdated(self.connection)

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """A read transaction: it does not see what other processes commit while it is open."""
        with self._transaction("BEGIN"):
            yield self.connection

    def close(self) -> None:
        self.connection.close()
        self._engine.dispose()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[None]:
        self.connection.exec_driver_sql(begin)
        try:
            yield
            self.connection.exec_driver_sql("COMMIT")
        except BaseException:
            self.connection.rollback()
            raise

    def _raise_with_advice(self, context: ExceptionContext) -> None:
        error = context.original_exception
        if isinstance(error, sqlite3.Error):
            code = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
            if code in _ADVICE:
                kind = _ReadOnlyError if code == "SQLITE_READONLY" else DatabaseError
                raise kind(f"database {self.path}: {error}. {_ADVICE[code]}") from None

    def _refresh_sql_tables(self) -> None:
        """Takes the write lock only after an upgrade of aztrack."""
        if outdated(self.connection):
            # No command reads those tables, so a read-only database is still of use.
            with suppress(_ReadOnlyError), self._transaction("BEGIN IMMEDIATE"):
                rebuild_outdated(self.connection)

    def _revision(self) -> str | None:
        run = self.connection.exec_driver_sql
        tables = run("SELECT name FROM sqlite_master WHERE type = 'table'").scalars().all()
        if "alembic_version" in tables:
            return run("SELECT version_num FROM alembic_version").scalar()
        if tables:
            raise DatabaseError(
                f"{self.path} is not an aztrack database. Choose another with --db."
            )
        return None

    def _migrate(self) -> None:
        # Alembic is slow to import, so the revisions are read from the migrations' file names.
        folder = packaged("migrations")
        revisions = sorted(
            file.name.partition("_")[0] for file in folder.glob("versions/[0-9]*.py")
        )
        revision = self._revision()
        if revision == revisions[-1]:
            return
        if revision is not None and revision not in revisions:
            raise DatabaseError(
                f"{self.path} was written by a newer aztrack (schema {revision}). Upgrade aztrack."
            )

        from alembic import command
        from alembic.config import Config
        from filelock import FileLock

        config = Config(attributes={"connection": self.connection})
        config.set_main_option("script_location", str(folder).replace("%", "%%"))
        # Switching the journal mode fails at once if another process is doing it, so take turns.
        with _MIGRATING, FileLock(f"{self.path}.schema.lock"):
            self.connection.exec_driver_sql("PRAGMA journal_mode = WAL")
            with self.writing():
                command.upgrade(config, "head")

"""Opening the SQLite database and keeping its schema current."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from tracker.catalog.sql.refresh import outdated, rebuild_outdated
from tracker.errors import TrackerError
from tracker.support.paths import packaged

if TYPE_CHECKING:
    from sqlalchemy import Connection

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
        try:
            self._sqlite = sqlite3.connect(
                path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
        except sqlite3.Error as error:
            self._raise_with_advice(error)
            raise
        try:
            self._migrate()
            self._refresh_sql_tables()
        except BaseException:
            self.close()
            raise

    @cached_property
    def connection(self) -> "Connection":
        """The same connection, through SQLAlchemy. Its first use ends any open transaction.

        Importing SQLAlchemy would take a third of a small check, so facts are read with `query`.
        """
        from sqlalchemy import StaticPool, create_engine, event

        engine = create_engine(
            "sqlite://",
            creator=lambda: self._sqlite,
            poolclass=StaticPool,
            isolation_level="AUTOCOMMIT",
        )
        event.listen(
            engine, "handle_error", lambda at: self._raise_with_advice(at.original_exception)
        )
        return engine.connect()

    def query(self, sql: str, *parameters: str) -> list[Any]:
        try:
            return self._sqlite.execute(sql, parameters).fetchall()
        except sqlite3.Error as error:
            self._raise_with_advice(error)
            raise

    @contextmanager
    def writing(self) -> Iterator["Connection"]:
        """A transaction that holds the write lock from its start.

        If it changes facts, the tables made from them are rebuilt before it commits.
        """
        connection = self.connection
        with self._transaction("BEGIN IMMEDIATE"):
            yield connection
            rebuild_outdated(connection, self.query)

    @contextmanager
    def reading(self) -> Iterator["Connection"]:
        """A read transaction: it does not see what other processes commit while it is open."""
        connection = self.connection
        with self.querying():
            yield connection

    def querying(self) -> AbstractContextManager[None]:
        """Like `reading`, for code that uses only `query`."""
        return self._transaction("BEGIN")

    def close(self) -> None:
        if "connection" in vars(self):
            self.connection.close()
        self._sqlite.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[None]:
        self.query(begin)
        try:
            yield
            self.query("COMMIT")
        except BaseException:
            self._sqlite.rollback()
            raise

    def _raise_with_advice(self, error: BaseException) -> None:
        code = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
        if code in _ADVICE:
            kind = _ReadOnlyError if code == "SQLITE_READONLY" else DatabaseError
            raise kind(f"database {self.path}: {error}. {_ADVICE[code]}") from None

    def _refresh_sql_tables(self) -> None:
        """Takes the write lock only after an upgrade of aztrack."""
        if outdated(self.query):
            # No command reads those tables, so a read-only database is still of use.
            with suppress(_ReadOnlyError), self.writing():
                pass

    def _revision(self) -> str | None:
        tables = self.query("SELECT name FROM sqlite_master WHERE type = 'table'")
        if ("alembic_version",) in tables:
            return next(
                (row[0] for row in self.query("SELECT version_num FROM alembic_version")), None
            )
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

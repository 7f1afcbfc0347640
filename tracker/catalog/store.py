"""Reading and replacing facts."""

import re
import sys
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple, TypeVar

import msgspec

from tracker.catalog.database import Database, DatabaseError
from tracker.catalog.sql.refresh import mark_outdated
from tracker.model.base import Fact
from tracker.model.report import SourceState

F = TypeVar("F", bound=Fact)
T = TypeVar("T")

_OF_KIND = "SELECT body FROM facts WHERE collection = ? {} ORDER BY id"
_INSERT_FACT = "INSERT INTO facts (source, collection, key, body) VALUES (?, ?, ?, ?)"


class Row(NamedTuple):
    """A fact as it is stored."""

    collection: str
    key: str
    body: str

    @classmethod
    def of(cls, fact: Fact) -> "Row":
        return cls(fact.collection, fact.key.lower(), msgspec.json.encode(fact).decode())


@cache
def _decoder(kind: type[T]) -> msgspec.json.Decoder[T]:
    return msgspec.json.Decoder(kind)


class Store:
    def __init__(self, database: Database) -> None:
        self.database = database

    def find(self, kind: type[F], key: str) -> list[F]:
        return self._load(kind, _OF_KIND.format("AND key = ?"), kind.collection, key.lower())

    def find_holding(self, kind: type[F], key: str, text: str) -> list[F]:
        """Like `find`, but it decodes only the facts whose JSON holds exactly this text."""
        sql = _OF_KIND.format("AND key = ? AND instr(body, ?)")
        return self._load(kind, sql, kind.collection, key.lower(), text)

    def all(self, kind: type[F], source: str | None = None) -> list[F]:
        if source is None:
            return self._load(kind, _OF_KIND.format(""), kind.collection)
        return self._load(kind, _OF_KIND.format("AND source = ?"), kind.collection, source)

    def search(self, kind: type[F], key_prefix: str, text: str) -> list[F]:
        """The facts whose JSON holds `text` in any field and letter case. Callers filter further."""
        sql = _OF_KIND.format("AND key BETWEEN ? AND ? AND body LIKE ? ESCAPE '/'")
        first, pattern = key_prefix.lower(), "%" + re.sub(r"[/%_]", r"/\g<0>", text) + "%"
        return self._load(kind, sql, kind.collection, first, first + chr(sys.maxunicode), pattern)

    def keys(self, kind: type[Fact]) -> list[str]:
        sql = "SELECT DISTINCT key FROM facts WHERE collection = ?"
        return [key for (key,) in self.database.query(sql, kind.collection)]

    def rows(self, source: str) -> list[Row]:
        sql = "SELECT collection, key, body FROM facts WHERE source = ? ORDER BY id"
        return [Row(*row) for row in self.database.query(sql, source)]

    def states(self) -> dict[str, SourceState]:
        return {state.name: state for state in self._load(SourceState, "SELECT state FROM sources")}

    def save(self, state: SourceState, rows: Iterable[Row] | None = None) -> None:
        """Record a source's state and, if given, replace its facts. Call it inside `writing()`."""
        query = self.database.query
        if rows is not None:
            old = query("SELECT DISTINCT collection FROM facts WHERE source = ?", state.name)
            query("DELETE FROM facts WHERE source = ?", state.name)
            if values := [(state.name, *row) for row in rows]:
                self.database.connection.exec_driver_sql(_INSERT_FACT, values)
            mark_outdated(query, {row[0] for row in old} | {row[1] for row in values})
        body = msgspec.json.encode(state).decode()
        query("INSERT OR REPLACE INTO sources (name, state) VALUES (?, ?)", state.name, body)

    def _load(self, kind: type[T], sql: str, *parameters: str) -> list[T]:
        decode = _decoder(kind).decode  # type: ignore[arg-type]
        try:
            return [decode(body) for (body,) in self.database.query(sql, *parameters)]
        except msgspec.DecodeError as error:
            raise DatabaseError(
                f"database {self.database.path} holds a damaged {kind.__name__} ({error}). "
                "Replace the catalog with `aztrack catalog import --force`."
            ) from None

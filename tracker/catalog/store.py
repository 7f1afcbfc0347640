"""Reading and replacing facts."""

import sys
from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple, TypeVar

import msgspec
from sqlalchemy import Select, bindparam, delete, insert, select

from tracker.catalog.database import Database, DatabaseError
from tracker.catalog.sql.refresh import mark_outdated
from tracker.catalog.tables import facts, sources
from tracker.model.base import Fact
from tracker.model.report import SourceState

F = TypeVar("F", bound=Fact)
T = TypeVar("T")

_OF_KIND = select(facts.c.body).where(facts.c.collection == bindparam("kind")).order_by(facts.c.id)
_BY_KEY = _OF_KIND.where(facts.c.key == bindparam("key"))
_BY_SOURCE = _OF_KIND.where(facts.c.source == bindparam("source"))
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
        return self._load(kind, _BY_KEY, kind=kind.collection, key=key.lower())

    def all(self, kind: type[F], source: str | None = None) -> list[F]:
        if source is None:
            return self._load(kind, _OF_KIND, kind=kind.collection)
        return self._load(kind, _BY_SOURCE, kind=kind.collection, source=source)

    def search(self, kind: type[F], key_prefix: str, text: str) -> list[F]:
        """The facts whose JSON holds `text` in any field and letter case. Callers filter further."""
        query = _OF_KIND.where(
            facts.c.key.between(key_prefix.lower(), key_prefix.lower() + chr(sys.maxunicode)),
            facts.c.body.contains(text, autoescape=True),
        )
        return self._load(kind, query, kind=kind.collection)

    def keys(self, kind: type[Fact]) -> list[str]:
        query = select(facts.c.key).where(facts.c.collection == kind.collection).distinct()
        return list(self.database.connection.scalars(query))

    def rows(self, source: str) -> list[Row]:
        query = select(facts.c.collection, facts.c.key, facts.c.body).where(
            facts.c.source == source
        )
        return [Row(*row) for row in self.database.connection.execute(query.order_by(facts.c.id))]

    def states(self) -> dict[str, SourceState]:
        return {state.name: state for state in self._load(SourceState, select(sources.c.state))}

    def save(self, state: SourceState, rows: Iterable[Row] | None = None) -> None:
        """Record a source's state and, if given, replace its facts. Call it inside `writing()`."""
        connection = self.database.connection
        if rows is not None:
            of_source = facts.c.source == state.name
            old = set(connection.scalars(select(facts.c.collection).where(of_source).distinct()))
            connection.execute(delete(facts).where(of_source))
            if values := [(state.name, *row) for row in rows]:
                connection.exec_driver_sql(_INSERT_FACT, values)
            mark_outdated(connection, old | {collection for _, collection, *_ in values})
        connection.execute(
            insert(sources).prefix_with("OR REPLACE"),
            {"name": state.name, "state": msgspec.json.encode(state).decode()},
        )

    def _load(self, kind: type[T], query: Select[Any], /, **parameters: str) -> list[T]:
        decode = _decoder(kind).decode  # type: ignore[arg-type]
        try:
            return [decode(body) for body in self.database.connection.scalars(query, parameters)]
        except msgspec.DecodeError as error:
            raise DatabaseError(
                f"database {self.database.path} holds a damaged {kind.__name__} ({error}). "
                "Replace the catalog with `aztrack catalog import --force`."
            ) from None

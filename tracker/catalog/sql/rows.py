"""Reading facts and writing rows in bulk."""

from collections.abc import Iterable, Iterator
from datetime import date
from operator import itemgetter
from typing import TypeVar

import msgspec
from sqlalchemy import Connection, Table, delete, select

from tracker.catalog.tables import facts

T = TypeVar("T")

Cell = str | int | None


def read_facts(connection: Connection, collection: str, kind: type[T]) -> Iterator[tuple[str, T]]:
    """Each fact with its source, in the order in which `Store` returns them.

    A damaged fact is skipped, and reported by the command that needs it. Failing here would stop
    every command, including the `catalog import --force` that repairs it.
    """
    decode = msgspec.json.Decoder(kind).decode
    query = select(facts.c.id, facts.c.source, facts.c.body).where(facts.c.collection == collection)
    # Sorted here because SQLite would copy the bodies into a temporary file to sort them.
    for _, source, body in sorted(connection.execute(query).all(), key=itemgetter(0)):
        try:
            yield source, decode(body)
        except msgspec.DecodeError:
            continue


def replace_rows(connection: Connection, table: Table, rows: Iterable[tuple[Cell, ...]]) -> None:
    connection.execute(delete(table))
    insert_rows(connection, table, rows)


def insert_rows(connection: Connection, table: Table, rows: Iterable[tuple[Cell, ...]]) -> None:
    """Each row has a value for every column, in the table's order."""
    if values := list(rows):
        names = ", ".join(f'"{column.name}"' for column in table.columns)
        marks = ", ".join("?" * len(table.columns))
        connection.exec_driver_sql(f"INSERT INTO {table.name} ({names}) VALUES ({marks})", values)


def iso(day: date | None) -> str | None:
    return day.isoformat() if day else None

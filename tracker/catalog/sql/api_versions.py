"""Filling `type_versions`, for the views `api_versions` and `release_calls`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from functools import lru_cache

from sqlalchemy import Connection, select

from tracker.catalog.sql import tables
from tracker.catalog.sql.rows import Cell, insert_rows, iso, read_facts, replace_rows
from tracker.catalog.versions import describe, own_spec_folders
from tracker.model.arm import ArmType, PublishedVersion, namespace_of
from tracker.model.base import Value

_Description = tuple[int, str | None]
"""The columns `preview` and `published_on`."""


class _TypeVersions(Value, frozen=True):
    """An `ArmType` without its properties, which take most of the time to decode."""

    name: str
    versions: tuple[str, ...]


def rebuild(connection: Connection) -> None:
    folders: dict[str, list[PublishedVersion]] = defaultdict(list)
    for _, folder in read_facts(connection, PublishedVersion.collection, PublishedVersion):
        folders[folder.namespace.lower()].append(folder)

    replace_rows(connection, tables.type_versions, _listed_rows(connection, folders))
    unlisted = []
    for arm_type, version in _called_but_not_listed(connection):
        found = tuple(f for f in folders[namespace_of(arm_type)] if f.version == version)
        unlisted.append((arm_type, version, None, *_describe(version, found)))
    insert_rows(connection, tables.type_versions, unlisted)


def _listed_rows(
    connection: Connection, folders: dict[str, list[PublishedVersion]]
) -> Iterator[tuple[Cell, ...]]:
    types: dict[str, _TypeVersions] = {}
    for _, fact in read_facts(connection, ArmType.collection, _TypeVersions):
        types.setdefault(fact.name.lower(), fact)
    for key, fact in sorted(types.items()):
        own = own_spec_folders(set(fact.versions), folders[namespace_of(key)])
        for sort_order, version in enumerate(dict.fromkeys(map(str.lower, fact.versions)), 1):
            preview, published_on = _describe(version, tuple(own.get(version, ())))
            yield fact.name, version, sort_order, preview, published_on


def _called_but_not_listed(connection: Connection) -> Sequence[tuple[str, str]]:
    calls, listed = tables.call_ranges.c, tables.type_versions.c
    called = select(calls.arm_type, calls.api_version).where(calls.arm_type.is_not(None))
    query = called.except_(select(listed.arm_type, listed.api_version))
    return [(arm_type, version) for arm_type, version in connection.execute(query)]


@lru_cache(256)  # The types of one namespace come together, and share their versions.
def _describe(api_version: str, folders: tuple[PublishedVersion, ...]) -> _Description:
    version = describe(api_version, folders, "")
    return int(version.preview), None if version.out_on == date.min else iso(version.out_on)

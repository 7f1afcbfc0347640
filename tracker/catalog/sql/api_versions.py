"""Filling `type_versions`, for the views `api_versions` and `release_calls`."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date

from sqlalchemy import Connection, select

from tracker.catalog.sql import tables
from tracker.catalog.sql.rows import Cell, insert_rows, iso, read_facts, replace_rows
from tracker.catalog.versions import describe
from tracker.model.arm import ArmType, PublishedVersion, namespace_of
from tracker.model.base import Value

_Description = tuple[int, str | None]
"""The columns `preview` and `published_on`."""


class _TypeVersions(Value, frozen=True):
    """An `ArmType` without its properties, which take most of the time to decode."""

    name: str
    versions: tuple[str, ...]


class _Specs:
    """One namespace's folders in azure-rest-api-specs."""

    def __init__(self, folders: Sequence[PublishedVersion]) -> None:
        self.folders = folders
        grouped: dict[str, dict[str, list[PublishedVersion]]] = defaultdict(dict)
        for folder in folders:
            grouped[folder.service].setdefault(folder.version, []).append(folder)
        self._by_service = {
            service: {version: _describe(version, found) for version, found in versions.items()}
            for service, versions in grouped.items()
        }

    def of_type(self, versions: Iterable[str]) -> dict[str, _Description]:
        """Services reuse version strings. The one with most of the type's versions wins."""
        wanted = set(versions)
        services = dict.fromkeys(f.service for f in self.folders if f.version in wanted)
        descriptions: dict[str, _Description] = {}
        for service in sorted(
            services, key=lambda name: len(wanted & self._by_service[name].keys())
        ):
            descriptions |= self._by_service[service]
        return descriptions

    def of_unlisted(self, version: str) -> _Description:
        return _describe(version, [folder for folder in self.folders if folder.version == version])


def rebuild(connection: Connection) -> None:
    folders: dict[str, list[PublishedVersion]] = defaultdict(list)
    for _, folder in read_facts(connection, PublishedVersion.collection, PublishedVersion):
        folders[folder.namespace.lower()].append(folder)
    specs = defaultdict(lambda: _Specs(()), {name: _Specs(f) for name, f in folders.items()})

    replace_rows(connection, tables.type_versions, _listed_rows(connection, specs))
    unlisted = [
        (arm_type, version, None, *specs[namespace_of(arm_type)].of_unlisted(version))
        for arm_type, version in _called_but_not_listed(connection)
    ]
    insert_rows(connection, tables.type_versions, unlisted)


def _listed_rows(connection: Connection, specs: dict[str, _Specs]) -> Iterator[tuple[Cell, ...]]:
    types: dict[str, _TypeVersions] = {}
    for _, fact in read_facts(connection, ArmType.collection, _TypeVersions):
        types.setdefault(fact.name.lower(), fact)
    for key, fact in sorted(types.items()):
        described = specs[namespace_of(key)].of_type(fact.versions)
        for sort_order, version in enumerate(dict.fromkeys(map(str.lower, fact.versions)), 1):
            preview, published_on = described.get(version) or _describe(version, ())
            yield fact.name, version, sort_order, preview, published_on


def _called_but_not_listed(connection: Connection) -> Sequence[tuple[str, str]]:
    calls, listed = tables.call_ranges.c, tables.type_versions.c
    called = select(calls.arm_type, calls.api_version).where(calls.arm_type.is_not(None))
    query = called.except_(select(listed.arm_type, listed.api_version))
    return [(arm_type, version) for arm_type, version in connection.execute(query)]


def _describe(api_version: str, folders: Sequence[PublishedVersion]) -> _Description:
    version = describe(api_version, folders, "")
    return int(version.preview), None if version.out_on == date.min else iso(version.out_on)

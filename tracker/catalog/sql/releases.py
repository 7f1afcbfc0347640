"""Filling `releases`, and `call_ranges` for the view `release_calls`."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator

from sqlalchemy import Connection

from tracker.catalog.sql import tables
from tracker.catalog.sql.rows import Cell, iso, read_facts, replace_rows
from tracker.model.base import Value
from tracker.model.releases import RELEASE, Release, release_line, release_order
from tracker.model.resources import Call, During, ResourceHistory

_ReleasesByPackage = dict[str, list[Release]]
"""In number order, by `Release.key` in lower case."""


class _ResourceCalls(Value, frozen=True):
    """A `ResourceHistory` without its arguments, which take most of the time to decode."""

    tool: str
    resource: str
    calls: tuple[During[Call], ...] = ()


def rebuild(connection: Connection) -> None:
    packages = _releases_by_package(connection)
    replace_rows(connection, tables.releases, _release_rows(packages))
    replace_rows(connection, tables.call_ranges, _call_rows(connection, packages))


def _releases_by_package(connection: Connection) -> _ReleasesByPackage:
    found: dict[str, dict[str, Release]] = defaultdict(dict)
    for _, release in read_facts(connection, Release.collection, Release):
        if RELEASE.fullmatch(release.version):
            found[release.key.lower()].setdefault(release.version.lower(), release)
    return {
        key: sorted(releases.values(), key=lambda release: release_order(release.version))
        for key, releases in found.items()
    }


def _release_rows(packages: _ReleasesByPackage) -> Iterator[tuple[Cell, ...]]:
    for releases in packages.values():
        for sort_order, r in enumerate(releases, 1):
            major = release_order(r.version)[0]
            yield (
                r.tool,
                r.package,
                sort_order,
                r.version,
                major,
                iso(r.released_on),
                r.wraps,
                r.url,
            )


def _call_rows(connection: Connection, packages: _ReleasesByPackage) -> Iterator[tuple[Cell, ...]]:
    orders = {key: [release_order(r.version) for r in found] for key, found in packages.items()}
    for _, fact in read_facts(connection, ResourceHistory.collection, _ResourceCalls):
        # A registry module has release numbers of its own.
        package = fact.resource if release_line(fact.tool, fact.resource).lower() in orders else ""
        order = orders.get(release_line(fact.tool, package).lower(), [])
        for entry in fact.calls:
            call = entry.item
            for first, last in entry.spans:
                try:
                    first_order = bisect_left(order, release_order(first)) + 1
                    last_order = bisect_right(order, release_order(last))
                except ValueError:  # A damaged fact: see `read_facts`.
                    continue
                yield (
                    fact.tool, package, fact.resource, first_order, last_order,
                    call.arm_type or None, call.api_version,
                    int(call.own), int(call.side), call.when, call.unless,
                )  # fmt: skip

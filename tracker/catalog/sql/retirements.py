"""Filling `retirements` and `version_retirements` from the curated notices and the scraped ones.

A user's own notices are left out: they belong to one config, and a database can serve several.
"""

import sys
from collections.abc import Iterator

from sqlalchemy import Connection, bindparam, select

from tracker.catalog.notices import ApiNotice, Notices, load_notices
from tracker.catalog.sql import tables
from tracker.catalog.sql.api_retirements import ApiRetirements
from tracker.catalog.sql.feature_retirements import feature_rows
from tracker.catalog.sql.retirement_row import Origin
from tracker.catalog.sql.rows import Cell, iso, read_facts, replace_rows
from tracker.model.arm import namespace_of
from tracker.model.retirements import ApiRetirement, FeatureRetirement

_CURATED = "curated"


def rebuild(connection: Connection) -> None:
    curated = load_notices()
    api = ApiRetirements(_api_notices(connection, curated))
    features = feature_rows(_feature_notices(connection, curated))
    replace_rows(connection, tables.retirements, [*api.rows(), *features])
    replace_rows(connection, tables.version_retirements, _version_rows(connection, api))


def _api_notices(connection: Connection, curated: Notices) -> dict[ApiRetirement, Origin]:
    ids = [entry.id for entry in curated.entries if isinstance(entry, ApiNotice)]
    origins = {notice: Origin(_CURATED, id_) for notice, id_ in zip(curated.api, ids, strict=True)}
    for source, notice in read_facts(connection, ApiRetirement.collection, ApiRetirement):
        origins.setdefault(notice, Origin(source))
    return origins


def _feature_notices(connection: Connection, curated: Notices) -> dict[FeatureRetirement, Origin]:
    origins = {notice: Origin(_CURATED, notice.id) for notice in curated.features}
    for source, notice in read_facts(connection, FeatureRetirement.collection, FeatureRetirement):
        if notice.id not in curated.replaced:
            origins.setdefault(notice, Origin(source, notice.id))
    return origins


def _version_rows(connection: Connection, api: ApiRetirements) -> Iterator[tuple[Cell, ...]]:
    columns = tables.type_versions.c
    query = select(columns.arm_type, columns.api_version).where(
        columns.arm_type.between(bindparam("first"), bindparam("last"))
    )
    for namespace in api.namespaces:
        bounds = {"first": namespace, "last": f"{namespace}/{chr(sys.maxunicode)}"}
        for arm_type, api_version in connection.execute(query, bounds).all():
            if namespace_of(arm_type) == namespace and (winner := api.of(arm_type, api_version)):
                notice, deadline = winner
                yield arm_type, api_version, iso(deadline.retires_on), notice.url

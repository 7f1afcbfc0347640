"""The catalog's tables.

Facts are replaced by source and read whole by key, so each is one JSON document whose schema is
its class in `tracker.model`.
"""

from sqlalchemy import Column, Index, Integer, MetaData, Table, Text

metadata = MetaData()

sources = Table(
    "sources",
    metadata,
    Column("name", Text, primary_key=True),
    Column("state", Text, nullable=False),
)

facts = Table(
    "facts",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("source", Text, nullable=False),
    Column("collection", Text, nullable=False),
    Column("key", Text, nullable=False),
    Column("body", Text, nullable=False),
    Index("facts_by_key", "collection", "key"),
    Index("facts_by_source", "source"),
)

# One row for each group of `catalog.sql` tables that is up to date with the facts.
sql_builds = Table(
    "sql_builds",
    metadata,
    Column("name", Text, primary_key=True),
    Column("built_with", Text, nullable=False),
)

"""The columns of the tables that people query. The views over them are in the migrations."""

from sqlalchemy import Column, Index, Integer, Table, Text

from tracker.catalog.tables import metadata

# ARM ignores letter case, and upstreams spell one type in several ways.
_NAME = Text(collation="NOCASE")

releases = Table(
    "releases",
    metadata,
    Column("tool", _NAME, primary_key=True),
    Column("package", _NAME, primary_key=True),
    Column("sort_order", Integer, primary_key=True),
    Column("release", _NAME, nullable=False),
    Column("major", Integer, nullable=False),
    Column("released_on", Text, nullable=False),
    Column("wraps", Text),
    Column("url", Text, nullable=False),
    Index("releases_by_number", "tool", "package", "release", unique=True),
)

# One row for each run of releases that make a call. The view `release_calls` lists every release.
call_ranges = Table(
    "call_ranges",
    metadata,
    Column("tool", _NAME, nullable=False),
    Column("package", _NAME, nullable=False),
    Column("resource", _NAME, nullable=False),
    Column("first_order", Integer, nullable=False),
    Column("last_order", Integer, nullable=False),
    Column("arm_type", _NAME),
    Column("api_version", _NAME, nullable=False),
    Column("own", Integer, nullable=False),
    Column("side", Integer, nullable=False),
    Column("only_if", _NAME),
    Column("unless", _NAME),
    Index("call_ranges_by_resource", "resource"),
    Index("call_ranges_by_type", "arm_type", "api_version"),
)

# A version that a tool calls, but that is not listed for its type, has no `sort_order`.
type_versions = Table(
    "type_versions",
    metadata,
    Column("arm_type", _NAME, primary_key=True),
    Column("api_version", _NAME, primary_key=True),
    Column("sort_order", Integer),
    Column("preview", Integer, nullable=False),
    Column("published_on", Text),
)

# The rows of `type_versions` whose retirement is announced.
version_retirements = Table(
    "version_retirements",
    metadata,
    Column("arm_type", _NAME, primary_key=True),
    Column("api_version", _NAME, primary_key=True),
    Column("retires_on", Text),
    Column("url", Text, nullable=False),
)

retirements = Table(
    "retirements",
    metadata,
    Column("kind", _NAME, nullable=False),
    Column("scope", _NAME, nullable=False),
    Column("api_version", _NAME),
    Column("before_version", _NAME),
    Column("feature", _NAME),
    Column("property", _NAME),
    Column("test", _NAME),
    Column("value", _NAME),
    Column("only_if", Text),
    Column("unless", Text),
    Column("except_for", Text),
    Column("retires_on", Text),
    Column("precision", Text),
    Column("announced_on", Text, nullable=False),
    Column("no_new_use_on", Text),
    Column("advice", Text),
    Column("attested", Text, nullable=False),
    Column("source", _NAME, nullable=False),
    Column("notice_id", _NAME),
    Column("url", Text, nullable=False),
)

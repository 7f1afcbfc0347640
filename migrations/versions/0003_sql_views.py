"""The tables and views that docs/sql.md describes. `tracker.catalog.sql` fills the tables."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

_NAME = sa.Text(collation="NOCASE")

_API_VERSIONS = """
CREATE VIEW api_versions AS
SELECT v.arm_type, v.api_version, v.sort_order, v.preview, v.published_on,
       e.url IS NOT NULL AS retiring, e.retires_on, e.url AS retirement_url
FROM type_versions AS v
LEFT JOIN version_retirements AS e ON e.arm_type = v.arm_type AND e.api_version = v.api_version
WHERE v.sort_order IS NOT NULL
"""

# CROSS JOIN fixes the order of the loops, so that a call is looked up once, not once a release.
_RELEASE_CALLS = """
CREATE VIEW release_calls AS
SELECT c.tool, c.package, r."release", r.sort_order, r.released_on, c.resource,
       c.arm_type, c.api_version, c.own, c.side, c.only_if, c.unless, v.preview,
       e.url IS NOT NULL AS retiring, e.retires_on, e.url AS retirement_url
FROM call_ranges AS c
LEFT JOIN type_versions AS v ON v.arm_type = c.arm_type AND v.api_version = c.api_version
LEFT JOIN version_retirements AS e ON e.arm_type = c.arm_type AND e.api_version = c.api_version
CROSS JOIN releases AS r
WHERE r.tool = c.tool AND r.package = c.package
  AND r.sort_order BETWEEN c.first_order AND c.last_order
"""

# It reads the JSON of `model.stored.StoredTeamState`, which leaves out default values.
_OPEN_FINDINGS = """
CREATE VIEW open_findings AS
SELECT t.name COLLATE NOCASE AS team,
       t.as_of,
       f.key AS id,
       json_extract(f.value, '$.finding.rule') COLLATE NOCASE AS rule,
       json_extract(f.value, '$.finding.severity') COLLATE NOCASE AS severity,
       json_extract(f.value, '$.finding.root') AS root,
       json_extract(f.value, '$.finding.locations[0].file') AS file,
       coalesce(json_extract(f.value, '$.finding.locations[0].line'), 1) AS line,
       json_array_length(f.value, '$.finding.locations') AS places,
       json_extract(f.value, '$.finding.tool') COLLATE NOCASE AS tool,
       json_extract(f.value, '$.finding.release') COLLATE NOCASE AS "release",
       json_extract(f.value, '$.finding.resource') COLLATE NOCASE AS resource,
       json_extract(f.value, '$.finding.arm_type') COLLATE NOCASE AS arm_type,
       json_extract(f.value, '$.finding.api_version') COLLATE NOCASE AS api_version,
       json_extract(f.value, '$.finding.feature') COLLATE NOCASE AS feature,
       json_extract(f.value, '$.finding.property') COLLATE NOCASE AS property,
       json_extract(f.value, '$.finding.value') COLLATE NOCASE AS value,
       json_extract(f.value, '$.finding.retires_on') AS retires_on,
       json_extract(f.value, '$.finding.basis') AS basis,
       json_extract(f.value, '$.finding.message') AS message,
       json_extract(f.value, '$.finding.fix.summary') AS fix,
       json_extract(f.value, '$.finding.fix.release') COLLATE NOCASE AS fix_release,
       json_extract(f.value, '$.finding.evidence[0]') AS url
FROM (SELECT name, memory, json_extract(memory, '$.as_of') AS as_of FROM teams LIMIT -1) AS t,
     json_each(t.memory, '$.findings') AS f
WHERE json_extract(f.value, '$.waiver') IS NULL
"""


def upgrade() -> None:
    op.create_table(
        "sql_builds",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("built_with", sa.Text, nullable=False),
    )
    op.create_table(
        "releases",
        sa.Column("tool", _NAME, primary_key=True),
        sa.Column("package", _NAME, primary_key=True),
        sa.Column("sort_order", sa.Integer, primary_key=True),
        sa.Column("release", _NAME, nullable=False),
        sa.Column("major", sa.Integer, nullable=False),
        sa.Column("released_on", sa.Text, nullable=False),
        sa.Column("wraps", sa.Text),
        sa.Column("url", sa.Text, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_index("releases_by_number", "releases", ["tool", "package", "release"], unique=True)
    op.create_table(
        "call_ranges",
        sa.Column("tool", _NAME, nullable=False),
        sa.Column("package", _NAME, nullable=False),
        sa.Column("resource", _NAME, nullable=False),
        sa.Column("first_order", sa.Integer, nullable=False),
        sa.Column("last_order", sa.Integer, nullable=False),
        sa.Column("arm_type", _NAME),
        sa.Column("api_version", _NAME, nullable=False),
        sa.Column("own", sa.Integer, nullable=False),
        sa.Column("side", sa.Integer, nullable=False),
        sa.Column("only_if", _NAME),
        sa.Column("unless", _NAME),
    )
    op.create_index("call_ranges_by_resource", "call_ranges", ["resource"])
    op.create_index("call_ranges_by_type", "call_ranges", ["arm_type", "api_version"])
    op.create_table(
        "type_versions",
        sa.Column("arm_type", _NAME, primary_key=True),
        sa.Column("api_version", _NAME, primary_key=True),
        sa.Column("sort_order", sa.Integer),
        sa.Column("preview", sa.Integer, nullable=False),
        sa.Column("published_on", sa.Text),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "version_retirements",
        sa.Column("arm_type", _NAME, primary_key=True),
        sa.Column("api_version", _NAME, primary_key=True),
        sa.Column("retires_on", sa.Text),
        sa.Column("url", sa.Text, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "retirements",
        sa.Column("kind", _NAME, nullable=False),
        sa.Column("scope", _NAME, nullable=False),
        sa.Column("api_version", _NAME),
        sa.Column("before_version", _NAME),
        sa.Column("feature", _NAME),
        sa.Column("property", _NAME),
        sa.Column("test", _NAME),
        sa.Column("value", _NAME),
        sa.Column("only_if", sa.Text),
        sa.Column("unless", sa.Text),
        sa.Column("except_for", sa.Text),
        sa.Column("retires_on", sa.Text),
        sa.Column("precision", sa.Text),
        sa.Column("announced_on", sa.Text, nullable=False),
        sa.Column("no_new_use_on", sa.Text),
        sa.Column("advice", sa.Text),
        sa.Column("attested", sa.Text, nullable=False),
        sa.Column("source", _NAME, nullable=False),
        sa.Column("notice_id", _NAME),
        sa.Column("url", sa.Text, nullable=False),
    )
    for view in (_API_VERSIONS, _RELEASE_CALLS, _OPEN_FINDINGS):
        op.execute(view)

"""The history's tables. Each JSON column's schema is a class in `model.stored`."""

from sqlalchemy import Boolean, Column, Date, DateTime, Index, Integer, Table, Text

from tracker.catalog.tables import metadata

# Only runs that reached their end.
runs = Table(
    "runs",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("config", Text, nullable=False),
    Column("finished_at", DateTime, nullable=False),
)

# One row a team, overwritten by each run, so that a quiet day takes no space.
teams = Table(
    "teams",
    metadata,
    Column("name", Text, primary_key=True),
    Column("memory", Text, nullable=False),
)

events = Table(
    "events",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("team", Text, nullable=False),
    Column("reported", Boolean, nullable=False),
    Column("body", Text, nullable=False),
    Index("events_by_team", "team", "reported"),
)

# A recipient is owed every event of its team after `delivered_through`, so recording an event and
# putting it in the outbox are one write. Without a value there, it is owed a summary.
outbox = Table(
    "outbox",
    metadata,
    Column("team", Text, primary_key=True),
    Column("recipient", Text, primary_key=True),
    Column("delivered_through", Integer),
    Column("settled_on", Date),
    Column("sending", Text),
)

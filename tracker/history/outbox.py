"""How far each recipient of a team's digests has got."""

from collections.abc import Iterable
from datetime import date

from sqlalchemy import insert, select

from tracker.catalog.database import Database
from tracker.history.records import from_json, to_json
from tracker.history.tables import outbox
from tracker.model.base import Value
from tracker.model.digests import Digest


class Position(Value, frozen=True):
    delivered_through: int | None = None
    """The id of the last event that it has had; None before its first digest."""
    settled_on: date | None = None
    """The day of its last digest, or of the last weekly one that had nothing to say."""
    sending: Digest | None = None
    """Handed to the channel without a sure answer. It goes again as it is, before any other."""


class Outbox:
    def __init__(self, database: Database, team: str) -> None:
        self._database = database
        self._team = team

    def positions(self, recipients: Iterable[str]) -> dict[Position, list[str]]:
        """Those who stand at the same position can share a message."""
        query = select(outbox).where(outbox.c.team == self._team)
        stored = {
            row.recipient: Position(
                row.delivered_through,
                row.settled_on,
                from_json(row.sending, Digest, self._database.path) if row.sending else None,
            )
            for row in self._database.connection.execute(query).all()
        }
        groups: dict[Position, list[str]] = {}
        for recipient in recipients:
            groups.setdefault(stored.get(recipient, Position()), []).append(recipient)
        return groups

    def move(self, positions: dict[str, Position]) -> None:
        rows = [
            {
                "team": self._team,
                "recipient": recipient,
                "delivered_through": position.delivered_through,
                "settled_on": position.settled_on,
                "sending": position.sending and to_json(position.sending),
            }
            for recipient, position in positions.items()
        ]
        with self._database.writing() as connection:
            connection.execute(insert(outbox).prefix_with("OR REPLACE"), rows)

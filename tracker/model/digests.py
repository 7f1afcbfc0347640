"""A digest's content, before it is rendered for email, Slack or Microsoft Teams."""

from datetime import date
from typing import Literal

from tracker.model.base import Value

Frequency = Literal["every-run", "daily", "weekly"]
Weekday = Literal["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]


class Entry(Value, frozen=True):
    section: str
    label: str
    """The label gives the kind of event in a few words."""
    text: str
    action: str = ""
    where: str = ""
    url: str | None = None


class Digest(Value, frozen=True):
    id: str
    """The id is the same on every attempt to send the digest."""
    on: date
    through: int
    """This is the id of the last event that the digest covers."""
    subject: str
    intro: str
    entries: tuple[Entry, ...]
    """The most urgent entry comes first."""
    total: int
    """This counts the entries before any were left out."""
    report_url: str | None = None

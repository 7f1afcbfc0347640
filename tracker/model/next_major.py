"""What a tool's source shows of its next major release, before that is out."""

from tracker.model.base import Fact, Value
from tracker.model.resources import Argument, Attribute, During

WHOLE_RESOURCE = ""
"""The `SchemaChange.name` of a resource that is removed."""


class SchemaChange(Value, frozen=True):
    """One path that differs when a release's switch for the next major release is on."""

    name: str
    argument: Argument | None = None
    """Its schema then, without ARM properties. With no `attribute` either, the path is removed."""
    attribute: Attribute | None = None


class NextMajor(Fact, frozen=True):
    """What each release, with its switch on, changes in one resource."""

    collection = "next_major"

    tool: str
    resource: str
    changes: tuple[During[SchemaChange], ...]

    @property
    def key(self) -> str:
        return f"{self.tool}:{self.resource}"

    def at(self, release: str) -> list[SchemaChange]:
        return [entry.item for entry in self.changes if entry.covers(release)]

"""What an edit of an API version writes, and what it has to say about that."""

from dataclasses import dataclass, field

from tracker.model.tasks import Replacement


@dataclass
class Changes:
    replacements: list[Replacement] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    """Clauses that say why Azure may not get the same resource."""
    remarks: list[str] = field(default_factory=list)
    """Sentences on further changes."""
    follow_ups: list[str] = field(default_factory=list)

    def extend(self, more: "Changes") -> None:
        self.replacements += more.replacements
        self.doubts += more.doubts
        self.remarks += more.remarks
        self.follow_ups += more.follow_ups

"""What an edit writes, and what it has to say about that."""

from dataclasses import dataclass, field

from tracker.fixes.versions_and_values.follow_ups import stale_templates
from tracker.model.tasks import Edit, Replacement, Safety
from tracker.model.usage import Location
from tracker.readers.tree import Tree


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

    def edit(self, at: Location, summary: str, tree: Tree) -> Edit:
        """It is safe unless there is a doubt."""
        summary = " ".join([summary, *dict.fromkeys(self.remarks)])
        if self.doubts:
            summary += f" Review it: {'; '.join(dict.fromkeys(self.doubts))}."
        replacements = tuple(sorted(set(self.replacements), key=lambda r: (r.file, r.start)))
        follow_ups = dict.fromkeys((*self.follow_ups, *stale_templates(replacements, tree)))
        safety: Safety = "unsafe" if self.doubts else "safe"
        return Edit(at, safety, summary, replacements, follow_ups=tuple(follow_ups))

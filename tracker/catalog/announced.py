"""What a tool's source and its upgrade guide say of one resource in the next major release."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from tracker.model.arm import ancestors
from tracker.model.next_major import WHOLE_RESOURCE, SchemaChange
from tracker.model.resources import Argument, Attribute, Change, Shape


class Announced(NamedTuple):
    in_source: dict[str, SchemaChange]
    """What the source's switch changes, by path."""
    in_guide: list[Change]

    @property
    def removals_in_guide(self) -> list[Change]:
        return [change for change in self.in_guide if change.kind in ("removed", "renamed")]

    def source_changes(self, path: str) -> bool:
        return not self.in_source.keys().isdisjoint((path, *ancestors(path)))

    def guide_names(self, path: str) -> bool:
        """Return whether the guide has an entry for a path, or for a block around it."""
        if path == WHOLE_RESOURCE:
            return any(not change.argument for change in self.removals_in_guide)
        return any(
            f".{each}".endswith(f".{change.argument}")
            for change in self.in_guide
            for each in (path, *ancestors(path))
            if change.argument
        )

    def successor_in_guide(self, path: str) -> str | None:
        entries = (c for c in self.removals_in_guide if f".{path}".endswith(f".{c.argument}"))
        return next((change.successor for change in entries if change.successor), None)

    def applied_to(self, shape: Shape | None) -> Shape | None:
        """Return what the newest release's resource becomes, or None if it is gone."""
        if shape is None or WHOLE_RESOURCE in self.in_source:
            return None
        members: dict[str, Argument | Attribute] = {each.name: each for each in shape.arguments}
        members |= {each.name: each for each in shape.attributes}
        # The source is the more exact: what the guide calls removed may still be exported.
        removed = set(self._paths_removed_in_guide(members)) - self.in_source.keys()
        if WHOLE_RESOURCE in removed:
            return None
        for name, change in self.in_source.items():
            old, new = members.pop(name, None), change.argument or change.attribute
            if isinstance(old, Argument) and isinstance(new, Argument):
                new = replace(
                    new, bindings=old.bindings, needless=old.needless, renamed=old.renamed
                )
            if new:
                members[name] = new
        left = [each for n, each in members.items() if removed.isdisjoint((n, *ancestors(n)))]
        return replace(
            shape,
            arguments=tuple(each for each in left if isinstance(each, Argument)),
            attributes=tuple(each for each in left if isinstance(each, Attribute)),
        )

    def _paths_removed_in_guide(self, paths: Collection[str]) -> Iterator[str]:
        """A guide may give only the end of a path. It counts where just one path ends so."""
        for entry in self.removals_in_guide:
            name = entry.argument or WHOLE_RESOURCE
            fitting = [path for path in paths if path.endswith(f".{name}")]
            if name in paths or name == WHOLE_RESOURCE:
                yield name
            elif len(fitting) == 1:
                yield fitting[0]

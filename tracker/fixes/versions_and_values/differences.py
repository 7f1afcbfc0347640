"""How two API versions of a type differ, and what that means for code whose body is not edited."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property

from tracker.analysis.mapped_settings import MappedSetting
from tracker.analysis.moved_properties import moves_of
from tracker.analysis.wording import listed
from tracker.catalog.type_changes import type_changes
from tracker.catalog.versions import TypeVersions, VersionSet
from tracker.fixes.versions_and_values.files import NeedsPerson
from tracker.fixes.versions_and_values.reads import Read
from tracker.model.arm import ancestors, outermost, version_order


class Differences:
    def __init__(self, versions: TypeVersions, old: str, target: VersionSet) -> None:
        self.versions, self.target = versions, target
        self.current = versions.only(old)
        """Empty if the catalog does not describe the version in use."""
        self.recorded = type_changes(versions.name)
        self._old = old

    def crosses(self, since: str) -> bool:
        """Return whether a change that came with this version lies on the way to the target."""
        is_older = version_order(self._old) < version_order(since)
        return is_older and self.versions.since(since).overlaps(self.target)

    def is_lost(self, path: str) -> bool:
        having = self.versions.having(path)
        return having.overlaps(self.current) and not having.overlaps(self.target)

    def doubts_on_settings(
        self, settings: Sequence[MappedSetting], elsewhere: Collection[str]
    ) -> Iterator[str]:
        """`elsewhere` are the lower-case paths whose values the declaration does not write out.

        An empty one stands for the whole body. Another caller or parameter file can give other values.
        """
        if not self.current:
            yield f"the catalog does not describe {self._old}"
            return
        ignored = [
            name
            for name in sorted({mapped.name for mapped in settings})
            if (having := self.versions.having(name)).overlaps(self.target)
            and not having.overlaps(self.current)
        ]
        if ignored:
            yield f"{listed(outermost(ignored, str))} may start to take effect"
        hidden = {*elsewhere, *(each.name.lower() for each in settings if each.setting.unknown)}
        if paths := [
            p for p in self._changed if not hidden.isdisjoint(("", *ancestors(p.lower())))
        ]:
            yield f"a value from elsewhere may set {listed(outermost(paths, str), 3)}"

    def doubts_on_reads(self, reads: Iterable[Read]) -> Iterator[str]:
        """Raises NeedsPerson if the code surely reads what the target does not return."""
        secrets = [each.property for each in self.recorded.secrets if self.crosses(each.since)]
        if not (self._changed or secrets):
            return
        reads = list(reads)
        sure = {read.path.lower() for read in reads if read.is_sure}
        sure |= {parent for path in sure for parent in ancestors(path)}
        if read := [path for path in secrets if path.lower() in sure]:
            raise NeedsPerson(
                f"the code reads {listed(read)}, which only listSecrets returns there"
            )
        if read := [p for p in self._changed if p.lower() in sure and self.is_lost(p)]:
            names = listed(outermost(read, str), 3)
            raise NeedsPerson(f"the code reads {names}, which that version lacks")
        paths = {read.path.lower() for read in reads}
        paths |= {parent for path in paths for parent in ancestors(path) if self._is_leaf(parent)}
        read = [
            path
            for path in (*self._changed, *secrets)
            if not paths.isdisjoint(("", path.lower(), *ancestors(path.lower())))
        ]
        if read:
            yield f"the code may read {listed(outermost(read, str), 3)}, which changes or goes"

    @cached_property
    def _changed(self) -> list[str]:
        """The properties that the target lacks, or in which it takes other values."""
        reshaped = {each.property for each in self.recorded.moved}
        return [
            path
            for path in self.versions.properties_in(self.current)
            if self.is_lost(path) or (path in reshaped and self._takes_other_values(path))
        ]

    def _is_leaf(self, path: str) -> bool:
        """Return whether the catalog lists nothing beneath a property, as with a read-only one."""
        spelled = self.versions.spelling(path)
        return bool(spelled and self.versions.is_opaque(spelled, self.current))

    def _takes_other_values(self, path: str) -> bool:
        return any(
            move.versions.overlaps(self.target) and not move.versions.overlaps(self.current)
            for move in moves_of(self.versions, path)
        )

"""How much of the code was read, and what was not."""

from collections import Counter
from collections.abc import Sequence
from typing import Self

from tracker.model.base import Value
from tracker.model.usage import REMOTE_MODULE, Reading, Unresolved

NOT_READ = "not read"
"""The start of the reason for Azure code that no reader looked at."""


class Coverage(Value, frozen=True):
    """Counts of what was read, and of the places that were not."""

    files: int = 0
    roots: int = 0
    """The roots that declare something in Azure."""
    declarations: int = 0
    """Each counts once, however many roots reach it."""
    optional: int = 0
    """The declarations that are off by default wherever they are used."""
    switched_off: int = 0
    """The declarations that a written value switches off wherever they are used."""

    failures: int = 0
    """A team's repositories, paths and watch entries that failed in `run`."""
    broken: int = 0
    """The files that could not be read or parsed."""
    remote_modules: int = 0
    other_files: int = 0
    """The places whose reason starts with `NOT_READ`."""
    unknown: int = 0
    """The other unresolved places, where a type, an API version or a release is unknown."""
    waived: int = 0
    """The unresolved places that a waiver covers. They are in none of the counts above."""
    no_longer_checked: int = 0
    """A team's earlier findings that `run` can no longer judge, and that are not known to be fixed."""

    @property
    def complete(self) -> bool:
        """Whether something was read and nothing is known to be missing."""
        unresolved = self.broken + self.remote_modules + self.other_files + self.unknown
        others = self.failures + self.waived + self.no_longer_checked
        return self.files > 0 and not (unresolved or others)

    def with_places(self, unresolved: Sequence[Unresolved], waived: int = 0) -> Self:
        kinds = Counter(_kind(place) for place in unresolved if not place.broken)
        broken = len({place.location.file for place in unresolved if place.broken})
        return self.total([self, type(self)(broken=broken, waived=waived, **kinds)])

    @classmethod
    def total(cls, parts: Sequence[Self]) -> Self:
        return cls(*(sum(getattr(part, name) for part in parts) for name in cls.__struct_fields__))


def _kind(place: Unresolved) -> str:
    """Return the field of `Coverage` that counts a place."""
    if place.module or place.reason.startswith(REMOTE_MODULE):
        return "remote_modules"
    return "other_files" if place.reason.startswith(NOT_READ) else "unknown"


def files_read(reading: Reading) -> set[str]:
    """Return the files that a reader named, or in which it found a usage, a setting or an API version."""
    files = set(reading.files)
    for usage in reading.all_usages:
        files.add(usage.location.file)
        files.update([setting.location.file for setting in usage.settings])
        if usage.version_origin:
            files.update([span.file for span in usage.version_origin.spans])
    return files

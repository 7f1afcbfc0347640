"""Counting the files, roots and declarations that were read."""

from collections import Counter
from collections.abc import Iterable
from sys import intern
from typing import get_args

from tracker.analysis.subject import Subject
from tracker.model.coverage import Coverage, files_read
from tracker.model.resources import PROVIDER_BLOCK
from tracker.model.usage import Activation, Reading, Unresolved
from tracker.readers.not_read.signs import API_VERSION, DEPLOYMENT_CODE

_MOST_IN_USE_FIRST: tuple[Activation, ...] = get_args(Activation)


class ReadCounts:
    """What several roots or teams share is counted once."""

    def __init__(self) -> None:
        self._files: set[str] = set()
        self._roots: set[str] = set()
        self._declarations: dict[tuple[str, int, int], Activation] = {}

    def add_files(self, reading: Reading) -> None:
        broken = {place.location.file for place in reading.unresolved if place.broken}
        self._files |= files_read(reading) - broken

    def add_declarations(self, subjects: Iterable[Subject]) -> None:
        for subject in subjects:
            if subject.resource == PROVIDER_BLOCK:
                continue
            self._roots.add(subject.root)
            for usage, _ in subject.declarations:
                at = usage.location
                key = intern(at.file), at.line, at.column  # It is kept to the end.
                known = self._declarations.setdefault(key, usage.activation)
                if known != usage.activation:
                    self._declarations[key] = min(
                        known, usage.activation, key=_MOST_IN_USE_FIRST.index
                    )

    def was_read_after_all(self, place: Unresolved) -> bool:
        """Whether a file that one team's scan left unread was read with another team's root."""
        return place.reason in (API_VERSION, DEPLOYMENT_CODE) and place.location.file in self._files

    @property
    def files(self) -> set[str]:
        return self._files

    @property
    def coverage(self) -> Coverage:
        activations = Counter(self._declarations.values())
        return Coverage(
            len(self._files),
            len(self._roots),
            len(self._declarations),
            activations["optional"],
            activations["off"],
        )

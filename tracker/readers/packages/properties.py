"""Filling in the properties of MSBuild, Maven and Gradle, and keeping where a version is written."""

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import islice, product
from typing import NamedTuple

from msgspec.structs import replace

from tracker.model.releases import Pin
from tracker.model.spans import COMPUTED
from tracker.readers.source import Place

_MOST_STEPS = 8
_MOST_ALTERNATIVES = 8
_LONGEST = 1000


class Filled(NamedTuple):
    text: str
    place: Place | None
    """None where it is put together from several places."""

    def pin(self, parse: Callable[[str], Pin | None]) -> Pin | None:
        pin = parse(self.text) if self.text else None
        return pin and replace(pin, origins=(self.place.origin() if self.place else COMPUTED,))


class Properties:
    def __init__(self, reference: str, values: Mapping[str, Sequence[Place]]) -> None:
        """`reference` matches a use of a property, and its last group is the name.

        `values` has, by name in lower case, each value that a property may have.
        """
        self._reference = re.compile(reference)
        self._values = values
        self._filled: dict[tuple[str, int], list[Filled]] = {}

    def fill(self, place: Place, steps: int = _MOST_STEPS) -> list[Filled]:
        """Each text that a place may stand for. There is none if a property is not known."""
        text = place.text
        uses = list(self._reference.finditer(text))
        if not uses:
            return [Filled(text, place)]
        choices = [self.named(use[use.lastindex or 0], steps - 1) for use in uses]
        if uses[0][0] == text:
            return choices[0]
        found = []
        for chosen in islice(product(*choices), _MOST_ALTERNATIVES):
            whole = text
            for use, value in reversed(list(zip(uses, chosen, strict=True))):
                whole = whole[: use.start()] + value.text + whole[use.end() :]
            # In `[$(Version)]`, the property still holds the one version that can be edited.
            is_exact = text == f"[{uses[0][0]}]"
            found.append(Filled(whole, chosen[0].place if is_exact else None))
        return [each for each in found if len(each.text) <= _LONGEST]

    def named(self, name: str, steps: int = _MOST_STEPS) -> list[Filled]:
        key = name.lower(), steps
        if key not in self._filled:
            places = self._values.get(name.lower(), ()) if steps else ()
            found = [filled for place in places for filled in self.fill(place, steps)]
            self._filled[key] = found[:_MOST_ALTERNATIVES]
        return self._filled[key]

    def text(self, place: Place | None) -> str:
        """The first text that a place may stand for, or "" if that is not known."""
        return next((filled.text for filled in self.fill(place)), "") if place else ""

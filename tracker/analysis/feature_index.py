"""Narrowing a type's notices to those that a declaration may meet. A VM has over seventy."""

from collections import defaultdict
from collections.abc import Sequence

from tracker.analysis.conditions import Conditions
from tracker.model.retirements import Condition, FeatureRetirement

_Property = tuple[str, str | None]
"""A property in lower case, and the key of one of its entries."""


class FeatureIndex:
    def __init__(self, features: Sequence[FeatureRetirement]) -> None:
        """Each feature must have a condition."""
        self.features = features
        self._by_property: dict[_Property, list[tuple[int, Condition]]] = defaultdict(list)
        self._others: list[int] = []
        self._meeting: dict[tuple[_Property, str], list[int]] = {}
        for number, feature in enumerate(features):
            first = feature.conditions[0]
            if first.test in ("is", "starts-with", "matches") and first.on in (
                "resource",
                "element",
            ):
                self._by_property[first.property.lower(), first.key].append((number, first))
            else:
                self._others.append(number)

    def candidates(self, conditions: Conditions) -> list[FeatureRetirement]:
        """Return, in order, at least the features whose first condition holds."""
        numbers = set(self._others)
        for key, alike in self._by_property.items():
            for sent in conditions.values_of(alike[0][1]):
                if sent.value is not None:
                    numbers.update(self._met_by(key, sent.value))
        return [self.features[number] for number in sorted(numbers)]

    def _met_by(self, key: _Property, value: str) -> list[int]:
        if (key, value) not in self._meeting:
            met = [n for n, first in self._by_property[key] if first.matching_part(value)]
            self._meeting[key, value] = met
        return self._meeting[key, value]

"""A use of a retiring feature."""

from typing import NamedTuple

from tracker.analysis.sent_values import Sent
from tracker.model.retirements import FeatureRetirement, Outcome
from tracker.model.usage import Location


class FeatureMatch(NamedTuple):
    """A place that uses a retiring feature. It has no `hit` where the whole type retires."""

    feature: FeatureRetirement
    arm_type: str
    location: Location
    hit: Sent | None = None
    outcome: Outcome | None = None
    is_undecided: bool = False
    """A further condition is taken to hold, because the code does not decide it."""

    @property
    def value(self) -> str | None:
        return self.hit and (self.hit.spelling or self.hit.value)

    @property
    def cause(self) -> str:
        if self.hit is None:
            return "type"
        name = self.hit.mapped.argument or self.hit.mapped.name
        variant = self.feature.variant or self.hit.variant
        return f"{name}={self.value} {variant}".strip().lower()

    @property
    def by_provider_default(self) -> bool:
        return self.hit is not None and self.hit.mapped.is_provider_default

"""Weighing what several sources say about one end."""

from collections.abc import Iterable
from datetime import date
from typing import Generic, NamedTuple, TypeVar

from tracker.model.retirements import ApiRetirement, Deadline, FeatureRetirement, deadline_as_of

N = TypeVar("N", ApiRetirement, FeatureRetirement)


class EffectiveRetirement(NamedTuple, Generic[N]):
    """The notice whose word stands."""

    notice: N
    deadline: Deadline
    evidence: tuple[str, ...]
    """The links of every source that speaks of it, the winner's first."""
    other_dates: tuple[date, ...]
    """What the sources that disagree say."""


def by_precedence(notices: Iterable[N], day: date) -> EffectiveRetirement[N] | None:
    """The highest rank wins, then the most recent word. None if it withdraws, or nothing is said."""
    words = [
        (notice, word) for notice in notices if (word := deadline_as_of(notice.deadlines, day))
    ]
    words.sort(key=lambda pair: (pair[0].rank, pair[1].known_on), reverse=True)
    if not words or words[0][1].withdrawn:
        return None
    notice, deadline = words[0]
    others = {word.retires_on for _, word in words if word.retires_on and not word.withdrawn}
    return EffectiveRetirement(
        notice,
        deadline,
        tuple(dict.fromkeys(notice.url for notice, _ in words)),
        tuple(sorted(other for other in others if other != deadline.retires_on)),
    )

"""Placing dates on the timeline chart, in percent of its width so that it fits any screen."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

_LONGEST_PAST_MONTHS = 24
_MOST_TICKS = 5
_MARGIN = 3.0


class Tick(NamedTuple):
    x: str
    label: str


class Scale:
    """The chart's axis: whole months around today and `days`. Much older days are off its left edge."""

    def __init__(self, days: Sequence[date], today: date) -> None:
        now = _month(today)
        self._first = max(_month(min([today, *days])), now - _LONGEST_PAST_MONTHS)
        self._last = max(_month(max([today, *days])) + 1, now + 3)

    def x(self, day: date) -> str:
        return self._percent(_month(day) + (day.day - 1) / 31)

    def is_off(self, day: date) -> bool:
        return _month(day) < self._first

    def ticks(self) -> list[Tick]:
        span = self._last - self._first
        whole_years = 12 * (span // (12 * _MOST_TICKS) + 1)
        step = next(n for n in (1, 3, 6, whole_years) if span <= n * _MOST_TICKS)
        return [
            Tick(self._percent(month), _label(month))
            for month in range(self._first, self._last)
            if month % step == 0
        ]

    def _percent(self, month: float) -> str:
        share = max(0.0, (month - self._first) / (self._last - self._first))
        return f"{_MARGIN + share * (100 - 2 * _MARGIN):.2f}%"


def _month(day: date) -> int:
    return day.year * 12 + day.month - 1


def _label(month: int) -> str:
    first = date(month // 12, month % 12 + 1, 1)
    return str(first.year) if first.month == 1 else f"{first:%b}"

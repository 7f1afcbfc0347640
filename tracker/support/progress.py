"""Saying what long work is at. Nothing is shown unless the command line has set a `display`."""

from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from typing import Protocol, TypeVar

T = TypeVar("T")


class Step:
    def __init__(self, doing: str, total: int = 0, unit: str = "") -> None:
        self.doing, self.total, self.unit = doing, total, unit
        self.done = 0
        self.item = ""
        """The name of what is being worked on."""


class Display(Protocol):
    def show(self, step: Step) -> None:
        """Add a step, or take note that it has advanced."""

    def remove(self, step: Step) -> None: ...


display: Display | None = None


@contextmanager
def step(doing: str, total: int = 0, unit: str = "") -> Iterator[Step]:
    shown, own = display, Step(doing, total, unit)
    if shown:
        shown.show(own)
    try:
        yield own
    finally:
        if shown:
            shown.remove(own)


def counted(
    items: Iterable[T],
    doing: str,
    unit: str,
    *,
    total: int = 0,
    name: Callable[[T], str] | None = None,
) -> Iterator[T]:
    """Yield the items. Each counts as done when the next is asked for."""
    with step(doing, len(items) if isinstance(items, Sized) else total, unit) as own:
        for item in items:
            if display:
                own.item = name(item) if name else ""
                display.show(own)
            yield item
            own.done += 1

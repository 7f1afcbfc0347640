"""Telling a reader that a limit made part of a value unknown.

Limits apply deep inside pure functions, which know nothing of the declaration that is being read.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

CUT_SHORT = "a value is past a limit, so part of it was not read"
"""The reason of the unresolved place. Its detail names the limit."""

_CAUSES: ContextVar[set[str] | None] = ContextVar("causes", default=None)


def cut_short(cause: str) -> None:
    if (causes := _CAUSES.get()) is not None:
        causes.add(cause)


@contextmanager
def recording_cuts() -> Iterator[set[str]]:
    """Collect the cause of each cut in the block, apart from those in an inner block."""
    causes: set[str] = set()
    token = _CAUSES.set(causes)
    try:
        yield causes
    finally:
        _CAUSES.reset(token)

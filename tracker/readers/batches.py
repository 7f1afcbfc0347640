"""Sharing one reader's roots between this process and its workers."""

import gc
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Literal

from tracker.model.usage import Reading
from tracker.readers.parallel import forked_map

Forking = Literal["never", "at once", "for long work"]
"""When workers join in. Where judging takes a core of its own, they would slow short work down."""
Read = Callable[[Path], Reading]

_BATCH = 16
_MANY_ROOTS = 2000
"""After so many, the workers are replaced, since they have copied many of their parent's pages."""
_SECONDS_TIMED = 0.5
_LONG_SECONDS = 2


def read_roots(read: Read, roots: Sequence[Path], forking: Forking) -> Iterator[Reading]:
    """Yield the readings in the order of the roots."""
    if forking == "never":
        yield from map(read, roots)
    elif forking == "at once":
        yield from _with_workers(read, roots)
    elif rest := (yield from _until_it_looks_long(read, roots)):
        thresholds = gc.get_threshold()
        gc.set_threshold(50_000, 3, 3)  # Each process would otherwise hold up to 70 MB of garbage.
        try:
            yield from _with_workers(read, rest)
        finally:
            gc.set_threshold(*thresholds)


def _until_it_looks_long(
    read: Read, roots: Sequence[Path]
) -> Generator[Reading, None, Sequence[Path]]:
    """Return the roots that are left once the pace so far shows that they will take long."""
    start = time.process_time()
    for done, root in enumerate(roots):
        spent = time.process_time() - start
        if spent > _SECONDS_TIMED and spent * (len(roots) - done) > _LONG_SECONDS * done:
            return roots[done:]
        yield read(root)
    return ()


def _with_workers(read: Read, roots: Sequence[Path]) -> Iterator[Reading]:
    for start in range(0, len(roots), _MANY_ROOTS):
        if start:  # Not while workers live: it writes to every page that they share.
            gc.collect()
        batches = list(_batches(roots[start : start + _MANY_ROOTS]))
        with forked_map(lambda batch: list(map(read, batch)), batches, list[Reading]) as results:
            yield from chain.from_iterable(results)


def _batches(roots: Sequence[Path]) -> Iterator[Sequence[Path]]:
    """Neighbouring roots share modules, so they stay together and share a worker's cache.

    The last batches are smaller, so that no process is left with much to do alone.
    """
    start = 0
    while left := len(roots) - start:
        size = min(_BATCH, left // 8 + 1) if len(roots) > _BATCH else left
        yield roots[start : start + size]
        start += size

"""Mapping over forked workers that cannot outlive their parent or run far ahead of it."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import BinaryIO, NoReturn, TypeVar

import msgspec

T = TypeVar("T")
R = TypeVar("R")

_MOST_WORKERS = 8
_PIPE_BYTES = 2**20
_LENGTH_BYTES = 8


@contextmanager
def forked_map(
    function: Callable[[T], R], items: Sequence[T], returns: type[R]
) -> Iterator[Iterator[R]]:
    """Like `map`. `returns` is the function's result type, which MessagePack must be able to carry.

    Workers start on entry, and inherit what `function` has cached so far.

    Each writes to a pipe: a full one makes it wait, and a closed one, as after `kill -9` of
    this process, ends it. A pool would linger instead, and hold on to the run's lock.
    """
    count = min(_cores(), len(items), _MOST_WORKERS)
    if count < 2 or not hasattr(os, "fork") or threading.active_count() > 1:
        yield map(function, items)
        return
    workers: list[tuple[int, BinaryIO]] = []
    try:
        for number in range(count):
            source, sink = _large_pipe()
            if not (pid := os.fork()):
                for descriptor in (source, *(pipe.fileno() for _, pipe in workers)):
                    os.close(descriptor)
                _work(function, items[number::count], sink)
            os.close(sink)
            workers.append((pid, os.fdopen(source, "rb")))
        decoder = msgspec.msgpack.Decoder(returns)
        yield (
            _result(function, item, workers[n % count][1], decoder) for n, item in enumerate(items)
        )
    finally:
        for pid, pipe in workers:
            pipe.close()
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)


def _large_pipe() -> tuple[int, int]:
    """A pipe of the usual size holds less than one result, which keeps a worker waiting."""
    source, sink = os.pipe()
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):
            fcntl.fcntl(sink, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
    return source, sink


def _result(
    function: Callable[[T], R], item: T, pipe: BinaryIO, decoder: msgspec.msgpack.Decoder[R]
) -> R:
    try:
        return decoder.decode(pipe.read(int.from_bytes(pipe.read(_LENGTH_BYTES))))
    except msgspec.DecodeError:
        # The worker failed. Doing its part here gives the result, or the real error.
        return function(item)


def _work(function: Callable[[T], R], items: Sequence[T], sink: int) -> NoReturn:
    try:
        with os.fdopen(sink, "wb") as pipe:
            for item in items:
                message = msgspec.msgpack.encode(function(item))
                pipe.write(len(message).to_bytes(_LENGTH_BYTES))
                pipe.write(message)
                pipe.flush()
    finally:
        os._exit(0)  # Nothing of the parent's, such as its database connection, may be cleaned up.


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

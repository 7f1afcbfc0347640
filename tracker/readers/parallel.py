"""Work in forked processes, which cannot run far ahead of their parent.

If the parent is killed, each ends once it has made the item that it is working on.
"""

import gc
import os
import selectors
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice, takewhile
from typing import BinaryIO, NamedTuple, TypeVar

import msgspec

T = TypeVar("T")
R = TypeVar("R")

_MOST_WORKERS = 8
_PIPE_BYTES = 2**20
_BYTES_AHEAD = 4 * 2**20
_NUMBER_BYTES = 8
_AHEAD = 4
"""How many results each worker may have been asked for before they are wanted."""
_OWN_AHEAD = 16
"""How many this process may make while it waits for a slow one."""


class _Worker(NamedTuple):
    pid: int
    requests: int
    """The pipe that takes the number of each item to work on."""
    results: BinaryIO

    def ask(self, number: int) -> None:
        with suppress(BrokenPipeError):  # It has died, which `_result` makes up for.
            os.write(self.requests, number.to_bytes(_NUMBER_BYTES))

    def close(self) -> None:
        os.close(self.requests)
        self.results.close()


@contextmanager
def forked_map(
    function: Callable[[T], R], items: Sequence[T], returns: type[R]
) -> Iterator[Iterator[R]]:
    """Like `map`. `returns` is the function's result type, which MessagePack must be able to carry.

    Workers start on entry, and inherit what `function` has cached so far. One core is left to this
    process, which takes an item itself whenever it would otherwise wait.

    A closed pipe, as after `kill -9` of this process, ends a worker. A pool would linger instead,
    and hold on to the run's lock.
    """
    count = min(_cores() - 1, len(items) - 1, _MOST_WORKERS)
    if count < 1 or not _can_fork():
        yield map(function, items)
        return
    workers: list[_Worker] = []
    try:
        for _ in range(count):
            workers.append(_start(function, items, workers))
        share = len(items) * count // (count + 1)
        asked = dict(zip(range(share), workers * _AHEAD, strict=False))
        for number, worker in asked.items():
            worker.ask(number)
        yield _in_order(function, items, asked, msgspec.msgpack.Decoder(returns))
    finally:
        for worker in workers:
            worker.close()
            _stop(worker.pid)


@contextmanager
def forked_iterator(items: Iterable[R], kind: object) -> Iterator[Iterator[R]]:
    """Have one process make the items, from entry on, while this one uses them.

    `kind` is their type, which MessagePack must be able to carry. Whatever else making them changes
    is changed only in that process.
    """
    if not _can_fork():
        yield iter(items)
        return
    source, sink = _large_pipe()
    if not (pid := os.fork()):
        with _as_child(sink) as pipe:
            os.close(source)
            for item in items:
                _send(pipe, [item])
            _send(pipe, [])
    os.close(sink)
    try:
        with os.fdopen(source, "rb") as pipe:
            yield _received(items, pipe, msgspec.msgpack.Decoder(list[kind]))  # type: ignore[valid-type]
    finally:
        _stop(pid)


def _received(
    items: Iterable[R], pipe: BinaryIO, decoder: msgspec.msgpack.Decoder[list[R]]
) -> Iterator[R]:
    """Each item comes in a list of one, and an empty list ends them."""
    count = 0
    try:
        for message in takewhile(bool, map(decoder.decode, _read_ahead(pipe))):
            count += 1
            yield message[0]
    except msgspec.DecodeError:
        # The process failed. Making the rest here gives the result, or the real error.
        yield from islice(items, count, None)


def _read_ahead(pipe: BinaryIO) -> Iterator[bytes]:
    """Take messages off a pipe before they are wanted, since its sender stops while it is full."""
    waiting: deque[bytes] = deque()
    size = 0
    while True:
        while not waiting or (waiting[-1] and size < _BYTES_AHEAD and _is_ready(pipe)):
            waiting.append(_receive(pipe))
            size += len(waiting[-1])
        size -= len(waiting[0])
        yield waiting.popleft()


def _is_ready(pipe: BinaryIO) -> bool:
    with selectors.DefaultSelector() as selector:
        selector.register(pipe, selectors.EVENT_READ)
        return bool(selector.select(0))


def _start(function: Callable[[T], R], items: Sequence[T], others: list[_Worker]) -> _Worker:
    (inbox, requests), (results, outbox) = os.pipe(), _large_pipe()
    worker = _Worker(os.fork(), requests, os.fdopen(results, "rb"))
    if not worker.pid:
        _work(function, items, inbox, outbox, [*others, worker])
    os.close(inbox)
    os.close(outbox)
    return worker


def _in_order(
    function: Callable[[T], R],
    items: Sequence[T],
    asked: dict[int, _Worker],
    decoder: msgspec.msgpack.Decoder[R],
) -> Iterator[R]:
    """`asked` has the worker of each of the first items."""
    left = deque(range(len(asked), len(items)))
    made: dict[int, R] = {}
    count = len(set(asked.values()))
    for number, item in enumerate(items):
        if number in made:
            yield made.pop(number)
            continue
        worker = asked.pop(number)
        while left and len(made) < _OWN_AHEAD and not _is_ready(worker.results):
            later = left.popleft()
            made[later] = function(items[later])
        if len(asked) < len(left) * count:  # Near the end, this process keeps its share.
            asked[left[0]] = worker
            worker.ask(left.popleft())
        yield _result(function, item, worker.results, decoder)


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
        return decoder.decode(_receive(pipe))
    except msgspec.DecodeError:
        # The worker failed. Doing its part here gives the result, or the real error.
        return function(item)


def _work(
    function: Callable[[T], R], items: Sequence[T], inbox: int, outbox: int, known: list[_Worker]
) -> None:
    with _as_child(outbox) as pipe:
        for worker in known:  # These are the parent's ends of the pipes.
            worker.close()
        while number := os.read(inbox, _NUMBER_BYTES):
            _send(pipe, function(items[int.from_bytes(number)]))


@contextmanager
def _as_child(outbox: int) -> Iterator[BinaryIO]:
    """The process ends with the block, however that ends."""
    try:
        gc.freeze()  # A collection would write to each inherited object, and so copy its page.
        yield os.fdopen(outbox, "wb")
    finally:
        os._exit(0)  # Nothing of the parent's, such as its database connection, may be cleaned up.


def _send(pipe: BinaryIO, value: object) -> None:
    message = msgspec.msgpack.encode(value)
    pipe.write(len(message).to_bytes(_NUMBER_BYTES))
    pipe.write(message)
    pipe.flush()


def _receive(pipe: BinaryIO) -> bytes:
    """Empty or cut short if the sender has died."""
    return pipe.read(int.from_bytes(pipe.read(_NUMBER_BYTES)))


def _stop(pid: int) -> None:
    os.kill(pid, signal.SIGKILL)
    os.waitpid(pid, 0)


def _can_fork() -> bool:
    return _cores() > 1 and hasattr(os, "fork") and threading.active_count() == 1


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

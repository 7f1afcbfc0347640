"""Forked workers, and the process that makes items ahead of their use."""

import os
import signal
import subprocess
import sys

import pytest

from tracker.readers.parallel import forked_iterator, forked_map

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="it cannot fork")


@pytest.fixture
def two_workers(monkeypatch):
    """Whatever the machine, and whatever threads earlier tests have left."""
    monkeypatch.setattr("tracker.readers.parallel._cores", lambda: 3)
    monkeypatch.setattr("threading.active_count", lambda: 1)


@pytest.mark.usefixtures("two_workers")
def test_the_work_of_a_worker_that_dies_is_still_done():
    parent = os.getpid()

    def square(number):
        if number == 3 and os.getpid() != parent:
            os.kill(os.getpid(), signal.SIGKILL)
        return number * number

    with forked_map(square, range(8), int) as squares:
        assert list(squares) == [number * number for number in range(8)]


@pytest.mark.usefixtures("two_workers")
def test_the_parent_takes_later_items_while_it_waits_and_the_order_stays():
    parent = os.getpid()
    source, sink = os.pipe()

    def where(number):
        if os.getpid() == parent:
            os.write(sink, b".")
        elif number == 0:
            os.read(source, 1)
        return number, os.getpid() == parent

    with forked_map(where, range(50), tuple[int, bool]) as results:
        numbers, in_parent = zip(*results, strict=True)
    os.close(source)
    os.close(sink)
    assert numbers == tuple(range(50))
    assert in_parent[:9] == (False,) * 8 + (True,)


@pytest.mark.usefixtures("two_workers")
def test_workers_start_before_a_result_is_asked_for_and_end_with_the_block():
    source, sink = os.pipe()
    with forked_map(lambda _: os.write(sink, b"%9d" % os.getpid()), range(3), int):
        os.close(sink)
        workers = {int(os.read(source, 9)), int(os.read(source, 9))}
    os.close(source)
    assert len(workers - {os.getpid()}) == 2
    for pid in workers:
        with pytest.raises(ProcessLookupError):
            os.kill(pid, 0)


@pytest.mark.usefixtures("two_workers")
def test_items_are_made_in_another_process_and_keep_their_order():
    sizes = [0, 3 * 2**20, 1, 2 * 2**20, 2 * 2**20, 0]  # More than is ever taken ahead.
    made = ((os.getpid(), "x" * size) if size else None for size in sizes)
    with forked_iterator(made, tuple[int, str] | None) as received:
        items = list(received)
    assert [len(item[1]) if item else 0 for item in items] == sizes
    assert os.getpid() not in {item[0] for item in items if item}


@pytest.mark.usefixtures("two_workers")
@pytest.mark.parametrize("fault", ["killed", "raises", "cannot be sent", "of another type"])
def test_after_a_fault_in_that_process_the_rest_is_made_here(fault):
    parent = os.getpid()

    def item(number):
        if number == 3 and os.getpid() != parent:
            if fault == "killed":
                os.kill(os.getpid(), signal.SIGKILL)
            if fault == "raises":
                raise MemoryError
            return object() if fault == "cannot be sent" else "three"
        return number, os.getpid() == parent

    with forked_iterator(map(item, range(6)), tuple[int, bool]) as received:
        assert list(received) == [(number, number >= 3) for number in range(6)]


@pytest.mark.usefixtures("two_workers")
def test_an_error_in_making_an_item_is_raised_after_the_items_before_it():
    with forked_iterator((6 // number for number in (3, 2, 0)), int) as received:
        assert (next(received), next(received)) == (2, 3)
        with pytest.raises(ZeroDivisionError):
            next(received)


@pytest.mark.usefixtures("two_workers")
def test_that_process_starts_on_entry_and_ends_with_the_block():
    source, sink = os.pipe()
    made = (os.write(sink, b"%9d" % os.getpid()) and signal.pause() for _ in range(1))
    with forked_iterator(made, int):
        pid = int(os.read(source, 9))
    os.close(source)
    os.close(sink)
    assert pid != os.getpid()
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)


def test_no_process_outlives_one_that_is_killed():
    code = """
import os, signal
from tracker.readers import parallel
parallel._cores = lambda: 3
def items():
    with parallel.forked_map(lambda _: "x" * 2**18, range(10**6), str) as results:
        yield from results
with parallel.forked_iterator(items(), str) as received:
    next(received)
    os.kill(os.getpid(), signal.SIGKILL)
"""
    # The output ends only when every process that inherited it has.
    ended = subprocess.run([sys.executable, "-c", code], capture_output=True, timeout=60)
    assert (ended.returncode, ended.stderr) == (-signal.SIGKILL, b"")

"""Analysing ranges of releases, in separate processes where there are many.

A worker is this module run as a program. Unlike `multiprocessing`, that neither forks a process
that may have threads nor imports the caller's main module again.
"""

import gc
import math
import os
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, closing
from pathlib import Path

import msgspec

from tracker.model.base import Value
from tracker.model.releases import release_order
from tracker.model.resources import HistoryBuilder
from tracker.sources.azurerm.analysis import Analyser, UnclearRelease
from tracker.sources.azurerm.known_types import KnownTypes
from tracker.sources.azurerm.next_major import NextMajorBuilder
from tracker.sources.azurerm.outcomes import Job, Outcome
from tracker.sources.azurerm.releases import TOOL, source_url
from tracker.sources.base import SourceError
from tracker.support.git_repository import Repository

# Each process starts cold, which costs about as much as a dozen later releases.
SHORTEST_RUN = 24
_MOST_PROCESSES = 2


class _Message(Value, frozen=True):
    finished: str | None = None
    outcome: Outcome | None = None
    error: str | None = None


def analyse(job: Job, finished: Callable[[str], None]) -> list[Outcome]:
    """Return the outcomes in version order. `finished` is called for each release, on any thread."""
    releases = list(job.commits)
    count = min(_MOST_PROCESSES, os.cpu_count() or 1, len(releases) // SHORTEST_RUN)
    if count < 2:
        return [_run(job, finished)]
    size = math.ceil(len(releases) / count)
    runs = [releases[start : start + size] for start in range(0, len(releases), size)]
    return _in_processes(
        [Job(job.folder, {r: job.commits[r] for r in run}, job.types) for run in runs], finished
    )


def _run(job: Job, finished: Callable[[str], None]) -> Outcome:
    builder = HistoryBuilder(TOOL, job.commits)
    next_major = NextMajorBuilder(job.commits)
    urls: dict[str, str] = {}
    understood = []
    problems = defaultdict(list)
    with closing(Repository(Path(job.folder), job.folder)) as repository:
        analyser = Analyser(repository, KnownTypes(job.types))
        for release, commit in job.commits.items():
            try:
                analysis = analyser.analyse(commit, release_order(release)[0] + 1)
            except UnclearRelease as error:
                problems[f"left out, since {error}"].append(release)
            else:
                understood.append(release)
                builder.add(release, analysis.shapes)
                next_major.add(release, analysis.next_major)
                urls |= {name: source_url(release, file) for name, file in analysis.files.items()}
                for problem in analysis.problems:
                    problems[problem].append(release)
            repository.close()  # Git's cache of deltas would otherwise stay full.
            finished(release)
    return Outcome(understood, list(builder.histories(urls)), problems, list(next_major.facts()))


def _in_processes(jobs: Sequence[Job], finished: Callable[[str], None]) -> list[Outcome]:
    # -P keeps the working directory, which may hold anyone's code, off the module path.
    command = [sys.executable, "-P", "-m", __name__]
    with ExitStack() as processes, ThreadPoolExecutor(len(jobs)) as threads, ExitStack() as stop:
        futures = []
        for job in jobs:
            worker = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            processes.enter_context(worker)
            stop.callback(worker.kill)
            futures.append(threads.submit(_supervise, worker, job, finished))
        for future in as_completed(futures):
            future.result()
        return [future.result() for future in futures]


def _supervise(
    worker: "subprocess.Popen[bytes]", job: Job, finished: Callable[[str], None]
) -> Outcome:
    assert worker.stdin is not None
    assert worker.stdout is not None
    with worker.stdin:
        worker.stdin.write(msgspec.json.encode(job))
    for line in worker.stdout:
        message = msgspec.json.decode(line, type=_Message)
        if message.outcome:
            return message.outcome
        if not message.finished:
            raise SourceError(message.error)
        finished(message.finished)
    raise SourceError(f"a worker process ended early, with status {worker.wait()}")


def _serve() -> None:
    def send(message: _Message) -> None:
        sys.stdout.buffer.write(msgspec.json.encode(message) + b"\n")
        sys.stdout.buffer.flush()

    # Nearly every object lives for many releases, so frequent garbage collection is wasted.
    gc.set_threshold(200_000, 20, 50)
    try:
        job = msgspec.json.decode(sys.stdin.buffer.read(), type=Job)
        send(_Message(outcome=_run(job, lambda release: send(_Message(finished=release)))))
    except (KeyboardInterrupt, BrokenPipeError):
        pass
    except Exception as error:  # noqa: BLE001 - the parent reports it, with no traceback
        send(_Message(error=str(error) if isinstance(error, SourceError) else repr(error)))


if __name__ == "__main__":
    _serve()

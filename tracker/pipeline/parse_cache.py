"""Keeping what was read from some code, so that it is not parsed again until it changes."""

import hashlib
import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

import msgspec

from tracker.errors import TrackerError
from tracker.model.base import Value
from tracker.model.usage import Reading
from tracker.pipeline.modules.finder import Lookup
from tracker.support.files import write_atomically
from tracker.support.git_index import BadIndex, tracked_paths
from tracker.support.paths import PACKAGE
from tracker.support.version import __version__

_NEVER_READ = {".git", ".venv", "__pycache__", "node_modules"}
_MOST_FILES = 200_000


class Parsed(Value, frozen=True):
    code: str
    """A commit id or a `fingerprint` identifies the state of the code that was read."""
    modules: tuple[Lookup, ...]
    """Each remote module that the code calls, with the revision at which it was read."""
    readings: tuple[Reading, ...]


class ParseCache:
    """The cached readings for one set of paths and options. A damaged or missing file is a cache miss."""

    def __init__(self, folder: Path, *identity: object) -> None:
        self._file = folder / f"{_hash([repr(identity)])}.msgpack"

    def load(self, code: str | None) -> Parsed | None:
        with suppress(OSError, msgspec.DecodeError):
            written_by, parsed = msgspec.msgpack.decode(
                self._file.read_bytes(), type=tuple[str, Parsed]
            )
            if (written_by, parsed.code) == (_package_fingerprint(), code):
                return parsed
        return None

    def save(self, parsed: Parsed) -> None:
        with suppress(TrackerError, OverflowError, UnicodeError):
            write_atomically(self._file, msgspec.msgpack.encode((_package_fingerprint(), parsed)))

    def discard(self) -> None:
        with suppress(OSError):
            self._file.unlink()


def fingerprint(folders: Iterable[str], ignored: Sequence[Path] = ()) -> str | None:
    """Return a hash that changes when any file beneath the folders does, or None for too many files.

    `ignored` lists aztrack's own output. Its journal, lock and cache files are left out too.
    """
    own = tuple(re.escape(str(path)) for path in ignored)
    is_own = re.compile(rf"({'|'.join(own) or '$'})(-wal|-shm|\.cache|\.\w+\.lock)?").fullmatch
    states, pending = [], sorted(folders)
    while pending:
        with suppress(OSError), os.scandir(pending.pop()) as entries:
            for entry in entries:
                if entry.name == ".git":  # What is committed decides which ignored files are read.
                    states.append(f"{entry.path!a} {_tracked_in(Path(entry.path).parent)}")
                if entry.name in _NEVER_READ or is_own(entry.path):
                    continue
                if entry.is_dir(follow_symlinks=False):
                    pending.append(entry.path)
                else:
                    stat = entry.stat(follow_symlinks=False)
                    states.append(
                        f"{entry.path!a} {stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"
                    )
        if len(states) > _MOST_FILES:
            return None
    return _hash(sorted(states))


def _tracked_in(top: Path) -> str:
    try:
        return _hash(tracked_paths(top))
    except BadIndex as error:
        return str(error)


@cache
def _package_fingerprint() -> str:
    """Return a value that changes with aztrack's own code and `data/`, which readers use too.

    The version is not enough, since two installs from git can differ and share one.
    """
    return f"{__version__} {fingerprint([str(PACKAGE)])}"


def _hash(parts: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(parts).encode(errors="replace")).hexdigest()[:24]

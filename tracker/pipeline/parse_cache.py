"""Keeping what was read from some code, so that it is not parsed again until it changes."""

import hashlib
import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

import msgspec
from msgspec.structs import replace

from tracker.errors import TrackerError
from tracker.model.base import Value
from tracker.model.usage import Reading, Setting
from tracker.support.files import write_atomically
from tracker.support.paths import PACKAGE
from tracker.support.version import __version__

_NEVER_READ = {".git", ".venv", "__pycache__", "node_modules"}
_MOST_FILES = 200_000
_SECRET_NAME = re.compile(
    r"(passw(or)?d|pwd|passphrase|secret|token|credentials?|keys?|connection_?strings?"
    r"|(custom|user)_?data|(^|\.)value)(_wo)?$"
    r"|((app|protected)_?settings|environment_?variables|secure_?\w+)\.",
    re.IGNORECASE,
)
# Under any name, a URL or a connection string can hold a secret.
_SECRET_SHAPE = re.compile(r"://|\w=")
_LONGEST_NAMED_VALUE = 80


class Parsed(Value, frozen=True):
    code: str
    """What identifies the state of the code: a commit, or a `fingerprint`."""
    modules: tuple[tuple[tuple[str, str], str | None], ...]
    """Each remote module that the code calls, with the commit at which it was read."""
    readings: tuple[Reading, ...]


class ParseCache:
    """One entry for each set of code and options. A damaged or missing entry is only a miss."""

    def __init__(self, folder: Path, *identity: object) -> None:
        self._file = folder / f"{_hash([repr(identity)])}.msgpack"

    def load(self, code: str | None) -> Parsed | None:
        with suppress(OSError, msgspec.DecodeError):
            readers_then, parsed = msgspec.msgpack.decode(
                self._file.read_bytes(), type=tuple[str, Parsed]
            )
            if (readers_then, parsed.code) == (_readers(), code):
                return parsed
        return None

    def save(self, parsed: Parsed) -> None:
        with suppress(TrackerError, OverflowError, UnicodeError):
            write_atomically(self._file, msgspec.msgpack.encode((_readers(), parsed)))


def fingerprint(folders: Iterable[str], ignored: Sequence[Path] = ()) -> str | None:
    """It changes when any file beneath the folders does. None where there are too many to tell.

    `ignored` names our own output: each path, and those beside it that its name starts.
    """
    own = tuple(re.escape(str(path)) for path in ignored)
    is_own = re.compile(rf"({'|'.join(own) or '$'})(-wal|-shm|\.cache|\.\w+\.lock)?").fullmatch
    states, pending = [], sorted(folders)
    while pending:
        with suppress(OSError), os.scandir(pending.pop()) as entries:
            for entry in entries:
                if entry.name in _NEVER_READ or is_own(entry.path):
                    continue
                if entry.is_dir(follow_symlinks=False):
                    pending.append(entry.path)
                else:
                    about = entry.stat(follow_symlinks=False)
                    states.append(
                        f"{entry.path!a} {about.st_size} {about.st_mtime_ns} {about.st_ctime_ns}"
                    )
        if len(states) > _MOST_FILES:
            return None
    return _hash(sorted(states))


def without_secrets(reading: Reading) -> Reading:
    """Blank the text that is likely a secret and that no catalog fact would name."""
    usages = (replace(use, settings=tuple(map(_blanked, use.settings))) for use in reading.usages)
    return replace(reading, usages=tuple(usages))


def _blanked(setting: Setting) -> Setting:
    limit = 0 if _SECRET_NAME.search(setting.path) else _LONGEST_NAMED_VALUE
    values = tuple(
        "…" if isinstance(v, str) and (len(v) > limit or _SECRET_SHAPE.search(v)) else v
        for v in setting.values
    )
    return setting if values == setting.values else replace(setting, values=values)


@cache
def _readers() -> str:
    """Two installs from git can differ and share a version number. Readers use `data/` too."""
    return f"{__version__} {fingerprint([str(PACKAGE)])}"


def _hash(parts: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(parts).encode(errors="replace")).hexdigest()[:24]

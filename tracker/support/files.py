"""Writing files so that a reader never sees half of one."""

import os
from contextlib import suppress
from pathlib import Path

from tracker.errors import TrackerError


def write_atomically(path: Path, content: bytes) -> None:
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(content)
        draft.replace(path)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        raise TrackerError(f"cannot write {path}: {error.strerror}") from None

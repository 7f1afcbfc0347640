"""Updating the report folder, which people may be reading and may keep their own files in."""

import re
from collections.abc import Iterable
from pathlib import Path

from tracker.errors import TrackerError
from tracker.support.files import write_atomically

_MANIFEST = ".aztrack-files"
_TEAM_FILE = re.compile(r"team-[a-z0-9-]*\.(?:html|json|ics)")


def publish(folder: Path, files: Iterable[tuple[str, str]]) -> None:
    """Write each file atomically, then remove the team files that only an earlier report had."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        manifest = folder / _MANIFEST
        earlier = manifest.read_text("utf-8", "replace").split() if manifest.exists() else []
        written = set()
        for name, text in files:
            write_atomically(folder / name, text.encode(errors="replace"))
            written.add(name)
        for name in set(earlier) - written:
            if _TEAM_FILE.fullmatch(name):
                (folder / name).unlink(missing_ok=True)
        write_atomically(manifest, "".join(f"{name}\n" for name in sorted(written)).encode())
    except OSError as error:
        raise TrackerError(f"cannot write the report to {folder}: {error.strerror}") from None

"""The paths that a git repository tracks, read from its index file.

Git is not run. It may be missing, it refuses a repository that another user owns, and a
repository's config can make it start a program.
"""

import os
import re
import stat
import struct
from pathlib import Path

_STAT_BYTES = 40
_HAS_MORE_FLAGS = 0x4000
_SHA256 = re.compile(rb'^\s*objectformat\s*=\s*"?sha256', re.IGNORECASE | re.MULTILINE)
_MAX_BYTES = 2**30


class BadIndex(Exception):
    """The index exists, or should, and cannot be read. The message is the cause."""


def tracked_paths(top: Path) -> list[str]:
    """Return the files and submodules in a work tree's index, relative and with forward slashes.

    With a split index, paths that were removed since it was last split are included.
    """
    try:
        git = _git_folder(top)
        if not (git / "index").exists():
            return []  # Nothing has been added yet.
        hash_bytes = 32 if _uses_sha256(git) else 20
        paths, shared = _parse(_read(git / "index"), hash_bytes)
        if any(shared):
            paths += _parse(_read(git / f"sharedindex.{shared.hex()}"), hash_bytes)[0]
    except OSError as error:
        raise BadIndex(error.strerror or "it cannot be opened") from None
    except (IndexError, ValueError, struct.error):
        raise BadIndex("it is damaged") from None
    return list(map(os.fsdecode, paths))


def _git_folder(top: Path) -> Path:
    """In a linked work tree or a submodule, `.git` is a file that names the folder."""
    git = top / ".git"
    if not git.is_dir():
        git = top / os.fsdecode(_read(git).removeprefix(b"gitdir:").strip())
        if not git.is_dir():
            raise BadIndex("the folder that .git names is missing")
    return git


def _uses_sha256(git: Path) -> bool:
    if (git / "commondir").exists():
        git /= os.fsdecode(_read(git / "commondir").strip())
    return (git / "config").exists() and bool(_SHA256.search(_read(git / "config")))


def _read(file: Path) -> bytes:
    about = file.stat()
    if not stat.S_ISREG(about.st_mode) or about.st_size > _MAX_BYTES:
        raise BadIndex("it is not a regular file of at most 1 GiB")
    return file.read_bytes()


def _parse(index: bytes, hash_bytes: int) -> tuple[list[bytes], bytes]:
    """Return the entries' paths, and the hash of the shared index if there is one.

    The format is in `git help gitformat-index`.
    """
    signature, version, entries = struct.unpack_from(">4sII", index)
    if signature != b"DIRC" or version not in (2, 3, 4):
        raise BadIndex("its format is not known")
    paths, path, position = [], b"", 12
    for _ in range(entries):
        flags_at = position + _STAT_BYTES + hash_bytes
        [flags] = struct.unpack_from(">H", index, flags_at)
        start = flags_at + (4 if flags & _HAS_MORE_FLAGS else 2)
        if version == 4:  # A path is the one before, with its end replaced.
            dropped, start = _varint(index, start)
            end = index.index(0, start)
            path = path[: len(path) - dropped] + index[start:end]
            position = end + 1
        else:  # An entry is padded to a multiple of eight bytes.
            end = index.index(0, start)
            path = index[start:end]
            position += (end - position + 8) // 8 * 8
        if path:  # In a split index, an entry that replaces a shared one has none.
            paths.append(path)
    while position < len(index) - hash_bytes:
        extension, size = struct.unpack_from(">4sI", index, position)
        position += 8
        if extension == b"link":
            return paths, index[position : position + hash_bytes]
        position += size
    return paths, b""


def _varint(index: bytes, position: int) -> tuple[int, int]:
    """Return the number at a position, and the position after it."""
    number = -1
    for end, byte in enumerate(index[position : position + 8], position + 1):
        number = (number + 1) << 7 | byte & 0x7F
        if byte < 0x80:
            return number, end
    raise ValueError

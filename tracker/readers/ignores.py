"""Patterns in the syntax of .gitignore, each relative to a folder."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

Ignores = tuple[tuple[str, "GitIgnoreSpec"], ...]
"""Pattern lists, outermost first, each with the folder prefix that it is relative to."""


def with_slash(folder: Path | str) -> str:
    return str(folder).rstrip(os.sep) + os.sep


def ignores_in(folders: Iterable[Path], lines: Sequence[str]) -> Ignores:
    return tuple((with_slash(folder), _patterns(lines)) for folder in folders if lines)


def is_ignored(path: str, ignores: Ignores) -> bool:
    """The path of a folder must end in a separator."""
    for folder, patterns in reversed(ignores):
        if path.startswith(folder):
            verdict = patterns.check_file(path[len(folder) :]).include
            if verdict is not None:
                return verdict
    return False


def _patterns(lines: Sequence[str]) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(lines)
    except ValueError:  # Git skips a malformed pattern.
        return GitIgnoreSpec(
            [p for line in lines if len(lines) > 1 for p in _patterns([line]).patterns]
        )

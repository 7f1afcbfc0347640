"""Telling tests and examples from the code that they call."""

import os
import re
from pathlib import Path

_NAME = re.compile(r"(^|[._-])(tests?|testing|examples?|samples?|fixtures?|e2e)($|[._-])", re.I)


def is_test_or_example(caller: Path, callee: Path) -> bool:
    """Whether a call adds a use of some code, and does not stand for all its uses.

    Only the part of the caller's path that the two do not share counts, so a module inside an
    example is called in earnest by that example.
    """
    shared = len(Path(os.path.commonpath([caller, callee])).parts)
    return any(map(_NAME.search, caller.parts[shared:]))

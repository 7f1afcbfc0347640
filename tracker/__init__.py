"""aztrack: an Azure API-version and feature-lifecycle tracker.

>>> import tracker
>>> report = tracker.check("infra")
"""

from typing import TYPE_CHECKING

from tracker import released_names
from tracker.errors import TrackerError, UsageError
from tracker.support.version import __version__

__all__ = ["TrackerError", "UsageError", "__version__", "check", "fix"]

released_names.install()

if TYPE_CHECKING:
    from tracker.library import check, fix
else:

    def __getattr__(name: str) -> object:
        """Import `check` and `fix` on first use, so that importing `tracker` stays cheap."""
        if name not in ("check", "fix"):
            raise AttributeError(f"module 'tracker' has no attribute {name!r}")
        from tracker import library

        return getattr(library, name)

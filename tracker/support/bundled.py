"""The tables that come with the package."""

from typing import Any

import rtoml

from tracker.support.paths import DATA


def bundled_table(name: str) -> dict[str, Any]:
    """Return a TOML file, named by its path under `data/`."""
    return rtoml.loads((DATA / name).read_text("utf-8"))

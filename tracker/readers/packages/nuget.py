"""NuGet's lock file."""

from tracker.readers.jsonc import get
from tracker.readers.packages.listed import Listed, listed, load_json, members


def nuget_lock(text: str) -> list[Listed]:
    frameworks = members(get(load_json(text), "dependencies"))
    entries = (entry for _, packages in frameworks for entry in members(packages))
    return listed((name.lower(), get(entry, "resolved")) for name, entry in entries)

"""The detail of a place that was not read, but whose text names an ARM type or an API version."""

import re

UNKNOWN_TYPE = "the resource type is only known when the code runs"
"""The reason for a request whose detail is its API version."""

_VERSION = r"(?:\S+@)?(20\d\d-\d\d-\d\d[\w-]*)(?: near \S+)?"
_TYPE = r"(?i)microsoft(?:\.\w+)+(?:/\w+)+"


def describe_call(arm_type: str | None, version: str | None, *, guessed: bool = False) -> str:
    """A type that is only `guessed` from the text nearby does not come first, so nothing rests on it."""
    if arm_type and not guessed:
        return f"{arm_type}@{version}" if version else arm_type
    version = version or "a computed version"
    return f"{version} near {arm_type}" if arm_type else version


def certain_types(detail: str) -> list[str]:
    """Return the types in a detail that starts with one. Any other place may be about any type."""
    return re.findall(_TYPE, detail) if re.match(_TYPE, detail) else []


def written_version(detail: str) -> str | None:
    found = re.fullmatch(_VERSION, detail)
    return found[1].lower() if found else None

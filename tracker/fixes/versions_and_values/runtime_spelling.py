"""Spelling a runtime's new version as the code spells its old one."""

import re

from tracker.analysis.sent_values import Sent
from tracker.fixes.versions_and_values.files import NeedsPerson

_SPELLING = re.compile(
    r"(?P<stack>[a-z-]+[|:])?(?P<sign>[~v]?)(?P<number>\d+(?:\.\d+)*)"
    r"(?P<end>-?lts|-(?:java|jre)\d+)?",
    re.IGNORECASE,
)


def spelled_like(sent: Sent, runtime: str) -> str:
    """Given `NODE|18-lts` and `node 24`, return `NODE|24-lts`. Raises NeedsPerson."""
    language, _, version = runtime.partition(" ")
    written = [each for each in sent.mapped.values if (sent.spelling or "").endswith(each)]
    found = _SPELLING.fullmatch(written[0] if written else sent.spelling or "")
    if found is None or sent.variant:
        raise NeedsPerson("the runtime's name holds more than its version")
    stack, sign, number, end = (part or "" for part in found.groups())
    if language == "dotnet" and "." in number:
        version += ".0"
    elif language == "node" and "." in number:  # Only a major version can be asked for now.
        sign, end = ("", "-lts") if stack else ("~", "")
    elif language == "java" and end:
        end = f"-java{version}"
    return f"{stack}{sign}{version}{end}"

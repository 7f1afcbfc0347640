"""What a Pulumi program does with Azure other than through the two SDKs that are read."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator
from typing import TYPE_CHECKING

from tracker.model.usage import Unresolved
from tracker.readers.source import Place

if TYPE_CHECKING:
    from tracker.readers.pulumi.program import Program

OTHER_PROVIDER = "the Pulumi provider is not one that is read"

_AS_TEXT = "the Pulumi program names an API version in text that is not read"
_PROVIDER_IMPORT = re.compile(
    r"""^[ \t]*(?:import|from|using|global|const|\w* ?"github)\b.*(?:pulumi|ediri)[-_./](azurerm|azapi)\b""",
    re.IGNORECASE | re.MULTILINE,
)
_DATE = r"(\d{4})-?(\d\d)-?(\d\d)-?((?:private)?preview)?"
_VERSIONS = re.compile(
    rf"Microsoft\.[\w./]{{1,200}}@{_DATE}|\.azure\.com/v(?:\d[a-z\d]*?[a-z])?{_DATE}"
    rf"|(?:Microsoft\.\w+/|management\.azure\.com).{{0,300}}?api-?version\W{{1,6}}{_DATE}",
    re.IGNORECASE,
)


def unread_in(program: Program, versions_read: Container[str]) -> Iterator[Unresolved]:
    """`versions_read` are those of the root's usages, one of which the text may have led to."""
    source = program.source
    for found in _PROVIDER_IMPORT.finditer(source.text):
        yield Unresolved(Place(source, *found.span(1)).location(), OTHER_PROVIDER, found[1].lower())
    for string in program.strings() if _VERSIONS.search(source.text) else ():
        for found in _VERSIONS.finditer(string.text):
            version = "-".join(filter(None, found.groups())).lower()
            if version not in versions_read:
                at = Place(source, string.start + found.start(), string.start + found.end())
                yield Unresolved(at.location(), _AS_TEXT, version)

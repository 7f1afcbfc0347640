"""What a Pulumi program does with Azure other than through the two SDKs that are read."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator
from typing import TYPE_CHECKING

from tracker.model.usage import Unresolved
from tracker.readers.not_read.named_versions import named_versions
from tracker.readers.programs.reader import read_program
from tracker.readers.source import Place
from tracker.readers.tree import Tree

if TYPE_CHECKING:
    from tracker.readers.pulumi.program import Program

OTHER_PROVIDER = "the Pulumi provider is not one that is read"

_AS_TEXT = "the Pulumi program names an API version in text that is not read"
_PROVIDER_IMPORT = re.compile(
    r"""^[ \t]*(?:import|from|using|global|const|\w* ?"github)\b.*(?:pulumi|ediri)[-_./](azurerm|azapi)\b""",
    re.IGNORECASE | re.MULTILINE,
)
_DATE = re.compile(r"(\d{4})-?(\d\d)-?(\d\d)-?([a-z]*)(?= near |$)", re.IGNORECASE)


def unread_in(program: Program, versions_read: Container[str], tree: Tree) -> Iterator[Unresolved]:
    """`versions_read` are those of the root's usages, one of which the text may have led to."""
    source = program.source
    for found in _PROVIDER_IMPORT.finditer(source.text):
        yield Unresolved(Place(source, *found.span(1)).location(), OTHER_PROVIDER, found[1].lower())
    unread = [
        (offset, named)
        for offset, named in named_versions(source.text)
        if not ((date := _DATE.search(named)) and _version(date) in versions_read)
    ]
    # Its URLs and commands are read as those of any program are.
    if unread and (calls := read_program(tree, source)):
        unread = [each for each in unread if not calls.explains(*each)]
    # What is on no line with a string is a comment or a docstring.
    lines = {
        line
        for string in (program.strings() if unread else ())
        for line in range(source.position(string.start)[0], source.position(string.end)[0] + 1)
    }
    for offset, named in unread:
        at = Place(source, offset, offset).location()
        if at.line in lines:
            yield Unresolved(at, _AS_TEXT, named)


def _version(date: re.Match[str]) -> str:
    return "-".join(filter(None, date.groups())).lower()

"""The signs of Azure in a program or a host of scripts, which none of its calls explains."""

import re
from collections.abc import Iterator, Sequence

from tracker.model.resource_ids import type_in_id
from tracker.model.usage import Location, Observation, Unresolved, Usage
from tracker.readers.not_read.named_commands import ARM_URL, named_commands
from tracker.readers.not_read.signs import (
    COMMAND,
    IsRead,
    all_signs,
    command_signs,
    first_lines,
    without_comments,
)
from tracker.readers.source import Source

_RELATIVE_URL = r"/providers/[Mm]icrosoft\.[^?\n]{1,400}\?api-version="


def left_in_program(
    source: Source, is_read: IsRead, *, only_commands: bool
) -> Iterator[Unresolved]:
    """Yield the signs of Azure in a program that its reader does not explain."""
    code = without_comments(source.text)
    signs = command_signs(code, is_read) if only_commands else all_signs(source.path, code, is_read)
    return first_lines(source.name, code, signs)


def left_in_host(name: str, text: str, found: Sequence[Observation]) -> Iterator[Unresolved]:
    """Yield the first command or URL in the rest of a file whose scripts have given `found`."""
    code = without_comments(text)
    lines = code.split("\n")
    places = [item.location for item in found if isinstance(item, Usage | Unresolved)]
    explained = {place.line for place in places if place.file == name}
    types = {item.resource.lower() for item in found if isinstance(item, Usage)}
    without_host = ((url.start(), ARM_URL) for url in re.finditer(_RELATIVE_URL, code))
    for offset, kind in sorted((*named_commands(code), *without_host)):
        line = code.count("\n", 0, offset) + 1
        url = re.sub(r"\$\{\{.*?\}\}", "x", lines[line - 1]).partition("?")[0]
        is_called = kind == ARM_URL and (type_in_id(url.rstrip("\"' ")) or "").lower() in types
        if line not in explained and not is_called:
            yield Unresolved(Location(name, line), COMMAND, kind)
            return

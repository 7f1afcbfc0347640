"""Provider blocks that are written in the heredoc of one of Terragrunt's `generate` blocks."""

import re
from pathlib import Path

from tracker.model.usage import Location
from tracker.readers.base import BadFile
from tracker.readers.terraform.files import Files
from tracker.readers.terraform.hcl.native import parse
from tracker.readers.terraform.hcl.syntax import Block

_HEREDOC = re.compile(r"(?ms)<<-?([\w-]+)\n(.*?)^[ \t]*\1[ \t]*$")


def generated_provider(files: Files, path: Path, location: Location) -> list[Block]:
    """Return the provider block that begins at a place, with the offsets that it has in the file.

    There is none if the heredoc is only HCL once Terragrunt has filled it in.
    """
    if path.suffix != ".hcl":
        return []
    source = files.source(path)
    text, start = source.text, source.offset(location.line, location.column)
    for heredoc in _HEREDOC.finditer(text):
        if heredoc.start(2) <= start < heredoc.end(2):
            above = re.sub(r"[^\n]", " ", text[: heredoc.start(2)])
            try:
                blocks = parse(source.changed_to(above + heredoc[2])).blocks
            except BadFile:
                return []
            return [each for each in blocks if (each.kind, each.place.start) == ("provider", start)]
    return []

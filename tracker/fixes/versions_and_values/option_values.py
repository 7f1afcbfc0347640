"""Changing the value of a command's option, in the quoting of the file that holds it."""

import re
from collections.abc import Sequence

from tracker.fixes.versions_and_values.constants import other_uses
from tracker.fixes.versions_and_values.files import NeedsPerson, file_named
from tracker.model.spans import Span
from tracker.model.tasks import Replacement
from tracker.model.usage import Setting
from tracker.readers.tree import Tree

_QUOTED = re.compile(r"""((?:\\?["'])*)(.*?)((?:\\?["'])*)""")
_SPECIAL = re.compile(r"[^\w.:/=@+-]")
_NUMBER = re.compile(r"\d+(?:\.\d*[1-9])?")
_QUOTE_FOR_TEXT = {
    **dict.fromkeys(("yml", "yaml", "ps1", "psm1", "bicep"), "'"),
    **dict.fromkeys(("tf", "tofu", "tfvars", "json"), '"'),
}
"""In these, an assigned `3.10` would be the number 3.1."""


def option_replacement(
    span: Span, old: str, new: str, settings: Sequence[Setting], tree: Tree
) -> Replacement:
    """`settings` are all that take their value from the span. Raises NeedsPerson."""
    file = file_named(span.file, tree)
    start, end = file.source.offsets(span)
    written = _QUOTED.fullmatch(file.text[start:end])
    if written is None or written[2] != old:
        raise NeedsPerson("it is not written as a plain literal")
    if use := next(other_uses(span, [each.location for each in settings], tree), None):
        raise NeedsPerson(f"{use.name} is also used at {use.where}")
    if {*_SPECIAL.findall(new)} - {*old, "~"}:
        raise NeedsPerson("the new value needs other quoting")
    line = file.source.line(span.line)
    is_assigned = re.search(r"(?::\s|\s=|\$\w+=)\s*$", line[: span.column - 1]) and re.match(
        r"\s*(?:[,;}#]|$)", line[span.end_column - 1 :]
    )
    if is_assigned and not written[1] and _NUMBER.fullmatch(old) and not _NUMBER.fullmatch(new):
        quote = _QUOTE_FOR_TEXT.get(file.name.rpartition(".")[2].lower(), "")
        new = f"{quote}{new}{quote}"
    return file.replacing(start + written.start(2), start + written.end(2), new)

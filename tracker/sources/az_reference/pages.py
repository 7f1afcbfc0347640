"""Reading one page of the az CLI's reference."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import groupby
from typing import Any

import msgspec
import yaml

from tracker.model.az_reference import AzCommand, Mark, Status
from tracker.support.documents import document_text

_DEPRECATED_SPELLING = re.compile(r"Option '(-[\w-]+)'")
_SUCCESSOR = re.compile(r"Use '([a-z-][a-z0-9 -]*)' instead")
# Most of a page is prose and the global options, which would take ten times as long to parse.
_NOT_NEEDED = re.compile(
    r"(?m)^( +)(?:summary|description|syntax|examples|globalParameters):.*(?:\n(?:\1[ -].*)?$)*"
)


class _Marked(msgspec.Struct, rename="camel"):
    name: str
    is_preview: bool = False
    is_experimental: bool = False
    is_deprecated: bool = False
    deprecate_info: str = ""


class _Command(_Marked):
    extension_suffix: str = ""
    required_parameters: list[_Marked] = []
    optional_parameters: list[_Marked] = []

    @property
    def options(self) -> list[_Marked]:
        parameters = self.required_parameters + self.optional_parameters
        return [each for each in parameters if each.name.startswith("-")]


def read_page(content: bytes, day: date) -> list[AzCommand] | None:
    """Return a page's commands with marks of that day, or None if it is not understood."""
    try:
        text = _NOT_NEEDED.sub("", document_text(content))
        page: Any = yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        listed = msgspec.convert(page.get("directCommands", []), list[_Command], strict=False)
    except (yaml.YAMLError, msgspec.ValidationError, AttributeError):
        return None
    listed.sort(key=lambda command: (command.name, command.extension_suffix))
    return [_merged(list(alike), day) for _, alike in groupby(listed, lambda each: each.name)]


def _merged(alike: Sequence[_Command], day: date) -> AzCommand:
    """An extension can replace a command. The CLI's own comes first, and what it says counts."""
    first = alike[0]
    marks = [Mark(status, day, (), _successor(first, status)) for status in _statuses(first)]
    options: list[str] = []
    seen: set[str] = set()
    for option in (option for command in alike for option in command.options):
        if names := tuple(name for name in option.name.split() if name not in seen):
            seen.update(names)
            options.append(" ".join(names))
            marks += _option_marks(option, names, day)
    return AzCommand(first.name, tuple(options), tuple(marks))


def _option_marks(option: _Marked, names: tuple[str, ...], day: date) -> Iterator[Mark]:
    for status in _statuses(option):
        spelling = _DEPRECATED_SPELLING.match(option.deprecate_info)
        if not (status == "deprecated" and spelling):
            yield Mark(status, day, names, _successor(option, status))
        elif spelling[1] in names:
            yield Mark(status, day, (spelling[1],), _successor(option, status))


def _statuses(marked: _Marked) -> Iterator[Status]:
    if marked.is_experimental or marked.is_preview:
        yield "experimental" if marked.is_experimental else "preview"
    # `az keyvault secret delete` is marked only so that the CLI prints a warning about soft delete.
    if marked.is_deprecated and not marked.deprecate_info.startswith("Warning"):
        yield "deprecated"


def _successor(marked: _Marked, status: Status) -> str | None:
    found = _SUCCESSOR.search(marked.deprecate_info)
    return found[1] if found and status == "deprecated" else None

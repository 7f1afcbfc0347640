"""Wrapping and colouring text for a terminal, and removing control characters from it."""

import re
import shutil
import textwrap
from collections.abc import Iterator, Sequence

import click

from tracker.model.usage import Location

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
COLOURS = {"error": "red", "warning": "yellow", "info": "blue"}


def safe(text: str) -> str:
    """Replace control characters, so that text from a scanned file cannot control the terminal."""
    return _CONTROLS.sub(lambda control: " " if control[0].isspace() else "\ufffd", text)


def bold(text: str, colour: str | None = None) -> str:
    return click.style(safe(text), bold=True, fg=colour)


def dim(text: str) -> str:
    return click.style(safe(text), dim=True)


def wrap(text: str, lead: str = "  ") -> str:
    """Wrap a paragraph so that its first line starts with `lead` and the others line up after it."""
    width = min(shutil.get_terminal_size((100, 24)).columns, 120)
    return textwrap.fill(
        safe(text),
        max(width, 60),
        initial_indent=lead,
        subsequent_indent=" " * len(lead),
        break_long_words=False,
        break_on_hyphens=False,
    )


def where(place: Location) -> str:
    return safe(f"{place.file}:{place.line}:{place.column}")


def where_from(place: Location) -> str:
    """Like `where`, but a place in a downloaded module comes after the team's line that leads to it."""
    return f"{where(place.via)} -> {where(place)}" if place.via else where(place)


def table(rows: Sequence[Sequence[str]], indent: str = "") -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (safe(cell).ljust(width) for cell, width in zip(row, widths, strict=True))
        yield indent + "  ".join(cells).rstrip()

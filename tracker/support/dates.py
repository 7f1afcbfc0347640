"""Dates as upstream spells them: `Sept 1, 2023`, `30 June 2025`, `Mar 2026`, `2024-03-06`."""

import re
from collections.abc import Iterator
from datetime import date
from typing import Literal, NamedTuple

Precision = Literal["day", "month"]

# Not `calendar.month_name`, which follows the user's locale.
_MONTHS = (
    "jan(?:uary)?", "feb(?:ruary)?", "mar(?:ch)?", "apr(?:il)?", "may", "june?", "july?",
    "aug(?:ust)?", "sep(?:t|tember)?", "oct(?:ober)?", "nov(?:ember)?", "dec(?:ember)?",
)  # fmt: skip
_MONTH_NUMBERS = {pattern[:3]: number for number, pattern in enumerate(_MONTHS, 1)}
_ORDINAL = "(?:st|nd|rd|th)?"
_DATE = re.compile(
    rf"""(?<![\w.-])(?:
        (?P<iso>\d{{4}}-\d\d-\d\d)(?!-[a-z])  # With a suffix it is an API version.
      | (?:(?P<day_first>\d\d?){_ORDINAL}\s+(?:of\s+)?)?
        (?P<month>{"|".join(_MONTHS)})\.?
        (?:\s+(?P<day>\d\d?){_ORDINAL}(?=[\s,]))?
        [\s,]+(?P<year>\d{{4}})
    )(?!\d)""",
    re.IGNORECASE | re.VERBOSE,
)
_EDITED = re.compile(r"^ms\.date:\s*(\d\d?)/(\d\d?)/(\d{4})", re.MULTILINE)


class Dated(NamedTuple):
    day: date
    """The first of the month where only the month is given."""
    precision: Precision


def parse_date(text: str) -> Dated | None:
    """The date that is the whole of `text`. None for anything else, `TBC` included."""
    match = _DATE.fullmatch(text.strip().removesuffix("."))
    return _dated(match) if match else None


def find_dates(text: str) -> Iterator[tuple[Dated, tuple[int, int]]]:
    """Each date in running text, with its start and end."""
    for match in _DATE.finditer(text):
        if dated := _dated(match):
            yield dated, match.span()


def spelled_dates(text: str) -> Iterator[Dated]:
    """Those with the month in words, for pages where a date in ISO form is an API version."""
    return filter(None, (_dated(match) for match in _DATE.finditer(text) if not match["iso"]))


def edited_on(page: str) -> date | None:
    """The `ms.date` in the front matter of a Microsoft Learn page."""
    match = _EDITED.search(page)
    dated = match and parse_date(f"{match[3]}-{match[1]:0>2}-{match[2]:0>2}")
    return dated.day if dated else None


def _dated(match: re.Match[str]) -> Dated | None:
    try:
        if match["iso"]:
            return Dated(date.fromisoformat(match["iso"]), "day")
        day = match["day"] or match["day_first"]
        month = _MONTH_NUMBERS[match["month"][:3].lower()]
        return Dated(date(int(match["year"]), month, int(day or 1)), "day" if day else "month")
    except ValueError:
        return None

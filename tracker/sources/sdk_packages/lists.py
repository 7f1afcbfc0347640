"""Reading one language's package list.

A name has two rows where a new SDK took over the old one's name, and only the old one is deprecated.
"""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date
from typing import NamedTuple

from tracker.model.client_releases import client_order
from tracker.model.releases import RELEASE
from tracker.readers.sdks.names import canonical, tool_of
from tracker.support.dates import parse_us_date

_COLUMNS = {"Package", "VersionGA", "VersionPreview", "Support", "EOLDate", "Replace"}
_NAME = re.compile(r"[@\w][\w./:-]{3,150}")
_Row = dict[str, str]


class Listing(NamedTuple):
    name: str
    up_to: str | None
    support_ends: date | None
    replacement: str | None = None
    has_bad_date: bool = False

    @property
    def deprecated(self) -> object:
        """What is dated as the deprecation. A last release may be corrected without changing that."""
        return self.name.lower(), self.up_to is None

    @property
    def dated(self) -> object:
        return self.deprecated, self.support_ends


def statements(listings: Iterable[Listing]) -> set[object]:
    """All that the listings say which has a day of its own."""
    return {statement for each in listings for statement in (each.deprecated, each.dated)}


def read_list(text: str) -> list[Listing] | None:
    """Return the deprecated management packages, or None if the list has another shape."""
    rows = csv.DictReader(io.StringIO(text), restval="")
    by_name: dict[str, list[_Row]] = defaultdict(list)
    try:
        if not set(rows.fieldnames or ()) >= _COLUMNS:
            return None
        for row in rows:
            name = canonical(":".join(filter(None, (row.get("GroupId"), row["Package"].strip()))))
            by_name[name.lower()].append(row | {"Package": name})
    except csv.Error:
        return None
    ended = (own for own in by_name.values() if any(map(_is_deprecated, own)))
    return [each for own in ended if tool_of(own[0]["Package"]) for each in _listings(own)]


def _listings(rows: list[_Row]) -> Iterator[Listing]:
    *older, newest = sorted(rows, key=lambda row: (_order(row), _is_deprecated(row)))
    name = newest["Package"]
    if _is_deprecated(newest) and (_replacement(newest) or "").lower() != name.lower():
        yield _listing(newest, None, _replacement(newest))
    else:
        older.append(newest)
    if old := [row for row in older if _is_deprecated(row) and _release(row)]:
        yield _listing(old[-1], _release(old[-1]), None)


def _listing(row: _Row, up_to: str | None, replacement: str | None) -> Listing:
    ends = parse_us_date(row["EOLDate"])
    return Listing(row["Package"], up_to, ends, replacement, bool(row["EOLDate"]) and not ends)


def _is_deprecated(row: _Row) -> bool:
    return row["Support"].strip().lower() == "deprecated"


def _release(row: _Row) -> str | None:
    """An old SDK's row may have the new one's preview beside its own last release."""
    return next(filter(RELEASE.fullmatch, (row["VersionGA"], row["VersionPreview"])), None)


def _order(row: _Row) -> object:
    return client_order(_release(row) or "0")


def _replacement(row: _Row) -> str | None:
    """Java's are written `group/artifact`. The column also holds `NA`."""
    text = row["Replace"].strip()
    name = text.replace("/", ":") if "GroupId" in row else text
    return name if _NAME.fullmatch(name) else None

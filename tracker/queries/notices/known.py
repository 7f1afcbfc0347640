"""Recognising a pasted notice as one that the catalog has."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import date
from typing import NamedTuple

from tracker.catalog.notices import ApiNotice
from tracker.catalog.view import CatalogView
from tracker.model.arm import within
from tracker.model.retirements import ApiRetirement, deadline_as_of
from tracker.queries.notices.sentences import links_in, plain
from tracker.queries.notices.statements import Statements


class Match(NamedTuple):
    notice: ApiRetirement
    by: str
    """What the two share, as a phrase."""
    sure: bool = True
    """False where the text names no version, and may be about a feature that ends on the same day."""


def known_notices(text: str, said: Statements, view: CatalogView) -> list[Match]:
    """Return the catalog's notices that a text links to, names, or repeats.

    A service's table of retirements is one notice for each row, all with the same link and often
    the same date. Of those, only the rows that the text names count, if it names any versions.
    """
    notices = announced(view)
    links = {_page(link) for link in links_in(text)}
    rows_by_link = Counter(notice.url for notice in notices)
    named = list(_named_by_id(text, view))
    retiring = {v for part in said.certain for v in (*part.versions, part.before) if v}
    unclear = {version for each in said.unclear for version in each.mention.versions}
    advised = {version for each in said.advised for version in each.mention.versions}
    prose = plain(text)
    found = []
    for notice in notices:
        is_same_service = overlaps(notice.scopes, said.scopes)
        repeats = any(
            overlaps(notice.scopes, part.scopes)
            and (
                set(part.versions) & set(notice.versions)
                or (part.before and part.before == notice.before)
            )
            for part in said.certain
        ) or ((is_same_service or not said.scopes) and unclear & set(notice.versions))
        agrees = repeats or not (retiring or unclear - {notice.before})
        if (notice.scopes, notice.url) in named:
            found.append(Match(notice, "its id"))
        elif _page(notice.url) in links and (agrees or rows_by_link[notice.url] == 1):
            found.append(Match(notice, "its link"))
        elif repeats:
            found.append(Match(notice, "its versions"))
        elif is_same_service and _has_date(prose, notice):
            about_versions = unclear or advised or re.search(r"(?i)\bapis?\b(?! management)", prose)
            covered = any(notice.covers(notice.scopes[0], version) for version in retiring)
            if covered or (agrees and about_versions):
                found.append(
                    Match(notice, "its service and date", bool(retiring or unclear or advised))
                )
    return found


def announced(view: CatalogView) -> list[ApiRetirement]:
    """Return the notices that are in force on the day asked about."""
    return [
        notice
        for notice in view.api_notices()
        if (deadline := deadline_as_of(notice.deadlines, view.as_of)) and not deadline.withdrawn
    ]


def overlaps(these: Iterable[str], those: tuple[str, ...]) -> bool:
    return any(within(a, b) or within(b, a) for a in these for b in those)


def _named_by_id(text: str, view: CatalogView) -> Iterator[tuple[tuple[str, ...], str]]:
    """Yield the scopes and link of each notice whose id, or a post's that it covers, is in the text."""
    words = set(re.findall(r"\w[\w-]*", " ".join([text, *links_in(text)]).lower()))
    for entry in view.notices.entries:
        # An id such as "storage" could be any word of the text.
        ids = {id_.lower() for id_ in (entry.id, *entry.covers) if re.search(r"\d|-.*-", id_)}
        if isinstance(entry, ApiNotice) and not words.isdisjoint(ids):
            yield entry.scopes, entry.url


def _page(link: str) -> str:
    """Return a link without what varies between copies: a mail filter's wrapper, the language."""
    link = re.split(r"https?://", link.lower())[-1]
    link = link.removeprefix("www.").replace("docs.microsoft.com", "learn.microsoft.com")
    post = re.search(r"[?&]id=([\w-]+)", link)
    page = re.sub(r"/[a-z]{2}-[a-z]{2}(?=/)", "", re.split(r"[?#&]", link)[0]).rstrip("/")
    return f"{page}/{post[1]}" if post else page


def _has_date(text: str, notice: ApiRetirement) -> bool:
    days = (d.retires_on for d in notice.deadlines if d.retires_on and d.precision == "day")
    return any(re.search(_spellings(day), text, re.IGNORECASE) for day in days)


def _spellings(day: date) -> str:
    """Return a pattern for a day. Three letters of the month also match it in many languages."""
    number, month = rf"0?{day.day}(?:st|nd|rd|th|\.)?", rf"{day:%b}\w*\.?"
    words = rf"(?:{number}\s+(?:of\s+)?{month}|{month}\s+{number}),?\s+{day.year}"
    digits = rf"0?{day.day}[./]0?{day.month}[./]{day.year}|0?{day.month}/0?{day.day}/{day.year}"
    return rf"\b(?:{words}|{digits}|{day})\b"

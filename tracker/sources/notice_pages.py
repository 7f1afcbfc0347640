"""Watching the pages behind the curated notices, to say when their dates no longer match ours."""

from collections.abc import Iterator
from datetime import date
from zlib import crc32

from tracker.catalog.notices import ApiNotice, FeatureNotice, Notice, load_notices
from tracker.model.base import Fact
from tracker.sources.base import Context, Harvest, SourceError
from tracker.support.dates import find_dates, spelled_dates
from tracker.support.documents import document_text

PARSER = 1

_GITHUB = "https://github.com"
_RAW = "https://raw.githubusercontent.com"
# Even one commit's file listing is too much to fetch for a page or two.
_READ_OVER_HTTP = {"MicrosoftDocs/azure-docs"}


class NoticePage(Fact, frozen=True):
    collection = "notice_page"

    page: str
    dates: tuple[date, ...]
    """The dates that the page gives with the month in words."""
    version: dict[str, str]
    """The blob id or the HTTP validators of the text that was read."""

    @property
    def key(self) -> str:
        return self.page


class _Pages:
    """A reader of notice pages that asks for each repository's head once, even if that fails."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._heads: dict[str, str | SourceError] = {}
        self.newest: date | None = None

    def read(self, page: str, last: NoticePage | None) -> NoticePage | None:
        """Return the page's dates, or None if the configured mirror or URL cannot serve the page."""
        owner, name, path = page.split("/", 2)
        repository = f"{owner}/{name}"
        if repository not in _READ_OVER_HTTP:
            return self._from_git(page, repository, path, last)
        base = self._context.url.rstrip("/")
        if base == _GITHUB and not self._context.git.mirror:
            url = f"{_RAW}/{repository}/main/{path}"
        elif base != _GITHUB and base.startswith(("https://", "http://")):
            url = f"{base}/{repository}/raw/main/{path}"
        else:
            return None
        document = self._context.http.get(url, last.version if last else None)
        return NoticePage(page, _dates(document.text), document.validators) if document else last

    def _from_git(self, page: str, name: str, path: str, last: NoticePage | None) -> NoticePage:
        repository = self._context.git.open(f"{self._context.url.rstrip('/')}/{name}")
        if name not in self._heads:
            try:
                self._heads[name], day = repository.head()
                self.newest = max(day, self.newest or day)
            except SourceError as error:
                self._heads[name] = error
        head = self._heads[name]
        if isinstance(head, SourceError):
            raise head
        blob = repository.files(head, path).get(path)
        if last and last.version == {"blob": blob}:
            return last
        if not blob or (content := repository.read(blob)) is None:
            raise SourceError("the page is gone")
        return NoticePage(page, _dates(document_text(content)), {"blob": blob})


def harvest(context: Context) -> Harvest:
    before = {fact.page: fact for fact in context.previous(NoticePage)} if context.cursor else {}
    pages = _Pages(context)
    found: dict[str, NoticePage] = {}
    problems: list[str] = []
    for notice in load_notices().entries:
        if not notice.page:
            continue
        context.progress(notice.id)
        try:
            page = found.get(notice.page) or pages.read(notice.page, before.get(notice.page))
        except SourceError as error:
            problems.append(f"{notice.id}: {notice.page} could not be read: {error}")
            continue
        if page:
            found[notice.page] = page
            problems += (f"{notice.id}: {what} ({notice.url})" for what in _mismatch(notice, page))
    if not found:
        raise SourceError(f"no page could be read; the first was {' '.join(problems[:1])}")
    cursor = {"problems": str(crc32(repr(problems).encode()))}
    unchanged = found == before and cursor == context.cursor
    return Harvest(None if unchanged else list(found.values()), cursor, pages.newest, problems)


def _dates(text: str) -> tuple[date, ...]:
    """Return the full dates that a page spells out. A month with no day is too vague to compare."""
    spelled = spelled_dates(text.replace("*", ""))
    return tuple(sorted({dated.day for dated in spelled if dated.precision == "day"}))


def _mismatch(notice: Notice, page: NoticePage) -> Iterator[str]:
    ours = {notice.deadlines[-1].retires_on}
    advice = notice.caveat if isinstance(notice, ApiNotice) else None
    if isinstance(notice, FeatureNotice):
        ours.add(notice.no_new_use_on)
        advice = notice.remedy
    days = sorted(filter(None, ours))
    for day in days:
        if day not in page.dates:
            yield f"the page no longer says {day}"
    # A page that postpones a date tends to name the old one too.
    explained = {dated.day for dated, _ in find_dates(advice or "")}
    for day in page.dates:
        if day not in explained and (not days or day > days[-1]):
            yield f"the page now also says {day}"

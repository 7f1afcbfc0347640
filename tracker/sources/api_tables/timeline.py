"""What a page has said about each version, revision by revision."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

from msgspec.structs import replace

from tracker.model.arm import version_order
from tracker.model.retirements import ApiRetirement, Deadline
from tracker.sources.api_tables.page import Entry, Page
from tracker.sources.api_tables.services import Service


@dataclass
class _Story:
    deadlines: list[Deadline]
    url: str
    first_shown: date | None = None
    """Unknown for a story taken over from earlier facts."""

    def say(self, deadline: Deadline) -> None:
        last = self.deadlines[-1]
        if replace(deadline, known_on=last.known_on) != last:
            # Commit dates can run backwards, and the later word must still win.
            self.deadlines.append(replace(deadline, known_on=max(deadline.known_on, last.known_on)))


class Timeline:
    def __init__(
        self, service: Service, today: date, earlier: Iterable[ApiRetirement] = ()
    ) -> None:
        self._today = today
        self._service = service
        self._stories = {
            fact.versions[0]: _Story(list(fact.deadlines), fact.url) for fact in earlier
        }

    def observe(self, page: Page, day: date, url: str) -> None:
        """Take in the next revision. A row that later leaves the page keeps `url` as evidence."""
        for version, entry in page.entries.items():
            self._listed(version, entry, day).url = url
        for version in self._stories.keys() - page.entries.keys() - page.unread:
            story = self._stories[version]
            retires_on = story.deadlines[-1].retires_on
            if retires_on is None or day < retires_on:
                story.say(Deadline(day, withdrawn=True))

    def facts(self, current: Page | None) -> list[ApiRetirement]:
        """`current` is the page as it stands, if it still exists."""
        return [
            ApiRetirement(
                self._service.scopes,
                tuple(self._stories[version].deadlines),
                self._service.url
                if current and version in current.entries
                else self._stories[version].url,
                versions=(version,),
            )
            for version in sorted(self._stories, key=version_order)
        ]

    def _listed(self, version: str, entry: Entry, day: date) -> _Story:
        deadline = Deadline(day, *entry.ends) if entry.ends else Deadline(day)
        story = self._stories.setdefault(version, _Story([deadline], "", first_shown=day))
        story.say(deadline)
        # Until the date moves, a new announcement date corrects the old one. One that is still
        # to come must not hide a row that is public today.
        if len(story.deadlines) == 1 and story.first_shown and entry.announced_on:
            known_on = (
                entry.announced_on if entry.announced_on <= self._today else story.first_shown
            )
            story.deadlines[0] = replace(deadline, known_on=known_on)
        return story

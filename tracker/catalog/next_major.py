"""The catalog as if a tool's next major release came out today, as far as it is announced.

That release is the newest one with its source's switch on, less what the upgrade guide removes.
"""

from collections.abc import Iterable
from typing import TypeVar

from msgspec.structs import replace

from tracker.catalog.announced import Announced
from tracker.catalog.timelines import ResourceTimeline
from tracker.catalog.tool_releases import Spans, ToolReleases
from tracker.catalog.view import CatalogView, cached
from tracker.model.next_major import NextMajor
from tracker.model.releases import Release, release_order
from tracker.model.resources import Change, During, ResourceHistory

T = TypeVar("T")


class NextMajorView(CatalogView):
    """A view in which one tool's releases are those out on the day, and then its next major."""

    def __init__(self, today: CatalogView, newest: Release) -> None:
        super().__init__(today._store, today.as_of, today.notices)
        self.newest = newest
        """The highest release that is out."""
        self.upcoming = f"{release_order(newest.version)[0] + 1}.0.0"
        """The number of the next major release."""
        self._today = today
        unreleased = replace(newest, version=self.upcoming, released_on=today.as_of)
        out = today.releases(newest.tool).up_to(newest.version)
        self._releases = ToolReleases([*out, unreleased], today.as_of)
        self._timelines: dict[str, ResourceTimeline | None] = {}
        self._announced: dict[str, Announced] = {}

    def announced(self, resource: str) -> Announced:
        if resource not in self._announced:
            facts = self.facts(NextMajor, f"{self.newest.tool}:{resource}")
            self._announced[resource] = Announced(
                {each.name: each for fact in facts for each in fact.at(self.newest.version)},
                self._today.changes_in(self.newest.tool, resource, self.upcoming),
            )
        return self._announced[resource]

    def releases(self, tool: str, package: str = "") -> ToolReleases:
        if (tool, package) == (self.newest.tool, ""):
            return self._releases
        return self._today.releases(tool, package)

    def changes(self, tool: str, resource: str, package: str = "") -> list[Change]:
        return self._today.changes(tool, resource, package)

    def resource(self, tool: str, name: str, package: str = "") -> ResourceTimeline | None:
        if (tool, package) != (self.newest.tool, ""):
            return self._today.resource(tool, name, package)
        if name not in self._timelines:
            today = self._today.resource(tool, name)
            history = self._history(today.history) if today else None
            self._timelines[name] = (
                ResourceTimeline(history, self._releases) if history and history.outlines else None
            )
        return self._timelines[name]

    def resources_mentioning(self, text: str, tool: str = "") -> list[ResourceTimeline]:
        found = self._today.resources_mentioning(text, tool)
        again = (self.resource(t.tool, t.name, self.package_of(t.tool, t.name)) for t in found)
        return [timeline for timeline in again if timeline]

    def _history(self, stored: ResourceHistory) -> ResourceHistory:
        """Return a history that ends at the newest release, and then has the announced one."""
        then = self.announced(stored.resource).applied_to(stored.at(self.newest.version))
        return replace(
            stored,
            outlines=self._entries(stored.outlines, [then.outline] if then else []),
            calls=self._entries(stored.calls, then.calls if then else ()),
            arguments=self._entries(stored.arguments, then.arguments if then else ()),
            attributes=self._entries(stored.attributes, then.attributes if then else ()),
        )

    def _entries(self, stored: Iterable[During[T]], upcoming: Iterable[T]) -> tuple[During[T], ...]:
        spans = {entry.item: _up_to(entry.spans, self.newest.version) for entry in stored}
        for item in upcoming:
            spans[item] = (*spans.get(item, ()), (self.upcoming, self.upcoming))
        return tuple(During(item, ranges) for item, ranges in spans.items() if ranges)


@cached
def next_major_view(view: CatalogView, tool: str) -> NextMajorView | None:
    newest = view.releases(tool).known.last
    return NextMajorView(view, newest) if newest else None


def _up_to(spans: Spans, release: str) -> Spans:
    return tuple(
        (first, min(last, release, key=release_order))
        for first, last in spans
        if release_order(first) <= release_order(release)
    )

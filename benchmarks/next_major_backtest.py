"""How early the breaks of a major release of azurerm were known. `benchmarks.backtest` runs it."""

from collections import Counter
from collections.abc import Iterator
from datetime import date
from functools import cache
from statistics import median
from typing import NamedTuple

from tracker.catalog.next_major import next_major_view
from tracker.catalog.notices import Notices
from tracker.catalog.store import Store
from tracker.catalog.view import CatalogView
from tracker.model.next_major import NextMajor
from tracker.model.resources import Argument, Change, ResourceHistory, Shape


class Break(NamedTuple):
    kind: str
    resource: str
    path: str = ""


def breaks(resource: str, old: Shape | None, new: Shape | None) -> Iterator[Break]:
    """Yield what `new` refuses of the code that `old` accepts. A removed block counts once."""
    if old is None or new is None:
        yield from [Break("resource removed", resource)] if old else ()
        return
    before, after = ({m.name: m for m in (*s.arguments, *s.attributes)} for s in (old, new))
    for path in before.keys() | after.keys():
        parent = path.rpartition(".")[0]
        if parent and not (parent in before and parent in after):
            continue
        was, now = before.get(path), after.get(path)
        if isinstance(was, Argument) and not isinstance(now, Argument):
            yield Break("argument removed", resource, path)
        elif was and not now:
            yield Break("attribute removed", resource, path)
        elif was and now and was.type != now.type:
            yield Break("type changed", resource, path)
        if isinstance(now, Argument):
            if now.required and not (isinstance(was, Argument) and was.required):
                yield Break("newly required", resource, path)
            if isinstance(was, Argument) and now.values and set(was.values) - set(now.values):
                yield Break("value removed", resource, path)


def replay(store: Store, version: str) -> bool:
    """Print the figures for one major release, and return whether any break was known ahead."""
    histories = {each.resource: each for each in store.all(ResourceHistory, "azurerm")}
    shape = cache(lambda resource, release: histories[resource].at(release))
    releases = CatalogView(store, date.max, Notices()).releases("azurerm").all
    out_on = next(release.released_on for release in releases if release.version == version)
    guide = [c for c in store.all(Change, "azurerm-changelog") if c.release == version]
    named = {each.resource for each in (*guide, *store.all(NextMajor))} & histories.keys()
    days = {release.released_on for release in releases} | {c.known_on for c in guide if c.known_on}

    since: dict[Break, date] = {}
    came_true: dict[Break, bool] = {}
    for day in sorted(day for day in days if day < out_on):
        view = next_major_view(CatalogView(store, day, Notices()), "azurerm")
        if view is None or view.upcoming != version:
            continue
        last, today = view.newest.version, set()
        for resource in named:
            old, real = shape(resource, last), shape(resource, version)
            announced = set(breaks(resource, old, view.announced(resource).applied_to(old)))
            true = set(breaks(resource, old, real)) if announced else set()
            came_true |= {each: real is None or each in true for each in announced}
            today |= announced
        # A break counts as known from the start of its last unbroken run.
        since = {each: since.get(each, day) for each in today}

    actual = [b for r in histories for b in breaks(r, shape(r, last), shape(r, version))]
    ahead = {each: (out_on - since[each]).days for each in actual if each in since}
    print(f"\nazurerm {version} came out on {out_on}. Its breaks, against {last}:")
    print(f"{'':20}{'breaks':>8}{'known':>8}{'30 days ahead':>16}{'median days':>14}")
    for kind, count in [*Counter(each.kind for each in actual).most_common(), ("all", len(actual))]:
        known = [days for each, days in ahead.items() if kind in (each.kind, "all")]
        early = sum(days >= 30 for days in known)
        print(f"{kind:20}{count:8}{len(known):8}{early:16}{median(known or [0]):14.0f}")
    wrong = [each for each, true in came_true.items() if not true]
    print(
        f"{len(wrong)} of the {len(came_true)} breaks ever announced did not come true in it; "
        f"{sum(each in since for each in wrong)} of the {len(since)} announced on the day before."
    )
    return bool(ahead)

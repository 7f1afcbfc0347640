"""Deciding which release a usage is judged as."""

from collections.abc import Mapping

from tracker.analysis.subject import Pinned
from tracker.catalog.timelines import ReleaseLine
from tracker.catalog.view import CatalogView
from tracker.errors import UsageError
from tracker.model.masks import lowest, union
from tracker.model.releases import RELEASE, Pin, Release, release_order
from tracker.model.usage import Usage


def known_release(line: ReleaseLine, tool: str, release: str) -> Release:
    """The catalog's release of that number, or an error that names the nearest."""
    if not line.all:
        raise UsageError(f"the catalog has no releases of {tool}")
    if not RELEASE.fullmatch(release):
        raise UsageError(
            f"{release!r} is not a release of {tool}. The newest is {line.all[-1].version}."
        )
    if found := line.last(line.bit(release)):
        return found
    below = line.up_to(release)
    near = (line.last(below), line.last(lowest(line.everything & ~below)))
    names = " and ".join(neighbour.version for neighbour in near if neighbour)
    raise UsageError(f"the catalog has no {tool} {release}. Nearest known: {names}.")


class Pins:
    def __init__(self, view: CatalogView, overrides: Mapping[str, str]) -> None:
        self._view = view
        self._overrides = {
            tool: Pin(exact=release.removeprefix("v")) for tool, release in overrides.items()
        }
        self._decided: dict[tuple[str, str, Pin], Pinned | None] = {}
        for tool, release in overrides.items():
            line = view.releases(tool)
            if not RELEASE.fullmatch(release):
                raise UsageError(f"{release!r} is not a release of {tool}")
            if line.all and release_order(release) < release_order(line.all[-1].version):
                known_release(line, tool, release)

    def written(self, usage: Usage) -> Pin | None:
        return self._overrides.get(usage.tool, usage.pin)

    def of(self, usage: Usage) -> Pinned | None:
        """None where there is no pin, or no release in the catalog that could stand for it."""
        pin = self.written(usage)
        if pin is None:
            return None
        key = (usage.tool, usage.package, pin)
        if key not in self._decided:
            self._decided[key] = _decide(pin, self._view.releases(usage.tool, usage.package))
        return self._decided[key]


def _decide(pin: Pin, line: ReleaseLine) -> Pinned | None:
    if pin.exact:
        if not RELEASE.fullmatch(pin.exact):
            return None
        if not line.all:
            return Pinned(pin.exact)
        nearest = line.last(line.up_to(pin.exact))
        if nearest and line.bit(pin.exact):
            return Pinned(nearest.version)
        return Pinned(nearest.version, assumed=True, asked=pin.exact) if nearest else None
    allowed = union(1 << n for n, release in enumerate(line.all) if pin.allows(release.version))
    # A pin is always known, so where all that it allows came out later, take the first of those.
    if chosen := line.last(allowed & line.known) or line.first(allowed):
        return Pinned(chosen.version, assumed=True)
    floors = [bound.release for bound in pin.bounds if bound.comparison in ("=", ">=")]
    floor = max(floors, key=release_order, default=None)
    if floor and pin.allows(floor) and (nearest := line.last(line.up_to(floor))):
        return Pinned(nearest.version, assumed=True, asked=floor)
    return None

"""Turning paths in azure-rest-api-specs into API versions. Both specs sources use it, so they agree."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from typing import NamedTuple

from msgspec.structs import replace

from tracker.model.arm import PublishedVersion, named_date
from tracker.sources.base import SourceError

_TREE = "https://github.com/Azure/azure-rest-api-specs/tree/main"
_SPEC = re.compile(
    r"(?P<folder>specification/(?!azsadmin/)(?P<team>[^/]+)/resource-manager"
    r"/(?P<namespace>[^/]+\.[^/]+)(?:/(?P<service>[^/]+)(?:/[^/]+)*?)??"
    r"/(?P<stage>stable|preview)/(?P<version>\d[^/]*))/(?P<file>.+\.json)",
    re.IGNORECASE,
)


class Folder(NamedTuple):
    path: str
    team: str
    namespace: str
    service: str
    """The service's subfolder. It is empty in the repository's old layout, which has none."""
    version: str
    preview: bool


def spec_file(path: str) -> tuple[Folder, str] | None:
    """Return an ARM spec's version folder and its name there, or None for any other file."""
    if "/examples/" in path.lower() or not (match := _SPEC.fullmatch(path)):
        return None
    folder = Folder(
        match["folder"],
        match["team"].lower(),
        match["namespace"],
        (match["service"] or "").lower(),
        match["version"].lower(),
        match["stage"].lower() == "preview",
    )
    return folder, match["file"]


def published_versions(
    dated: Iterable[tuple[Folder, date | None]], previous: Sequence[PublishedVersion]
) -> list[PublishedVersion]:
    """Return one fact for each API version of each service.

    Upstream moves folders, which resets their dates, and deletes versions that are still served.
    Neither undoes what `previous` knows.
    """
    days: dict[Folder, set[date | None]] = defaultdict(set)
    for folder, day in dated:
        days[folder].add(day)
    if len(days) <= len(previous) / 2:
        raise SourceError(
            f"upstream lists {len(days)} version folders"
            + (f" where it had {len(previous)}; if that is right, sync with --full" if days else "")
        )
    split = _split_namespaces(days)
    earlier = {_identity(fact): fact.entered_on for fact in previous}
    facts: dict[tuple[str, str, str], PublishedVersion] = {}
    # A version with both a stable and a preview folder is stable.
    for folder in sorted(days, key=lambda folder: (folder.preview, folder.path)):
        apart = folder.service and (folder.team, folder.namespace.lower()) in split
        service = f"{folder.team}/{folder.service}" if apart else folder.team
        fact = PublishedVersion(
            folder.namespace, service, folder.version, folder.preview, f"{_TREE}/{folder.path}"
        )
        identity = _identity(fact)
        fact = facts.get(identity, fact)
        known = {*days[folder], fact.entered_on, earlier.get(identity)}
        facts[identity] = replace(fact, entered_on=_earliest(known, folder.version))
    present = {(namespace, version) for namespace, _, version in facts}
    deleted = [fact for fact in previous if (fact.namespace.lower(), fact.version) not in present]
    return sorted([*facts.values(), *deleted], key=_identity)


def _identity(fact: PublishedVersion) -> tuple[str, str, str]:
    return fact.namespace.lower(), fact.service, fact.version


def _split_namespaces(folders: Iterable[Folder]) -> set[tuple[str, str]]:
    """Return the pairs of team and namespace that hold several services.

    Elsewhere the team names the service, so the move to the new layout does not rename it.
    """
    versions: dict[tuple[str, str], dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for folder in folders:
        versions[folder.team, folder.namespace.lower()][folder.service].add(folder.version)
    split = set()
    for owner, services in versions.items():
        old_layout = services.pop("", set())
        if len(services) > 1 or any(old_layout & named for named in services.values()):
            split.add(owner)
    return split


def _earliest(days: Iterable[date | None], version: str) -> date | None:
    """Return the earliest day, preferring those from the date in the version's name on.

    An earlier day often belongs to a folder that was renamed.
    """
    named = named_date(version) or date.min
    return min(filter(None, days), key=lambda day: (day < named, day), default=None)

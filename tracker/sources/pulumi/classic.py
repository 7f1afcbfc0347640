"""Pulumi's classic provider: which azurerm release each release wraps, and so what it calls."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from tracker.model.releases import Release, release_line, release_order
from tracker.model.resources import Change, ResourceHistory
from tracker.sources.base import Context, Harvest, SourceError
from tracker.sources.parsers.tags import dated_releases, digest, release_tags
from tracker.sources.pulumi import bridge
from tracker.sources.pulumi.translation import TOOL, Translation
from tracker.support.git_repository import Repository

PARSER = 2

_AZURERM = "https://github.com/hashicorp/terraform-provider-azurerm"
_HOME = "https://github.com/pulumi/pulumi-azure"
_FIRST = release_order("5.44.0")
"""The first release that is read.

Earlier ones were built on a fork of azurerm, and do not record their names.
"""
_SUBMODULE = "upstream"
_METADATA = "provider/cmd/pulumi-resource-azure/bridge-metadata.json"
_OVERRIDES = ("provider/resources.go", "provider/resource.go")


class _Objects(NamedTuple):
    submodule: str
    metadata: str
    overrides: str


def harvest(context: Context) -> Harvest:
    repository = context.repository()
    tags = {v: tag for v, tag in release_tags(repository).items() if release_order(v) >= _FIRST}
    known = {r.version for r in context.catalog.find(Release, release_line("azurerm"))}
    histories = context.catalog.all(ResourceHistory, "azurerm")
    changes = context.catalog.all(Change, "azurerm-changelog")
    if not known or not histories:
        raise SourceError("the catalog has no azurerm releases; sync azurerm first")
    cursor = {"tags": digest(tags), "azurerm": digest([sorted(known), histories, changes])}
    if cursor == context.cursor:
        return Harvest(None)

    dated = dated_releases(repository, TOOL, _HOME, tags)
    objects = {version: _objects(repository, version, commit) for version, commit in tags.items()}
    wraps, problems = _wraps(context, objects)
    releases = [
        replace(dated[version], wraps=f"azurerm {azurerm}")
        for version, azurerm in wraps.items()
        if azurerm in known
    ]
    if not releases:
        raise SourceError("no release wraps an azurerm release that the catalog has")
    problems += (
        f"{version} is left out: the catalog lacks azurerm {azurerm}"
        for version, azurerm in wraps.items()
        if azurerm not in known
    )
    context.progress(f"translating azurerm's facts for {len(releases)} releases")
    namings = _namings(repository, [objects[release.version] for release in releases])
    translation = Translation(releases, namings, histories)
    return Harvest(
        [*releases, *translation.histories(), *dict.fromkeys(translation.changes(changes))],
        cursor,
        max(release.released_on for release in releases),
        problems,
    )


def _objects(repository: Repository, version: str, commit: str) -> _Objects:
    files = repository.files(commit, _SUBMODULE, _METADATA, *_OVERRIDES)
    overrides = next((files[path] for path in _OVERRIDES if path in files), None)
    if _SUBMODULE not in files or _METADATA not in files or not overrides:
        raise SourceError(f"{version} lacks its submodule, bridge-metadata.json or resources.go")
    return _Objects(files[_SUBMODULE], files[_METADATA], overrides)


def _wraps(context: Context, objects: Mapping[str, _Objects]) -> tuple[dict[str, str], list[str]]:
    """Return the azurerm release that each Pulumi release wraps, and any problems in finding them."""
    tags = release_tags(context.git.open(_AZURERM))
    by_commit = {commit: version for version, commit in tags.items()}
    wraps, problems, last = {}, [], None
    for version, found in objects.items():
        if found.submodule not in by_commit:
            outcome = f"taken as {last}" if last else "left out"
            problems.append(f"{version} is built on no azurerm tag, and is {outcome}")
        if last := by_commit.get(found.submodule, last):
            wraps[version] = last
    return wraps, problems


def _namings(
    repository: Repository, releases: Sequence[_Objects]
) -> dict[str, dict[bridge.Naming, int]]:
    """Return each azurerm resource's namings, with a bit mask of the releases that use each."""
    masks: dict[tuple[str, str], int] = defaultdict(int)
    for index, release in enumerate(releases):
        masks[release.metadata, release.overrides] |= 1 << index
    repository.prefetch(blob for pair in masks for blob in pair)
    variants: dict[tuple[str, bytes, bytes | None, bridge.Renames], int] = defaultdict(int)
    for (metadata, overrides), mask in masks.items():
        entries = bridge.entries(repository.required(metadata, _METADATA))
        renames = bridge.renames(repository.required_text(overrides, _OVERRIDES[0]))
        for name, entry in entries.items():
            variants[name, entry, entries.get(f"{name}_legacy"), renames.get(name, ())] |= mask
    namings: dict[str, dict[bridge.Naming, int]] = defaultdict(lambda: defaultdict(int))
    for (name, entry, legacy, renamed), mask in variants.items():
        namings[name][bridge.naming(entry, legacy, renamed)] |= mask
    return dict(namings)

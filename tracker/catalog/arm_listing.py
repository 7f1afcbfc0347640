"""What ARM lists for a type as of a day, and which API versions it has stopped listing.

The list is one subscription's view. A listed version may be retired all the same, and a type
that is missing from it proves nothing.
"""

from datetime import date
from typing import NamedTuple

from tracker.catalog.view import CatalogView, cached
from tracker.model.arm import named_preview, namespace_of
from tracker.model.arm_listing import ListingRevision, TypeListing

# Versions do go missing from a single revision and return.
_REVISIONS_RUNNING = 2


class Unlisted(NamedTuple):
    """An API version that ARM listed for a type, and has stopped listing."""

    since: date
    """The day of the first revision without it."""
    url: str
    """The namespace's list in that revision."""
    last_listed_on: date


class _Listed(NamedTuple):
    revision: ListingRevision
    versions: frozenset[str]


def listed_versions(view: CatalogView, arm_type: str) -> frozenset[str] | None:
    """Return the versions in the newest revision, or None if that says nothing of the type."""
    newest = _newest(view, arm_type)
    return newest.versions if newest else None


def listed_on(view: CatalogView, arm_type: str) -> date | None:
    """Return the day of the revision from which `listed_versions` answers."""
    newest = _newest(view, arm_type)
    return newest.revision.recorded_on if newest else None


@cached
def unlisted(view: CatalogView, arm_type: str, api_version: str) -> Unlisted | None:
    """Return since when ARM has not listed a version that it once did, if that can be believed."""
    version = api_version.lower()
    if not _has_left(view, arm_type.lower(), version):
        return None
    history = _history(view, arm_type.lower())
    last = max((n for n, listed in enumerate(history) if version in listed.versions), default=None)
    if last is None or len(history) - 1 - last < _REVISIONS_RUNNING:
        return None
    before, after = history[last : last + 2]
    if _registered_anew(before, after) or _parent_disagrees(view, arm_type.lower(), version):
        return None
    return Unlisted(
        after.revision.recorded_on,
        f"{after.revision.url}/{namespace_of(arm_type)}/types.json",
        before.revision.recorded_on,
    )


def _has_left(view: CatalogView, arm_type: str, version: str) -> bool:
    """Return whether some revision lists a version and the newest does not. That is rare."""
    revisions = _revisions(view)
    masks = (listing.versions.get(version, 0) for listing in _listings(view, arm_type))
    return bool(revisions) and any(mask and not mask >> revisions[-1].number & 1 for mask in masks)


def _registered_anew(before: _Listed, after: _Listed) -> bool:
    """Return whether the type's whole entry was replaced, which says nothing of any one version."""
    return before.versions.isdisjoint(after.versions)


def _parent_disagrees(view: CatalogView, arm_type: str, version: str) -> bool:
    """Return whether the top-level type still has the version, or never had this stable one.

    Services list their child types carelessly, and old versions return to them after years.
    """
    history = _history(view, "/".join(arm_type.split("/")[:2]))
    if not history:
        return False
    ever_had = any(version in listed.versions for listed in history)
    return version in history[-1].versions or not (ever_had or named_preview(version))


def _newest(view: CatalogView, arm_type: str) -> _Listed | None:
    history = _history(view, arm_type.lower())
    return history[-1] if history and history[-1].revision is _revisions(view)[-1] else None


@cached
def _history(view: CatalogView, arm_type: str) -> list[_Listed]:
    """Return the revisions up to the as-of day that have the type, oldest first."""
    return [
        _Listed(revision, versions)
        for listing in _listings(view, arm_type)
        for revision in _revisions(view)
        if (versions := listing.versions_in(revision))
    ]


@cached
def _listings(view: CatalogView, arm_type: str) -> list[TypeListing]:
    return view.facts(TypeListing, arm_type)


@cached
def _revisions(view: CatalogView) -> list[ListingRevision]:
    return [each for each in view.facts(ListingRevision) if each.recorded_on <= view.as_of]

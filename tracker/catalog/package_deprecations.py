"""Looking up whether a management package is deprecated."""

from tracker.catalog.view import CatalogView, cached
from tracker.model.package_deprecations import PackageDeprecation


@cached
def deprecations(view: CatalogView, name: str) -> list[PackageDeprecation]:
    """Return those that were known on the day. One of the whole package comes first."""
    known = (each for each in view.facts(PackageDeprecation, name) if each.known_on <= view.as_of)
    return sorted(known, key=lambda each: each.up_to is not None)

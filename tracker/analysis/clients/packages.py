"""Tying a management package to the namespaces and types that it calls."""

from tracker.analysis.clients.mapped_usage import ANY_SERVICE, MappedUsage
from tracker.catalog.view import CatalogView
from tracker.model.usage import Usage
from tracker.readers.sdks.services import package_types


def map_package(usage: Usage, view: CatalogView) -> MappedUsage:
    arm_types = package_types(usage.package)
    if arm_types is None:
        return MappedUsage(usage, (ANY_SERVICE,))
    # The end of a subject's first type is its own end, which a package meets only if all its types do.
    return MappedUsage(usage, tuple(sorted(arm_types, key=lambda each: _retires_whole(each, view))))


def _retires_whole(arm_type: str, view: CatalogView) -> bool:
    return any(not feature.conditions for feature in view.features(arm_type))

"""Tying a management package to the namespaces and types that it calls."""

from tracker.analysis.clients.use import ANY_SERVICE, ClientUse
from tracker.catalog.view import CatalogView
from tracker.model.usage import Usage
from tracker.readers.sdks.services import package_types


def package_use(usage: Usage, view: CatalogView) -> ClientUse:
    arm_types = package_types(usage.package)
    if arm_types is None:
        return ClientUse(usage, (ANY_SERVICE,))
    # The end of a subject's first type is its own end, which a package meets only if all its types do.
    return ClientUse(usage, tuple(sorted(arm_types, key=lambda each: _retires_whole(each, view))))


def _retires_whole(arm_type: str, view: CatalogView) -> bool:
    return any(not feature.conditions for feature in view.features(arm_type))

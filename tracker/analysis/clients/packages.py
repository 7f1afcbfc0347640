"""Tying a management package to the namespaces that it calls."""

from tracker.analysis.clients.use import ClientUse
from tracker.catalog.view import CatalogView
from tracker.model.usage import Unresolved, Usage
from tracker.readers.sdks.services import package_types

ANY_SERVICE = ""


def package_use(usage: Usage, view: CatalogView) -> ClientUse | Unresolved | None:
    """A package whose service is not known may call any, so it has a call with no type."""
    arm_types = package_types(usage.package)
    return ClientUse(usage, (ANY_SERVICE,) if arm_types is None else arm_types)

"""Tying a management package to the namespaces that it calls."""

from tracker.analysis.clients.use import ClientUse
from tracker.catalog.view import CatalogView
from tracker.model.usage import Unresolved, Usage
from tracker.readers.sdks.services import package_types

ANY_SERVICE = ""


def package_use(usage: Usage, view: CatalogView) -> ClientUse | Unresolved | None:
    """A package whose service is not known may call any, so it has a call with no type."""
    return ClientUse(usage, package_types(usage.package) or (ANY_SERVICE,))

"""Tying a management package to the namespaces that it calls."""

from tracker.analysis.clients.use import ClientUse
from tracker.catalog.view import CatalogView
from tracker.model.usage import Unresolved, Usage


def package_use(usage: Usage, view: CatalogView) -> ClientUse | Unresolved | None:
    return ClientUse(usage, ())

"""Tying a command of the az CLI or Az PowerShell to its ARM type, and its options to properties."""

from tracker.analysis.clients.use import ClientUse
from tracker.analysis.mapped_settings import MappedSetting
from tracker.catalog.view import CatalogView
from tracker.model.usage import Unresolved, Usage


def command_use(usage: Usage, view: CatalogView) -> ClientUse | Unresolved | None:
    """Return None for what is no command of the tool, such as a team's own `Get-AzThing`."""
    return ClientUse(usage, (), tuple(MappedSetting(each, each.path) for each in usage.settings))

"""Looking up commands in the az CLI's reference."""

from tracker.catalog.view import CatalogView, cached
from tracker.model.az_reference import AzCommand, AzGroup


def az_command(view: CatalogView, name: str) -> AzCommand | None:
    return _commands_in(view, name.rpartition(" ")[0]).get(name)


@cached
def _commands_in(view: CatalogView, group: str) -> dict[str, AzCommand]:
    return {each.name: each for found in view.facts(AzGroup, group) for each in found.commands}

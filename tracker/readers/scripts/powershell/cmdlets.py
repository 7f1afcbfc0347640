"""The usages of Az PowerShell's cmdlets."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from tracker.model.usage import Usage
from tracker.readers.base import BadFile
from tracker.readers.scripts.commands import ClientPins, Command
from tracker.readers.scripts.powershell.modules import TOOL, module_pins, pin_of
from tracker.readers.scripts.powershell.parameters import Parameters
from tracker.readers.settings import Settings

# Of the nouns that start with `Azure`, only AzureRM's are Resource Manager's.
_CMDLET = re.compile(r"(?i)[a-z]{2,12}-Az(?:(ureRm)|(?!ure|(?-i:Do[A-Z]|DO|DevOps)))[a-z0-9]{2,90}")


def cmdlet_usages(commands: Sequence[Command], pins: ClientPins, root: str) -> Iterator[Usage]:
    """Whether a name is really one of Az's is for the analysis to say."""
    own = module_pins(commands)
    for command in commands:
        if cmdlet := _CMDLET.fullmatch(command.name):
            package, pin = pin_of(None, own, {**pins, **command.pins})
            is_azurerm = bool(cmdlet[1])
            location = command.place.location(command.name)
            settings, is_whole = _settings(command)
            yield Usage(
                TOOL,
                command.name,
                root,
                location,
                None if is_azurerm else pin,
                package if pin and not is_azurerm else "",
                settings=settings.finish(location),
                complete=command.complete and is_whole,
            )


def _settings(command: Command) -> tuple[Settings, bool]:
    given, settings = Parameters(command.arguments), Settings()
    with suppress(BadFile):
        for name, word, place in given.named:
            settings.add_argument(name, word.value, place)
        for position, word in enumerate(given.positional):
            settings.add_argument(str(position), word.value, word.place)
        return settings, True
    return settings, False

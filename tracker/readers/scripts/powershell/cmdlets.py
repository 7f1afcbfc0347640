"""The usages of Az PowerShell's cmdlets."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from tracker.model.cmdlets import AZURE_RM
from tracker.model.releases import Pin
from tracker.model.usage import Location, Usage
from tracker.readers.base import BadFile
from tracker.readers.scripts.az_modules import module_of
from tracker.readers.scripts.commands import ClientPins, Command
from tracker.readers.scripts.powershell.modules import TOOL, module_pins, pin_of
from tracker.readers.scripts.powershell.parameters import Parameters
from tracker.readers.settings import Settings

# Of the nouns that start with `Azure`, only AzureRM's are Resource Manager's.
_CMDLET = re.compile(r"(?i)[a-z]{2,12}-Az(?:(ureRm)|(?!ure|(?-i:Do[A-Z]|DO|DevOps)))[a-z0-9]{2,90}")


def cmdlet_usages(commands: Sequence[Command], pins: ClientPins, root: str) -> Iterator[Usage]:
    """Whether a name is really one of Az's is for the analysis to say.

    A cmdlet that runs several times, as in a function, is one usage with a copy for each run.
    """
    own = module_pins(commands)
    has_aliases = any(each.name.lower() == "enable-azurermalias" for each in commands)
    runs: dict[tuple[Location, str, str, Pin | None], list[Settings]] = defaultdict(list)
    for command in commands:
        if cmdlet := _CMDLET.fullmatch(name := command.name):
            hosts = {**pins, **command.pins}
            is_old = cmdlet[1] and not has_aliases
            package, pin = (AZURE_RM, None) if is_old else pin_of(module_of(name), own, hosts)
            runs[command.place.location(name), name, package, pin].append(_settings(command))
    for (location, name, package, pin), (settings, *copies) in runs.items():
        for copy in copies:
            settings.add_copy(copy)
        found = settings.finish(location)
        yield Usage(
            TOOL, name, root, location, pin, package, settings=found, complete=settings.complete
        )


def _settings(command: Command) -> Settings:
    given, settings = Parameters(command.arguments), Settings()
    settings.complete = command.complete
    try:
        for name, word, place in given.named:
            settings.add_argument(name, word.value, place)
        for position, word in enumerate(given.positional):
            settings.add_argument(str(position), word.value, word.place)
    except BadFile:
        settings.complete = False
    return settings

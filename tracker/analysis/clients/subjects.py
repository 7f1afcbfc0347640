"""Making the subject of a command or a package."""

from collections.abc import Iterator

from msgspec.structs import replace

from tracker.analysis.clients.az_reference import as_in_reference
from tracker.analysis.clients.commands import command_use
from tracker.analysis.clients.packages import package_use
from tracker.analysis.clients.use import ClientUse
from tracker.analysis.pins import Pins
from tracker.analysis.subject import Declaration, ResolvedPin, Subject
from tracker.catalog.view import CatalogView
from tracker.model.resources import Call
from tracker.model.tools import COMMAND_TOOLS
from tracker.model.usage import Unresolved, Usage


def client_steps(usage: Usage, pins: Pins, view: CatalogView) -> Iterator[Subject | Unresolved]:
    if usage.tool == "az":
        usage = as_in_reference(usage, view)
    use = (command_use if usage.tool in COMMAND_TOOLS else package_use)(usage, view)
    if not isinstance(use, ClientUse):
        yield from filter(None, [use])
        return
    pin = pins.written(use.usage)
    usage = replace(use.usage, pin=pin)
    yield Subject(
        usage.root,
        usage.tool,
        usage.resource,
        usage.package,
        ResolvedPin(pin.exact) if pin and pin.exact else None,
        (),
        declarations=[Declaration(usage, use.settings)],
        client_calls=tuple(
            Call(arm_type, "", own=not number) for number, arm_type in enumerate(use.arm_types)
        ),
    )

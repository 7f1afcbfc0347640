"""Making the subject of a command or a package."""

from collections.abc import Iterator

from tracker.analysis.clients.az_reference import as_in_reference
from tracker.analysis.clients.commands import map_command
from tracker.analysis.clients.mapped_usage import MappedUsage
from tracker.analysis.clients.packages import map_package
from tracker.analysis.clients.pinned import exact_release, single_pins
from tracker.analysis.pins import Pins
from tracker.analysis.subject import Declaration, ResolvedPin, Subject
from tracker.catalog.view import CatalogView
from tracker.model.client_releases import client_order
from tracker.model.cmdlets import AZURE_RM
from tracker.model.resources import Call
from tracker.model.tools import COMMAND_TOOLS
from tracker.model.usage import Usage
from tracker.readers.scripts.az_modules import module_of


def client_steps(usage: Usage, pins: Pins, view: CatalogView) -> Iterator[Subject]:
    mapped = map_usage(usage, view)
    usage, calls = mapped.usage, calls_of(mapped)
    package, pin = _override(usage, pins) or (usage.package, _in_files(usage))
    yield Subject(
        usage.root,
        usage.tool,
        usage.resource,
        package,
        pin,
        (),
        declarations=[Declaration(usage, mapped.settings)],
        client_calls=calls,
    )


def map_usage(usage: Usage, view: CatalogView) -> MappedUsage:
    if usage.tool == "az":
        usage = as_in_reference(usage, view)
    return (map_command if usage.tool in COMMAND_TOOLS else map_package)(usage, view)


def calls_of(mapped: MappedUsage) -> tuple[Call, ...]:
    return tuple(Call(each, "", own=not number) for number, each in enumerate(mapped.arm_types))


def _in_files(usage: Usage) -> ResolvedPin | None:
    """A range has no release. Of several pins that may apply, the lowest is assumed."""
    releases = filter(None, map(exact_release, single_pins(usage.pin)))
    lowest = min(releases, key=client_order, default=None)
    return ResolvedPin(lowest, assumed=bool(usage.pin.among)) if usage.pin and lowest else None


def _override(usage: Usage, pins: Pins) -> tuple[str, ResolvedPin] | None:
    """Return the package and the release that `--pin`, the config or a task's target gives."""
    for package in packages_of(usage):
        if release := pins.given_for_client(usage.root, usage.tool, package):
            return package, ResolvedPin(release)
    return None


def packages_of(usage: Usage) -> list[str]:
    """A cmdlet is in its module, and in Az."""
    if usage.tool != "az-powershell" or usage.package == AZURE_RM:
        return [usage.package]
    return list(dict.fromkeys([usage.package or module_of(usage.resource) or "", ""]))

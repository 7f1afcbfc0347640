"""Tying a command of the az CLI or Az PowerShell to its ARM type, and its options to properties."""

import re

from msgspec.structs import replace

from tracker.analysis.clients.generic_commands import is_generic, names_version, type_named_by
from tracker.analysis.clients.mapped_usage import ANY_SERVICE, MappedUsage
from tracker.analysis.clients.options import GivenOptions
from tracker.analysis.mapped_settings import MappedSetting
from tracker.catalog.command_options import options_of
from tracker.catalog.command_types import OUTSIDE_ARM, has_both_planes, target_of
from tracker.catalog.view import CatalogView
from tracker.model.usage import Usage

_READS = re.compile(
    r"az .* (?:browse|check|exists|export|get|list|show|wait)(?:-\S+)?"
    r"|(?:export|find|get|search|test|wait)-az.*"
)
_DELETES = re.compile(r"az .* (?:delete|purge)(?:-\S+)?|remove-az.*")


def map_command(usage: Usage, view: CatalogView) -> MappedUsage:
    target = target_of(usage.tool, usage.resource)
    unmapped = tuple(MappedSetting(each, each.path) for each in usage.settings)
    if target is None or (not usage.complete and has_both_planes(usage.resource)):
        return MappedUsage(usage, (ANY_SERVICE,), unmapped)
    name = usage.resource.lower()
    deletes = bool(_DELETES.fullmatch(name))
    usage = replace(usage, reference=deletes or bool(_READS.fullmatch(name)), deletes=deletes)
    given = GivenOptions(usage, view)
    generic = is_generic(name)
    # A call at a version that the script names is a `rest` usage already.
    if target in OUTSIDE_ARM or (generic and names_version(given)):
        return MappedUsage(usage, (), unmapped)
    own_type = (type_named_by(given, view) if generic else given.other_type()) or target
    settings = given.mapped(own_type)
    others = [sets.arm_type for each in settings for sets in each.properties]
    others += options_of(usage.tool, name).also_calls
    return MappedUsage(usage, tuple(dict.fromkeys((own_type, *others))), settings)

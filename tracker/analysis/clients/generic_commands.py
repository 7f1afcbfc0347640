"""`az resource` and `*-AzResource`, which call whatever type their options name."""

import re

from tracker.analysis.clients.options import GivenOptions
from tracker.catalog.view import CatalogView
from tracker.model.cmdlets import az_name
from tracker.model.resource_ids import type_in_id

# `az resource list` and `az resource move` call only Microsoft.Resources.
_GENERIC = re.compile(
    r"az resource (?:create|delete|invoke-action|patch|show|tag|update|wait)"
    r"|\w+-azresource(?:action)?"
)


def is_generic(command: str) -> bool:
    return bool(_GENERIC.fullmatch(az_name(command)))


def names_version(given: GivenOptions) -> bool:
    return bool(given.named("--api-version", "-ApiVersion"))


def type_named_by(given: GivenOptions, view: CatalogView) -> str | None:
    """Return the one type that the options name, if the catalog has it."""
    ids = given.named("--ids", "--id", "-ResourceId", "-Id")
    names = [type_in_id(str(value)) for each in ids for value in each.values]
    names += (reference.resource for each in ids for reference in each.refers_to)
    # With these the type is `--namespace Microsoft.Sql --parent servers/one --resource-type databases`.
    outer = given.texts("--namespace")[:1]
    outer += (name for parent in given.texts("--parent")[:1] for name in parent.split("/")[::2])
    for name in given.texts("--resource-type", "-ResourceType"):
        names.append(name if "." in name else "/".join((*outer, name)))
    if given.named("-ExtensionResourceType"):
        names = [*given.texts("-ExtensionResourceType")]
    found = {versions.name for name in names if name and (versions := view.arm_type(name))}
    return found.pop() if len(found) == 1 else None

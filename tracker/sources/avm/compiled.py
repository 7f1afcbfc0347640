"""Reading the resources and parameters of an ARM template that Bicep compiled."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from tracker.readers.arm import expression_parser

Json = Mapping[str, Any]

DEPLOYMENTS = "microsoft.resources/deployments"

# Releases of a module, and the modules that they share, repeat most of their expressions.
parse = lru_cache(maxsize=50_000)(expression_parser.parse)


def resources_of(template: Json) -> list[Json]:
    """Return the template's ARM resources, without those of extensions such as Microsoft Graph."""
    listed = template["resources"]
    resources = listed.values() if isinstance(listed, dict) else listed
    return [
        one for one in resources if "apiVersion" in one and not one.keys() & {"extension", "import"}
    ]


def members_of(holder: Json) -> dict[str, Any]:
    """Return an object's members. A `copy` loop becomes a list of the one item that it repeats."""
    members = dict(holder)
    if isinstance(members.get("copy"), list):
        members |= {copy["name"]: [copy["input"]] for copy in members.pop("copy")}
    return members


def parameters_of(template: Json) -> dict[str, Json]:
    """Return each parameter's declaration, merged with the type definition that it refers to."""
    parameters: dict[str, Json] = {}
    for name, declared in template.get("parameters", {}).items():
        named = template.get("definitions", {}).get(declared.get("$ref", "").rpartition("/")[2], {})
        parameters[name] = {**named, **declared}
    return parameters


def is_required(parameter: Json) -> bool:
    return "defaultValue" not in parameter and not parameter.get("nullable")

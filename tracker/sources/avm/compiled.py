"""The parts of a template that Bicep compiled."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from tracker.readers.arm import expression_parser

Json = Mapping[str, Any]

# Releases of a module, and the modules that they share, repeat most of their expressions.
parse = lru_cache(maxsize=50_000)(expression_parser.parse)


def resources_of(template: Json) -> list[Json]:
    """Those that are ARM's: not Microsoft Graph's, say."""
    listed = template["resources"]
    resources = listed.values() if isinstance(listed, dict) else listed
    return [
        one for one in resources if "apiVersion" in one and not one.keys() & {"extension", "import"}
    ]


def members_of(holder: Json) -> dict[str, Any]:
    """An object's members, where one that `copy` makes is shown by the item that it repeats."""
    members = dict(holder)
    if isinstance(members.get("copy"), list):
        members |= {copy["name"]: [copy["input"]] for copy in members.pop("copy")}
    return members


def parameters_of(template: Json) -> dict[str, Json]:
    """Each parameter's declaration, with that of the type that it names."""
    parameters: dict[str, Json] = {}
    for name, declared in template.get("parameters", {}).items():
        named = template.get("definitions", {}).get(declared.get("$ref", "").rpartition("/")[2], {})
        parameters[name] = {**named, **declared}
    return parameters


def is_required(parameter: Json) -> bool:
    return "defaultValue" not in parameter and not parameter.get("nullable")

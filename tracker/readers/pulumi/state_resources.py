"""The resources in a stack's state."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from tracker.model.arm import API_VERSION
from tracker.model.releases import Pin
from tracker.readers import jsonc
from tracker.readers.jsonc import Json, JsonObject, get
from tracker.readers.packages.ranges import exactly
from tracker.readers.pulumi.declarations import Declaration
from tracker.readers.pulumi.operations import (
    list_of,
    object_of,
)
from tracker.readers.pulumi.sdk import NATIVE, token_name
from tracker.readers.source import Source
from tracker.readers.values import UNKNOWN, Field, Value

_SIGNATURE = "4dabf18193072939515e22adb298388d"
"""The key that marks a secret, an asset or a reference to a resource."""
_DEFAULT_PROVIDER = re.compile(r"::default_(\d+)_(\d+)_(\d+)(?:_|::|$)")


def declarations(source: Source) -> Iterator[Declaration]:
    document = jsonc.parse(source).value
    listed = get(document, "deployment", "resources") or get(
        document, "checkpoint", "latest", "resources"
    )
    resources = [r for r in listed if isinstance(r, JsonObject)] if isinstance(listed, list) else []
    versions = {str(r.get("urn")): get(r, "inputs", "version") for r in resources}
    for resource in resources:
        name = token_name(str(resource.get("type")))
        member = name.resource() if name else None
        if not member or resource.get("delete") is True:
            continue
        recorded = str(get(resource, "outputs", "azureApiVersion"))
        if member.tool == NATIVE and not member.api_version and API_VERSION.fullmatch(recorded):
            member = replace(member, api_version=recorded.lower())
        provider = str(resource.get("provider"))
        inputs = resource.get("inputs")
        yield Declaration(
            replace(member, reference=resource.get("external") is True),
            jsonc.member_place(source, resource, "type"),
            str(resource.get("urn", "")).rpartition("::")[2],
            _value(inputs, source) if isinstance(inputs, JsonObject) else UNKNOWN,
            pin=_pin(provider, versions.get(provider.rpartition("::")[0])),
        )


def _pin(provider: str, version: Json) -> Pin | None:
    if isinstance(version, str):
        return exactly(version)
    default = _DEFAULT_PROVIDER.search(provider)
    return exactly(".".join(default.groups())) if default else None


def _value(value: Json, source: Source) -> Value:
    if isinstance(value, list):
        return list_of(_value(item, source) for item in value)
    if not isinstance(value, JsonObject):
        return value
    if _SIGNATURE in value:
        return UNKNOWN
    defaults = value.get("__defaults")
    return object_of(
        Field(
            key,
            _value(item, source),
            jsonc.member_place(source, value, key),
            defaulted=isinstance(defaults, list) and key in defaults,
        )
        for key, item in value.items()
        if not key.startswith("__")
    )

"""What azapi's arguments say about the ARM call."""

import re
from collections.abc import Iterator

from tracker.readers.terraform.arguments import Settings
from tracker.readers.terraform.hcl.decoding import decode_json
from tracker.readers.terraform.hcl.operations import Fields, Fragment, Val, outcomes
from tracker.readers.terraform.hcl.syntax import Place
from tracker.readers.terraform.sources import Missing

BODIES = ("body", "sensitive_body")
IDENTITY = "identity"
"""A block that the provider sends as the property of the same name."""
ID_BUILDER = "azapi_resource_id"
"""Names a version, but only builds an ID from it."""
_WITH_PROPERTIES = ("azapi_resource", "azapi_update_resource")
_WITH_TYPE = (*_WITH_PROPERTIES, "azapi_resource_action", "azapi_resource_list", ID_BUILDER)
_ARM_TYPE = re.compile(r"[A-Za-z0-9]+(?:\.[A-Za-z0-9]+)+(?:/[\w.-]+)+", re.ASCII)
_API_VERSION = re.compile(r"\d{4}-\d\d-\d\d(?:[-.][a-z0-9.-]+)?|v?\d+\.\d+(?:-[a-z]+)?", re.ASCII)


def calls_arm(kind: str) -> bool:
    """Not so for `azapi_data_plane_resource` and `azapi_client_config`."""
    return kind in _WITH_TYPE


def has_properties(resource: str) -> bool:
    """The body of an action holds its parameters, not the resource's properties."""
    return resource in _WITH_PROPERTIES


def targets(type_argument: Val) -> Iterator[tuple[str, str] | Missing]:
    """Each ARM type and API version that `type` may name."""
    for option in outcomes(type_argument):
        text = option.text if isinstance(option, Fragment) else option
        arm_type, _, version = text.partition("@") if isinstance(text, str) else ("", "", "")
        arm_type, version = arm_type.strip(), version.strip().lower()
        if not _ARM_TYPE.fullmatch(arm_type):
            yield Missing("resource type could not be worked out")
        elif not _API_VERSION.fullmatch(version):
            yield Missing("API version could not be worked out", arm_type)
        else:
            yield arm_type, version


def add_body(settings: Settings, body: Val, place: Place, text_start: Place | None = None) -> None:
    """A body is an object in azapi 2.x, and JSON text in 1.x."""
    for option in outcomes(body):
        if option is None:
            continue
        decoded = option if isinstance(option, Fields) else decode_json(option, text_start)
        for fields in outcomes(decoded):
            if isinstance(fields, Fields):
                settings.add_members(fields, place, maps=True)
            else:
                settings.complete = False

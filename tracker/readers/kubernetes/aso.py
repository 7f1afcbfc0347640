"""Azure Service Operator objects, whose `apiVersion` spells out the ARM version."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache

from msgspec.structs import replace

from tracker.model.usage import Setting, Unresolved, Usage
from tracker.readers.kubernetes.manifests import Manifest
from tracker.readers.kubernetes.placeholders import MASK
from tracker.readers.kubernetes.settings import settings_of
from tracker.support.paths import DATA

_API_VERSION = re.compile(
    r"([a-z0-9.]+)\.azure\.com/v(?:1alpha1api|1beta|1api)?(\d{4})(\d\d)(\d\d)([a-z]*?)(?:storage)?"
)
_OPERATOR_FIELDS = ("azureName", "operatorSpec", "owner")
_REFERENCE = re.compile(r"(.*)[rR]eference\.(?:armId|group)")


def read_aso(manifest: Manifest, root: str) -> Usage | Unresolved | None:
    """None for an object of some other operator."""
    api_version, kind, location = manifest.api_version, manifest.kind, manifest.location
    match = _API_VERSION.fullmatch(api_version)
    if match and MASK not in kind:
        group, *version = match.groups()
        return Usage(
            "aso",
            f"{group}.azure.com/{kind}",
            root,
            location,
            arm_type=_arm_types().get(group, {}).get(kind),
            api_version="-".join(filter(None, version)),
            settings=tuple(_properties(manifest)),
            naming="flattened",
            complete=manifest.complete,
            version_origin=manifest.version_origin("".join(version)),
            owned=manifest.places.source.owned,
        )
    if api_version.startswith("azure.microsoft.com/"):
        return Unresolved(location, "Azure Service Operator v1 does not name its API versions")
    looks_like_aso = ".azure.com/" in api_version or manifest.fields.get("spec", "azureName")
    if match or (MASK in api_version and looks_like_aso):
        return Unresolved(location, "the object's kind or apiVersion is not written out")
    return None


def _properties(manifest: Manifest) -> Iterator[Setting]:
    settings = settings_of(manifest, inside_spec=True)
    # The operator turns `subnetReference: {armId: …}` into ARM's `subnetId`.
    references = {
        setting.path.rpartition(".")[0]: f"{match[1]}Id"
        for setting in settings
        if (match := _REFERENCE.fullmatch(setting.path))
    }
    for setting in settings:
        if setting.path in references:
            yield replace(setting, path=references[setting.path])
        elif not (
            setting.path.partition(".")[0] in _OPERATOR_FIELDS
            or setting.path.rpartition(".")[0] in references
        ):
            yield setting


@cache
def _arm_types() -> dict[str, dict[str, str]]:
    return tomllib.loads((DATA / "aso_kinds.toml").read_text("utf-8"))

"""Azure Service Operator objects, whose `apiVersion` spells out the ARM version."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from msgspec.structs import replace

from tracker.model.usage import Setting, Unresolved, Usage
from tracker.readers.kubernetes.manifests import NOT_WRITTEN_OUT, Manifest
from tracker.readers.kubernetes.placeholders import MASK
from tracker.readers.kubernetes.settings import settings_of
from tracker.readers.literals import origin_of
from tracker.readers.values import Object
from tracker.support.bundled import bundled_table

_API_VERSION = re.compile(
    r"([a-z0-9.]+)\.azure\.com/v(?:1alpha1api|1beta|1api)?(\d{4})(\d\d)(\d\d)([a-z]*?)(?:storage)?"
)
_OTHER_OPERATORS_VERSION = re.compile(r"v\d{1,2}(?:(?:alpha|beta)\d+)?")
_RECONCILE_POLICY = "serviceoperator.azure.com/reconcile-policy"
_OPERATOR_FIELDS = ("azureName", "operatorSpec", "owner")
_REFERENCE = re.compile(r"(.*)[rR]eference\.(?:armId|group)")


def is_aso(manifest: Manifest) -> bool:
    """Where the group is not written out, it goes by the fields that the operator adds."""
    group, _, version = manifest.api_version.partition("/")
    if group == "azure.microsoft.com" or _API_VERSION.fullmatch(manifest.api_version):
        return True
    if group.endswith(".azure.com"):
        return not _OTHER_OPERATORS_VERSION.fullmatch(version)
    spec = manifest.get("spec")
    if MASK not in group or not isinstance(spec, Object):
        return False
    if not {"azureName", "operatorSpec"}.isdisjoint(spec.fields):
        return True
    is_placed = not {"location", "owner"}.isdisjoint(spec.fields)
    return is_placed and (MASK in manifest.kind or is_aso_kind(manifest.kind))


def is_aso_kind(kind: str) -> bool:
    return any(kind in kinds for kinds in _arm_types().values())


def read_aso(manifest: Manifest, root: str) -> Usage | Unresolved:
    """Raises BadFile past a limit."""
    api_version, kind, location = manifest.api_version, manifest.kind, manifest.location
    if api_version.startswith("azure.microsoft.com/"):
        return Unresolved(location, "Azure Service Operator v1 does not name its API versions")
    match = _API_VERSION.fullmatch(api_version)
    if not match or MASK in kind:
        return Unresolved(location, NOT_WRITTEN_OUT)
    group, *version = match.groups()
    settings = settings_of(manifest, inside_spec=True)
    return Usage(
        "aso",
        f"{group}.azure.com/{kind}",
        root,
        location,
        arm_type=_arm_types().get(group, {}).get(kind),
        api_version="-".join(filter(None, version)),
        settings=tuple(_properties(settings.finish(location))),
        naming="flattened",
        complete=settings.complete,
        # With this policy the operator reads the resource, and never writes it.
        reference=manifest.text("metadata", "annotations", _RECONCILE_POLICY) == "skip",
        version_origin=origin_of(api_version, "".join(version)),
        owned=manifest.owned,
    )


def _properties(settings: Sequence[Setting]) -> Iterator[Setting]:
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
    return bundled_table("aso_kinds.toml")

"""The ARM calls and the arguments of one release of an Azure Verified Module."""

import re
from collections import defaultdict
from collections.abc import Iterator

from tracker.model.arm import namespace_of
from tracker.model.base import as_text
from tracker.model.resources import Argument, Binding, Call, Outline, Shape
from tracker.sources.avm.compiled import Json, is_required, parameters_of, parse, resources_of
from tracker.sources.avm.flows import Flow, flows_into
from tracker.sources.avm.gates import Gate, gated_resources

_DEPLOYMENTS = "microsoft.resources/deployments"
# Every module can deploy these beside its own resources.
_COMMON_TYPES = (
    _DEPLOYMENTS,
    "microsoft.authorization/locks",
    "microsoft.authorization/roleassignments",
    "microsoft.authorization/roledefinitions",
    "microsoft.insights/diagnosticsettings",
)
_TYPE_IN_ID = re.compile(r"'(\w+(?:\.\w+)+(?:/\w+)+)'")


def shape_of(module: str, template: Json) -> Shape:
    resources = list(gated_resources(template))
    parameters = parameters_of(template)
    own = _own_type(module, template, [one for one, _ in resources])
    calls = tuple(_calls(resources, own, parameters))
    flows: dict[str, list[Flow]] = defaultdict(list)
    for resource in resources_of(template):
        if resource["type"] == own:
            for flow in flows_into(resource, template):
                flows[flow.parameter].append(flow)
    arguments = (_argument(name, one, own or "", flows[name]) for name, one in parameters.items())
    return Shape(calls, tuple(arguments), Outline(data_plane=not calls))


def _own_type(module: str, template: Json, resources: list[Json]) -> str | None:
    """Return the ARM type that a resource module deploys, or None for a pattern or utility module."""
    types: list[str] = [
        one["type"]
        for one in resources
        if not one.get("existing") and one["type"].lower() != _DEPLOYMENTS
    ]
    if not module.startswith("avm/res/") or not types:
        return None
    output = template.get("outputs", {}).get("resourceId", {}).get("value", "")
    named = [name for name in _TYPE_IN_ID.findall(output) if name in types]
    main = [name for name in types if name.lower() not in _COMMON_TYPES]
    return named[-1] if named else (main or types)[0]


def _calls(
    resources: list[tuple[Json, Gate]], own: str | None, parameters: dict[str, Json]
) -> Iterator[Call]:
    gates: dict[tuple[str, str], list[Gate]] = defaultdict(list)
    deployed = set()
    for resource, gate in resources:
        key = resource["type"], resource["apiVersion"].lower()
        gates[key].append(gate)
        if not resource.get("existing"):
            deployed.add(key)
    for (arm_type, version), found in sorted(gates.items()):
        is_own = arm_type == own and (arm_type, version) in deployed
        foreign = own is not None and namespace_of(arm_type) != namespace_of(own)
        side = not is_own and (foreign or arm_type.lower() in _COMMON_TYPES)
        if not all(found):
            yield Call(arm_type, version, side, is_own)
            continue
        paths = set[str]().union(*found)
        for path in sorted(paths):
            if parameters.get(path, {}).get("defaultValue") is True:
                # `unless` also holds where the switch is left on, so this must not warn.
                yield Call(arm_type, version, True, is_own, unless=path)
            elif not any(path.startswith(f"{other}.") for other in paths):
                yield Call(arm_type, version, side, is_own, when=path)


def _argument(name: str, declared: Json, own: str, flows: list[Flow]) -> Argument:
    default = declared.get("defaultValue")
    constant = isinstance(default, bool | int) or (
        isinstance(default, str) and default != "" and parse(default) == default
    )
    # A default that is sent only under some condition must not be taken to be in use.
    always_sent = all(flow.always for flow in flows)
    return Argument(
        name,
        required=is_required(declared),
        values=tuple(as_text(one) for one in declared.get("allowedValues", ()) if one is not None),
        default=as_text(declared["defaultValue"]) if constant and always_sent else None,
        bindings=tuple(Binding(own, path, "dataflow") for path in sorted({f.path for f in flows})),
    )

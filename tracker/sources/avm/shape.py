"""The ARM calls and the arguments of one release of an Azure Verified Module."""

import re
from collections import defaultdict
from collections.abc import Iterator

from tracker.model.arm import ancestors, namespace_of
from tracker.model.base import as_text
from tracker.model.resources import Argument, Binding, Call, Outline, Shape
from tracker.sources.avm.compiled import DEPLOYMENTS, Json, is_required, parameters_of, parse
from tracker.sources.avm.flows import Flow, flows_in
from tracker.sources.avm.gates import Gate, gated_resources

# Every module can deploy these beside its own resources.
_COMMON_TYPES = (
    DEPLOYMENTS,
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
    flows = _flows(template, own, calls)
    arguments = [_argument(name, one, flows.get(name, [])) for name, one in parameters.items()]
    arguments += (
        Argument(path, bindings=_bindings(found))
        for path, found in sorted(flows.items())
        if "." in path and not _follows_from_parent(path, flows)
    )
    return Shape(calls, tuple(arguments), Outline(data_plane=not calls))


def _flows(template: Json, own: str | None, calls: tuple[Call, ...]) -> dict[str, list[Flow]]:
    """Where each argument goes: into the main resource, or else into children of its service."""
    judged = {call.arm_type for call in calls if call.own or not call.side}
    flows: dict[str, list[Flow]] = defaultdict(list)
    for flow in flows_in(template, judged.__contains__) if own else ():
        flows[flow.argument].append(flow)
    return {
        argument: [flow for flow in found if flow.arm_type == own] or found
        for argument, found in flows.items()
    }


def _follows_from_parent(path: str, flows: dict[str, list[Flow]]) -> bool:
    """Whether a member goes just where an object that holds it takes it."""
    parent = max((one for one in ancestors(path) if one in flows), key=len, default=None)
    implied = (
        {(f.arm_type, f.path + path.removeprefix(parent)) for f in flows[parent]}
        if parent
        else None
    )
    return implied == {(flow.arm_type, flow.path) for flow in flows[path]}


def _bindings(flows: list[Flow]) -> tuple[Binding, ...]:
    places = sorted({(flow.arm_type, flow.path) for flow in flows})
    return tuple(Binding(arm_type, path, "dataflow") for arm_type, path in places)


def _own_type(module: str, template: Json, resources: list[Json]) -> str | None:
    """Return the ARM type that a resource module deploys, or None for a pattern or utility module."""
    types: list[str] = [
        one["type"]
        for one in resources
        if not one.get("existing") and one["type"].lower() != DEPLOYMENTS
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


def _argument(name: str, declared: Json, flows: list[Flow]) -> Argument:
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
        bindings=_bindings(flows),
    )

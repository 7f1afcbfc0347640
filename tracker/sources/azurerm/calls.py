"""Finding the ARM types in the URLs that a resource requests, and which type it manages."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import takewhile

from tracker.model.arm import namespace_of
from tracker.model.resources import Call
from tracker.sources.azurerm.known_types import KnownTypes
from tracker.sources.azurerm.names import likeness
from tracker.sources.azurerm.tracing import Request

_RESOURCES = "Microsoft.Resources"
_PLACEHOLDER = "{}"
_NAMESPACE_ACTION = re.compile(r"/providers/[\w.]+/(locations/[^/]+/)?\w+$")


def with_types(requests: Sequence[Request], types: KnownTypes) -> list[tuple[str, Request]]:
    paths = {
        request.path: request.path.partition("?")[0].strip("/").split("/") for request in requests
    }
    typed = [
        (_arm_type(_filled_in(paths[each.path], paths.values()), each.verb, types), each)
        for each in requests
    ]
    # A URL that is nothing but an id is of the type that the same client creates.
    created = {each.api_version: name for name, each in typed if each.verb == "PUT"}
    return [
        (created.get(each.api_version, name) if paths[each.path] == [_PLACEHOLDER] else name, each)
        for name, each in typed
    ]


def _filled_in(segments: list[str], others: Iterable[list[str]]) -> list[str]:
    """Return the most specific of the requested URLs that fits these segments.

    A DNS record's type, for one, is a constant on creation and is later read from the stored id.
    """
    fitting = (
        other
        for other in others
        if len(other) == len(segments)
        and all(
            mine in (theirs, _PLACEHOLDER) for mine, theirs in zip(segments, other, strict=True)
        )
    )
    return min(fitting, key=lambda other: other.count(_PLACEHOLDER))


def _arm_type(segments: list[str], verb: str, types: KnownTypes) -> str:
    """Return the ARM type that a request URL acts on.

    Unlike the resource ids that `type_in_id` reads, a URL can end in an action or a list, and can
    have placeholders where types belong.
    """
    starts = [
        position + 1
        for position, segment in enumerate(segments[:-2])
        if segment.lower() == "providers" and "." in segments[position + 1]
    ]
    if not starts:
        return _built_in_type([segment.lower() for segment in segments])
    namespace, *rest = segments[starts[-1] :]
    names = list(takewhile(lambda name: name != _PLACEHOLDER, rest[::2]))
    lineage = ["/".join([namespace, *names[:depth]]) for depth in range(len(names), 0, -1)]
    if len(lineage) > 1 and len(rest) == 2 * len(names) - 1:
        # A last segment with no name after it is an action, unless it lists a known type.
        lists = verb != "POST" and (types.name(lineage[0]) or names[0] == "locations")
        lineage = lineage if lists else lineage[1:]
    if not lineage:
        return f"{_RESOURCES}/resources"
    # An action's URL may go on through segments that only look like a type and a name.
    candidates = lineage if verb == "POST" else lineage[:1]
    return next(filter(None, map(types.name, candidates)), lineage[0])


def _built_in_type(segments: list[str]) -> str:
    """Return the `Microsoft.Resources` type for a URL that names no namespace."""
    if segments[0] == "tenants":
        return f"{_RESOURCES}/tenants"
    if "providers" in segments[:3]:
        return f"{_RESOURCES}/providers"
    if segments[0] != "subscriptions" or "resources" in segments or "providers" in segments:
        return f"{_RESOURCES}/resources"
    return f"{_RESOURCES}/{'resourceGroups' if 'resourcegroups' in segments else 'subscriptions'}"


def summarise(
    resource: str, requests: Sequence[tuple[str, Request]], *, uses_data_plane: bool
) -> tuple[Call, ...]:
    """Return a resource's distinct calls. Each request is paired with its ARM type."""
    if not requests:
        return ()
    uses: dict[str, set[tuple[str, str]]] = defaultdict(set)
    for arm_type, request in requests:
        uses[arm_type].add((request.phase, request.verb))
    main = max(uses, key=lambda arm_type: _own_type_rank(resource, arm_type, uses[arm_type]))
    # A data-plane resource calls ARM only to look up its parent.
    manages_main = (
        not uses_data_plane or _lifecycle_score(uses[main]) > 1 or _named_after(resource, main)
    )
    return tuple(
        Call(
            arm_type,
            version,
            side=namespace_of(arm_type) != namespace_of(main),
            own=manages_main and arm_type == main,
        )
        for arm_type, version in sorted(_without_namespace_actions(requests, main))
    )


def _without_namespace_actions(
    requests: Sequence[tuple[str, Request]], main: str
) -> set[tuple[str, str]]:
    """Return the types and API versions that are called.

    An action such as `checkNameAvailability` belongs to no type, so it is kept only if no other
    call to its namespace has that API version.
    """
    pairs = {(arm_type, request.api_version) for arm_type, request in requests}
    actions = {
        (arm_type, request.api_version)
        for arm_type, request in requests
        if arm_type != main and _NAMESPACE_ACTION.search(request.path) and request.verb == "POST"
    }
    shown = {(namespace_of(arm_type), version) for arm_type, version in pairs - actions}
    return pairs - {pair for pair in actions if (namespace_of(pair[0]), pair[1]) in shown}


def _lifecycle_score(uses: set[tuple[str, str]]) -> int:
    """Return a score for how much of a type's create, read and delete the resource performs."""
    created = 3 if ("Create", "PUT") in uses else 2 if ("Create", "PATCH") in uses else 0
    deleted = 3 if ("Delete", "DELETE") in uses else 0
    return created + deleted + any(phase == "Read" for phase, _ in uses)


def _named_after(resource: str, arm_type: str) -> bool:
    return likeness(resource.rpartition("_")[2], arm_type.rpartition("/")[2]) > 0


def _own_type_rank(resource: str, arm_type: str, uses: set[tuple[str, str]]) -> tuple[float, ...]:
    """Return a sort key for how likely the resource is to manage this type. Ties go to the first used."""
    return (
        _lifecycle_score(uses),
        not arm_type.startswith(_RESOURCES) or _named_after(resource, arm_type),
        _named_after(resource, arm_type),
        likeness(resource, arm_type.partition(".")[2]),
        ("Read", "GET") in uses,
    )

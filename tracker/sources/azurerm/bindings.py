"""Choosing which ARM property each argument sets, from the flows found in a resource's requests."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import takewhile

from msgspec.structs import replace

from tracker.model.base import as_text
from tracker.model.resources import Argument, Binding
from tracker.sources.azurerm.bodies import Flow
from tracker.sources.azurerm.known_types import KnownTypes
from tracker.sources.azurerm.names import likeness

_STRENGTH = {"dataflow": 0, "address": 0, "derived": 1, "branch": 1, "name": 2}
_MOST_BINDINGS = 4

_Place = tuple[str, str]
"""An ARM type and the path of one of its properties."""


class Binder:
    def __init__(
        self,
        arguments: Mapping[str, Argument],
        switches: Collection[str],
        own_type: str | None,
        types: KnownTypes,
    ) -> None:
        self._arguments = arguments
        self._switches = switches
        self._own_type = own_type
        self._types = types

    def bind(self, flows: Sequence[tuple[str, Flow]]) -> tuple[Argument, ...]:
        """Return the arguments with their bindings. Each flow is paired with its request's ARM type."""
        found: dict[str, dict[_Place, list[Flow]]] = defaultdict(lambda: defaultdict(list))
        # An argument that names the parent ends up in many ids, without being what sets them.
        parents = {f.argument for t, f in flows if not f.property and t == self._own_type}
        for arm_type, flow in flows:
            incidental = (flow.method == "derived" and flow.argument in parents) or (
                flow.method == "address" and arm_type != self._own_type
            )
            if flow.property and not incidental and (name := self._leaf_at(flow.argument)):
                found[name][arm_type, flow.property].append(flow)
        ranked = {name: self._ranked(name, places) for name, places in found.items()}
        taken = {(best.arm_type, best.property) for best, *_ in ranked.values()}
        bindings = {
            name: _bindings_to_keep(name, candidates, taken) for name, candidates in ranked.items()
        }
        bindings |= self._of_blocks(bindings)
        # An argument that is sent to Azure has an effect, whatever its deprecation message says.
        return tuple(
            replace(argument, bindings=bindings[name], needless=())
            if name in bindings
            else argument
            for name, argument in self._arguments.items()
        )

    def _leaf_at(self, path: str) -> str | None:
        """Return the non-block argument at a path. A key of a map argument resolves to the map."""
        argument = self._arguments.get(path) or self._arguments.get(path.rpartition(".")[0])
        return argument.name if argument and not argument.block else None

    def _ranked(self, name: str, places: Mapping[_Place, list[Flow]]) -> list[Binding]:
        candidates = [self._candidate(name, *place, flows) for place, flows in places.items()]
        return sorted(candidates, key=lambda binding: self._rank(name, binding))

    def _candidate(self, name: str, arm_type: str, path: str, flows: list[Flow]) -> Binding:
        method = min((flow.method for flow in flows), key=lambda m: (_STRENGTH[m], m != "dataflow"))
        spelt = self._types.property(arm_type, path)
        values = self._values(name, flows) if method == "branch" else {}
        binding = Binding(
            arm_type,
            spelt or path,
            method,
            values=tuple(sorted(pair for pair in values.items() if pair[0] != pair[1])),
        )
        weak_evidence = path == "properties" or (
            method == "branch" and not values and not _named_alike(name, binding)
        )
        if all(flow.guessed for flow in flows):
            listed = self._types.lists(arm_type, path)
            return replace(binding, method="name", doubtful=weak_evidence or not listed)
        return replace(binding, doubtful=weak_evidence or (spelt is None and bool(self._types)))

    def _values(self, name: str, flows: Sequence[Flow]) -> dict[str, str]:
        """Return the ARM value that is sent for each value of the argument, where the branches agree."""
        outcomes: dict[str, set[str]] = defaultdict(set)
        fallbacks = set()
        for flow in flows:
            test = flow.test
            if test is None or test.value is None or flow.value is None:
                continue
            if name in self._switches:
                outcomes[as_text(bool(test.value) == test.equal)].add(as_text(flow.value))
                if flow.otherwise is not None:
                    fallbacks.add(as_text(flow.otherwise))
            elif test.equal and test.value != "":
                outcomes[as_text(test.value)].add(as_text(flow.value))
        values = {given: min(sent) for given, sent in outcomes.items() if len(sent) == 1}
        if name in self._switches and len(values) > len(set(values.values())):
            return {}
        fallbacks -= set(values.values())
        if len(outcomes) == len(values) == len(fallbacks) == 1:
            values["false" if "true" in values else "true"] = fallbacks.pop()
        return values

    def _rank(self, name: str, binding: Binding) -> tuple[object, ...]:
        return (
            binding.doubtful,
            _STRENGTH[binding.method],
            binding.arm_type != self._own_type,
            -likeness(name.rpartition(".")[2], binding.property.rpartition(".")[2]),
            -likeness(name, binding.property),
            binding.property.count("."),
            binding.arm_type,
            binding.property,
        )

    def _of_blocks(
        self, leaves: Mapping[str, tuple[Binding, ...]]
    ) -> dict[str, tuple[Binding, ...]]:
        """Bind each block to the ARM object that holds all of the block's arguments and no others."""
        sure = {name: found[0] for name, found in leaves.items() if not found[0].doubtful}
        blocks: dict[str, tuple[Binding, ...]] = {}
        for block in (name for name, argument in self._arguments.items() if argument.block):
            inside = {name: b for name, b in sure.items() if name.startswith(f"{block}.")}
            arm_types = {binding.arm_type for binding in inside.values()}
            if len(arm_types) != 1:
                continue
            arm_type = arm_types.pop()
            holder = _common_parent([binding.property for binding in inside.values()])
            shared = any(
                binding.arm_type == arm_type and binding.property.startswith(f"{holder}.")
                for name, binding in sure.items()
                if name not in inside and not self._arguments[name].deprecated
            )
            holder = holder.removesuffix(".properties")
            if holder not in ("", "properties") and not shared:
                blocks[block] = (Binding(arm_type, holder, "children"),)
        return blocks


def _bindings_to_keep(
    name: str, ranked: Sequence[Binding], taken: Collection[_Place]
) -> tuple[Binding, ...]:
    """Return the best binding, then others that get the value unchanged and are no argument's best."""
    best, *rest = ranked
    if best.method == "branch" and rest and not _named_alike(name, best):
        # A bool that sets several constants, none named like it, maps to none of them for sure.
        return (replace(best, doubtful=True),)
    seen = {best.arm_type}
    others = []
    for other in rest:
        free = (other.arm_type, other.property) not in taken
        if other.method == "dataflow" and not other.doubtful and free:
            if other.arm_type not in seen or _named_alike(name, other):
                others.append(other)
            seen.add(other.arm_type)
    return (best, *others)[:_MOST_BINDINGS]


def _common_parent(paths: Sequence[str]) -> str:
    """Return the path of the innermost object that holds all of these properties."""
    levels = zip(*(path.split(".")[:-1] for path in paths), strict=False)
    return ".".join(names[0] for names in takewhile(lambda names: len(set(names)) == 1, levels))


def _named_alike(name: str, binding: Binding) -> bool:
    return likeness(name.rpartition(".")[2], ".".join(binding.property.split(".")[-2:])) > 0

"""The copies of a declaration that `count`, `for_each` or OpenTofu's `enabled` make."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from tracker.readers.terraform.hcl.evaluate import Scope
from tracker.readers.terraform.hcl.operations import (
    UNKNOWN,
    Fields,
    Items,
    Val,
    as_number,
    either,
    entries,
    is_firm,
    outcomes,
    truth,
)
from tracker.readers.terraform.hcl.syntax import Block

_MOST_COUNTED = 64
"""A higher count is read as one copy whose index is unknown."""


class Repetition(NamedTuple):
    scopes: Sequence[Scope]
    """One for each copy that may exist."""
    shape: Literal["single", "list", "map"]
    firm: bool = True
    keys: Sequence[Val] = ()

    def gather(self, copies: Sequence[Val]) -> Val:
        """What a reference to the whole declaration is, given the value of each copy."""
        if self.shape == "list":
            return Items(copies, loose=not self.firm)
        if self.shape == "single":
            return either(copies if copies and self.firm else [*copies, None])
        named: dict[str, Val] = {}
        others = []
        for key, copy in zip(self.keys, copies, strict=True):
            if isinstance(key, str):
                named[key] = either([named[key], copy]) if key in named else copy
            else:
                others.append(copy)
        return Fields(named, others=others, loose=not self.firm)


def repetition(block: Block, scope: Scope) -> Repetition:
    if "for_each" in block.attributes:
        collection = scope.value(block.attributes["for_each"])
        pairs = list(entries(collection))
        scopes = iterations(pairs, "each", scope)
        return Repetition(scopes, "map", is_firm(collection), [key for key, _ in pairs])
    if "count" in block.attributes:
        counts = [as_number(option) for option in outcomes(scope.value(block.attributes["count"]))]
        known = [count for count in counts if isinstance(count, int) and count <= _MOST_COUNTED]
        indexes: Sequence[Val] = range(max(known)) if known == counts else [UNKNOWN]
        scope.limits.loop(len(indexes[1:]))
        scopes = [scope.bind({"count": Fields({"index": index})}) for index in indexes]
        return Repetition(scopes, "list", len(known) == len(counts) == 1)
    for lifecycle in block.children("lifecycle"):
        enabled = truth(scope.value(lifecycle.attributes.get("enabled"), True))
        return Repetition([] if enabled is False else [scope], "single", enabled is not None)
    return Repetition([scope], "single")


def iterations(pairs: Sequence[tuple[Val, Val]], name: str, scope: Scope) -> list[Scope]:
    scope.limits.loop(len(pairs[1:]))
    return [scope.bind({name: Fields({"key": key, "value": value})}) for key, value in pairs]

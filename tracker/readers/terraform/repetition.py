"""The copies of a declaration that `count`, `for_each` or OpenTofu's `enabled` make."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from tracker.readers.literals import plain
from tracker.readers.terraform.hcl.evaluate import Scope
from tracker.readers.terraform.hcl.operations import (
    as_number,
    either,
    entries,
    is_exact,
    object_of,
    outcomes,
    truth,
)
from tracker.readers.terraform.hcl.syntax import Block
from tracker.readers.values import UNKNOWN, Array, Value

_MOST_COUNTED = 64
"""A higher count is read as one copy whose index is unknown."""


class Repetition(NamedTuple):
    scopes: Sequence[Scope]
    """One for each copy that may exist."""
    shape: Literal["single", "list", "map"]
    exact: bool = True
    keys: Sequence[Value] = ()

    def gather(self, copies: Sequence[Value]) -> Value:
        """What a reference to the whole declaration is, given the value of each copy."""
        if self.shape == "list":
            return Array(copies, self.exact)
        if self.shape == "single":
            return either(copies if copies and self.exact else [*copies, None])
        named: dict[str, Value] = {}
        others = []
        for key, copy in zip(self.keys, copies, strict=True):
            if isinstance(key, str):
                named[plain(key)] = either([named[key], copy]) if key in named else copy
            else:
                others.append(copy)
        return object_of(named, others=others, exact=self.exact)


def repetition(block: Block, scope: Scope) -> Repetition:
    if "for_each" in block.attributes:
        collection = scope.value(block.attributes["for_each"])
        pairs = list(entries(collection))
        scopes = iterations(pairs, "each", scope)
        return Repetition(scopes, "map", is_exact(collection), [key for key, _ in pairs])
    if "count" in block.attributes:
        counts = [as_number(option) for option in outcomes(scope.value(block.attributes["count"]))]
        known = [count for count in counts if isinstance(count, int) and count <= _MOST_COUNTED]
        indexes: Sequence[Value] = range(max(known)) if known == counts else [UNKNOWN]
        scope.limits.loop(len(indexes[1:]))
        scopes = [scope.bind({"count": object_of({"index": index})}) for index in indexes]
        return Repetition(scopes, "list", len(known) == len(counts) == 1)
    for lifecycle in block.children("lifecycle"):
        enabled = truth(scope.value(lifecycle.attributes.get("enabled"), True))
        return Repetition([] if enabled is False else [scope], "single", enabled is not None)
    return Repetition([scope], "single")


def iterations(pairs: Sequence[tuple[Value, Value]], name: str, scope: Scope) -> list[Scope]:
    scope.limits.loop(len(pairs[1:]))
    return [scope.bind({name: object_of({"key": key, "value": value})}) for key, value in pairs]

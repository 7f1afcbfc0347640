"""Print how many of an azurerm release's arguments are mapped to an ARM property.

With --sample, also list that many mapped nested arguments, spread over services, to be checked
against the provider's source.
"""

import argparse
import random
import sys
from collections import Counter, defaultdict
from datetime import date
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from tracker.catalog.database import Database
from tracker.catalog.store import Store
from tracker.catalog.versions import TypeVersions
from tracker.model.arm import ArmType, PublishedVersion, namespace_of
from tracker.model.releases import Release, release_order
from tracker.model.resources import Argument, Binding, ResourceHistory

GOAL = 0.8


class Leaf(NamedTuple):
    history: ResourceHistory
    argument: Argument

    @property
    def binding(self) -> Binding | None:
        return next((each for each in self.argument.bindings if not each.doubtful), None)


def leaves(store: Store, release: str) -> list[Leaf]:
    """Of managed resources: a data source's arguments set nothing."""
    return [
        Leaf(history, argument)
        for history in store.all(ResourceHistory, "azurerm")
        if "." not in history.resource and (shape := history.at(release))
        for argument in shape.arguments
        if not argument.block
    ]


def preview_only(store: Store, bindings: list[Binding]) -> tuple[int, int]:
    """How many set a property that no stable version has, and how many of those types have one."""
    types = {
        known.name: TypeVersions(known, store.find(PublishedVersion, namespace_of(name)), date.max)
        for name in {binding.arm_type for binding in bindings}
        for known in store.find(ArmType, name)
    }
    found = [
        bool(versions.stable)
        for binding in bindings
        if (versions := types.get(binding.arm_type))
        and (having := versions.having(binding.property))
        and not having & versions.stable
    ]
    return len(found), sum(found)


def sample(found: list[Leaf], size: int, seed: int) -> list[Leaf]:
    """One nested argument from each service in turn."""
    nested = [leaf for leaf in found if leaf.binding and "." in leaf.argument.name]
    random.Random(seed).shuffle(nested)
    by_service = defaultdict(list)
    for leaf in nested:
        by_service[leaf.history.url.partition("/services/")[2].partition("/")[0]].append(leaf)
    return [leaf for turn in zip_longest(*by_service.values()) for leaf in turn if leaf][:size]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", type=Path)
    parser.add_argument("release", nargs="?", help="default: the newest")
    parser.add_argument("--sample", type=int, default=0)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with Database(options.database) as database:
        store = Store(database)
        releases = [release.version for release in store.all(Release, "azurerm")]
        release = options.release or max(releases, key=release_order, default="")
        if release not in releases:
            parser.error(f"the database has no azurerm release {release}")
        found = leaves(store, release)
        bindings = [leaf.binding for leaf in found if leaf.binding]
        previews, on_stable_types = preview_only(store, bindings)
    nested = [leaf for leaf in found if "." in leaf.argument.name]
    doubtful = sum(bool(leaf.argument.bindings) for leaf in found) - len(bindings)
    methods = Counter(binding.method for binding in bindings).most_common()
    share = len(bindings) / len(found)
    print(f"{release}: {len(bindings)} of {len(found)} leaf arguments are mapped ({share:.1%})")
    print(f"  nested: {sum(bool(leaf.binding) for leaf in nested)} of {len(nested)}")
    print(f"  by method: {', '.join(f'{method} {count}' for method, count in methods)}")
    print(f"  doubtful, and not counted: {doubtful}")
    print(f"  preview-only: {previews}, of which {on_stable_types} on types with a stable version")
    for leaf in sample(found, options.sample, options.seed):
        assert leaf.binding
        print(leaf.history.resource, leaf.argument.name, leaf.binding.property, sep="\t")
    return int(share < GOAL)


if __name__ == "__main__":
    sys.exit(main())

"""Merging the API versions of one resource type into one fact, ignoring letter case."""

from collections import defaultdict
from collections.abc import Callable
from functools import cache

from tracker.model.arm import ArmType, version_order
from tracker.sources.bicep_types.graph import STEP, Surface


class TypeBuilder:
    """A collector of one type's API versions, in which the newest version's spellings win.

    Until `build` sorts them, the bits of a version mask are in the order in which the versions were
    added.
    """

    def __init__(self) -> None:
        self._bits: dict[str, int] = {}
        self._origins: list[tuple[str, str, str]] = []
        self._paths: dict[str, int] = defaultdict(int)
        self._opaque: dict[str, int] = defaultdict(int)
        self._free_text: dict[str, int] = defaultdict(int)
        self._values: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))

    def add(self, name: str, version: str, surface: Surface, url: str) -> None:
        bit = self._bits.setdefault(version, 1 << len(self._bits))
        self._origins.append((version, name, url))
        for masks, paths in (
            (self._paths, surface.paths),
            (self._opaque, surface.opaque),
            (self._free_text, surface.free_text),
        ):
            for path in paths:
                masks[path] |= bit
        for path, values in surface.values.items():
            for value in values:
                self._values[path][value] |= bit

    def build(self) -> ArmType:
        versions = sorted(self._bits, key=version_order)
        bits = [self._bits[version] for version in versions]
        in_order = cache(lambda mask: sum(1 << n for n, bit in enumerate(bits) if mask & bit))
        dotted = _dotted(_merge_case(self._paths, in_order))
        free_text = _by_path(self._free_text, dotted, in_order)

        listed: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
        for path, values in self._values.items():
            for value, mask in values.items():
                listed[dotted[path.lower()]][value] |= mask

        origins = sorted(self._origins, key=lambda origin: (version_order(origin[0]), origin))
        names = [name for _, name, _ in reversed(origins)]
        return ArmType(
            # Some specs write the namespace in lower case, which nobody else does.
            name=next((name for name in names if name[0].isupper()), names[0]),
            versions=tuple(versions),
            url=origins[-1][2],
            properties=_by_path(self._paths, dotted, in_order),
            values={
                path: {
                    value: mask | free_text.get(path, 0)
                    for value, mask in _share_spacing(_merge_case(values, in_order)).items()
                }
                for path, values in sorted(listed.items())
            },
            opaque=_by_path(self._opaque, dotted, in_order),
        )


def _merge_case(masks: dict[str, int], in_order: Callable[[int], int]) -> dict[str, int]:
    spellings: dict[str, str] = {}
    merged: dict[str, int] = defaultdict(int)
    for mask, name in sorted((in_order(mask), name) for name, mask in masks.items()):
        spellings[name.lower()] = name
        merged[name.lower()] |= mask
    return {spellings[name]: mask for name, mask in sorted(merged.items())}


def _share_spacing(masks: dict[str, int]) -> dict[str, int]:
    """Give the same versions to values that differ only in a space after a comma.

    Code has `SystemAssigned, UserAssigned` both ways.
    """
    keys = {value: value.lower().replace(", ", ",") for value in masks}
    shared: dict[str, int] = defaultdict(int)
    for value, mask in masks.items():
        shared[keys[value]] |= mask
    return {value: shared[key] for value, key in keys.items()}


def _dotted(paths: dict[str, int]) -> dict[str, str]:
    """Map each lower-case path to a dotted spelling that agrees with its parent's.

    Parents must come first in `paths`.
    """
    dotted = {"": ""}
    for path in paths:
        parent, _, name = path.rpartition(STEP)
        dotted[path.lower()] = f"{dotted[parent.lower()]}.{name}" if parent else name
    return dotted


def _by_path(
    masks: dict[str, int], dotted: dict[str, str], in_order: Callable[[int], int]
) -> dict[str, int]:
    merged: dict[str, int] = defaultdict(int)
    for path, mask in masks.items():
        merged[dotted[path.lower()]] |= in_order(mask)
    return dict(sorted(merged.items()))

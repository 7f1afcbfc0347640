"""Looking up the catalog's ARM types, to check the types and properties found in the Go source."""

from collections.abc import Iterable

from tracker.model.arm import ArmType, ancestors


class KnownTypes:
    def __init__(self, types: Iterable[ArmType]) -> None:
        self._types = {known.name.lower(): known for known in types}
        self._paths: dict[str, dict[str, str]] = {}

    def __bool__(self) -> bool:
        return bool(self._types)

    def name(self, arm_type: str) -> str | None:
        """Return the type's name as the catalog spells it, or None if it is unknown."""
        known = self._types.get(arm_type.lower())
        return known.name if known else None

    def lists(self, arm_type: str, path: str) -> bool:
        known = self._types.get(arm_type.lower())
        return known is not None and path.lower() in self._spellings(known)

    def property(self, arm_type: str, path: str) -> str | None:
        """Return the path as the catalog spells it, or None if no version of the type can have it."""
        known = self._types.get(arm_type.lower())
        if known is None:
            return None
        paths = self._spellings(known)
        if path == "name" or path.lower() in paths:
            return paths.get(path.lower(), path)
        for ancestor in ancestors(path):
            if (spelt := paths.get(ancestor.lower())) in known.opaque:
                return f"{spelt}{path[len(ancestor) :]}"
        return None

    def _spellings(self, known: ArmType) -> dict[str, str]:
        if known.name not in self._paths:
            self._paths[known.name] = {path.lower(): path for path in known.properties}
        return self._paths[known.name]

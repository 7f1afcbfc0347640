"""Collecting what a declaration sets, as provider arguments or as ARM properties."""

import re
from collections.abc import Container

from tracker.model.usage import Location, Setting
from tracker.readers.terraform.hcl.evaluate import Scope
from tracker.readers.terraform.hcl.operations import (
    UNKNOWN,
    Either,
    Fields,
    Items,
    Unknown,
    Val,
    entries,
    outcomes,
)
from tracker.readers.terraform.hcl.syntax import Block, Place
from tracker.readers.terraform.module import written_name
from tracker.readers.terraform.repetition import iterations

META_ARGUMENTS = frozenset(
    (
        "count",
        "for_each",
        "provider",
        "depends_on",
        "lifecycle",
        "provisioner",
        "connection",
        "timeouts",
    )
)
_SCALARS = (str, int, float)
# Other keys are the team's own data, such as resource IDs, and may not be fit to show.
_NAME = re.compile(r"[A-Za-z_$@][\w$@-]*")


class Settings:
    def __init__(self, written: Container[str] | None = None) -> None:
        """Where the `written` paths are given, the provider filled in the others."""
        self.complete = True
        self._written = written
        self._found: dict[tuple[str, Place], dict[Val, None]] = {}
        """The constants and unknowns that each path is given at each place, in order."""

    def paths(self) -> frozenset[str]:
        return frozenset([path for path, _ in self._found])

    def absorb(self, other: "Settings") -> None:
        self.complete &= other.complete
        for key, values in other._found.items():
            self._found.setdefault(key, {}).update(values)

    def finish(self, address: str) -> tuple[Setting, ...]:
        settings = []
        for (path, place), found in self._found.items():
            values = tuple([value for value in found if isinstance(value, _SCALARS)])
            unknown = len(values) < len(found)
            defaulted = self._written is not None and path not in self._written
            settings.append(Setting(path, Location(*place, address), values, unknown, defaulted))
        return tuple(settings)

    def add_block(self, block: Block, scope: Scope, prefix: str = "") -> None:
        """The arguments and nested blocks of an azurerm resource."""
        for name, attribute in block.attributes.items():
            if prefix or name not in META_ARGUMENTS:
                value = scope.value(attribute)
                if value is UNKNOWN or isinstance(value, _SCALARS):  # Most are, so skip the calls.
                    self._found.setdefault((prefix + name, attribute.place), {})[value] = None
                    continue
                if isinstance(value, (Either, Items)):
                    scope.limits.walk(value)
                self.add(prefix + name, attribute.place, value, maps=False)
        for child in block.blocks:
            name = written_name(child)
            if prefix or name not in META_ARGUMENTS:
                for content, inner in expand(child, scope):
                    self._found.setdefault((prefix + name, child.place), {})
                    self.add_block(content, inner, f"{prefix}{name}.")

    def add(self, path: str, place: Place, value: Val, *, maps: bool) -> None:
        """Objects are entered if they are in a list, where they stand for blocks, or with `maps`."""
        for option in outcomes(value):
            if option is not None:
                self._add_option(path, place, option, maps=maps, enter=maps)

    def add_members(self, fields: Fields, place: Place, prefix: str = "", *, maps: bool) -> None:
        self.complete &= not fields.others
        for key, value in fields.members.items():
            if _NAME.fullmatch(key):
                at = fields.places.get(key, place)
                self.add(prefix + key, at, value, maps=maps and key != "tags")

    def _add_option(self, path: str, place: Place, value: Val, *, maps: bool, enter: bool) -> None:
        found = self._found.setdefault((path, place), {})
        if isinstance(value, Items):
            if not value.members:
                found[""] = None
            for item in value.members:
                for option in outcomes(item):
                    self._add_option(path, place, option, maps=maps, enter=True)
        elif isinstance(value, Fields):
            if enter:
                self.add_members(value, place, f"{path}.", maps=maps)
            if value.others:
                found[UNKNOWN] = None
        elif value is not None:
            found[UNKNOWN if isinstance(value, Unknown) else value] = None


def expand(block: Block, scope: Scope) -> list[tuple[Block, Scope]]:
    """A nested block, or the content of a dynamic one for each element that it may be given."""
    if block.kind != "dynamic":
        return [(block, scope)]
    pairs = list(entries(scope.value(block.attributes.get("for_each"), UNKNOWN)))
    scopes = iterations(pairs, block.literal("iterator") or written_name(block), scope)
    return [(content, inner) for content in block.children("content") for inner in scopes]

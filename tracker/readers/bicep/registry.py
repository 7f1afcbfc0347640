"""Telling Azure Verified Modules from other modules in registries."""

import os
import re
from contextlib import suppress
from pathlib import Path

from tracker.readers import jsonc
from tracker.readers.arm.operations import dig, from_json, member
from tracker.readers.base import BadFile
from tracker.readers.tree import Tree
from tracker.readers.values import Value

_PUBLIC = "mcr.microsoft.com/bicep"
_VERIFIED = re.compile(
    rf"br:{re.escape(_PUBLIC)}/(avm(?:/[\w-]+)+):(\d{{1,9}}(?:\.\d{{1,9}}){{2}})"
)
_ALIASED = re.compile(r"br/([^:]+):(.*)")
_REMOTE = re.compile(r"(?:br|ts)(?:/[^:/]+)?:", re.IGNORECASE)


def is_remote(target: str) -> bool:
    return _REMOTE.match(target) is not None


class Registries:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._aliases: dict[Path, Value] = {}

    def verified_module(self, target: str, caller: Path) -> tuple[str, str] | None:
        """The name (`avm/res/key-vault/vault`) and release of a verified module. None for any other."""
        if aliased := _ALIASED.fullmatch(target):
            alias = member(self._aliases_in(caller.parent), aliased[1])
            if alias is None and aliased[1] == "public":
                target = f"br:{_PUBLIC}/{aliased[2]}"
            else:
                parts = member(alias, "registry"), member(alias, "modulePath"), aliased[2]
                target = "br:" + "/".join(str(part).strip("/") for part in parts if part)
        found = _VERIFIED.fullmatch(target.lower())
        return (found[1], found[2]) if found else None

    def _aliases_in(self, folder: Path) -> Value:
        """The registry aliases in the nearest bicepconfig.json, which is the only one that Bicep reads."""
        if folder not in self._aliases:
            config = folder / "bicepconfig.json"
            aliases: Value = None
            if os.path.lexists(config):
                # With a broken one, its aliases are reported as remote modules.
                with suppress(BadFile):
                    json = from_json(jsonc.parse(self._tree.text(config)).value, None)
                    aliases = dig(json, "moduleAliases", "br")
            elif folder.parent != folder and self._tree.allows(folder.parent):
                aliases = self._aliases_in(folder.parent)
            self._aliases[folder] = aliases
        return self._aliases[folder]

"""What each command of the az CLI and of Az PowerShell calls."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

from tracker.model.cmdlets import cmdlet_keys
from tracker.support.bundled import bundled_table

OUTSIDE_ARM = ("data", "graph", "local", "request")
"""A data plane, Microsoft Graph, no service at all, and a request that is read as a `rest` usage."""


def target_of(tool: str, command: str) -> str | None:
    """Return an ARM type, a namespace or one of `OUTSIDE_ARM`, or None for an unknown command."""
    if tool == "az":
        words = command.split()[1:]
        keys = [" ".join(words[:length]) for length in range(len(words), 0, -1)]
    else:
        keys = cmdlet_keys(command)
    listed = targets(tool)
    return next((listed[key] for key in keys if key in listed), None)


def has_both_planes(group: str) -> bool:
    """Whether only some of an az group's commands call ARM, as in `az keyvault`."""
    prefix = f"{group.removeprefix('az ')} "
    below = [target for key, target in targets("az").items() if key.startswith(prefix)]
    return len({each in OUTSIDE_ARM for each in (target_of("az", group), *below)}) > 1


@cache
def targets(tool: str) -> dict[str, str]:
    """Return the target of each prefix, which is in lower case."""
    name = "az.toml" if tool == "az" else "cmdlets.toml"
    return _by_prefix(bundled_table(f"commands/{name}").values())


def _by_prefix(tables: Iterable[Mapping[str, Any]]) -> dict[str, str]:
    return {
        prefix.lower(): target
        for table in tables
        for target, prefixes in table.items()
        for prefix in prefixes
    }

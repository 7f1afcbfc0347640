"""The module of Az PowerShell that a cmdlet is in."""

from functools import cache

import rtoml

from tracker.model.cmdlets import cmdlet_keys
from tracker.support.paths import DATA


def module_of(cmdlet: str) -> str | None:
    """Return `Az.KeyVault` for `Get-AzKeyVaultSecret`, and None for a noun that no module has."""
    modules = _modules()
    return next((modules[key] for key in cmdlet_keys(cmdlet) if key in modules), None)


@cache
def _modules() -> dict[str, str]:
    tables = rtoml.loads((DATA / "commands" / "cmdlets.toml").read_text("utf-8"))
    return {
        key.lower(): module
        for module, targets in tables.items()
        for keys in targets.values()
        for key in keys
    }

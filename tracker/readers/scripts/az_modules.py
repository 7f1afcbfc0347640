"""The module of Az PowerShell that a cmdlet is in."""

from functools import cache

from tracker.model.cmdlets import cmdlet_keys
from tracker.support.bundled import bundled_table


def module_of(cmdlet: str) -> str | None:
    """Return `Az.KeyVault` for `Get-AzKeyVaultSecret`, and None for a noun that no module has."""
    modules = _modules()
    return next((modules[key] for key in cmdlet_keys(cmdlet) if key in modules), None)


@cache
def _modules() -> dict[str, str]:
    tables = bundled_table("commands/cmdlets.toml")
    return {
        key.lower(): module
        for module, targets in tables.items()
        for keys in targets.values()
        for key in keys
    }

"""The names of Az PowerShell's cmdlets."""

AZURE_RM = "AzureRM"
"""The modules that Az replaced. Their cmdlets became Az's by a change of prefix."""

_LONGEST_NOUN = 100


def az_name(command: str) -> str:
    """Return `get-azvm` for `Get-AzureRmVM`, and any other command just in lower case."""
    return command.lower().replace("-azurerm", "-az", 1)


def cmdlet_keys(cmdlet: str) -> list[str]:
    """Return what a table may list a cmdlet under, in lower case and best first.

    That is its whole name, and then each prefix of its noun without `Az`.
    """
    name = az_name(cmdlet)
    noun = name.partition("-az")[2][:_LONGEST_NOUN]
    return [name, *(noun[:length] for length in range(len(noun), 0, -1))]

"""The names of Az PowerShell's cmdlets."""

_LONGEST_NOUN = 100


def cmdlet_keys(cmdlet: str) -> list[str]:
    """Return what a table may list a cmdlet under, in lower case and best first.

    That is its whole name, and then each prefix of its noun without `Az`.
    """
    name = cmdlet.lower()
    noun = name.partition("-az")[2][:_LONGEST_NOUN]
    return [name, *(noun[:length] for length in range(len(noun), 0, -1))]

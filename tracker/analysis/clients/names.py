"""The names by which a person gives a client's release: a tool, a package or a module of Az."""

import re

from tracker.errors import UsageError
from tracker.model.tools import SDK_TOOLS, require_tool
from tracker.readers.sdks.names import canonical, tool_of

_MODULE = re.compile(r"(?i)az\.\w+")


def tool_of_package(name: str) -> str | None:
    if _MODULE.fullmatch(name):
        return "az-powershell"
    # `azure` was Python's bundle, but is more likely to be a slip for a tool.
    return None if name.lower() == "azure" else tool_of(name)


def pin_name(name: str) -> str:
    """Return the key for `--pin` and `--upgrade-to`, or raise a UsageError."""
    if tool_of_package(name):
        return canonical(name).lower()
    # The old Go SDK has one release for all its packages.
    if name.lower() in SDK_TOOLS and name.lower() != "azure-sdk-for-go":
        raise UsageError(
            f"each package of {name.lower()} has its own releases, so name the package, as in "
            "azure-mgmt-keyvault=14.0.0"
        )
    return require_tool(name)

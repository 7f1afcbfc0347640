"""The tools whose code aztrack reads, and the advice that differs from one to another."""

from tracker.errors import UsageError, did_you_mean

COMMAND_TOOLS = ("az", "az-powershell")
SDK_TOOLS = tuple(f"azure-sdk-for-{name}" for name in ("go", "python", "net", "js", "java"))
CLIENT_TOOLS = (*COMMAND_TOOLS, *SDK_TOOLS)
"""The catalog does not hold their releases. A notice can name the first that is safe."""
CALLING_TOOLS = ("rest", *CLIENT_TOOLS)
"""Those of scripts and programs, which make calls and declare nothing."""
TOOLS = (
    "azurerm",
    "azapi",
    "bicep",
    "arm",
    "avm",
    "pulumi-azure-native",
    "pulumi-azure",
    "capz",
    "aso",
    *CALLING_TOOLS,
)

# What a user of each tool can turn to in order to choose the API version themselves.
EXPLICIT_VERSION_ALTERNATIVES = {
    "azurerm": "azapi",
    "avm": "a Bicep resource of your own",
    "pulumi-azure-native": "an explicit version",
    "pulumi-azure": "pulumi-azure-native",
    "capz": "an ASO resource",
}

# These tools name an API version but offer only some, and the catalog does not know which.
VERSION_CAVEATS = {
    "aso": "If your ASO release has no CRD for it, take the nearest one that it has.",
    "pulumi-azure-native": "Before 3.0 an SDK has only some versions; later, use `pulumi package add`.",
    "azure-sdk-for-go": "The old packages get no new versions, so move to the service's arm* module.",
}


def require_tool(name: str) -> str:
    """Return a tool's name in lower case, or raise a UsageError if there is no such tool."""
    if name.lower() not in TOOLS:
        hint = did_you_mean(name, TOOLS) or f" The tools are {', '.join(TOOLS)}."
        raise UsageError(f"there is no tool {name!r}.{hint}")
    return name.lower()

"""Which of the provider's packages are read, and which of their functions are interpreted."""

import re
from functools import cache

ID_VALIDATOR = "validationFunctionForResourceID"
"""The helper that makes a validator from an empty id of the wanted type."""

_AZURE_LIBRARY = re.compile(r"azure-sdk|azure-helpers|/kermit/|/giovanni/")
_NEVER_READ = re.compile(
    r"go-azure-sdk/sdk(/|$)|^(website|examples|scripts|contributing)(/|$)"
    r"|internal/(tools|acceptance)(/|$)|/tests$"
)
_GENERATED = re.compile(
    r"^vendor/(?!.*azure-helpers)|/services/.*/(sdk|legacysdk)/|/(parse|commonids)$"
)
_PLUGIN_HELPERS = re.compile(
    r"internal/(sdk|locks|timeouts|common|tf/(pluginsdk|validation|suppress))$|helpers/(tf|suppress)$"
    r"|/(resourceids|recaser|response|pointer)$"
)
_SIMPLE_GENERATED = re.compile(r"Possible\w+|New\w+ID")
_CONVERSION = re.compile(
    r"/pointer\.\w+|(^|/)utils\.(String|Bool|Int\d*|Float\d*|Expand\w*Slice\w*)"
    r"|/(tags\.(Expand|FromTypedObject)|location\.Normalize\w*|azure\.NormalizeLocation)"
    r"|helpers\.Expand\w*Slice"
)


@cache
def is_read(package: str) -> bool:
    if _NEVER_READ.search(package):
        return False
    return not package.startswith("vendor/") or bool(_AZURE_LIBRARY.search(package))


@cache
def is_interpreted(package: str, name: str) -> bool:
    """Return whether a function's body is run.

    For generated clients and the plugin SDK's helpers, only the signature is used.
    """
    if _PLUGIN_HELPERS.search(package) or name == ID_VALIDATOR:
        return False
    return not _GENERATED.search(package) or bool(_SIMPLE_GENERATED.fullmatch(name))


@cache
def is_conversion(package: str, name: str) -> bool:
    """Return whether a function only converts its one argument to another Go type."""
    found = _CONVERSION.search(whole := f"{package}.{name}")
    return found is not None and found.end() == len(whole)

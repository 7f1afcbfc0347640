"""The management packages that a program imports, for where no manifest lists them."""

import re
from collections.abc import Iterator, Sequence

from tracker.model.arm import within
from tracker.readers.sdks.names import service_of, tool_of
from tracker.readers.sdks.services import package_types, service_key
from tracker.readers.source import Place, Source
from tracker.support.text import blanked

_PYTHON_PROSE = r'(?s)"{3}.*?(?:"{3}|\Z)|' + r"'{3}.*?(?:'{3}|\Z)"
_COMMENTS = r"(?m)^[ \t]*(?://.*|/\*(?s:.*?)(?:\*/|\Z))"
_PYTHON = r"(?m)^[ \t]*(?:from|import)[ \t]+(?P<place>azure\.mgmt"
_DOTNET = r"(?m)^[ \t]*(?:global )?(?:using|open) (?:static |\w+ = )?"
_JAVA = r"(?m)^[ \t]*import (?:static )?(?P<place>com\."
# Each form of an import, with its package's name. One that names an API version is a call itself.
_IMPORTS = {
    "azure-sdk-for-python": (
        (rf"{_PYTHON}(?:\.| import )(?P<s>\w++))(?!(?:\.\w+)?\.v20\d\d)", r"azure-mgmt-\g<s>"),
    ),
    "azure-sdk-for-js": (
        (
            r"""\b(?:from|import|require)[ (]*["'](?P<place>(?:@azure/|@azure-rest/|azure-)arm-[\w-]+)""",
            r"\g<place>",
        ),
    ),
    "azure-sdk-for-net": (
        (
            rf"{_DOTNET}(?P<place>Azure\.ResourceManager\b(?:\.(?!Models|Resources\b)\w+)?)",
            r"\g<place>",
        ),
        (rf"{_DOTNET}(?P<place>Microsoft\.Azure\.Management\.\w+(?:\.Fluent)?)", r"\g<place>"),
    ),
    "azure-sdk-for-java": (
        (
            rf"{_JAVA}azure\.resourcemanager\.(?P<s>[a-z]\w*))",
            r"com.azure.resourcemanager:azure-resourcemanager-\g<s>",
        ),
        (
            rf"{_JAVA}azure\.resourcemanager\.AzureResourceManager)",
            "com.azure.resourcemanager:azure-resourcemanager",
        ),
        (
            rf"{_JAVA}microsoft\.azure\.management\.(?P<s>[a-z]\w*))",
            r"com.microsoft.azure:azure-mgmt-\g<s>",
        ),
        (rf"{_JAVA}microsoft\.azure\.management\.Azure)\b", "com.microsoft.azure:azure"),
    ),
}
PASS_ON_PACKAGES = ("azure-sdk-for-net", "azure-sdk-for-java")
"""A project of theirs gets the packages of the projects that it refers to."""
_IN_EVERY_PACKAGE = ("resources", "managementgroups", "notarm")


def imported(source: Source, tool: str) -> Iterator[tuple[str, Place]]:
    prose = _PYTHON_PROSE if tool == "azure-sdk-for-python" else _COMMENTS
    code = re.sub(prose, lambda match: blanked(match[0]), source.text)
    for pattern, template in _IMPORTS[tool]:
        for match in re.finditer(pattern, code):
            if tool_of(name := match.expand(template)) == tool:
                yield name, Place(source, *match.span("place"))


def comes_with(name: str, listed: Sequence[str]) -> bool:
    """Whether an import is accounted for by some packages. A module's name only suggests its package."""
    arm_types = package_types(name)
    is_shared = (
        tool_of(name) in PASS_ON_PACKAGES and service_key(service_of(name)) in _IN_EVERY_PACKAGE
    )
    if not arm_types or is_shared:
        return bool(listed)
    others = (each for package in listed for each in package_types(package) or ())
    return any(within(arm_types[0], other) or within(other, arm_types[0]) for other in others)

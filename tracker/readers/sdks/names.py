"""Telling a management package by its name, in any of the five languages."""

import re

GO_SDK = "github.com/Azure/azure-sdk-for-go/"
ALL_SERVICES = "*"

_JAVA_GROUP = r"com\.(?:azure\.resourcemanager|azure|microsoft\.azure(?:\.[\w.-]+)?)"
# The group is the service. A package without one holds them all.
_FAMILIES = {
    "azure-sdk-for-python": r"azure(?:-mgmt(?:-(?P<service>[a-z\d-]+))?)?",
    "azure-sdk-for-net": r"(?:azure\.resourcemanager(?=\.|$)|microsoft\.azure\.management(?=\.))"
    r"\.?(?P<service>[\w.]*)",
    "azure-sdk-for-js": r"(?:@azure/|@azure-rest/|azure-)arm-(?P<service>[\w-]+)",
    "azure-sdk-for-java": rf"{_JAVA_GROUP}:azure(?:-(?:resourcemanager|mgmt)(?:-(?P<service>[\w-]+))?)?",
    "azure-sdk-for-go": r"sdk/resourcemanager/(?P<service>[\w-]+(?:/[\w-]+)?/arm\w+)",
}
# They have the names of management packages, and call no service.
_SUPPORT = re.compile(r"core|(?:.*-)?nspkg|common|test|samples?|perf|parent|bom|template")


def canonical(name: str) -> str:
    """The name under which usages, notices and Microsoft's lists meet. Compare it in lower case."""
    if re.match(r"(?i)azure[-_.]mgmt", name):
        return re.sub(r"[-_.]+", "-", name).lower()
    if "sdk/resourcemanager/" in name:
        return re.sub(r"/v\d+$", "", name.removeprefix(GO_SDK))
    return name


def tool_of(name: str) -> str | None:
    """None for what is no management package, such as a data plane's."""
    return _parts(name)[0]


def service_of(name: str) -> str:
    """The part of a management package's name that says its service, or `ALL_SERVICES`."""
    return _parts(name)[1]


def _parts(name: str) -> tuple[str | None, str]:
    lowered = canonical(name).lower()
    for tool, pattern in _FAMILIES.items():
        if (match := re.fullmatch(pattern, lowered)) and not _SUPPORT.fullmatch(
            match["service"] or ""
        ):
            return tool, ALL_SERVICES if match["service"] is None else match["service"]
    return None, ""

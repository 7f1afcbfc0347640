"""Telling a management package by its name, in any of the five languages."""

import re
from typing import NamedTuple

GO_SDK = "github.com/Azure/azure-sdk-for-go/"


class _Family(NamedTuple):
    language: str
    pattern: str
    """For the whole name, in lower case. Its group is the service."""
    service: str = ""
    """The service or the bundle, where the name does not hold it."""


_OLD_JAVA_GROUP = r"com\.microsoft\.azure(?:\.[\w.-]+)?"
_FAMILIES = (
    _Family("python", r"azure-mgmt-([a-z\d-]+)"),
    _Family("python", r"azure|azure-mgmt", "azure-mgmt"),
    _Family("python", r"azure-servicemanagement-legacy", "notarm"),
    _Family("net", r"azure\.resourcemanager\.([\w.]+)"),
    _Family("net", r"azure\.resourcemanager", "resources"),
    _Family("net", r"microsoft\.azure\.management\.(?:profiles\.\w+\.)?([\w.]+?)(?:\.fluent)?"),
    _Family("net", r"microsoft\.(?:windowsazure|azurestack)\.management(?:\.[\w.]+)?", "notarm"),
    _Family("js", r"(?:@azure/|@azure-rest/|azure-)arm-([\w-]+?)(?:-profile-[\w-]+)?"),
    _Family("js", r"azure-asm-[\w-]+", "notarm"),
    _Family("java", r"com\.azure(?:\.resourcemanager)?:azure-resourcemanager-([\w-]+)"),
    _Family("java", r"com\.azure\.resourcemanager:azure-resourcemanager", "azure-resourcemanager"),
    _Family("java", rf"{_OLD_JAVA_GROUP}:azure-mgmt-([\w-]+)"),
    _Family("java", r"com\.microsoft\.azure:azure", "fluent"),
    _Family("java", r"com\.microsoft\.azure:azure-(?:svc-mgmt|management)(?:-\w+)?", "notarm"),
    _Family("go", r"sdk/resourcemanager/([\w-]+/arm\w+)"),
)
# They are named like management packages, and call no service.
_SUPPORT = re.compile(
    r"core|common|(?:.*-)?nspkg|parent|test|samples|perf|template|utility|sampleprojectpublish"
)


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
    """The part of a management package's name that says its service, or else its bundle."""
    return _parts(name)[1]


def _parts(name: str) -> tuple[str | None, str]:
    lowered = canonical(name).lower()
    for family in _FAMILIES if "azure" in lowered or lowered.startswith("sdk/") else ():
        if match := re.fullmatch(family.pattern, lowered):
            service = family.service or match[1]
            if not _SUPPORT.fullmatch(service):
                return f"azure-sdk-for-{family.language}", service
    return None, ""

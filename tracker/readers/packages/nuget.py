"""MSBuild's project files, and NuGet's lock file."""

from collections.abc import Iterator
from xml.etree import ElementTree

from tracker.readers.base import BadFile
from tracker.readers.jsonc import get
from tracker.readers.packages.listed import Listed, listed, load_json, members
from tracker.readers.packages.ranges import nuget_range


def nuget_lock(text: str) -> list[Listed]:
    frameworks = members(get(load_json(text), "dependencies"))
    entries = (entry for _, packages in frameworks for entry in members(packages))
    return listed((name.lower(), get(entry, "resolved")) for name, entry in entries)


def msbuild_elements(text: str) -> Iterator[tuple[str, ElementTree.Element]]:
    """Each element, with its tag outside any XML namespace."""
    try:
        root = ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        raise BadFile("it is not valid XML", error.position[0]) from None
    return ((element.tag.rpartition("}")[2], element) for element in root.iter())


def msbuild(text: str) -> list[Listed]:
    """A project file, or one of the `Directory.*.props` above it."""
    elements = list(msbuild_elements(text))
    properties = {f"$({tag})": (element.text or "").strip() for tag, element in elements}
    versions = (
        (
            item.get("Include", item.get("Update", "")).lower(),
            item.get("VersionOverride") or item.get("Version") or item.findtext("{*}Version"),
        )
        for tag, item in elements
        if tag in ("PackageReference", "PackageVersion")
    )
    return [
        Listed(name, properties[version], nuget_range, version[2:-1])
        if version in properties
        else Listed(name, version.strip(), nuget_range)
        for name, version in versions
        if version
    ]

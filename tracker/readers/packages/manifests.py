"""What lock files and manifests say about one package. All raise BadFile on a malformed file."""

import json
import re
import tomllib
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

from tracker.model.releases import Pin, release_order
from tracker.readers.base import BadFile
from tracker.readers.jsonc import get
from tracker.readers.packages.ranges import exactly, npm_range, nuget_range, python_specifier

_REQUIREMENT = re.compile(r"\s*([\w.-]+)\s*(?:\[[^\]]*\])?([^;#\\]*?)\s*(?:[;#\\].*|\s--.*)?")
_NPM_SECTIONS = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies")


def _json(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError as error:
        raise BadFile("it is not valid JSON", getattr(error, "lineno", 1)) from None


def _toml(text: str) -> Any:
    try:
        return tomllib.loads(text)
    except ValueError:
        raise BadFile("it is not valid TOML") from None


def _items(value: Any) -> list[tuple[str, Any]]:
    return list(value.items()) if isinstance(value, dict) else []


def _list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _newest_first(versions: list[Any]) -> list[Pin]:
    pins = (exactly(version.lstrip("=")) for version in versions if isinstance(version, str))
    return sorted(filter(None, pins), key=lambda pin: release_order(pin.exact or ""), reverse=True)


def _normal(python_name: Any) -> str:
    return re.sub(r"[-_.]+", "-", str(python_name)).lower()


def npm_lock(text: str, package: str) -> list[Pin]:
    """The hoisted copy, then those of workspaces. A dependency's own copy is not the program's."""
    lock = _json(text)
    hoisted = f"node_modules/{package}"
    copies = {
        path: get(entry, "version")
        for path, entry in _items(get(lock, "packages"))
        if path.endswith(hoisted) and path.count("node_modules/") == 1
    }
    first = copies.pop(hoisted, None) or get(lock, "dependencies", package, "version")
    return _newest_first([first]) + _newest_first(list(copies.values()))


def yarn_lock(text: str, package: str) -> list[Pin]:
    entry = rf'^"?{re.escape(package)}@.*:\n\s+version:? "?([^"\s]+)'
    return _newest_first(re.findall(entry, text, re.MULTILINE))


def pnpm_lock(text: str, package: str) -> list[Pin]:
    entry = rf"""^  ['"]?/?{re.escape(package)}[@/](\d[a-zA-Z\d.+-]*)"""
    return _newest_first(re.findall(entry, text, re.MULTILINE))


def package_json(text: str, package: str) -> list[Pin]:
    manifest = _json(text)
    constraints = (get(manifest, section, package) for section in _NPM_SECTIONS)
    return [pin for c in constraints if isinstance(c, str) and (pin := npm_range(c))]


def toml_lock(text: str, package: str) -> list[Pin]:
    """Poetry's, uv's and PDM's."""
    entries = _list(get(_toml(text), "package"))
    return _newest_first([get(e, "version") for e in entries if _normal(get(e, "name")) == package])


def pipfile_lock(text: str, package: str) -> list[Pin]:
    lock = _json(text)
    entries = _items(get(lock, "default")) + _items(get(lock, "develop"))
    return _newest_first([get(e, "version") for name, e in entries if _normal(name) == package])


def requirements(text: str, package: str) -> list[Pin]:
    lines = (_REQUIREMENT.fullmatch(line) for line in text.splitlines())
    pins = (python_specifier(line[2]) for line in lines if line and _normal(line[1]) == package)
    return list(filter(None, pins))


def python_project(text: str, package: str) -> list[Pin]:
    """pyproject.toml, in the standard form or Poetry's, and Pipfile."""
    project = _toml(text)
    listed = "\n".join(map(str, _list(get(project, "project", "dependencies"))))
    tables = _items(get(project, "tool", "poetry", "dependencies")) + _items(
        get(project, "packages")
    )
    constraints = (get(c, "version") or c for name, c in tables if _normal(name) == package)
    pins = (python_specifier(c) for c in constraints if isinstance(c, str))
    return requirements(listed, package) + list(filter(None, pins))


def nuget_lock(text: str, package: str) -> list[Pin]:
    frameworks = _items(get(_json(text), "dependencies"))
    entries = (entry for _, packages in frameworks for entry in _items(packages))
    return _newest_first([get(e, "resolved") for name, e in entries if name.lower() == package])


def msbuild_elements(text: str) -> Iterator[tuple[str, ElementTree.Element]]:
    """Each element, with its tag outside any XML namespace."""
    try:
        root = ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        raise BadFile("it is not valid XML", error.position[0]) from None
    return ((element.tag.rpartition("}")[2], element) for element in root.iter())


def msbuild(text: str, package: str) -> list[Pin]:
    """A project file, or one of the `Directory.*.props` above it."""
    elements = list(msbuild_elements(text))
    properties = {f"$({tag})": (element.text or "").strip() for tag, element in elements}
    versions = (
        item.get("VersionOverride") or item.get("Version") or item.findtext("{*}Version")
        for tag, item in elements
        if tag in ("PackageReference", "PackageVersion")
        and item.get("Include", item.get("Update", "")).lower() == package
    )
    return [pin for v in versions if v and (pin := nuget_range(properties.get(v, v)))]

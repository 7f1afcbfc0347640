"""What lock files and manifests say about one package. All raise BadFile on a malformed file."""

import json
import re
import tomllib
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple
from xml.etree import ElementTree

from tracker.model.releases import Pin, release_order
from tracker.readers.base import BadFile
from tracker.readers.jsonc import get
from tracker.readers.packages.ranges import exactly, npm_range, nuget_range, python_specifier

_REQUIREMENT = re.compile(r"\s*([\w.-]+)\s*(?:\[[^\]]*\])?([^;#\\]*?)\s*(?:[;#\\].*|\s--.*)?")
_NPM_SECTIONS = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies")


class Listed(NamedTuple):
    """A version or a constraint that a file gives for a package."""

    pin: Pin
    text: str
    """The version or constraint as it is written."""
    under: str | None = None
    """The MSBuild property that holds it, if it does not follow the package's name."""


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


def _parsed(texts: Iterable[Any], parse: Callable[[str], Pin | None]) -> list[Listed]:
    strings = (text.strip() for text in texts if isinstance(text, str))
    return [Listed(pin, text) for text in strings if (pin := parse(text))]


def _newest_first(versions: list[Any]) -> list[Listed]:
    found = _parsed(versions, lambda version: exactly(version.lstrip("=")))
    return sorted(found, key=lambda listed: release_order(listed.pin.exact or ""), reverse=True)


def _normal(python_name: Any) -> str:
    return re.sub(r"[-_.]+", "-", str(python_name)).lower()


def npm_lock(text: str, package: str) -> list[Listed]:
    """The top-level install first, then those of workspaces. A dependency's own copy does not count."""
    lock = _json(text)
    hoisted = f"node_modules/{package}"
    copies = {
        path: get(entry, "version")
        for path, entry in _items(get(lock, "packages"))
        if path.endswith(hoisted) and path.count("node_modules/") == 1
    }
    first = copies.pop(hoisted, None) or get(lock, "dependencies", package, "version")
    return _newest_first([first]) + _newest_first(list(copies.values()))


def yarn_lock(text: str, package: str) -> list[Listed]:
    entry = rf'^"?{re.escape(package)}@.*:\n\s+version:? "?([^"\s]+)'
    return _newest_first(re.findall(entry, text, re.MULTILINE))


def pnpm_lock(text: str, package: str) -> list[Listed]:
    entry = rf"""^  ['"]?/?{re.escape(package)}[@/](\d[a-zA-Z\d.+-]*)"""
    return _newest_first(re.findall(entry, text, re.MULTILINE))


def bun_lock(text: str, package: str) -> list[Listed]:
    name = re.escape(package)
    return _newest_first(re.findall(rf'"{name}": \["{name}@([^"]+)"', text))


def package_json(text: str, package: str) -> list[Listed]:
    manifest = _json(text)
    constraints = (get(manifest, section, package) for section in _NPM_SECTIONS)
    return _parsed(constraints, npm_range)


def toml_lock(text: str, package: str) -> list[Listed]:
    """Read the lock file of Poetry, uv or PDM."""
    entries = _list(get(_toml(text), "package"))
    return _newest_first([get(e, "version") for e in entries if _normal(get(e, "name")) == package])


def pipfile_lock(text: str, package: str) -> list[Listed]:
    lock = _json(text)
    entries = _items(get(lock, "default")) + _items(get(lock, "develop"))
    return _newest_first([get(e, "version") for name, e in entries if _normal(name) == package])


def requirements(text: str, package: str) -> list[Listed]:
    lines = (_REQUIREMENT.fullmatch(line) for line in text.splitlines())
    constraints = (line[2] for line in lines if line and _normal(line[1]) == package)
    return _parsed(constraints, python_specifier)


def quoted_requirements(text: str, package: str) -> list[Listed]:
    """The requirements that are string literals, as in setup.py."""
    strings = re.findall(r"""["']([\w.-]+ *(?:\[[^\]]*\])? *[=<>~!][^"'\n]*)""", text)
    return requirements("\n".join(strings), package)


def conda_environment(text: str, package: str) -> list[Listed]:
    """What its `pip` list asks for."""
    return requirements(re.sub(r"(?m)^\s*- *", "", text.partition("pip:")[2]), package)


def python_project(text: str, package: str) -> list[Listed]:
    """pyproject.toml, in the standard form or Poetry's, and Pipfile. The main dependencies come first."""
    project = _toml(text)
    poetry = get(project, "tool", "poetry")
    groups = _items(get(project, "project", "optional-dependencies"))
    groups += _items(get(project, "dependency-groups"))
    lists = [get(project, "project", "dependencies"), *(listed for _, listed in groups)]
    listed = "\n".join(str(line) for each in lists for line in _list(each))
    tables = [get(poetry, "dependencies"), get(project, "packages"), get(project, "dev-packages")]
    tables += [get(group, "dependencies") for _, group in _items(get(poetry, "group"))]
    entries = (entry for table in tables for entry in _items(table))
    constraints = (get(c, "version") or c for name, c in entries if _normal(name) == package)
    return requirements(listed, package) + _parsed(constraints, python_specifier)


def nuget_lock(text: str, package: str) -> list[Listed]:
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


def msbuild(text: str, package: str) -> list[Listed]:
    """A project file, or one of the `Directory.*.props` above it."""
    elements = list(msbuild_elements(text))
    properties = {f"$({tag})": (element.text or "").strip() for tag, element in elements}
    versions = (
        item.get("VersionOverride") or item.get("Version") or item.findtext("{*}Version")
        for tag, item in elements
        if tag in ("PackageReference", "PackageVersion")
        and item.get("Include", item.get("Update", "")).lower() == package
    )
    return [
        listed._replace(under=version[2:-1] if version in properties else None)
        for version in filter(None, versions)
        for listed in _parsed([properties.get(version, version)], nuget_range)
    ]

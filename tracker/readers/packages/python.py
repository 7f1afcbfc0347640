"""Python's requirements files, project files and lock files."""

import re
from collections.abc import Iterable
from typing import Any

from tracker.model.releases import Pin
from tracker.readers.jsonc import get
from tracker.readers.packages.listed import Listed, elements, listed, load_json, load_toml, members
from tracker.readers.packages.ranges import python_specifier

_REQUIREMENT = r"(\w[\w.-]*+)[ \t]*+(?:\[[^\]\n]*\])?([^;#\\\n]*)"
_LINE = re.compile(rf"^[ \t]*+{_REQUIREMENT}", re.MULTILINE)
_STRING = re.compile(r"""#.*|"{3}(?s:.*?)"{3}|'{3}(?s:.*?)'{3}|"[^"\n]*"|'[^'\n]*'""")
_OWN_NAME = re.compile(r"\b(?:name|PACKAGE_NAME|NAME)\s*=\s*$")
_CONSTRAINT_OR_NOTHING = re.compile(r"[=<>~!(@]|$")
_SETUP_CFG_LISTS = re.compile(
    r"^(?:install_requires|tests_require)\s*[=:].*(?:\n(?:[ \t#;].*|$))*"
    r"|^\[options\.extras_require\](?:\n(?!\[).*)*",
    re.MULTILINE,
)
_CONDA_ITEM = re.compile(rf"""^[ \t]*+-[ \t]*+["']?(?:[\w/-]+::)?{_REQUIREMENT}""", re.MULTILINE)
_CONDA_BUILD = re.compile(r"(?<=[\d*])[= ]\w+$")


def normal(name: Any) -> str:
    return re.sub(r"[-_.]+", "-", str(name)).lower()


def requirements(text: str) -> list[Listed]:
    return [_requirement(match) for match in _LINE.finditer(text)]


def quoted_requirements(text: str) -> list[Listed]:
    """The requirements that are string literals, as in setup.py."""
    found = []
    for string in _STRING.finditer(text):
        quotes = 3 if string[0][:3] in ('"""', "'''") else 1
        if string[0][0] == "#" or _OWN_NAME.search(
            text[max(string.start() - 40, 0) : string.start()]
        ):
            continue
        start = string.start() + quotes
        found += [
            each._replace(offset=start + (each.offset or 0))
            for each in requirements(string[0][quotes:-quotes])
            # One word alone is more often a keyword or a folder.
            if _CONSTRAINT_OR_NOTHING.match(each.text) and (each.text or "-" in each.name)
        ]
    return found


def setup_cfg(text: str) -> list[Listed]:
    item = re.compile(rf"(?:^\w[\w.-]*[ \t]*[=:]|^[ \t])[ \t]*+{_REQUIREMENT}", re.MULTILINE)
    lists = _SETUP_CFG_LISTS.finditer(text)
    return [_requirement(match) for each in lists for match in item.finditer(text, *each.span())]


def conda_environment(text: str) -> list[Listed]:
    """Its own packages and those of its `pip` list."""
    return [
        each._replace(text=_CONDA_BUILD.sub("", each.text.rstrip("\"'")), parse=_conda_specifier)
        for each in map(_requirement, _CONDA_ITEM.finditer(text))
        if each.text or "-" in each.name
    ]


def python_project(text: str) -> list[Listed]:
    """pyproject.toml, in the standard form or Poetry's, and Pipfile. The main dependencies come first."""
    project = load_toml(text)
    tool = get(project, "tool")
    groups = members(get(project, "project", "optional-dependencies"))
    groups += members(get(project, "dependency-groups"))
    groups += members(get(tool, "pdm", "dev-dependencies"))
    lists = [get(project, "project", "dependencies"), *(group for _, group in groups)]
    lists += [get(tool, name, "dev-dependencies") for name in ("uv", "rye")]
    lists += [get(env, "dependencies") for _, env in members(get(tool, "hatch", "envs"))]
    lines = "\n".join(line for each in lists for line in elements(each) if isinstance(line, str))
    tables = [get(tool, "poetry", name) for name in ("dependencies", "dev-dependencies")]
    tables += [get(project, "packages"), get(project, "dev-packages")]
    tables += [get(group, "dependencies") for _, group in members(get(tool, "poetry", "group"))]
    entries = (
        (name, get(choice, "version") or choice)
        for table in tables
        for name, constraint in members(table)
        for choice in elements(constraint) or [constraint]
    )
    in_lists = [each._replace(offset=None) for each in requirements(lines)]
    return in_lists + listed(_normalized(entries), python_specifier)


def toml_lock(text: str) -> list[Listed]:
    """The lock file of Poetry, uv or PDM, or a pylock.toml."""
    lock = load_toml(text)
    entries = elements(get(lock, "package")) + elements(get(lock, "packages"))
    return listed(_normalized((get(entry, "name"), get(entry, "version")) for entry in entries))


def pipfile_lock(text: str) -> list[Listed]:
    lock = load_json(text)
    entries = members(get(lock, "default")) + members(get(lock, "develop"))
    found = listed(_normalized((name, get(entry, "version")) for name, entry in entries))
    return [each._replace(parse=python_specifier) for each in found if each.text]


def _requirement(match: re.Match[str]) -> Listed:
    constraint = match[2].partition(" --")[0].strip()
    return Listed(normal(match[1]), constraint, python_specifier, offset=match.start(1))


def _normalized(entries: Iterable[tuple[Any, Any]]) -> list[tuple[str, Any]]:
    return [(normal(name), version) for name, version in entries]


def _conda_specifier(constraint: str) -> Pin | None:
    """For conda, `=13.0` is every 13.0.x."""
    return python_specifier(re.sub(r"^=(\d+(?:\.\d+)?)$", r"==\1.*", constraint))

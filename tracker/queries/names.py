"""Finding what a name that a person typed refers to."""

import re
from typing import NamedTuple, NoReturn

from tracker.analysis.wording import listed
from tracker.catalog.timelines import ResourceTimeline
from tracker.catalog.versions import TypeVersions
from tracker.catalog.view import CatalogView
from tracker.errors import UsageError, did_you_mean
from tracker.model.rulebook import RULEBOOK

_ARM_NAME = re.compile(r"(\w+(?:\.\w+)+(?:/(?!properties\.)\w+)+)(?:@([\w.-]+)|[:./ ]\s*(\S+))?")


class Named(NamedTuple):
    owner: TypeVersions | ResourceTimeline
    part: str = ""
    """A property of the type, or an argument of the resource."""
    version: str = ""


def look_up(name: str, view: CatalogView) -> Named:
    """Return what a name refers to, or raise a UsageError.

    A name is `Type`, `Type@version`, `Type:property`, `resource`, `resource.argument`, or a bare
    property or argument that only one type or resource has.
    """
    name = name.strip()
    if found := _look_up_resource(name, view):
        return found
    if match := _ARM_NAME.fullmatch(name):
        return _look_up_in_type(match[1], (match[2] or "").lower(), match[3] or "", view)
    return _look_up_bare_name(name, view)


def _look_up_resource(name: str, view: CatalogView) -> Named | None:
    wanted = f"{name.lower()}."
    owners = [
        (len(spelling), tool, resource)
        for tool, resource in view.resource_names
        for spelling in (resource, f"{tool}:{resource}")
        if wanted.startswith(f"{spelling}.")
    ]
    if not owners:
        return None
    length, tool, resource = max(owners)
    timeline = view.resource(tool, resource, view.package_of(tool, resource))
    assert timeline is not None
    if not (argument := name[length + 1 :]):
        return Named(timeline)
    return Named(
        timeline, _unique_path(argument, list(timeline.schemas), f"{timeline.name} has no argument")
    )


def _look_up_in_type(arm_type: str, version: str, path: str, view: CatalogView) -> Named:
    versions = view.arm_type(arm_type)
    if versions is None:
        _raise_unknown(arm_type, view.type_names(), view)
    if path:
        return Named(
            versions, _unique_path(path, versions.properties, f"{versions.name} has no property")
        )
    if version and not versions.lists(version) and not view.notices_about(arm_type, version):
        hint = did_you_mean(version, (known.name for known in versions.all))
        raise UsageError(f"the catalog has no version {version} of {versions.name}.{hint}")
    return Named(versions, version=version)


def _look_up_bare_name(name: str, view: CatalogView) -> Named:
    found: list[Named] = []
    if re.fullmatch(r"[\w.]{3,}", name):
        text = f'{name}"'
        found = [
            Named(t, path)
            for t in view.types_mentioning(text)
            for path in _paths_ending_in(name, t.properties)
        ]
        found = found or [
            Named(timeline, path)
            for timeline in view.resources_mentioning(text)
            for path in _paths_ending_in(name, list(timeline.schemas))
        ]
    if len(found) > 1:
        full = (
            f"{o.name}{':' if isinstance(o, TypeVersions) else '.'}{part}" for o, part, _ in found
        )
        raise UsageError(f"{name} could be {listed(full)}. Give the full name.")
    if not found:
        _raise_unknown(
            name,
            [*RULEBOOK, *(resource for _, resource in view.resource_names), *view.type_names()],
            view,
        )
    return found[0]


def _paths_ending_in(name: str, paths: list[str]) -> list[str]:
    exact = [path for path in paths if path.lower() == name.lower()]
    return exact or [path for path in paths if path.lower().endswith(f".{name.lower()}")]


def _unique_path(name: str, paths: list[str], lacks: str) -> str:
    matches = _paths_ending_in(name, paths)
    if len(matches) > 1:
        raise UsageError(f"{name} could be {listed(matches)}. Give the full path.")
    if not matches:
        by_leaf = {path.rpartition(".")[2]: path for path in paths}
        raise UsageError(
            f"{lacks} {name}.{did_you_mean(name, paths) or did_you_mean(name, by_leaf)}"
        )
    return matches[0]


def _raise_unknown(name: str, known: list[str], view: CatalogView) -> NoReturn:
    hint = did_you_mean(name, known) or did_you_mean(name.partition(".")[0], known)
    # The catalog's keys are in lower case.
    hint = re.sub(r"[\w.]+(/\w+)+", lambda m: t.name if (t := view.arm_type(m[0])) else m[0], hint)
    raise UsageError(f"the catalog knows nothing called {name}.{hint}")

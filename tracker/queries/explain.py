"""Telling the life of a type, version, property, resource or argument."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from tracker.analysis.properties import targets_of
from tracker.analysis.wording import announced_end, listed, provenance
from tracker.catalog.precedence import by_precedence
from tracker.catalog.timelines import ResourceLine
from tracker.catalog.versions import TypeVersions, dropped_after
from tracker.catalog.view import CatalogView
from tracker.model.arm import version_order
from tracker.model.lifecycle import Lifecycle, Milestone, VersionRange
from tracker.model.masks import highest, union
from tracker.queries.milestones import (
    announcements,
    in_the_api,
    in_the_tool,
    the_end,
)
from tracker.queries.names import look_up


def explain(name: str, view: CatalogView) -> Lifecycle:
    """Raises UsageError, naming the nearest names, for one that the catalog lacks."""
    match look_up(name, view):
        case TypeVersions() as versions, "", "":
            return type_story(versions, view)
        case TypeVersions() as versions, path, "":
            return property_story(versions, path, view, view.resources_for(versions.name))
        case TypeVersions() as versions, _, version:
            return _version_story(versions, version, view)
        case ResourceLine() as line, "", _:
            return _resource_story(line, view)
        case ResourceLine() as line, argument, _:
            return argument_story(line, argument, view)
    raise AssertionError(name)


def type_story(versions: TypeVersions, view: CatalogView) -> Lifecycle:
    out = versions.among(versions.known)
    summary = _maturity(versions, versions.known)
    if stable := versions.among(versions.stable):
        summary += f" The newest stable version is {stable[-1].name}."
    if out and out[-1].preview:
        summary += f" The newest preview is {out[-1].name}."
    steps = [*in_the_api(versions, versions.known, view), *_feature_ends(versions, None, view)]
    return Lifecycle(versions.name, "type", summary, _in_order(steps))


def property_story(
    versions: TypeVersions,
    path: str,
    view: CatalogView,
    resources: Iterable[ResourceLine],
    value: str | None = None,
) -> Lifecycle:
    having = _having(versions, path, value)
    steps = [*in_the_api(versions, having, view), *_feature_ends(versions, path, view)]
    summary = _maturity(versions, having)
    for line in resources if value is None else ():
        if names := _arguments_setting(line, path):
            steps += in_the_tool(line, names)
            summary += f" {_availability(line, names)}"
    name = f"{versions.name}:{path}" + (f"={value}" if value else "")
    return Lifecycle(name, "property", summary, _in_order(steps))


def argument_story(line: ResourceLine, name: str, view: CatalogView) -> Lifecycle:
    known, succession = line.releases.known, view.succession(line)
    # Only an argument that has gone can have been replaced by this one.
    gone = (other for other in line.variants if not line.listing(other) & highest(known))
    earlier = [other for other in gone if name in succession.of(other)]
    names = list(dict.fromkeys([*earlier, name, *succession.of(name)]))
    steps = list(in_the_tool(line, names))
    summary = _availability(line, names)
    forms = (line.argument(other, mask) for mask in (known, -1) for other in (name, *names))
    target = next((target for form in forms for target in targets_of(form)), None)
    if target and (versions := view.arm_type(target.arm_type)):
        having = versions.having(target.path)
        steps += (*in_the_api(versions, having, view), *_feature_ends(versions, target.path, view))
        summary += f" It sets {target.path} of {versions.name}. {_maturity(versions, having)}"
    return Lifecycle(f"{line.name}.{name}", "argument", summary, _in_order(steps))


def _version_story(versions: TypeVersions, name: str, view: CatalogView) -> Lifecycle:
    version = view.version(versions.name, name)
    kind = "preview" if version.preview else "stable"
    steps = []
    if version.out_on <= view.as_of:
        steps.append(
            Milestone(
                version.out_on,
                "preview" if version.preview else "stable",
                f"Published as a {kind} version",
                version.url,
            )
        )
    if entry := view.imported(versions.name, name):
        steps.append(
            Milestone(
                entry.imported_on, "imported", "Imported into the azurerm SDK by pandora", entry.url
            )
        )
    for line in view.resources_for(versions.name):
        mask = (
            union(m for call, m in line.calls if call.own and call.api_version == name)
            & line.releases.known
        )
        if first := line.releases.first(mask):
            text = f"First called by {line.name} in {line.tool} {first.version}"
            steps.append(Milestone(first.released_on, "added", text, first.url))
            if left := line.releases.first(line.departure(mask)):
                text = f"Not called by {line.name} from {line.tool} {left.version} on"
                steps.append(Milestone(left.released_on, "removed", text, left.url))
    for notice in view.notices_about(versions.name, name):
        steps += announcements(notice, name, view.as_of)

    summary = f"A {kind} version with no announced retirement."
    if ending := view.retirement(versions.name, name):
        summary = f"A {kind} version that {announced_end(ending.deadline, view.as_of)}.{provenance(ending)}"
        steps += the_end(ending.deadline, name, ending.notice.url)
    elif version.preview and (estimate := view.lifespan_end(versions.name, name)):
        summary += f" By its service's published lifespan, its estimated end is {estimate[0]}."
        steps.append(
            Milestone(
                estimate[0],
                "estimated",
                "Estimated end of its lifespan; not announced",
                estimate[1].url,
            )
        )
    return Lifecycle(f"{versions.name}@{name}", "version", summary, _in_order(steps))


def _resource_story(line: ResourceLine, view: CatalogView) -> Lifecycle:
    releases = line.releases
    summary = _availability(line, [])
    if heirs := view.resource_successors(line):
        summary += f" It is succeeded by {listed(heirs)}."
    steps = list(in_the_tool(line, []))
    if line.own_type:
        summary += f" It stands for {line.own_type}."
        if versions := view.arm_type(line.own_type):
            steps += _feature_ends(versions, None, view)

    def versions_in(n: int) -> tuple[str, ...]:
        calls = [call for call, mask in line.calls if mask >> n & 1 and not call.side]
        names = {call.api_version for call in calls if call.own} or {
            call.api_version for call in calls
        }
        return tuple(sorted(names, key=version_order))

    ranges = []
    for names, group in groupby(
        (n for n in range(len(releases.all)) if releases.known >> n & 1), versions_in
    ):
        stretch = [releases.all[n].version for n in group]
        if names:
            ranges.append(VersionRange(stretch[0], stretch[-1], names))
    return Lifecycle(line.name, "resource", summary.strip(), _in_order(steps), tuple(ranges))


def _having(versions: TypeVersions, path: str, value: str | None) -> int:
    listed_value = versions.value(path, value) if value else None
    return listed_value[1] if listed_value else versions.having(path)


def _maturity(versions: TypeVersions, having: int) -> str:
    having &= versions.known
    if not having:
        return "In no API version yet."
    stable = versions.among(having & versions.stable)
    text = (
        f"Stable since API version {stable[0].name}."
        if stable
        else f"Preview-only, since API version {versions.among(having)[0].name}."
    )
    if dropped_after(versions, having):
        text += f" The last version with it is {versions.among(having)[-1].name}."
    return text


def _availability(line: ResourceLine, names: list[str]) -> str:
    newest = line.releases.last(line.releases.known)
    if newest is None:
        return ""
    release, bit = f"{line.tool} {newest.version}", highest(line.releases.known)
    if not names:
        return f"{'In' if line.present & bit else 'Not in'} {release}, the newest release."
    current = [name for name in names if line.listing(name) & bit]
    return (
        f"In {release} as {listed(current)} of {line.name}."
        if current
        else f"Not in {line.name} of {release}."
    )


def _arguments_setting(line: ResourceLine, path: str) -> list[str]:
    return [
        name
        for name, forms in line.variants.items()
        if any(
            mask & line.releases.known and t.path == path
            for form, mask in forms
            for t in targets_of(form)[:1]
        )
    ]


def _feature_ends(
    versions: TypeVersions, path: str | None, view: CatalogView
) -> Iterator[Milestone]:
    for feature in view.features(versions.name):
        cause = feature.conditions[0].property.lower() if feature.conditions else None
        if cause == (path and path.lower()) and (ending := by_precedence([feature], view.as_of)):
            yield from announcements(feature, feature.name, view.as_of)
            yield from the_end(ending.deadline, feature.name, feature.url)


def _in_order(steps: Iterable[Milestone]) -> tuple[Milestone, ...]:
    return tuple(sorted(dict.fromkeys(steps), key=lambda step: step.on))

"""`aztrack explain`: the lifecycle of a type, API version, property, resource or argument."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from tracker.analysis.properties import properties_set_by
from tracker.analysis.wording import current_end, listed, provenance
from tracker.catalog.arm_listing import listed_on, listed_versions, unlisted
from tracker.catalog.precedence import by_precedence
from tracker.catalog.timelines import ResourceTimeline
from tracker.catalog.tool_releases import ReleaseSet
from tracker.catalog.versions import TypeVersions, Version, VersionSet
from tracker.catalog.view import CatalogView
from tracker.model.arm import version_order
from tracker.model.lifecycle import Lifecycle, Milestone, Stage, VersionRange, by_date
from tracker.queries.client_rows import client_rows
from tracker.queries.milestones import (
    announcement_milestones,
    api_milestones,
    retirement_milestones,
    tool_milestones,
)
from tracker.queries.names import look_up


def explain(name: str, view: CatalogView) -> Lifecycle:
    """Return the lifecycle of what a name refers to, or raise a UsageError with the nearest names."""
    from tracker.queries.explain_clients import client_lifecycle  # `check` imports this module.

    if of_client := client_lifecycle(name, view):
        return of_client
    match look_up(name, view):
        case TypeVersions() as versions, "", "":
            return type_lifecycle(versions, view)
        case TypeVersions() as versions, path, "":
            return property_lifecycle(versions, path, view, view.resources_for(versions.name))
        case TypeVersions() as versions, _, version:
            return _version_lifecycle(versions, version, view)
        case ResourceTimeline() as timeline, "", _:
            return _resource_lifecycle(timeline, view)
        case ResourceTimeline() as timeline, argument, _:
            return argument_lifecycle(timeline, argument, view)
    raise AssertionError(name)


def type_lifecycle(versions: TypeVersions, view: CatalogView) -> Lifecycle:
    summary = _maturity(versions, versions.known)
    if newest_stable := versions.stable.last:
        summary += f" The newest stable version is {newest_stable.name}."
    if (newest := versions.known.last) and newest.preview:
        summary += f" The newest preview is {newest.name}."
    if gone := [v.name for v in versions.known if unlisted(view, versions.name, v.name)]:
        summary += f" ARM has stopped listing {listed(reversed(gone))}."
    steps = [
        *api_milestones(versions, versions.known, view),
        *_feature_retirements(versions, None, view),
    ]
    return Lifecycle(versions.name, "type", summary, by_date(steps))


def property_lifecycle(
    versions: TypeVersions,
    path: str,
    view: CatalogView,
    resources: Iterable[ResourceTimeline],
    value: str | None = None,
) -> Lifecycle:
    """Return the lifecycle of a property and of the arguments of `resources` that set it.

    With `value`, it is the lifecycle of that enum value, without any arguments.
    """
    member = versions.enum_value(path, value) if value else None
    having = member.accepted_by if member else versions.having(path)
    steps = [*api_milestones(versions, having, view), *_feature_retirements(versions, path, view)]
    summary = _maturity(versions, having)
    for timeline in resources if value is None else ():
        if names := _arguments_setting(timeline, path):
            steps += tool_milestones(timeline, names)
            summary += f" {_availability(timeline, names)}"
    name = f"{versions.name}:{path}" + (f"={value}" if value else "")
    return Lifecycle(name, "property", summary, by_date(steps))


def argument_lifecycle(timeline: ResourceTimeline, name: str, view: CatalogView) -> Lifecycle:
    """Return the lifecycle of an argument under all its names, and of the property that it sets."""
    releases, successors = timeline.releases, view.argument_successors(timeline)
    newest = releases.known.only_last()
    # Only an argument that has gone can have been replaced by this one.
    gone = (other for other in timeline.schemas if not timeline.listing(other).overlaps(newest))
    earlier = [other for other in gone if name in successors.of(other)]
    names = list(dict.fromkeys([*earlier, name, *successors.of(name)]))
    steps = list(tool_milestones(timeline, names))
    summary = _availability(timeline, names)
    schemas = (
        timeline.schema(other, among)
        for among in (releases.known, releases.everything)
        for other in (name, *names)
    )
    sets = next((each for schema in schemas for each in properties_set_by(schema)), None)
    if sets and (versions := view.arm_type(sets.arm_type)):
        having = versions.having(sets.path)
        steps += api_milestones(versions, having, view)
        steps += _feature_retirements(versions, sets.path, view)
        summary += f" It sets {sets.path} of {versions.name}. {_maturity(versions, having)}"
    return Lifecycle(f"{timeline.name}.{name}", "argument", summary, by_date(steps))


def _version_lifecycle(versions: TypeVersions, name: str, view: CatalogView) -> Lifecycle:
    version = view.version(versions.name, name)
    kind: Stage = "preview" if version.preview else "stable"
    steps = []
    if version.out_on <= view.as_of:
        steps.append(Milestone(version.out_on, kind, f"Published as a {kind} version", version.url))
    if entry := view.sdk_import(versions.name, name):
        text = "Imported into the azurerm SDK by pandora"
        steps.append(Milestone(entry.imported_on, "imported", text, entry.url))
    for timeline in view.resources_for(versions.name):
        steps += _first_and_last_call(timeline, name)
    for notice in view.notices_about(versions.name, name):
        steps += announcement_milestones(notice, name, view.as_of)

    summary = f"A {kind} version with no announced retirement."
    if retirement := view.retirement(versions.name, name):
        ends = current_end(retirement, view)
        summary = f"A {kind} version that {ends}.{provenance(retirement)}"
        steps += retirement_milestones(retirement, name, view)
    elif version.preview and (estimate := view.estimated_end(versions.name, name)):
        summary += f" By its service's published lifespan, its estimated end is {estimate.on}."
        text = "Estimated end of its lifespan; not announced"
        steps.append(Milestone(estimate.on, "estimated", text, estimate.lifespan.url))
    if gone := unlisted(view, versions.name, name):
        summary += f" ARM has not listed it since {gone.since}."
        steps.append(Milestone(gone.since, "dropped", "No longer listed by ARM", gone.url))
    elif not retirement:
        summary += _in_arm_list(versions.name, version, view)
    clients = client_rows(view.notices_about(versions.name, name), view) if retirement else ()
    return Lifecycle(f"{versions.name}@{name}", "version", summary, by_date(steps), clients=clients)


def _in_arm_list(arm_type: str, version: Version, view: CatalogView) -> str:
    """Return a sentence, with a leading space, on whether ARM's newest list has a version."""
    day = listed_on(view, arm_type)
    if day and version.name in (listed_versions(view, arm_type) or ()):
        return f" ARM listed it on {day}."
    if day and version.out_on <= day:
        return f" ARM's list of {day}, which is one subscription's view, does not have it."
    return ""


def _first_and_last_call(timeline: ResourceTimeline, api_version: str) -> Iterator[Milestone]:
    """Yield the releases in which a resource started and stopped calling a version of its own type."""
    calling = timeline.releases.known & ReleaseSet.union(
        during for call, during in timeline.calls if call.own and call.api_version == api_version
    )
    if first := calling.first:
        text = f"First called by {timeline.name} in {timeline.tool} {first.version}"
        yield Milestone(first.released_on, "added", text, first.url)
    if stopped := timeline.releases.next_after(calling).first:
        text = f"Not called by {timeline.name} from {timeline.tool} {stopped.version} on"
        yield Milestone(stopped.released_on, "removed", text, stopped.url)


def _resource_lifecycle(timeline: ResourceTimeline, view: CatalogView) -> Lifecycle:
    summary = _availability(timeline, [])
    if successors := view.resource_successors(timeline):
        summary += f" It is succeeded by {listed(successors)}."
    steps = list(tool_milestones(timeline, []))
    if timeline.own_type:
        summary += f" It stands for {timeline.own_type}."
        if versions := view.arm_type(timeline.own_type):
            steps += _feature_retirements(versions, None, view)
    through_sdk = ReleaseSet.union(during for call, during in timeline.client_calls if call.own)
    if first := (through_sdk & timeline.releases.known).first_version:
        summary += f" From {first} it calls that through an SDK, whose API version is not known."
    ranges = tuple(_version_ranges(timeline))
    return Lifecycle(timeline.name, "resource", summary.strip(), by_date(steps), ranges)


def _version_ranges(timeline: ResourceTimeline) -> Iterator[VersionRange]:
    def versions_called_in(release: ReleaseSet) -> tuple[str, ...]:
        calls = [call for call in timeline.calls_in(release) if not call.side]
        main_calls = [call for call in calls if call.own] or calls
        return tuple(sorted({call.api_version for call in main_calls}, key=version_order))

    for api_versions, group in groupby(timeline.releases.known.one_by_one(), versions_called_in):
        if api_versions:
            releases = list(ReleaseSet.union(group))
            yield VersionRange(releases[0].version, releases[-1].version, api_versions)


def _maturity(versions: TypeVersions, having: VersionSet) -> str:
    """Return sentences on whether what is in the versions `having` is stable, in preview or gone."""
    known = list(having & versions.known)
    if not known:
        return "In no API version yet."
    if first_stable := (having & versions.stable).first:
        text = f"Stable since API version {first_stable.name}."
    else:
        text = f"Preview-only, since API version {known[0].name}."
    if versions.dropped_in(having):
        text += f" The last version with it is {known[-1].name}."
    return text


def _availability(timeline: ResourceTimeline, names: list[str]) -> str:
    """Return a sentence on whether the newest release has an argument, or with no names the resource."""
    newest = timeline.releases.known.only_last()
    if not newest:
        return ""
    release = f"{timeline.tool} {newest.first_version}"
    if not names:
        verb = "In" if timeline.present.overlaps(newest) else "Not in"
        return f"{verb} {release}, the newest release."
    if current := [name for name in names if timeline.listing(name).overlaps(newest)]:
        return f"In {release} as {listed(current)} of {timeline.name}."
    return f"Not in {timeline.name} of {release}."


def _arguments_setting(timeline: ResourceTimeline, path: str) -> list[str]:
    return [
        name
        for name, schemas in timeline.schemas.items()
        if any(
            sets.path == path and during.overlaps(timeline.releases.known)
            for schema, during in schemas
            for sets in properties_set_by(schema)[:1]
        )
    ]


def _feature_retirements(
    versions: TypeVersions, path: str | None, view: CatalogView
) -> Iterator[Milestone]:
    """Yield the steps of the retirements that are about a property, or with None the whole type."""
    for feature in view.features(versions.name):
        about = feature.conditions[0].property.lower() if feature.conditions else None
        if about == (path and path.lower()) and (
            retirement := by_precedence([feature], view.as_of)
        ):
            yield from announcement_milestones(feature, feature.name, view.as_of)
            yield from retirement_milestones(retirement, feature.name, view)

"""What moving from one release to another changes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from tracker.analysis.incompatibilities import find_hazards
from tracker.analysis.pins import known_release
from tracker.analysis.scope import Scope
from tracker.analysis.subject import Declaration, Pinned, Subject, Use
from tracker.analysis.wording import announced_end
from tracker.catalog.timelines import ReleaseLine, ResourceLine
from tracker.catalog.view import CatalogView
from tracker.errors import UsageError
from tracker.model.arm import version_order
from tracker.model.query_results import Break, ResourceDelta, Switch, Upgrade
from tracker.model.releases import release_order
from tracker.model.resources import Call, Change
from tracker.model.usage import Location, Note, Setting, Unresolved, Usage
from tracker.rules import spellings

_NOWHERE = Location("")


def pins_for_comparing(tool: str, view: CatalogView) -> dict[str, str]:
    """Any pin serves: it only lets the tool's resources be recognised where the files give none."""
    releases = view.releases(tool).all
    return {tool: releases[-1].version} if releases else {}


def upgrade(
    tool: str,
    package: str,
    before: str,
    after: str,
    code: Iterable[Scope | Unresolved | Note] | None,
    view: CatalogView,
) -> Upgrade:
    """What changes for the resources in `code`, or with None for every resource."""
    steps = list(code or ())
    subjects = [
        subject
        for step in steps
        for subject in (step.subjects if isinstance(step, Scope) else ())
        if subject.tool == tool and package in ("", subject.package)
    ]
    package = package or _only_package(subjects, after, view)
    releases = view.releases(tool, package)
    before, after = (known_release(releases, package or tool, r).version for r in (before, after))
    if code is None:
        subjects = list(everything_in(tool, package, before, view))
    deltas = list(compare((s for s in subjects if s.package == package), before, after, view))
    changed = tuple(delta for delta in deltas if delta != ResourceDelta(delta.resource))
    unchanged = () if code is None else tuple(d.resource for d in deltas if d not in changed)
    unresolved = dict.fromkeys(step for step in steps if isinstance(step, Unresolved))
    return Upgrade(package or tool, before, after, changed, unchanged, tuple(unresolved))


def _only_package(subjects: list[Subject], release: str, view: CatalogView) -> str:
    """Where a tool's packages are numbered apart and none was named, the one in use that has this release."""
    packages = {subject.package: subject.tool for subject in subjects if subject.package}
    having = [
        p
        for p, tool in packages.items()
        if any(r.version == release for r in view.releases(tool, p).all)
    ]
    if len(names := sorted(having or packages)) > 1:
        raise UsageError(f"name the module in place of the tool: {', '.join(names)}")
    return names[0] if names else ""


def everything_in(tool: str, package: str, release: str, view: CatalogView) -> Iterator[Subject]:
    """Stand-ins for code that uses every resource and argument of a release."""
    names = [package] if package else [name for owner, name in view.resource_names if owner == tool]
    for name in names:
        if line := view.resource(tool, name, package):
            bit = line.releases.bit(release)
            arguments = (argument for argument in line.variants if line.listing(argument) & bit)
            uses = tuple(
                Use(Setting(argument, _NOWHERE, unknown=True), argument) for argument in arguments
            )
            declaration = Declaration(Usage(tool, line.name, "", _NOWHERE), uses)
            yield Subject("", tool, line.name, package, Pinned(release), (), line, [declaration])


def compare(
    subjects: Iterable[Subject], before: str, after: str, view: CatalogView
) -> Iterator[ResourceDelta]:
    """One delta for each resource among subjects that are pinned to `before`."""
    by_resource: dict[str, list[Subject]] = defaultdict(list)
    for subject in subjects:
        by_resource[subject.resource].append(subject)
    for resource, alike in sorted(by_resource.items()):
        first = next((subject for subject in alike if subject.line), alike[0])
        releases = view.releases(first.tool, first.package)
        entries = _between(
            view.changes(first.tool, resource, first.package), releases, before, after
        )
        respellings = tuple(
            Break("resource", resource, None, None, spellings.EDIT, tuple(dropped[1]))
            for subject in alike
            if (dropped := spellings.dropped_between(subject, before, after))
        )
        if first.line is None:
            yield ResourceDelta(resource, breaks=respellings, entries=tuple(entries))
            continue
        declarations = [
            declaration for subject in alike if subject.line for declaration in subject.declarations
        ]
        whole = Subject(
            "", first.tool, resource, first.package, Pinned(before), (), first.line, declarations
        )
        old, new = releases.bit(before), releases.bit(after)
        switches = tuple(_switches(first.line, declarations, old, new, view))
        # An entry about a whole service belongs here if it names a version that this resource moves to.
        landed = {version for switch in switches if not switch.side for version in switch.after}
        general = (
            _between(view.changes(first.tool, "", first.package), releases, before, after)
            if landed
            else []
        )
        entries += (entry for entry in general if _moves_to(entry, first.line, landed))
        yield ResourceDelta(
            resource,
            switches,
            (*_breaks(whole, old, new, view), *respellings),
            tuple(_deprecated(whole, first.line, old, new)),
            tuple(sorted(entries, key=lambda entry: release_order(entry.release))),
        )


def _between(
    changes: Iterable[Change], releases: ReleaseLine, before: str, after: str
) -> list[Change]:
    """An entry that names several arguments is one fact for each, and is listed once."""
    crossed = releases.up_to(after) ^ releases.up_to(before)
    once = {
        (c.release, c.kind, c.url, c.text or c.argument): c
        for c in changes
        if releases.bit(c.release) & crossed
    }
    return list(once.values())


def _moves_to(entry: Change, line: ResourceLine, versions: set[str]) -> bool:
    release = line.releases.bit(entry.release)
    return entry.kind == "api-version" and any(
        call.api_version in versions
        and call.api_version in entry.text
        and mask & -mask == release
        and call.arm_type.partition("/")[0].rpartition(".")[2].lower() in entry.text.lower()
        for call, mask in line.calls
    )


def _switches(
    line: ResourceLine, declarations: list[Declaration], old: int, new: int, view: CatalogView
) -> Iterator[Switch]:
    if not line.present & new:
        return
    by_type: dict[str, list[tuple[Call, int]]] = defaultdict(list)
    for call, mask in line.calls:
        if mask & (old | new) and any(declaration.makes(call) for declaration in declarations):
            by_type[call.arm_type.lower()].append((call, mask))
    for calls in sorted(
        by_type.values(), key=lambda calls: (not calls[0][0].own, calls[0][0].side)
    ):
        arm_type = calls[-1][0].arm_type
        before, after = (
            tuple(
                sorted(
                    {call.api_version for call, mask in calls if mask & release}, key=version_order
                )
            )
            for release in (old, new)
        )
        if before != after:
            endings = ((version, view.retirement(arm_type, version)) for version in after)
            warning = next(
                (f"{v} {announced_end(end.deadline, view.as_of)}" for v, end in endings if end),
                None,
            )
            yield Switch(arm_type, before, after, all(call.side for call, _ in calls), warning)


def _breaks(subject: Subject, old: int, new: int, view: CatalogView) -> Iterator[Break]:
    for hazard in find_hazards(subject, new, view):
        if hazard.breaks & new and not hazard.breaks & old:
            places = tuple(sorted(set(hazard.locations) - {_NOWHERE}))
            if hazard.kind != "required" or (subject.line and subject.line.present & old):
                yield Break(
                    hazard.kind,
                    hazard.name,
                    hazard.value,
                    successor.name if (successor := hazard.successor_in(new)) else None,
                    hazard.edit_for(new),
                    places,
                )


def _deprecated(subject: Subject, line: ResourceLine, old: int, new: int) -> Iterator[str]:
    pairs = [(line.name, line.outline(old), line.outline(new))]
    names = dict.fromkeys(use.argument for use in subject.written() if use.argument)
    forms = [(name, line.argument(name, old), line.argument(name, new)) for name in names]
    for kind in (pairs, forms):
        yield from (
            name for name, was, now in kind if was and now and now.deprecated and not was.deprecated
        )

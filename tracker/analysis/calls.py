"""Turning usages into subjects, and saying why where that cannot be done."""

from collections.abc import Hashable, Iterator, Sequence

from tracker.analysis.pins import Pins
from tracker.analysis.properties import property_uses, uses_in
from tracker.analysis.subject import Declaration, Pinned, Subject
from tracker.catalog.timelines import ResourceLine
from tracker.catalog.view import CatalogView
from tracker.model.arm import API_VERSION
from tracker.model.resources import Call
from tracker.model.usage import Note, Unresolved, Usage

_Step = Subject | Unresolved | Note


def resolve(usages: Sequence[Usage], view: CatalogView, pins: Pins) -> Iterator[_Step]:
    """Notes and unresolved places as they are met, then the subjects."""
    subjects: dict[Hashable, Subject] = {}
    # Of the readings of a bare name, those in the pinned release count; failing that, those in any.
    settled = {u.location for u in usages if u.tentative and _exists(u, pins.of(u), view)}
    for usage in usages:
        pin = pins.of(usage)
        if usage.tentative and not _exists(usage, pin if usage.location in settled else None, view):
            continue
        steps = (
            _spelled_out(usage, pin, view) if usage.api_version else _hidden(usage, pin, view, pins)
        )
        for step in steps:
            if not isinstance(step, Subject):
                yield step
                continue
            calls = tuple((c.arm_type.lower(), c.api_version, c.side) for c in step.calls)
            key = (step.root, step.tool, step.resource.lower(), step.pin, calls, step.line)
            if subjects.setdefault(key, step) is not step:
                subjects[key].declarations += step.declarations
    yield from subjects.values()


def _exists(usage: Usage, pin: Pinned | None, view: CatalogView) -> bool:
    line = view.resource(usage.tool, usage.resource, usage.package)
    if line and pin and not usage.api_version:
        return bool(line.present & line.releases.bit(pin.release))
    return line is not None


def _spelled_out(usage: Usage, pin: Pinned | None, view: CatalogView) -> Iterator[_Step]:
    version = usage.api_version or ""
    line = None if usage.arm_type else view.resource(usage.tool, usage.resource, usage.package)
    arm_type = usage.arm_type or (_type_at(line, version, view) if line else None)
    if not arm_type:
        yield Unresolved(
            usage.location, "the catalog has no ARM type for this resource", usage.resource
        )
        return
    resource = line.name if line else usage.resource
    if versions := view.arm_type(arm_type):
        resource = versions.name if resource == arm_type else resource
        arm_type = versions.name
        if view.newer_than_catalog(arm_type, version):
            reason = "the API version is newer than the catalog; run `aztrack sync`"
            yield Unresolved(usage.location, reason, f"{arm_type}@{version}")
    elif "/" in arm_type:
        yield Note(f"{arm_type} is not in the catalog, so only its API version was checked.")
    if not API_VERSION.fullmatch(version) and not (versions and versions.bit(version)):
        yield Unresolved(usage.location, "the API version is not a date", arm_type)
        return
    call = Call(arm_type, version, side=usage.side, own=True)
    declaration = Declaration(usage, property_uses(usage, arm_type, view))
    yield Subject(
        usage.root, usage.tool, resource, usage.package, pin, (call,), None, [declaration]
    )


def _type_at(line: ResourceLine, api_version: str, view: CatalogView) -> str | None:
    """A name can pass from one type to another over the years; the version tells which is meant."""
    if line.own_type and (latest := view.arm_type(line.own_type)) and latest.bit(api_version):
        return line.own_type
    for call, _ in line.calls:
        if call.own and (versions := view.arm_type(call.arm_type)) and versions.bit(api_version):
            return call.arm_type
    return line.own_type


def _hidden(usage: Usage, pin: Pinned | None, view: CatalogView, pins: Pins) -> Iterator[_Step]:
    line = view.resource(usage.tool, usage.resource, usage.package)
    if pin is None:
        yield _unpinned(usage, line, pins)
        if line and not pins.written(usage):
            declarations = [Declaration(usage, uses_in(usage, line, 0, view))]
            yield Subject(
                usage.root, usage.tool, line.name, usage.package, None, (), line, declarations
            )
        return
    if pin.asked:
        yield Note(
            f"{usage.package or usage.tool} {pin.asked} is not in the catalog, and is judged as "
            f"{pin.release}. Run `aztrack sync`."
        )
    elif pin.assumed:
        yield Note(
            f"Where no lock file pins {usage.tool}, the newest release that the constraints allow is "
            f"assumed. Commit a lock file or pass --pin {usage.tool}=RELEASE."
        )
    release = line.releases.bit(pin.release) if line else 0
    if not line or not line.present & (release | line.releases.known):
        yield Unresolved(
            usage.location, "no release in the catalog has this resource", usage.resource
        )
        return

    declaration = Declaration(usage, uses_in(usage, line, release, view))
    possible = [call for call, mask in line.calls if mask & release]
    calls = tuple(call for call in possible if declaration.makes(call))
    if outline := line.outline(release):
        if not possible and not outline.data_plane:
            reason = "the catalog could not tell which API this resource calls"
            versions = [f"at {version}" for version, mask in line.untyped if mask & release]
            yield Unresolved(usage.location, reason, " ".join([usage.resource, *versions]))
        yield from _advice(declaration, line, release, pin)
    yield Subject(usage.root, usage.tool, line.name, usage.package, pin, calls, line, [declaration])


def _unpinned(usage: Usage, line: ResourceLine | None, pins: Pins) -> Unresolved | Note:
    name = usage.package or usage.tool
    if written := pins.written(usage):
        reason = "no release in the catalog matches the pin"
        bounds = ", ".join(f"{bound.comparison} {bound.release}" for bound in written.bounds)
        return Unresolved(usage.location, reason, f"{name} {written.exact or bounds}".strip())
    advice = f"pass --pin {usage.tool}=RELEASE"
    if line and not line.calls and all(outline.data_plane for outline, _ in line.outlines):
        return Note(f"The release of {name} is unknown, so its fields were not checked; {advice}.")
    return Unresolved(usage.location, f"the API version depends on the release of {name}; {advice}")


def _advice(
    declaration: Declaration, line: ResourceLine, release: int, pin: Pinned
) -> Iterator[Note]:
    outline = line.outline(release)
    if outline and outline.deprecated and not line.releases.above(pin.release) & ~line.present:
        instead = f"; use {outline.successor}" if outline.successor else ""
        yield Note(f"{line.name} is deprecated in {line.tool} {pin.release}{instead}.")
    if outline and outline.gate:
        yield Note(f"{line.name} needs the feature gate {outline.gate} of {line.tool}.")
    for use in declaration.uses:
        if use.argument in line.gated and (form := line.argument(use.name, release)) and form.gate:
            yield Note(
                f"{form.name} of {line.name} needs the feature gate {form.gate} of {line.tool}."
            )

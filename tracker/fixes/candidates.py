"""Finding the releases and API versions that get off a flagged version and keep what the code uses."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from typing import Generic, TypeVar

from tracker.analysis.api_status import FlaggedCalls, api_status
from tracker.analysis.scope import Scope
from tracker.analysis.subject import Subject
from tracker.catalog.timelines import ResourceTimeline
from tracker.catalog.tool_releases import ReleaseSet
from tracker.catalog.versions import NO_VERSIONS, TypeVersions, Version, VersionSet
from tracker.model.arm import ancestors, namespace_of, outermost
from tracker.model.resources import Call
from tracker.model.usage import Location

S = TypeVar("S", ReleaseSet, VersionSet)


@dataclass(frozen=True)
class Requirement(Generic[S]):
    """An argument, property or value in use, which a fix has to keep."""

    label: str
    lacking: S
    """The releases or API versions that do not have it."""
    locations: list[Location]
    path: str = ""
    """The argument or property. It is empty for a value of an ARM enum."""
    off: bool = False
    """True for a switch that is off. It has to be deleted, but rules out no candidate."""


@dataclass(frozen=True)
class Candidates(Generic[S]):
    """The releases or API versions that a fix could move to, and what the code requires of them."""

    all: S
    """The newer releases or versions that end the finding and have no announced end of their own."""
    requirements: list[Requirement[S]]
    stable: S
    """The stable API versions, or the releases that call no preview, whether candidates or not."""

    @property
    def compatible(self) -> S:
        """The candidates that have everything that the code uses."""
        compatible = self.all
        for requirement in self.requirements:
            if not requirement.off:
                compatible -= requirement.lacking
        return compatible

    @property
    def obstacles(self) -> list[Requirement[S]]:
        """The requirements that every candidate lacks, or failing that, those that any lacks."""
        some_lack = [r for r in self.requirements if r.lacking.overlaps(self.all) and not r.off]
        all_lack = [r for r in some_lack if not self.all - r.lacking]
        return outermost(all_lack or some_lack, lambda requirement: requirement.path)

    def stable_only(self) -> "Candidates[S]":
        return Candidates(self.all & self.stable, self.requirements, self.stable)


def version_candidates(subject: Subject, call: Call, scope: Scope) -> Candidates[VersionSet]:
    """Return the API versions that could replace the version of this call."""
    versions = scope.view.arm_type(call.arm_type)
    if versions is None:
        return Candidates(NO_VERSIONS, [], NO_VERSIONS)
    newer = versions.newer_than(call.api_version) & scope.view.not_retiring(versions)
    return Candidates(newer, list(_property_requirements(subject, call, versions)), versions.stable)


def best_version(candidates: Candidates[VersionSet], scope: Scope) -> Version | None:
    """Choose a compatible version: stable if possible, and the newest that has been out for a while.

    The wait, `settled_days`, is there because the specs are published ahead of the service.
    """
    compatible = candidates.compatible
    versions = list(compatible & candidates.stable or compatible)
    settled_by = scope.view.as_of - timedelta(scope.thresholds.settled_days)
    settled = [version for version in versions if version.out_on <= settled_by]
    return (settled or versions)[-1] if versions else None


def release_candidates(
    subject: Subject, timeline: ResourceTimeline, flagged: FlaggedCalls, scope: Scope
) -> Candidates[ReleaseSet]:
    """Return the releases of the subject's tool that no longer make the flagged calls."""
    view, current = scope.view, flagged.call
    flagged_types = {call.arm_type.lower() for call in flagged.calls}
    candidates = subject.newer_releases
    if not current.side:
        # A release whose main calls the catalog could not work out is not known to have moved on.
        traced = ReleaseSet.union(during for call, during in timeline.calls if not call.side)
        candidates -= timeline.present - traced
    stable = timeline.releases.everything
    new_calls: list[tuple[Call, ReleaseSet]] = []
    namespace = namespace_of(current.arm_type)
    for call, during in timeline.calls:
        same_service = during.overlaps(candidates) and namespace_of(call.arm_type) == namespace
        if not (same_service and subject.makes(call)):
            continue
        status = api_status(call, scope)
        same_type = call.arm_type.lower() in flagged_types
        if status:
            unchanged = (
                call.api_version == current.api_version and status.rule == flagged.status.rule
            )
            if unchanged or (same_type and status.retirement):
                candidates -= during
        if same_type and view.version(call.arm_type, call.api_version).preview:
            stable -= during
        if call.arm_type == current.arm_type:
            new_calls.append((call, during))

    requirements = [
        Requirement(each.label, each.lost_on, each.locations, each.name)
        for each in scope.incompatibilities(subject)
        if each.lost_on
    ]
    versions = view.arm_type(current.arm_type)
    if versions and not any(mapped.argument for mapped in subject.written()):
        # The code names properties, so what a release accepts is what its API version has.
        calling = [(versions.only(call.api_version), during) for call, during in new_calls]
        requirements += _by_release(_property_requirements(subject, current, versions), calling)
    return Candidates(candidates, requirements, stable)


def _by_release(
    requirements: Iterable[Requirement[VersionSet]], calling: list[tuple[VersionSet, ReleaseSet]]
) -> Iterator[Requirement[ReleaseSet]]:
    """Restate requirements in releases, given each API version with the releases that call it."""
    for each in requirements:
        lacking = ReleaseSet.union(
            releases for version, releases in calling if version.overlaps(each.lacking)
        )
        yield Requirement(each.label, lacking, each.locations, each.path, each.off)


def _property_requirements(
    subject: Subject, call: Call, versions: TypeVersions
) -> Iterator[Requirement[VersionSet]]:
    """Yield the properties and enum values in use that some API version lacks.

    A property that the version in use lacks has no effect today, so moving cannot lose it.
    """
    in_use = versions.only(call.api_version) or versions.known
    arm_type = call.arm_type.lower()
    disabled = {mapped.name for mapped in subject.written() if mapped.disabled_block}
    if disabled:  # A block counts as off only if it is off in every declaration.
        disabled -= {mapped.name for mapped in subject.written() if not mapped.disabled_block}
    for mapped in subject.written():
        sets = next((p for p in mapped.properties if p.arm_type.lower() == arm_type), None)
        if sets is None or not (having := versions.having(sets.path)).overlaps(in_use):
            continue
        name, places = mapped.name, [mapped.setting.location]
        if versions.known - having:
            # A setting inside a disabled block is off too, if the same versions have both.
            off = mapped.inactive or any(
                versions.having(block) == having for block in disabled.intersection(ancestors(name))
            )
            yield Requirement(name, versions.everything - having, places, name, off)
        for value in mapped.values if versions.is_enum(sets.path) else ():
            member = versions.enum_value(sets.path, sets.value_for(value))
            if not member or not member.accepted_by.overlaps(in_use):
                continue
            if refusing := having - member.accepted_by:
                yield Requirement(f'{name} = "{member.spelling}"', refusing, places)

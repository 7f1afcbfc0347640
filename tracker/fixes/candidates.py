"""Finding the releases and API versions that leave a concern behind and keep what the code uses."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from typing import NamedTuple

from tracker.analysis.api_status import Concern, standing_of
from tracker.analysis.scope import Scope
from tracker.analysis.subject import Subject
from tracker.catalog.timelines import ResourceLine
from tracker.catalog.versions import TypeVersions, Version
from tracker.model.arm import ancestors, namespace_of, version_order
from tracker.model.masks import union
from tracker.model.resources import Call
from tracker.model.usage import Location


class Need(NamedTuple):
    """Something in use, and the releases or versions that lack it."""

    label: str
    lacking: int
    locations: list[Location]
    path: str | None = None
    """The argument or property."""
    off: bool = False
    """A switch that is off: it has to be deleted, and stands in nobody's way."""


@dataclass(frozen=True)
class Ways:
    leaving: int
    """The newer releases or versions that end the finding and have no announced end of their own."""
    needs: list[Need]
    stable: int

    @property
    def working(self) -> int:
        return self.leaving & ~union(need.lacking for need in self.needs if not need.off)

    @property
    def obstacles(self) -> list[Need]:
        """What stands in the way: those that every way out lacks, else any that some way lacks."""
        some = [need for need in self.needs if need.lacking & self.leaving and not need.off]
        return outermost([need for need in some if not self.leaving & ~need.lacking] or some)


def outermost(needs: list[Need]) -> list[Need]:
    paths = {need.path for need in needs}
    return [need for need in needs if paths.isdisjoint(ancestors(need.path or ""))]


def ways_by_version(subject: Subject, call: Call, scope: Scope) -> Ways:
    versions = scope.view.arm_type(call.arm_type)
    if versions is None:
        return Ways(0, [], 0)
    order = version_order(call.api_version)
    newer = union(versions.bit(v.name) for v in versions.all if version_order(v.name) > order)
    leaving = newer & scope.view.unannounced(versions)
    return Ways(leaving, list(_property_needs(subject, call, versions)), versions.stable)


def best_version(call: Call, ways: Ways, scope: Scope) -> Version | None:
    """Stable before preview; then the newest that has settled, since the specs run ahead of the service."""
    versions = scope.view.arm_type(call.arm_type)
    if versions is None:
        return None
    candidates = versions.among(ways.working & ways.stable or ways.working)
    settled_by = scope.view.as_of - timedelta(scope.thresholds.settled_days)
    settled = [version for version in candidates if version.out_on <= settled_by]
    return (settled or candidates)[-1] if candidates else None


def ways_by_release(subject: Subject, line: ResourceLine, concern: Concern, scope: Scope) -> Ways:
    view, current = scope.view, concern.call
    types = {call.arm_type.lower() for call in concern.calls}
    analysed = line.present if current.side else union(m for call, m in line.calls if not call.side)
    leaving = subject.newer_releases & (analysed | ~line.present)
    on_preview = 0
    landings: list[tuple[Call, int]] = []
    for call, mask in line.calls:
        same_service = namespace_of(call.arm_type) == namespace_of(current.arm_type)
        if not (
            mask & leaving and same_service and any(d.makes(call) for d in subject.declarations)
        ):
            continue
        standing = standing_of(call, scope)
        ours = call.arm_type.lower() in types
        stays = (
            call.api_version == current.api_version
            and standing
            and standing.rule == concern.standing.rule
        )
        if stays or (ours and standing and standing.ending):
            leaving &= ~mask
        if ours:
            landings.append((call, mask))
            on_preview |= mask if view.version(call.arm_type, call.api_version).preview else 0

    needs = [
        Need(h.label, h.blocks, h.locations, h.name) for h in scope.hazards(subject) if h.blocks
    ]
    versions = view.arm_type(current.arm_type)
    if versions and not any(use.argument for use in subject.written()):
        # The code names properties, so what a release accepts is what its API version has.
        bits = [
            (versions.bit(c.api_version), m) for c, m in landings if c.arm_type == current.arm_type
        ]
        needs += (
            need._replace(lacking=union(mask for bit, mask in bits if bit & need.lacking))
            for need in _property_needs(subject, current, versions)
        )
    return Ways(leaving, needs, ~on_preview)


def _property_needs(subject: Subject, call: Call, versions: TypeVersions) -> Iterator[Need]:
    """What the version in use lacks has no effect today, so moving cannot lose it."""
    in_use = versions.bit(call.api_version) or versions.known
    blocks_off = {use.name for use in subject.written() if use.block_off}
    if blocks_off:  # A block counts as off only if it is off in every declaration.
        blocks_off -= {use.name for use in subject.written() if not use.block_off}
    for use in subject.written():
        target = next((t for t in use.targets if t.arm_type.lower() == call.arm_type.lower()), None)
        if target is None or not (having := versions.having(target.path)) & in_use:
            continue
        if ~having & versions.known:
            # What is set inside a block that is off goes with the block, where that is lacking too.
            off = use.idle or any(
                versions.having(block) == having
                for block in blocks_off.intersection(ancestors(use.name))
            )
            yield Need(use.name, ~having, [use.setting.location], use.name, off)
        for written in use.values:
            listed = versions.value(target.path, target.value_for(written))
            if listed and listed[1] & in_use and having & ~listed[1]:
                yield Need(
                    f'{use.name} = "{listed[0]}"', having & ~listed[1], [use.setting.location]
                )

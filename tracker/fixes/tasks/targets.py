"""Choosing the release that a root moves to, and telling which findings it ends."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tracker.analysis.api_status import flagged_calls
from tracker.catalog.tool_releases import NO_RELEASES, ReleaseSet, ToolReleases
from tracker.fixes.candidates import Candidates, release_candidates
from tracker.fixes.tasks.blockers import refused_in_modules
from tracker.fixes.tasks.root import Item, PinnedTool
from tracker.fixes.terraform.losses import lost_on
from tracker.model.arm import ancestors
from tracker.model.findings import urgency
from tracker.model.releases import Bound, release_order

_MISSING = ("resource", "argument", "value", "reference")


class Choice(NamedTuple):
    target: str
    ends: list[Item]


def choose(tool: PinnedTool, items: Sequence[Item]) -> Choice | None:
    """Return the move that the root needs, if any. `items` are the tool's open findings."""
    urgent = sorted((item for item in items if item.urgent), key=lambda item: urgency(item.finding))
    refusals = [item for item in urgent if item.rule.about_release]
    if tool.asked:
        target = tool.asked if _needs_asked(tool, tool.asked, bool(refusals)) else None
    else:
        target = _lowest_ending(tool, urgent) or (tool.pinned if refusals else None)
    if target is None:
        return None
    release = tool.releases.only(target)
    # A finding stays open until every subject that has it is rid of it.
    left = {item.finding.id for item in items if not _is_ended(item, target, release)}
    return Choice(target, [item for item in items if item.finding.id not in left])


def _needs_asked(tool: PinnedTool, asked: str, refused: bool) -> bool:
    """A root that is past the release is left there, unless that is only assumed."""
    required = tool.requirements
    own = required.own(tool.tool) if required else []
    constraints = own + (required.remote(tool.tool) if required else [])
    refusing = [bound for each in constraints for bound in each.bounds if not bound.allows(asked)]
    is_past = any(release_order(bound.release) > release_order(asked) for bound in refusing)
    if tool.pinned is None:
        return bool(refusing) and not is_past
    if release_order(tool.pinned) == release_order(asked):
        return refused or bool(refusing)
    if release_order(tool.pinned) < release_order(asked):
        return True
    return refused and tool.assumed and not is_past


def _lowest_ending(tool: PinnedTool, urgent: Sequence[Item]) -> str | None:
    """Where no release ends all the findings, the most urgent ones decide."""
    releases, pinned = tool.releases, tool.pinned
    if pinned is None:
        return None
    candidates, unlisted, needed = (
        releases.only(pinned) | releases.newer_than(pinned),
        NO_RELEASES,
        False,
    )
    for item in urgent:
        if ending := _candidates(item):
            unlisted |= ending.unlisted
            needed |= ending.compatible.overlaps(candidates)
            candidates = candidates & ending.compatible or candidates
        elif item.part.rule == "argument-unavailable":
            needed = True
            candidates = candidates - _ruled_out(item) or candidates
    if not needed:
        return None
    if required := tool.requirements:
        # Constraints that are ahead of the lock file say where the team is going.
        own = (bound for each in required.own(tool.tool) for bound in each.bounds)
        candidates = candidates & _allowed(_floors(own), releases) or candidates
        remote = [bound for each in required.remote(tool.tool) for bound in each.bounds]
        installable = candidates & _allowed(remote, releases)
        refusing = ReleaseSet.union(each.fails_on for _, each, _ in refused_in_modules(tool))
        candidates = installable - refusing or candidates
    return (candidates - unlisted or candidates).first_version


def _floors(bounds: Iterable[Bound]) -> list[Bound]:
    return [
        Bound(">=", bound.release) if bound.comparison == "=" else bound
        for bound in bounds
        if bound.comparison not in ("<", "<=")
    ]


def _allowed(bounds: Iterable[Bound], releases: ToolReleases) -> ReleaseSet:
    allowed = releases.everything
    for bound in set(bounds):
        equal, up_to = releases.only(bound.release), releases.up_to(bound.release)
        allowed &= {
            "=": equal,
            "!=": allowed - equal,
            "<": up_to - equal,
            "<=": up_to,
            ">": allowed - up_to,
            ">=": (allowed - up_to) | equal,
        }[bound.comparison]
    return allowed


def _candidates(item: Item) -> Candidates[ReleaseSet] | None:
    """Return the releases that leave a finding's API version, if the release decides that."""
    part, subject = item.part, item.subject
    if not (subject.timeline and item.rule.about_api_version):
        return None
    for flagged in flagged_calls(subject, item.scope):
        if (flagged.call.arm_type, flagged.call.api_version) == (part.arm_type, part.api_version):
            return release_candidates(subject, subject.timeline, flagged, item.scope)
    return None


def _ruled_out(item: Item) -> ReleaseSet:
    """Return the releases on which no edit keeps what a refused piece of code does.

    Code that is ahead of its pin is not edited back, so a release must have it as it is written.
    """
    part = item.part
    name, is_ahead = part.argument or part.resource, part.fix.release and not part.removed_in
    return ReleaseSet.union(
        lost_on(each, item.subject, item.scope.view)
        | (each.fails_on if is_ahead and each.kind in _MISSING else NO_RELEASES)
        for each in item.scope.incompatibilities(item.subject)
        if name == each.name or name in ancestors(each.name)
    )


def _is_ended(item: Item, target: str, release: ReleaseSet) -> bool:
    part = item.part
    if not item.rule.about_release:
        ending = _candidates(item)
        return bool(ending and ending.all.overlaps(release))
    if item.urgent:
        return True
    if part.removed_in:
        return release_order(part.removed_in) <= release_order(target)
    return any(
        each.name == part.argument and each.fails_on.overlaps(release)
        for each in item.scope.incompatibilities(item.subject)
    )

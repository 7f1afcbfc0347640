"""Joining the places at which releases refuse the same thing, and weighing how sure each is."""

from collections import defaultdict
from dataclasses import replace
from typing import Literal, NamedTuple

from tracker.analysis.blocks import Block
from tracker.analysis.incompatibilities.incompatibility import Incompatibility
from tracker.catalog.timelines import ResourceTimeline
from tracker.catalog.tool_releases import NO_RELEASES, ReleaseSet
from tracker.model.breaks import BreakKind
from tracker.model.usage import Location

Evidence = Literal["code", "inputs", "possible"]
"""code: `terraform validate` shows it.
inputs: a plan shows it, with the values that the variables are known to have.
possible: it depends on a condition that cannot be decided.
"""
# No edit keeps what the code does.
_LOSING: tuple[BreakKind, ...] = ("invalid",)


def evidence_in(
    block: Block, *, constant: bool, decided: bool = True, by_terraform: bool = False
) -> Evidence:
    """`by_terraform` is for what Terraform itself checks, such as types, and not the provider."""
    if block.constant and constant and (by_terraform or block.validated):
        return "code"
    return "inputs" if block.decided and decided else "possible"


class Fault(NamedTuple):
    """An `Incompatibility` without its places and releases."""

    kind: BreakKind
    name: str
    problem: str = ""
    value: str | None = None
    others: tuple[str, ...] = ()
    given: str = ""
    wanted: str = ""


def is_certain(
    evidence: Evidence, fails_on: ReleaseSet, accepted_by: ReleaseSet, pinned: ReleaseSet
) -> bool:
    """Return whether code can be said to fail where the pinned release refuses it.

    A pipeline may replace a variable's value. So one counts only if an older release took it, which
    tells code that an upgrade left behind from a placeholder.
    """
    if evidence == "inputs":
        return bool((accepted_by - fails_on).before(pinned))
    return evidence == "code"


class Collector:
    def __init__(self, timeline: ResourceTimeline, pinned: ReleaseSet) -> None:
        self._timeline, self.pinned = timeline, pinned
        self._releases: dict[tuple[Fault, Location, Evidence], ReleaseSet] = {}

    def add(self, fault: Fault, at: Location, releases: ReleaseSet, evidence: Evidence) -> None:
        key = fault, at, evidence
        self._releases[key] = self._releases.get(key, NO_RELEASES) | releases

    def found(self) -> list[Incompatibility]:
        """What the pinned release refuses is left out unless it is certain: that code is in use."""
        any_wording: dict[tuple[str, str, Location], ReleaseSet] = defaultdict(ReleaseSet)
        for (fault, at, _), releases in self._releases.items():
            any_wording[fault.kind, fault.name, at] |= releases
        places: dict[tuple[Fault, ReleaseSet], dict[Location, None]] = defaultdict(dict)
        for (fault, at, evidence), releases in self._releases.items():
            if self._is_reported(fault, evidence, any_wording[fault.kind, fault.name, at]):
                places[fault, releases][at] = None
        found = (
            Incompatibility(locations=list(at), fails_on=releases, **fault._asdict())
            for (fault, releases), at in places.items()
        )
        return [self._with_loss(each) for each in found]

    def _is_reported(self, fault: Fault, evidence: Evidence, refusing: ReleaseSet) -> bool:
        if not refusing.overlaps(self.pinned):
            return True
        having = self._timeline.listing(fault.name)
        if fault.kind in ("required", "one-of"):
            having = self._timeline.present
        return is_certain(evidence, refusing, having, self.pinned)

    def _with_loss(self, found: Incompatibility) -> Incompatibility:
        is_lost = found.kind in _LOSING or found.wanted.startswith("at most")
        if is_lost and not found.fails_on.overlaps(self.pinned):
            return replace(found, lost_on=found.fails_on)
        return found

"""Joining the places at which releases refuse the same thing, and weighing how sure each is."""

from collections import defaultdict
from datetime import timedelta
from typing import Literal, NamedTuple

from tracker.analysis.blocks import Block
from tracker.analysis.incompatibilities.incompatibility import Incompatibility
from tracker.analysis.subject import Subject
from tracker.catalog.timelines import ResourceTimeline
from tracker.catalog.tool_releases import NO_RELEASES, ReleaseSet
from tracker.model.breaks import BreakKind
from tracker.model.usage import Location

Evidence = Literal["code", "inputs", "possible"]
"""code: `terraform validate` shows it.
inputs: a plan shows it, with the values that the variables are known to have.
possible: it depends on a condition that cannot be decided.
"""
_RECENT = timedelta(days=365)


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
    no_edit: bool = False
    """No edit keeps what the code does."""


class Collector:
    def __init__(self, subject: Subject, timeline: ResourceTimeline) -> None:
        self.pinned = subject.pinned_release
        self._timeline, self._assumed = timeline, subject.assumed
        self.is_deployed = any(usage.deployed for usage, _ in subject.declarations)
        self._releases: dict[tuple[Fault, Location, Evidence], ReleaseSet] = {}

    def add(self, fault: Fault, at: Location, releases: ReleaseSet, evidence: Evidence) -> None:
        key = fault, at, evidence
        self._releases[key] = self._releases.get(key, NO_RELEASES) | releases

    def evidence_of_unset(self, block: Block, *, constant: bool) -> Evidence:
        """In a library, a variable that is left `null` waits for a caller's value."""
        if constant or self.is_deployed:
            return evidence_in(block, constant=constant)
        return "possible"

    def is_certain(self, evidence: Evidence, refusing: ReleaseSet, having: ReleaseSet) -> bool:
        """Return whether code can be said to fail on the releases that refuse it.

        A team plans with its pinned release, and its pipeline may replace a variable's value. So
        what only a plan would show there counts only if an upgrade may just have caused it.
        """
        if evidence == "code" or not refusing.overlaps(self.pinned):
            return True
        last, pinned = (having - refusing).before(self.pinned).last, self.pinned.first
        if evidence == "possible" or not (last and pinned):
            return False
        return self._assumed or pinned.released_on - last.released_on <= _RECENT

    def found(self) -> list[Incompatibility]:
        any_wording: dict[tuple[str, str, Location], ReleaseSet] = defaultdict(ReleaseSet)
        for (fault, at, _), releases in self._releases.items():
            any_wording[fault.kind, fault.name, at] |= releases
        places: dict[tuple[Fault, ReleaseSet, bool], dict[Location, None]] = defaultdict(dict)
        for (fault, at, evidence), releases in self._releases.items():
            refusing = any_wording[fault.kind, fault.name, at]
            having = self._could_take(fault)
            certain = self.is_certain(evidence, refusing, having)
            # What an older release took is kept, so that an upgrade that is under way still edits it.
            if certain or (evidence == "inputs" and (having - refusing).before(self.pinned)):
                places[fault, releases, certain][at] = None
        return [self._incompatibility(*key, list(at)) for key, at in places.items()]

    def _could_take(self, fault: Fault) -> ReleaseSet:
        """Return the releases that have the argument or, where it is unset, the block around it."""
        is_unset = fault.kind in ("required", "one-of")
        path = fault.name.rpartition(".")[0] if is_unset else fault.name
        return self._timeline.listing(path) if path else self._timeline.present

    def _incompatibility(
        self, fault: Fault, fails_on: ReleaseSet, certain: bool, locations: list[Location]
    ) -> Incompatibility:
        details = fault._asdict()
        is_lost = details.pop("no_edit") and not fails_on.overlaps(self.pinned)
        return Incompatibility(
            locations=locations,
            fails_on=fails_on,
            lost_on=fails_on if is_lost else NO_RELEASES,
            certain=certain,
            **details,
        )

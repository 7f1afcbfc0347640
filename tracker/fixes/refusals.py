"""The fix for a resource, argument or value that a release refuses, or an argument that it requires."""

from msgspec.structs import replace

from tracker.analysis.incompatibilities import Successor
from tracker.analysis.incompatibilities.references import BrokenReference
from tracker.analysis.refusals import Refusal
from tracker.analysis.wording import release_name
from tracker.catalog.tool_releases import ReleaseSet
from tracker.catalog.view import CatalogView
from tracker.model.findings import Fix
from tracker.model.phrases import as_sentence


def refusal_fix(refusal: Refusal, view: CatalogView) -> Fix:
    # Code that no release refuses never needs azurerm's upgrade steps, which are slow to import.
    from tracker.fixes.terraform.advice import has_steps, refusal_advice
    from tracker.fixes.terraform.references.advice import reference_fix
    from tracker.fixes.terraform.steps import Move

    if isinstance(refusal.incompatibility, BrokenReference):
        return reference_fix(refusal, refusal.incompatibility, view)
    found = refusal.incompatibility
    about_form = found.kind not in ("resource", "argument", "value", "required")
    if not has_steps(refusal.subject, found):
        phrase = found.edit_for(refusal.release)
        return Fix(as_sentence(phrase)) if about_form else _from_successors(refusal)
    summary, steps = refusal_advice(refusal, view)
    if about_form:
        return Fix(summary)
    fix = _from_successors(refusal)
    if _ends_with_a_later_release(refusal, by_hand=steps[0].safety == "manual"):
        return fix
    moved_to = [step.to for step in steps if isinstance(step, Move) and step.path == found.name]
    return replace(fix, summary=summary, argument=next(iter(moved_to), fix.argument))


def _ends_with_a_later_release(refusal: Refusal, *, by_hand: bool) -> bool:
    """Whether another release has what is refused, or has the successor that this one lacks."""
    found, first = refusal.incompatibility, _releases_with_it_or_a_successor(refusal).only_first()
    if found.kind == "required" or not first:
        return False
    has_it = refusal.accepted_by.overlaps(first)
    return (has_it and not refusal.removed_in) or (
        by_hand and not found.successor_in(refusal.release)
    )


def _from_successors(refusal: Refusal) -> Fix:
    candidates = _releases_with_it_or_a_successor(refusal)
    target = candidates.only_first()
    successor = _successor_to_use(refusal, target)
    on_preview = ReleaseSet.union(
        during
        for call, during in refusal.timeline.calls
        if call.own and "preview" in call.api_version
    )
    return Fix(
        _advice_without_upgrade(refusal, target, successor)
        or _advice_to_upgrade(refusal, target, successor),
        release=target.first_version,
        stable_release=(candidates - on_preview).first_version,
        argument=successor.name if successor and refusal.incompatibility.kind != "value" else None,
    )


def _releases_with_it_or_a_successor(refusal: Refusal) -> ReleaseSet:
    """Return the newer releases, from its removal on, that have what is refused or a successor."""
    with_successor = ReleaseSet.union(each.releases for each in refusal.incompatibility.successors)
    releases = refusal.subject.newer_releases & (refusal.accepted_by | with_successor)
    if removed_in := refusal.removed_in:
        releases -= releases.before(removed_in)
    return releases


def _successor_to_use(refusal: Refusal, target: ReleaseSet) -> Successor | None:
    """Return the successor to write for the target release, or for the pinned one if there is no target."""
    if not target:
        return _successor_already_available(refusal)
    if refusal.accepted_by.overlaps(target):
        return None
    in_target = refusal.incompatibility.successor_in(target)
    if in_target is None:
        return None
    # Prefer the one in the refusing release: an earlier successor may be gone again by then.
    return refusal.incompatibility.successor_in(refusal.release) or in_target


def _successor_already_available(refusal: Refusal) -> Successor | None:
    """Return the successor in the refusing release, if the pinned release has it too."""
    successor = refusal.incompatibility.successor_in(refusal.release)
    if successor and successor.releases.overlaps(refusal.subject.pinned_release):
        return successor
    return None


def _advice_without_upgrade(
    refusal: Refusal, target: ReleaseSet, successor: Successor | None
) -> str | None:
    """Return the advice that needs no particular release, or None if the fix is to move to `target`."""
    incompatibility = refusal.incompatibility
    if incompatibility.kind == "required":
        if refusal.accepted_by.overlaps(refusal.subject.pinned_release):
            return f"Set {incompatibility.name}, which needs no upgrade."
        return f"Set {incompatibility.name} when you upgrade."
    deletable = incompatibility.safe_to_delete
    if deletable and not incompatibility.successor_in(refusal.release):
        what = "the line" if deletable == incompatibility.name else deletable
        return f"Nothing is lost if you delete {what}."
    if successor and (available := _successor_already_available(refusal)):
        return f"Replace it with {available}, which needs no upgrade."
    return None if target else _advice_when_gone_for_good(refusal)


def _advice_when_gone_for_good(refusal: Refusal) -> str:
    incompatibility, timeline = refusal.incompatibility, refusal.timeline
    if moves := incompatibility.moves_for(refusal.release):
        return f"The block is gone: {moves}."
    if incompatibility.kind == "value":
        schema = timeline.schema(incompatibility.name, timeline.releases.known)
        if schema and schema.values:
            return f"No newer release accepts it. The newest takes {', '.join(schema.values[:12])}."
    return "No newer release has it, and the catalog knows no successor. See the linked notes."


def _advice_to_upgrade(refusal: Refusal, target: ReleaseSet, successor: Successor | None) -> str:
    refusing, version = refusal.release.first_version, target.first_version or ""
    if successor and successor.releases.overlaps(refusal.release):
        return f"Replace it with {successor} when you upgrade to {refusing}."
    if target.before(refusal.release):
        becomes = successor or refusal.incompatibility.name
        return f"It becomes {becomes} in {version}, but {refusing} lacks that too."
    # After a removal, the releases on the way to the target have neither it nor a successor.
    upgrade = "Upgrade straight to" if refusal.removed_in else "Upgrade to"
    then = f" and replace it with {successor}" if successor else ", which has it"
    return f"{upgrade} {release_name(refusal.subject, version)}{then}."

"""Putting a way out of an API version into words."""

from tracker.analysis.api_status import Concern, standing_of
from tracker.analysis.scope import Scope
from tracker.analysis.subject import Subject
from tracker.analysis.wording import listed, release_name
from tracker.catalog.timelines import ResourceLine
from tracker.fixes.candidates import Need, Ways, best_version, outermost, ways_by_version
from tracker.model.arm import namespace_of
from tracker.model.findings import Fix
from tracker.model.masks import lowest
from tracker.model.resources import Call
from tracker.model.tools import ESCAPES, VERSION_CAVEATS


def version_fix(subject: Subject, concern: Concern, ways: Ways, scope: Scope) -> Fix:
    """For code that names its API version."""
    versions = scope.view.arm_type(concern.call.arm_type)
    if versions is None:
        return Fix(f"The catalog lacks this type, so it cannot name a version.{_caveat(concern)}")
    if version := best_version(concern.call, ways, scope):
        summary = f"Change the API version to {version.name}."
        if gone := outermost(
            [need for need in ways.needs if need.lacking & versions.bit(version.name)]
        ):
            summary += (
                f" It lacks {_labels(gone)}, which is off: delete that, unless it is on by default."
            )
        if version.preview:
            blocked = Ways(ways.leaving & ways.stable, ways.needs, 0).obstacles
            why = f"has {_labels(blocked)}" if blocked else "exists"
            summary += f" It is a preview too: no newer stable version {why}."
        if subject.tool in VERSION_CAVEATS:
            summary += f" {VERSION_CAVEATS[subject.tool]}"
        return Fix(summary + _caveat(concern), api_version=version.name)
    if ways.leaving:
        return Fix(f"No newer version has all that is in use: {_labels(ways.obstacles)}.")
    return Fix("There is no newer version without an announced end.")


def release_fix(
    subject: Subject, line: ResourceLine, concern: Concern, ways: Ways, scope: Scope
) -> Fix:
    """For code whose release decides its API version."""
    tool = subject.package or subject.tool
    release = line.releases.first_version(ways.working)
    if release is None:
        if ways.leaving:
            dropped = _labels(ways.obstacles)
            return Fix(
                f"Every release of {tool} that leaves this version drops something in use: {dropped}."
            )
        summary = f"No release of {tool} has left this version for one without an announced end."
        return Fix(
            summary + (escape(subject, concern, scope)[1] if concern.standing.ends_on else "")
        )

    bit = lowest(ways.working)
    landings = [c for c, mask in line.calls if mask & bit and c.arm_type == concern.call.arm_type]
    made = (call for call in landings if any(each.makes(call) for each in subject.declarations))
    lands = sorted(_described(call, scope) for call in made)
    outcome = f"calls {listed(lands)}" if lands else f"no longer calls {concern.call.arm_type}"
    summary = f"Upgrade to {release_name(subject, release)}, which {outcome}."
    stable_release = line.releases.first_version(ways.working & ways.stable)
    if stable_release is None:
        summary += " No release on a stable API accepts this code yet."
    elif stable_release != release:
        summary += f" The first on a stable API is {stable_release}."
    return Fix(
        summary + upgrade_cost(subject, bit, scope) + _caveat(concern), release, stable_release
    )


def upgrade_cost(subject: Subject, release: int, scope: Scope) -> str:
    """The edits that a release needs, here and in the rest of the root; a space leads each sentence."""
    edits = [
        hazard.edit_for(release) for hazard in scope.hazards(subject) if hazard.breaks & release
    ]
    elsewhere = [
        other.resource if hazard.kind == "resource" else f"{other.resource} ({hazard.label})"
        for other in scope.subjects
        if other is not subject
        for hazard in scope.hazards(other)
        if hazard.breaks & release and not hazard.breaks & other.release_bit
    ]
    text = f" With it, {listed(edits, 12)}." if edits else ""
    return text + (
        f" In this root that upgrade also breaks {listed(elsewhere)}." if elsewhere else ""
    )


def escape(subject: Subject, concern: Concern, scope: Scope) -> tuple[str | None, str]:
    """The version to call through a tool that lets the code name it, and a sentence that says so."""
    if subject.tool in ESCAPES and concern.call.own:
        version = best_version(concern.call, ways_by_version(subject, concern.call, scope), scope)
        if version:
            target = f"{concern.call.arm_type}@{version.name}"
            return version.name, f" You can manage it through {ESCAPES[subject.tool]} as {target}."
    return None, ""


def _described(call: Call, scope: Scope) -> str:
    standing = standing_of(call, scope)
    return call.api_version + " (itself an aging preview)" * bool(standing and standing.estimate)


def _labels(needs: list[Need]) -> str:
    return listed(need.label for need in needs)


def _caveat(concern: Concern) -> str:
    """A notice's caveat is about the types that it names, and not about their children."""
    ending, call = concern.standing.ending, concern.call
    if not ending or not ending.notice.caveat or not call.own:
        return ""
    named = {call.arm_type.lower(), namespace_of(call.arm_type)}
    return (
        f" {ending.notice.caveat}"
        if named.intersection(map(str.lower, ending.notice.scopes))
        else ""
    )

"""The fix for an `api-*` finding: which API version or release to move to, and what that takes."""

from collections.abc import Iterable

from tracker.analysis.api_status import FlaggedCalls, api_status
from tracker.analysis.scope import Scope
from tracker.analysis.subject import Subject
from tracker.analysis.wording import listed, release_name
from tracker.catalog.timelines import ResourceTimeline
from tracker.catalog.tool_releases import ReleaseSet
from tracker.catalog.versions import VersionSet
from tracker.fixes.candidates import Candidates, Requirement, S, best_version, version_candidates
from tracker.model.arm import namespace_of, outermost
from tracker.model.findings import Fix
from tracker.model.resources import Call
from tracker.model.tools import EXPLICIT_VERSION_ALTERNATIVES, VERSION_CAVEATS


def version_fix(
    subject: Subject, flagged: FlaggedCalls, candidates: Candidates[VersionSet], scope: Scope
) -> Fix:
    """Return the fix for code that names its API version, as Bicep and azapi do."""
    versions = scope.view.arm_type(flagged.call.arm_type)
    if versions is None:
        return Fix(f"The catalog lacks this type, so it cannot name a version.{_caveat(flagged)}")
    if version := best_version(candidates, scope):
        summary = _how_to_change(subject, version.name)
        chosen = versions.only(version.name)
        if dropped := [each for each in candidates.requirements if each.lacking.overlaps(chosen)]:
            names = labels(outermost(dropped, lambda each: each.path))
            summary += f" It lacks {names}, which is off: delete that, unless it is on by default."
        if version.preview:
            obstacles = candidates.stable_only().obstacles
            why = f"has {labels(obstacles)}" if obstacles else "exists"
            summary += f" It is a preview too: no newer stable version {why}."
        if subject.tool in VERSION_CAVEATS:
            summary += f" {VERSION_CAVEATS[subject.tool]}"
        return Fix(summary + _caveat(flagged), api_version=version.name)
    if candidates.all:
        return Fix(f"No newer version has all that is in use: {labels(candidates.obstacles)}.")
    return Fix("There is no newer version without an announced end.")


def _how_to_change(subject: Subject, version: str) -> str:
    in_module = [
        not (usage.owned or (usage.version_origin and usage.version_origin.editable))
        for usage, _ in subject.declarations
    ]
    change = f"Change the API version to {version}."
    if not any(in_module):
        return change
    move = f"move to a version of the module that uses {version}."
    if all(in_module):
        return f"The API version is written in a downloaded module, so {move}"
    return f"{change} Where it is written in a downloaded module, {move}"


def release_fix(
    subject: Subject,
    timeline: ResourceTimeline,
    flagged: FlaggedCalls,
    candidates: Candidates[ReleaseSet],
    scope: Scope,
) -> Fix:
    """Return the fix for code whose tool chooses the API version, as azurerm does."""
    tool = subject.package or subject.tool
    compatible = candidates.compatible
    release = compatible.first_version
    if release is None:
        if candidates.all:
            dropped = labels(candidates.obstacles)
            return Fix(
                f"Every release of {tool} that leaves this version drops something in use: {dropped}."
            )
        summary = f"No release of {tool} has left this version for one without an announced end."
        if flagged.status.ends_on and (alternative := other_tool_fix(subject, flagged, scope)):
            summary += f" {alternative.summary}"
        return Fix(summary)

    chosen, arm_type = compatible.only_first(), flagged.call.arm_type
    new_versions = sorted(
        _version_label(call, scope)
        for call in timeline.calls_in(chosen)
        if call.arm_type == arm_type and subject.makes(call)
    )
    outcome = f"calls {listed(new_versions)}" if new_versions else f"no longer calls {arm_type}"
    summary = f"Upgrade to {release_name(subject, release)}, which {outcome}."
    stable_release = (compatible & candidates.stable).first_version
    if stable_release is None:
        summary += " No release on a stable API accepts this code yet."
    elif stable_release != release:
        summary += f" The first on a stable API is {stable_release}."
    summary += _edits_needed(subject, chosen, scope) + _caveat(flagged)
    return Fix(summary, release, stable_release)


def other_tool_fix(subject: Subject, flagged: FlaggedCalls, scope: Scope) -> Fix | None:
    """Return the advice to use a tool in which the code names the API version, such as azapi."""
    call, alternative = flagged.call, EXPLICIT_VERSION_ALTERNATIVES.get(subject.tool)
    if not alternative or not call.own:
        return None
    version = best_version(version_candidates(subject, call, scope), scope)
    if version is None:
        return None
    summary = f"You can manage it through {alternative} as {call.arm_type}@{version.name}."
    return Fix(summary, api_version=version.name)


def labels(requirements: Iterable[Requirement[S]]) -> str:
    return listed(requirement.label for requirement in requirements)


def _edits_needed(subject: Subject, release: ReleaseSet, scope: Scope) -> str:
    """Return sentences, each with a leading space, on what a release breaks here and in the root."""
    edits = [
        each.edit_for(release)
        for each in scope.incompatibilities(subject)
        if each.fails_on.overlaps(release)
    ]
    own = {(subject.resource, each.label) for each in scope.incompatibilities(subject)}
    elsewhere = [
        other.resource if each.kind == "resource" else f"{other.resource} ({each.label})"
        for other in scope.subjects
        if other is not subject
        for each in scope.incompatibilities(other)
        if each.fails_on.overlaps(release)
        and not each.fails_on.overlaps(other.pinned_release)
        and (other.resource, each.label) not in own
    ]
    text = f" With it, {listed(edits, 12)}." if edits else ""
    if elsewhere:
        text += f" In this root that upgrade also breaks {listed(elsewhere)}."
    return text


def _version_label(call: Call, scope: Scope) -> str:
    status = api_status(call, scope)
    if status and status.estimate:
        return f"{call.api_version} (itself an aging preview)"
    return call.api_version


def _caveat(flagged: FlaggedCalls) -> str:
    """Return the retirement notice's caveat with a leading space, or "" if it does not apply.

    A caveat is about the types that the notice names, and not about their children.
    """
    retirement, call = flagged.status.retirement, flagged.call
    if not retirement or not retirement.notice.caveat or not call.own:
        return ""
    names = {call.arm_type.lower(), namespace_of(call.arm_type)}
    if names.isdisjoint(map(str.lower, retirement.notice.scopes)):
        return ""
    return f" {retirement.notice.caveat}"

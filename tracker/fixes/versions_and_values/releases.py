"""What a Pulumi program, a verified module or a CAPZ cluster needs for another release."""

from collections.abc import Iterator

from tracker.analysis.behaviour_changes import behaviour_changes
from tracker.analysis.scope import Scope
from tracker.analysis.subject import Subject
from tracker.catalog.tool_releases import ReleaseSet
from tracker.catalog.versions import VersionSet
from tracker.fixes.candidates import version_candidates
from tracker.fixes.property_edits import describe_edits
from tracker.fixes.versions_and_values.package_pins import pin_edits
from tracker.fixes.versions_and_values.verified_modules import refusals, verified_module_edits
from tracker.model.releases import release_order
from tracker.model.tasks import Edit
from tracker.readers.tree import Tree


def package_edits(scope: Scope, target: str, tree: Tree) -> list[Edit]:
    first = scope.subjects[0]
    if first.tool == "avm":
        return list(verified_module_edits(scope, target, tree))
    edits = [edit for subject in scope.subjects for edit in _code_edits(subject, target, scope)]
    doubt = ""
    if first.tool == "capz":
        doubt = "it upgrades the controller of every cluster that it manages"
    elif first.pin and release_order(first.pin.release)[0] != release_order(target)[0]:
        doubt = "a new major version can change defaults and outputs"
    elif edits:
        doubt = "the program needs changes for it"
    return [*pin_edits(scope, target, doubt, tree), *edits]


def _code_edits(subject: Subject, target: str, scope: Scope) -> Iterator[Edit]:
    """A program's arguments are never rewritten, so all of these are manual."""
    for usage, _ in subject.declarations:
        if usage.spelling_ends and release_order(usage.spelling_ends) <= release_order(target):
            summary = (
                f"From {subject.tool} {usage.spelling_ends}, {subject.resource} cannot name its API "
                "version this way. Import the default version, or use `pulumi package add`."
            )
            yield Edit(usage.location, "manual", summary)
    if subject.timeline is None:
        return
    release = subject.timeline.releases.only(target)
    for each in refusals(subject, release, scope):
        lead = "For this release" if each.kind == "resource" else f"In {subject.resource}"
        summary = f"{lead}, {each.edit_for(release)}."
        yield from (Edit(at, "manual", summary) for at in each.locations)
    for change in behaviour_changes(subject, release, scope.view):
        summary = f"In {subject.resource}, {subject.tool} {target} {change.effect}. {change.advice}"
        yield from (Edit(at, "manual", summary) for at in change.locations)
    yield from _property_edits(subject, release, scope)


def _property_edits(subject: Subject, release: ReleaseSet, scope: Scope) -> Iterator[Edit]:
    """Where the code names ARM's properties, a release's API version decides what it may say."""
    call, timeline = subject.main_call, subject.timeline
    versions = scope.view.arm_type(call.arm_type) if call else None
    if not (call and versions and timeline) or subject.declarations[0].usage.naming == "arguments":
        return
    calls = (each for each in timeline.calls_in(release) if each.arm_type == call.arm_type)
    called = VersionSet.union(versions.only(each.api_version) for each in calls)
    if not called or called.overlaps(versions.only(call.api_version)):
        return
    candidates = version_candidates(subject, call, scope)
    lead = f"{subject.resource} moves to {', '.join(each.name for each in called)}"
    for requirement in candidates.requirements:
        if requirement.lacking.overlaps(called):
            summary = f"{lead}, which lacks {requirement.label}."
            yield from (Edit(at, "manual", summary) for at in requirement.locations)
    for usage, _ in subject.declarations:
        places = {usage.location, *(setting.location for setting in usage.settings)}
        own = [edit for edit in candidates.edits if edit.location in places]
        if steps := describe_edits(subject, call.arm_type, own, called):
            yield Edit(usage.location, "manual", f"{lead}.{steps}")

"""The five `api-*` rules, and `stranded`, which is one of them with no way out."""

from collections.abc import Iterator
from typing import Any

from tracker.analysis.api_status import Concern, concerns
from tracker.analysis.scope import Scope, finding
from tracker.analysis.subject import Subject
from tracker.analysis.wording import announced_end, pinned_name, provenance
from tracker.fixes.api_versions import release_fix, version_fix
from tracker.fixes.candidates import ways_by_release, ways_by_version
from tracker.model.findings import Finding
from tracker.rules.stranded import stranded


def judge_api(subject: Subject, scope: Scope) -> Iterator[Finding]:
    for concern in concerns(subject, scope):
        if line := subject.line:
            ways = ways_by_release(subject, line, concern, scope)
            fix = release_fix(subject, line, concern, ways, scope)
        else:
            ways = ways_by_version(subject, concern.call, scope)
            fix = version_fix(subject, concern, ways, scope)
        found = finding(
            subject,
            concern.standing.rule,
            concern.cause,
            concern.severity,
            _message(subject, concern, scope),
            fix,
            subject.locations,
            _evidence(subject, concern, scope),
            arm_type=concern.call.arm_type,
            api_version=concern.call.api_version,
            retires_on=concern.standing.ends_on,
            **_dating(concern),
        )
        yield found
        if found.basis and not concern.call.side and ways.leaving and not ways.working:
            yield stranded(subject, concern, ways, found, scope)


def _dating(concern: Concern) -> dict[str, Any]:
    if ending := concern.standing.ending:
        word = ending.deadline
        precision = word.precision if word.retires_on else None
        return {"basis": "announced", "precision": precision, "announced_on": word.known_on}
    return {"basis": "estimated", "precision": "day"} if concern.standing.estimate else {}


def _message(subject: Subject, concern: Concern, scope: Scope) -> str:
    call, standing, view = concern.call, concern.standing, scope.view
    lead = f"{call.arm_type}@{call.api_version}"
    if subject.line:
        verb = "makes a side call to" if call.side else "calls"
        resource = "" if subject.package else f"{subject.resource} in "
        lead = f"{resource}{pinned_name(subject)} {verb} {lead}, which"
    if standing.ending:
        return f"{lead} {announced_end(standing.ending.deadline, view.as_of)}.{provenance(standing.ending)}"
    if standing.estimate:
        day = standing.estimate[0]
        where = "past" if day <= view.as_of else "near the end of"
        return (
            f"{lead} is a preview {where} the lifespan that its service publishes "
            f"(estimated end {day}). No retirement has been announced."
        )
    unlisted = not subject.line and view.never_published(call.arm_type, call.api_version)
    if standing.rule == "api-preview":
        return f"{lead} is a preview version{', and not one published for this type' * unlisted}."
    return f"{lead} is not a version that was published for this type."


def _evidence(subject: Subject, concern: Concern, scope: Scope) -> Iterator[str]:
    call, standing = concern.call, concern.standing
    if standing.ending:
        yield from standing.ending.evidence
    elif standing.estimate:
        yield standing.estimate[1].url
    else:
        versions = scope.view.arm_type(call.arm_type)
        yield scope.view.version(call.arm_type, call.api_version).url or (
            versions.url if versions else ""
        )
    if subject.line and (release := subject.line.releases.first(subject.release_bit)):
        yield release.url

"""`argument-unavailable`: the pinned release refuses the code as it stands."""

from collections.abc import Iterator

from tracker.analysis.findings import cap_if_assumed
from tracker.analysis.refusals import Refusal
from tracker.analysis.scope import Scope
from tracker.analysis.subject import Subject
from tracker.analysis.wording import pinned_name
from tracker.fixes.refusals import refusal_fix
from tracker.model.findings import Finding


def judge_argument_unavailable(subject: Subject, scope: Scope) -> Iterator[Finding]:
    if subject.timeline is None:
        return
    pinned = subject.pinned_release
    for each in scope.incompatibilities(subject):
        if each.certain and each.fails_on.overlaps(pinned):
            refusal = Refusal(subject, subject.timeline, each, pinned)
            yield refusal.as_finding(
                "argument-unavailable",
                cap_if_assumed("error", assumed=subject.assumed),
                _message(refusal),
                refusal_fix(refusal, scope.view),
                scope.view,
            )


def _message(refusal: Refusal) -> str:
    release = pinned_name(refusal.subject)
    if refusal.incompatibility.kind not in ("resource", "argument"):
        return refusal.message(release)
    removed_in = refusal.removed_in.first_version
    when = f"; it was removed in {removed_in}" if removed_in else " yet"
    return f"{release} does not have {refusal.label}{when}."

"""`argument-unavailable`: the pinned release lacks a resource or argument that the code uses."""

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
        if each.kind in ("resource", "argument") and each.fails_on.overlaps(pinned):
            refusal = Refusal(subject, subject.timeline, each, pinned)
            removed_in = refusal.removed_in.first_version
            when = f"; it was removed in {removed_in}" if removed_in else " yet"
            yield refusal.as_finding(
                "argument-unavailable",
                cap_if_assumed("error", assumed=subject.assumed),
                f"{pinned_name(subject)} does not have {refusal.label}{when}.",
                refusal_fix(refusal),
                scope.view,
            )

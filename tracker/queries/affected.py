"""`aztrack affected`: whether the API versions that a notice retires are in use."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date

from tracker.analysis.findings import with_own_lines
from tracker.analysis.scope import Scope
from tracker.analysis.subject import Subject
from tracker.catalog.view import CatalogView
from tracker.model.arm import namespace_of
from tracker.model.findings import Fix
from tracker.model.query_results import Hit, Impact, Retiring
from tracker.model.retirements import ApiRetirement, Deadline
from tracker.model.usage import Note, Unresolved
from tracker.rules.api_versions import judge_api_versions

_SPELLED_TYPE = re.compile(r"\w+(\.\w+)+(/\w+)+")


def as_notice(retiring: Retiring, view: CatalogView) -> ApiRetirement:
    """Return the pasted notice as a fact, so that no fix moves to a version that it retires.

    It ranks below every source, so it never overrides a date that the catalog knows.
    """
    scopes = retiring.scopes or tuple({namespace_of(name) for name in view.type_names()})
    return ApiRetirement(
        scopes, (Deadline(date.min),), "", retiring.versions, retiring.before, rank=-1
    )


def impact_on(
    steps: Iterable[Scope | Unresolved | Note], retiring: Retiring, team: str | None = None
) -> Impact:
    hits: list[Hit] = []
    unresolved: list[Unresolved] = []
    for step in steps:
        if isinstance(step, Scope):
            for subject in step.in_use:
                found = list(_hits(subject, step, retiring, team))
                hits += found
                unresolved += () if found else _unresolved_if_assumed(subject, retiring)
        elif isinstance(step, Unresolved):
            # An unresolved place is left out if it is known to be about another service.
            named = _SPELLED_TYPE.match(step.detail)
            if (
                step.module
                or not named
                or not step.detail.lower().startswith("microsoft.")
                or retiring.concerns(named[0])
            ):
                unresolved.append(step)
    return Impact(retiring, tuple(hits), unresolved=tuple(dict.fromkeys(unresolved)))


def combined(retiring: Retiring, parts: Sequence[Impact]) -> Impact:
    return Impact(
        retiring,
        tuple(hit for part in parts for hit in part.hits),
        tuple(caller for part in parts for caller in part.callers),
        tuple(place for part in parts for place in part.unresolved),
    )


def _hits(subject: Subject, scope: Scope, retiring: Retiring, team: str | None) -> Iterator[Hit]:
    calls = [call for call in subject.calls if retiring.covers(call.arm_type, call.api_version)]
    if not calls:
        return
    fixes = {
        (namespace_of(found.arm_type or ""), found.api_version): found.fix
        for found in judge_api_versions(subject, scope)
        if found.rule != "stranded"
    }
    # There is one hit for each namespace and version. It names the resource's own type if it can.
    by_version = {
        (namespace_of(c.arm_type), c.api_version): c for c in sorted(calls, key=lambda c: c.own)
    }
    for key, call in by_version.items():
        yield Hit(
            team,
            subject.tool,
            subject.pin.release if subject.pin else None,
            subject.assumed,
            subject.resource,
            call.arm_type,
            call.api_version,
            with_own_lines(subject.locations),
            fixes.get(key) or Fix("Move to a version that the notice does not name."),
            subject.activation == "optional",
        )


def _unresolved_if_assumed(subject: Subject, retiring: Retiring) -> Iterator[Unresolved]:
    """Yield the subject's places if its release is assumed and another release would be affected."""
    calls = subject.timeline.calls if subject.timeline and subject.assumed else ()
    if any(retiring.covers(call.arm_type, call.api_version) for call, _ in calls):
        reason = (
            f"the release of {subject.tool} is assumed, and others call such a version; pass --pin"
        )
        yield from (Unresolved(place, reason, subject.resource) for place in subject.locations)

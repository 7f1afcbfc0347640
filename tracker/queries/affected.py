"""Whether the versions that a notice retires are in use."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date

from tracker.analysis.scope import Scope
from tracker.analysis.subject import Subject
from tracker.catalog.view import CatalogView
from tracker.model.arm import namespace_of
from tracker.model.findings import Fix
from tracker.model.query_results import Hit, Impact, Retiring
from tracker.model.retirements import ApiRetirement, Deadline
from tracker.model.usage import Note, Unresolved
from tracker.rules.api_versions import judge_api

_SPELLED_TYPE = re.compile(r"\w+(\.\w+)+(/\w+)+")


def as_notice(retiring: Retiring, view: CatalogView) -> ApiRetirement:
    """The pasted notice as a fact, so that no fix lands on a version that it names.

    It ranks below every source, so the dates that the catalog knows stand.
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
            for subject in step.subjects:
                found = list(_hits(subject, step, retiring, team))
                hits += found
                unresolved += () if found else _doubts(subject, retiring)
        elif isinstance(step, Unresolved):
            # A place that is known to be another service's hides nothing that matters here.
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
        for found in judge_api(subject, scope)
        if found.rule != "stranded"
    }
    # The resource's own type speaks for the others of its service at that version.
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
            tuple(sorted(set(subject.locations))),
            fixes.get(key) or Fix("Move to a version that the notice does not name."),
        )


def _doubts(subject: Subject, retiring: Retiring) -> Iterator[Unresolved]:
    """An assumed release clears a resource only if no other release would be affected."""
    calls = subject.line.calls if subject.line and subject.assumed else ()
    if any(retiring.covers(call.arm_type, call.api_version) for call, _ in calls):
        reason = (
            f"the release of {subject.tool} is assumed, and others call such a version; pass --pin"
        )
        yield from (Unresolved(place, reason, subject.resource) for place in subject.locations)

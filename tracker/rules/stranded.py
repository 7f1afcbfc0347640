"""`stranded`: the version is ending, and every way off it drops something in use."""

from difflib import get_close_matches

from msgspec.structs import replace

from tracker.analysis.api_status import Concern
from tracker.analysis.scope import Scope, finding_id, full_cause
from tracker.analysis.subject import Subject
from tracker.analysis.wording import announced_end, listed
from tracker.catalog.versions import TypeVersions, dropped_after
from tracker.fixes.api_versions import escape
from tracker.fixes.candidates import Need, Ways
from tracker.model.findings import Finding, Fix

_GONE = "is gone from the newest API versions"


def stranded(
    subject: Subject, concern: Concern, ways: Ways, about: Finding, scope: Scope
) -> Finding:
    obstacles = ways.obstacles
    labels = listed(need.label for need in obstacles)
    ending = concern.standing.ending
    state = announced_end(ending.deadline, scope.view.as_of) if ending else "is an aging preview"
    exits = (
        f"release of {subject.package or subject.tool} that leaves it"
        if subject.line
        else "newer version"
    )
    version, through = escape(subject, concern, scope) if subject.line else (None, "")
    progress = listed(_progress(subject, need, scope) for need in obstacles)
    patience = "" if _GONE in progress else ", or wait for it"
    addresses = {place.address for need in obstacles for place in need.locations}
    return replace(
        about,
        id=finding_id(subject, "stranded", concern.cause),
        cause=full_cause(subject, "stranded", concern.cause),
        rule="stranded",
        severity="warning" if about.severity == "info" else about.severity,
        message=(
            f"{subject.resource} is stranded on {about.api_version}, which {state}: "
            f"every {exits} drops something in use ({labels})."
        ),
        fix=Fix(
            f"Replace or give up what is dropped{patience}: {progress}.{through}",
            api_version=version,
        ),
        locations=tuple(p for p in about.locations if p.address in addresses) or about.locations,
    )


def _progress(subject: Subject, need: Need, scope: Scope) -> str:
    """Where the feature stands in Azure."""
    target = next(
        (use.targets[0] for use in subject.written() if use.name == need.path and use.targets), None
    )
    versions = scope.view.arm_type(target.arm_type) if target else None
    if not target or not versions or need.label != need.path:
        return f"nothing announces the return of {need.label}"
    having = versions.having(target.path) & versions.known
    if not having:
        return f"nothing is known of {need.label} in Azure"
    if dropped_after(versions, having):
        return f"{need.label} {_GONE}{_newcomers(versions, target.path)}"
    if stable := versions.among(having & versions.stable):
        return f"{need.label} is stable in Azure since API version {stable[0].name}"
    return f"{need.label} is still preview-only in Azure"


def _newcomers(versions: TypeVersions, path: str) -> str:
    """A property that went was often renamed, and the specs do not say so. Offer what came as it went."""
    had, parent = versions.having(path), path.rpartition(".")[0]
    after = dropped_after(versions, had)
    arrivals = [
        other
        for other in versions.properties
        if other.rpartition(".")[0] == parent
        and versions.having(other) & after
        and not versions.having(other) & had
    ]
    near = get_close_matches(
        path.rpartition(".")[2], [other.rpartition(".")[2] for other in arrivals], 2, 0.5
    )
    return f" (perhaps renamed to {' or '.join(near)})" if near else ""

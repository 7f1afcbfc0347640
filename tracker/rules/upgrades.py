"""`argument-unavailable` and `upgrade-breaks`: code that the pinned or a newer release refuses."""

from collections.abc import Iterator
from typing import Any

from tracker.analysis.incompatibilities import Hazard
from tracker.analysis.properties import targets_of
from tracker.analysis.scope import Scope, finding, soften
from tracker.analysis.subject import Subject
from tracker.analysis.wording import pinned_name, release_name
from tracker.catalog.timelines import ResourceLine
from tracker.model.findings import Finding, Fix, Severity
from tracker.model.masks import highest, lowest, union


def judge_unavailable(subject: Subject, scope: Scope) -> Iterator[Finding]:
    line, pin = subject.line, subject.release_bit
    for hazard in scope.hazards(subject):
        if line and hazard.breaks & pin and hazard.kind in ("resource", "argument"):
            removed = _removal(line, hazard, pin)
            when = (
                f"; it was removed in {line.releases.first_version(removed)}" if removed else " yet"
            )
            message = f"{pinned_name(subject)} does not have {_name(subject, hazard)}{when}."
            severity = soften("error", assumed=subject.assumed)
            yield _finding(
                subject, line, hazard, "argument-unavailable", severity, message, pin, scope
            )


def judge_upgrade(subject: Subject, scope: Scope) -> Iterator[Finding]:
    line = subject.line
    if line is None:
        return
    target = scope.target(subject)
    for hazard in scope.hazards(subject):
        if target:
            broken = hazard.breaks & target
            # A value that the pinned release refuses too is no news about the upgrade.
            broken = 0 if hazard.kind == "value" and hazard.breaks & subject.release_bit else broken
        else:
            broken = (
                0 if hazard.breaks & subject.release_bit else hazard.breaks & subject.newer_releases
            )
        if version := line.releases.first_version(broken):
            verb = "requires" if hazard.kind == "required" else "does not accept"
            unset = ", which is not set" if hazard.kind == "required" else ""
            message = f"{release_name(subject, version)} {verb} {_name(subject, hazard)}{unset}."
            severity: Severity = "error" if target else "info"
            yield _finding(
                subject, line, hazard, "upgrade-breaks", severity, message, lowest(broken), scope
            )


def _name(subject: Subject, hazard: Hazard) -> str:
    return (
        subject.resource if hazard.kind == "resource" else f"{hazard.label} of {subject.resource}"
    )


def _accepting(line: ResourceLine, hazard: Hazard) -> int:
    if hazard.kind == "resource":
        return line.present
    return line.listing(hazard.name) & ~(hazard.breaks if hazard.kind == "value" else 0)


def _removal(line: ResourceLine, hazard: Hazard, failing: int) -> int:
    """The first release of the stretch that lacks it, up to the failing one; zero if none before had it."""
    had = highest(_accepting(line, hazard) & (failing - 1)) if hazard.kind != "required" else 0
    return lowest((line.releases.known | failing) & -(had << 1)) if had else 0


def _finding(
    subject: Subject,
    line: ResourceLine,
    hazard: Hazard,
    rule: str,
    severity: Severity,
    message: str,
    failing: int,
    scope: Scope,
) -> Finding:
    removed = _removal(line, hazard, failing)
    release = line.releases.first(removed or failing)
    leaf = None if hazard.kind == "resource" else hazard.name.rpartition(".")[2]
    mentions = (
        change.url
        for change in scope.view.changes(line.tool, line.name, subject.package)
        if release and change.release == release.version
        if (change.argument.rpartition(".")[2] if change.argument else None) == leaf
        if leaf or change.kind in ("removed", "renamed")
    )
    return finding(
        subject,
        rule,
        f"{hazard.name}={hazard.value}" if hazard.kind == "value" else hazard.name,
        severity,
        message,
        _fix(subject, line, hazard, failing, removed),
        hazard.locations,
        [*mentions, release.url if release else None, line.url],
        argument=None if hazard.kind == "resource" else hazard.name,
        value=hazard.value,
        removed_in=line.releases.first_version(removed),
        **_behind(subject, line, hazard),
    )


def _behind(subject: Subject, line: ResourceLine, hazard: Hazard) -> dict[str, Any]:
    """The ARM side of the argument, from the pinned release or else the latest that has it."""
    form = line.argument(hazard.name, subject.release_bit) or line.argument(
        hazard.name, line.releases.known
    )
    target = next(iter(targets_of(form)), None)
    call = subject.main_call
    arm_type = target.arm_type if target else call.arm_type if call else line.own_type
    path = target.path if target else None
    return {"arm_type": arm_type, "api_version": subject.version_for(arm_type), "property": path}


def _fix(subject: Subject, line: ResourceLine, hazard: Hazard, failing: int, removed: int) -> Fix:
    releases = line.releases
    accepting = _accepting(line, hazard)
    inheriting = union(successor.releases for successor in hazard.successors)
    candidates = subject.newer_releases & -(removed or 1) & (accepting | inheriting)
    chosen, release = lowest(candidates), releases.first_version(candidates)
    successor = None if accepting & chosen else hazard.successor_in(chosen)
    # The one that the failing release has comes first: an earlier one may be gone again by then.
    lasting = hazard.successor_in(failing)
    successor = (successor and lasting) or successor
    ready = lasting if lasting and lasting.releases & subject.release_bit else None
    heir = successor or (ready if not release else None)
    failed = releases.first_version(failing)
    on_preview = union(m for call, m in line.calls if call.own and "preview" in call.api_version)
    stable_release = releases.first_version(candidates & ~on_preview)

    if hazard.kind == "required":
        when = (
            ", which needs no upgrade" if accepting & subject.release_bit else " when you upgrade"
        )
        summary = f"Set {hazard.name}{when}."
    elif hazard.deletion and not lasting:
        what = "the line" if hazard.deletion == hazard.name else hazard.deletion
        summary = f"Nothing is lost if you delete {what}."
    elif ready and heir:
        summary = f"Replace it with {ready}, which needs no upgrade."
    elif release is None and (moves := hazard.moves(failing)):
        summary = f"The block is gone: {moves}."
    elif release is None:
        summary = _dead_end(line, hazard)
    elif successor and successor.releases & failing:
        summary = f"Replace it with {successor} when you upgrade to {failed}."
    elif chosen < failing:
        summary = (
            f"It becomes {successor or hazard.name} in {release}, but {failed} lacks that too."
        )
    else:
        summary = f"Upgrade {'straight ' * bool(removed)}to {release_name(subject, release)}"
        summary += f" and replace it with {successor}." if successor else ", which has it."
    argument = heir.name if heir and hazard.kind != "value" else None
    return Fix(summary, release, stable_release, argument=argument)


def _dead_end(line: ResourceLine, hazard: Hazard) -> str:
    form = line.argument(hazard.name, line.releases.known) if hazard.kind == "value" else None
    if form and form.values:
        return f"No newer release accepts it. The newest takes {', '.join(form.values[:12])}."
    return "No newer release has it, and the catalog knows no successor. See the linked notes."

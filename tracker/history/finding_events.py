"""What happened to each finding since the last run."""

from collections.abc import Iterator, Mapping
from datetime import date

from msgspec.structs import replace

from tracker.history.team_state import KnownFinding, TeamState
from tracker.history.waivers import announced_end
from tracker.model.findings import Finding, Fix, Severity, at_least
from tracker.model.lifecycle import Lifecycle
from tracker.model.report import PreviewFeature, Waiver
from tracker.model.retirements import show_date
from tracker.model.rulebook import rule_named
from tracker.model.teams import WATCH_LIST, Event, EventKind
from tracker.model.usage import Location

_COUNTDOWN = (90, 30, 7, 0)
_FROM_BAD_TO_WORSE = ("api-preview", "api-aging")


def about(
    finding: Finding,
    kind: EventKind,
    on: date,
    text: str,
    *,
    action: str | None = None,
    severity: Severity | None = None,
) -> Event:
    return Event(
        kind,
        on,
        severity or finding.severity,
        text,
        finding.fix.summary if action is None else action,
        finding,
        url=next(iter(finding.evidence), None),
        finding_id=finding.id,
        deadline=finding.retires_on,
        places=tuple(dict.fromkeys(map(_place, finding.locations))),
    )


def _place(at: Location) -> str:
    return at.file if at.file == WATCH_LIST else f"{at.file}:{at.line}"


def finding_events(
    before: TeamState, after: TeamState, stable: Mapping[str, PreviewFeature]
) -> Iterator[Event]:
    """`stable` holds the features that have just become so, by finding id."""
    today = after.as_of
    for finding_id, now in after.findings.items():
        old = before.findings.get(finding_id)
        if now.waiver:
            continue
        if old is None:
            yield about(now.finding, "new", today, now.finding.message)
        else:
            yield from _changes(old, now.finding, before.as_of, today)
    for finding_id, old in before.findings.items():
        gone = old.finding
        if feature := stable.get(finding_id):
            yield _now_stable(gone, feature.story, today)
        elif finding_id not in after.findings:
            text = f"{_subject(gone)}: {gone.rule} no longer applies."
            yield about(gone, "resolved", today, text, action="", severity="info")


def _now_stable(finding: Finding, story: Lifecycle, today: date) -> Event:
    text = f"{_subject(finding)} is now in a stable API version. {story.summary}"
    action = "Move to a stable version, or to a release that has it on one."
    event = about(finding, "became-stable", today, text, action=action, severity="info")
    # The finding's own evidence is the preview.
    links = (step.url for step in story.milestones if step.stage == "stable")
    return replace(event, url=next(links, None))


def _changes(old: KnownFinding, finding: Finding, last_run: date, today: date) -> Iterator[Event]:
    if old.waiver:
        text = f"{_end_of(old.waiver, today)} {finding.message}"
        yield about(finding, "waiver-expired", today, text)
    # A new date, a nearer date and a higher severity often come together, and are one turn.
    turn = (
        _new_date(old.finding, finding, today)
        or _countdown(finding, last_run, today)
        or _worsening(old.finding, finding, today)
    )
    if turn:
        yield turn
    if _reach(finding.fix) > _reach(old.finding.fix):
        fix = finding.fix
        where = f"{finding.tool} {fix.release}" if fix.release else fix.api_version or fix.argument
        text = f"{_subject(finding)} ({finding.rule}) now has a fix: {where}."
        yield about(finding, "fix-shipped", today, text)


def _end_of(waiver: Waiver, today: date) -> str:
    ending = f"expired on {waiver.expires}" if today > waiver.expires else "no longer covers this"
    return f"The waiver by {waiver.owner} {ending}."


def _new_date(old: Finding, finding: Finding, today: date) -> Event | None:
    was, now = announced_end(old), announced_end(finding)
    if was == now:
        return None
    if now is None:
        text = f"The retirement of {_subject(finding)} has been withdrawn."
        return about(finding, "date-moved", today, text)
    if was is None or was == date.max:
        return about(
            finding, "retired" if now <= today else "date-announced", today, finding.message
        )
    text = f"The date has moved from {show_date(was, old.precision)}. {finding.message}"
    return about(finding, "date-moved", today, text)


def _countdown(finding: Finding, last_run: date, today: date) -> Event | None:
    """Only for announced dates: counting down to an estimate would make it sound like one."""
    end = announced_end(finding)
    if end is None:
        return None
    left = (end - today).days
    if not any(left <= mark < (end - last_run).days for mark in _COUNTDOWN):
        return None
    when = ("in " if finding.precision == "month" else "on ") + show_date(end, finding.precision)
    if left <= 0:
        text = f"{_subject(finding)} has reached its announced retirement, {when}."
        return about(finding, "retired", today, text)
    days = "1 day" if left == 1 else f"{left} days"
    away = f"as few as {days}" if finding.precision == "month" else days
    text = f"{_subject(finding)} retires {when}: {away} left on {today}."
    return about(finding, "countdown", today, text)


def _worsening(old: Finding, finding: Finding, today: date) -> Event | None:
    if at_least(old.severity, finding.severity) and (old.rule, finding.rule) != _FROM_BAD_TO_WORSE:
        return None
    return about(finding, "worse", today, finding.message)


def _reach(fix: Fix) -> int:
    """Which release or version is best drifts as new ones come out; only having one is news."""
    return 2 if fix.release else int(fix.exists)


def _subject(finding: Finding) -> str:
    if rule_named(finding.rule).about_api_version:
        if finding.resource == finding.arm_type:
            return f"{finding.arm_type}@{finding.api_version}"
        return f"API {finding.api_version} behind {finding.resource}"
    part = finding.argument or finding.property
    value = f" = {finding.value}" if finding.value else ""
    return f"{part}{value} of {finding.resource}" if part else finding.resource

"""Comparing a run's result with a team's stored state, to get its events and its next state."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from tracker.history.carry_over import carry_over, find_hidden
from tracker.history.coverage_events import (
    failure_events,
    place_events,
    source_events,
    unhealthy_sources,
    unresolved_events,
)
from tracker.history.finding_events import finding_event, finding_events
from tracker.history.team_state import KnownFinding, KnownPlace, RunResult, TeamState
from tracker.history.waivers import announced_end, waive, waiver_key
from tracker.history.watch_events import (
    milestone_key,
    news_event,
    reached_milestones,
    watch_events,
    watch_started_event,
)
from tracker.model.findings import Finding
from tracker.model.report import Waiver
from tracker.model.teams import Event, event_urgency
from tracker.model.waivers import WaiverTerms


class Comparison(NamedTuple):
    result: RunResult
    """In this result, hidden findings have been put back and waivers applied."""
    state: TeamState
    events: list[Event]


def compare_run(
    previous: TeamState | None,
    result: RunResult,
    waivers: Sequence[WaiverTerms] = (),
    text_of: Callable[[str], str | None] = lambda _: None,
) -> Comparison:
    """Apply the waivers to a run's result, and work out what has changed since `previous`.

    `previous` is None on a team's first run.
    """
    today = result.report.as_of
    before = previous or TeamState(today)
    stable = {
        feature.finding_id: feature
        for feature in result.report.preview_features
        if feature.stable and feature.finding_id in before.previews
    }
    hidden = find_hidden(before, result.report, result.failures)
    hidden = {key: known for key, known in hidden.items() if key not in stable}
    report = carry_over(before, result.report, list(hidden.values()), result.failures)
    accepted = {key: known.accepted for key, known in before.findings.items()}
    result = replace(result, report=waive(report, text_of, waivers, accepted))
    after = _next_state(before, result, hidden)
    known_posts = set(before.posts)
    stable_names = {feature.lifecycle.name for feature in stable.values()} | {
        f"{known.finding.arm_type}:{known.finding.property}"
        for key, known in before.findings.items()
        if key in stable
    }
    events = [
        *failure_events(before.failures, result.failures, today),
        *finding_events(before, after, stable),
        *source_events(before.sources, report.sources, today),
        *place_events(before, after),
        *watch_events(before.milestones, result.watched, stable_names, today),
        *(news_event(post, today) for post in report.news if post.id not in known_posts),
    ]
    return Comparison(result, after, sorted(events, key=event_urgency))


def open_events(result: RunResult) -> list[Event]:
    """Return an event for everything that is open, for a recipient's first digest."""
    report, today = result.report, result.report.as_of
    events = [
        *failure_events((), result.failures, today),
        *(finding_event(finding, "new", today, finding.message) for finding in report.findings),
        *source_events({}, report.sources, today),
        *unresolved_events(report.unresolved, today),
        *(watch_started_event(lifecycle, today) for lifecycle in result.watched.values()),
        *(news_event(post, today) for post in report.news),
    ]
    return sorted(events, key=event_urgency)


def _next_state(
    before: TeamState, result: RunResult, hidden: Mapping[str, KnownFinding]
) -> TeamState:
    report = result.report

    def as_known(finding: Finding, waiver: Waiver | None = None) -> KnownFinding:
        old = before.findings.get(finding.id)
        accepted = {waiver_key(waiver): announced_end(finding)} if waiver else {}
        hidden_by = hidden[finding.id].hidden_by if finding.id in hidden else ()
        return KnownFinding(finding, waiver, accepted | (old.accepted if old else {}), hidden_by)

    findings = [
        *map(as_known, report.findings),
        *(as_known(item.finding, item.waiver) for item in report.waived if item.finding),
    ]
    milestones = {
        entry: tuple(
            sorted(
                {
                    *before.milestones.get(entry, ()),
                    *map(milestone_key, reached_milestones(lifecycle, report.as_of)),
                }
            )
        )
        for entry, lifecycle in result.watched.items()
    }
    return TeamState(
        report.as_of,
        findings={known.finding.id: known for known in findings},
        places=(
            *map(KnownPlace, report.unresolved),
            *(KnownPlace(w.unresolved, w.waiver) for w in report.waived if w.unresolved),
        ),
        failures=tuple(failure.subject for failure in result.failures),
        sources=unhealthy_sources(report.sources),
        previews=(
            *(feature.finding_id for feature in report.preview_features if not feature.stable),
            *(key for key in before.previews if key in hidden),
        ),
        milestones=before.milestones | milestones if result.failures else milestones,
        posts=tuple(sorted({*before.posts, *(post.id for post in report.news)})),
    )

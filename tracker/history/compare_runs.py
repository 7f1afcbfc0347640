"""One step of a team's history: from what it remembers and what a run saw, to events."""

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
from tracker.history.finding_events import about, finding_events
from tracker.history.team_state import KnownFinding, KnownPlace, RunResult, TeamState
from tracker.history.waivers import announced_end, waive, waiver_key
from tracker.history.watch_events import milestone_key, news_event, reached, watch_events, watching
from tracker.model.findings import Finding
from tracker.model.report import Waiver
from tracker.model.teams import Event, event_urgency
from tracker.model.waivers import WaiverTerms


class Step(NamedTuple):
    result: RunResult
    """With hidden findings put back and waivers applied."""
    memory: TeamState
    events: list[Event]


def advance(
    remembered: TeamState | None,
    seen: RunResult,
    waivers: Sequence[WaiverTerms] = (),
    text_of: Callable[[str], str | None] = lambda _: None,
) -> Step:
    today = seen.report.as_of
    before = remembered or TeamState(today)
    stable = {
        feature.finding_id: feature
        for feature in seen.report.preview_features
        if feature.stable and feature.finding_id in before.previews
    }
    hidden = find_hidden(before, seen.report, seen.failures)
    hidden = {key: known for key, known in hidden.items() if key not in stable}
    report = carry_over(before, seen.report, list(hidden.values()), seen.failures)
    accepted = {key: known.accepted for key, known in before.findings.items()}
    seen = replace(seen, report=waive(report, text_of, waivers, accepted))
    after = _remember(before, seen, hidden)
    told = set(before.posts)
    stable_names = {feature.story.name for feature in stable.values()} | {
        f"{known.finding.arm_type}:{known.finding.property}"
        for key, known in before.findings.items()
        if key in stable
    }
    events = [
        *failure_events(before.failures, seen.failures, today),
        *finding_events(before, after, stable),
        *source_events(before.sources, report.sources, today),
        *place_events(before, after),
        *watch_events(before.milestones, seen.watched, stable_names, today),
        *(news_event(post, today) for post in report.news if post.id not in told),
    ]
    return Step(seen, after, sorted(events, key=event_urgency))


def open_events(seen: RunResult) -> list[Event]:
    """All that is open, for someone who has been told nothing yet."""
    report, today = seen.report, seen.report.as_of
    events = [
        *failure_events((), seen.failures, today),
        *(about(finding, "new", today, finding.message) for finding in report.findings),
        *source_events({}, report.sources, today),
        *unresolved_events(report.unresolved, today),
        *(watching(story, today) for story in seen.watched.values()),
        *(news_event(post, today) for post in report.news),
    ]
    return sorted(events, key=event_urgency)


def _remember(before: TeamState, seen: RunResult, hidden: Mapping[str, KnownFinding]) -> TeamState:
    report = seen.report

    def know(finding: Finding, waiver: Waiver | None = None) -> KnownFinding:
        old = before.findings.get(finding.id)
        accepted = {waiver_key(waiver): announced_end(finding)} if waiver else {}
        hidden_by = hidden[finding.id].hidden_by if finding.id in hidden else ()
        return KnownFinding(finding, waiver, accepted | (old.accepted if old else {}), hidden_by)

    findings = [
        *map(know, report.findings),
        *(know(item.finding, item.waiver) for item in report.waived if item.finding),
    ]
    milestones = {
        entry: tuple(
            sorted(
                {
                    *before.milestones.get(entry, ()),
                    *map(milestone_key, reached(story, report.as_of)),
                }
            )
        )
        for entry, story in seen.watched.items()
    }
    return TeamState(
        report.as_of,
        findings={known.finding.id: known for known in findings},
        places=(
            *map(KnownPlace, report.unresolved),
            *(KnownPlace(w.unresolved, w.waiver) for w in report.waived if w.unresolved),
        ),
        failures=tuple(failure.subject for failure in seen.failures),
        sources=unhealthy_sources(report.sources),
        previews=(
            *(feature.finding_id for feature in report.preview_features if not feature.stable),
            *(key for key in before.previews if key in hidden),
        ),
        milestones=before.milestones | milestones if seen.failures else milestones,
        posts=tuple(sorted({*before.posts, *(post.id for post in report.news)})),
    )

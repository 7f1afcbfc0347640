"""New milestones of what a team watches, and news about the services that it uses."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import date

from tracker.model.lifecycle import Lifecycle, Milestone, Stage
from tracker.model.retirements import Post, show_date
from tracker.model.teams import Event

_ACTIONS: dict[Stage, str] = {
    "preview": "It can be tried, but a preview can change or be withdrawn.",
    "stable": "It can be used through Bicep, ARM or azapi without a preview version.",
    "dropped": "Do not build on it; see what replaces it.",
    "imported": "Nothing yet. This step comes before support in the provider.",
    "added": "Upgrade to that release to use it.",
    "deprecated": "Plan to move off it.",
    "removed": "Code that uses it cannot move to that release.",
    "returned": "Upgrade to that release to use it, and mind its name there.",
    "announced": "Check whether anything outside your code depends on it.",
    "retires": "Stop using it.",
}
# A watched version has a finding, and that tells of its end.
_TOLD_BY_FINDING = ("announced", "retires")
_POSTS = {"retirement": "Retirement", "preview": "Preview", "ga": "Generally available"}


def milestone_key(milestone: Milestone) -> str:
    """Its wording may change with the day or a newer aztrack, and that is no news."""
    return f"{milestone.stage} {milestone.on}"


def reached(story: Lifecycle, today: date) -> list[Milestone]:
    return [
        milestone
        for milestone in story.milestones
        if milestone.on <= today
        and milestone.stage in _ACTIONS
        and not (story.kind == "version" and milestone.stage in _TOLD_BY_FINDING)
    ]


def watching(story: Lifecycle, today: date) -> Event:
    return Event("watch", today, "info", f"Watching {story.name}. {story.summary}")


def watch_events(
    told: Mapping[str, Sequence[str]],
    watched: Mapping[str, Lifecycle],
    stable: Collection[str],
    today: date,
) -> Iterator[Event]:
    """`stable` names the features in use whose becoming stable this run tells already."""
    for entry, story in watched.items():
        if entry not in told:
            yield watching(story, today)
            continue
        steps = reached(story, today)
        for step in steps:
            said = step.stage == "stable" and story.name in stable
            if not said and not _overtaken(step, steps) and milestone_key(step) not in told[entry]:
                text = f"{story.name}, {show_date(step.on, step.precision)}: {step.text}"
                yield Event("watch", today, "info", text, _ACTIONS[step.stage], url=step.url)


def _overtaken(step: Milestone, steps: Sequence[Milestone]) -> bool:
    """That support is on its way is no news once it has come."""
    return step.stage == "imported" and any(
        later.stage in ("added", "returned") and later.on >= step.on for later in steps
    )


def news_event(post: Post, today: date) -> Event:
    when = f" ({show_date(post.effective_on, post.precision)})" if post.effective_on else ""
    named = post.title.lower().startswith(_POSTS[post.kind].lower())
    text = f"{post.title}{when}" if named else f"{_POSTS[post.kind]}: {post.title}{when}"
    return Event("news", today, "info", text, url=post.url)

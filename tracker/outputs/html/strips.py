"""A story as the steps of a lifecycle strip, with those that have not happened yet."""

from datetime import date
from typing import Literal, NamedTuple

from tracker.model.lifecycle import Lifecycle, Stage
from tracker.model.retirements import show_date

_LABELS: dict[Stage, str] = {
    "preview": "Preview",
    "stable": "Stable",
    "dropped": "Dropped from the API",
    "imported": "In the SDK",
    "added": "In the provider",
    "deprecated": "Deprecated",
    "removed": "Out of the provider",
    "returned": "Back in the provider",
    "announced": "Notice",
    "retires": "Retirement",
    "estimated": "Estimated end",
}
_LOSSES = {"dropped", "deprecated", "removed", "retires", "estimated"}


class Step(NamedTuple):
    label: str
    when: str
    state: Literal["done", "lost", "ahead"]
    text: str = ""
    url: str | None = None


def steps(story: Lifecycle, today: date) -> list[Step]:
    strip = [
        Step(
            _LABELS[milestone.stage],
            show_date(milestone.on, milestone.precision),
            "ahead" if milestone.on > today else "lost" if milestone.stage in _LOSSES else "done",
            milestone.text,
            milestone.url,
        )
        for milestone in story.milestones
        # An SDK import is news only while it is the latest thing to have happened.
        if milestone.stage != "imported" or milestone is story.milestones[-1]
    ]
    stages = [milestone.stage for milestone in story.milestones]
    in_tool = [stage for stage in stages if stage in ("added", "removed", "returned")]
    if "preview" in stages and "stable" not in stages and story.kind != "version":
        strip.append(Step(_LABELS["stable"], "not yet", "ahead"))
    if in_tool[-1:] == ["removed"]:
        strip.append(Step(_LABELS["returned"], "not yet", "ahead"))
    return strip

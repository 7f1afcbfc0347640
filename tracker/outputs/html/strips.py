"""The strip that shows a lifecycle in the HTML report, one cell for each milestone."""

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


class StripCell(NamedTuple):
    label: str
    when: str
    state: Literal["done", "lost", "ahead"]
    text: str = ""
    url: str | None = None


def strip_cells(lifecycle: Lifecycle, today: date) -> list[StripCell]:
    """Return a cell for each milestone, and a `not yet` cell for a stage that is still awaited."""
    strip = [
        StripCell(
            _LABELS[milestone.stage],
            show_date(milestone.on, milestone.precision),
            "ahead" if milestone.on > today else "lost" if milestone.stage in _LOSSES else "done",
            milestone.text,
            milestone.url,
        )
        for milestone in lifecycle.milestones
        # An SDK import is shown only while it is the latest milestone.
        if milestone.stage != "imported" or milestone is lifecycle.milestones[-1]
    ]
    stages = [milestone.stage for milestone in lifecycle.milestones]
    in_tool = [stage for stage in stages if stage in ("added", "removed", "returned")]
    if "preview" in stages and "stable" not in stages and lifecycle.kind != "version":
        strip.append(StripCell(_LABELS["stable"], "not yet", "ahead"))
    if in_tool[-1:] == ["removed"]:
        strip.append(StripCell(_LABELS["returned"], "not yet", "ahead"))
    return strip

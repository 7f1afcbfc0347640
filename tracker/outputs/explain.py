"""The text output of `aztrack explain`."""

from collections.abc import Iterator

from tracker.model.lifecycle import Lifecycle
from tracker.model.retirements import show_date
from tracker.model.rulebook import RULEBOOK
from tracker.outputs.terminal import bold, dim, safe, table, wrap


def lifecycle_text(lifecycle: Lifecycle) -> Iterator[str]:
    yield bold(lifecycle.name)
    yield wrap(lifecycle.summary, "")
    yield ""
    dates = [show_date(milestone.on, milestone.precision) for milestone in lifecycle.milestones]
    width = max(map(len, dates), default=0)
    for day, milestone in zip(dates, lifecycle.milestones, strict=True):
        yield f"  {day:{width}}  {safe(milestone.text)}"
        if milestone.url:
            yield dim(f"  {'':{width}}  {milestone.url}")
    if lifecycle.ranges:
        rows = [
            (
                span.first if span.first == span.last else f"{span.first} to {span.last}",
                ", ".join(span.api_versions),
            )
            for span in lifecycle.ranges
        ]
        yield ""
        yield from table([("Releases", "API version"), *rows], "  ")


def rule_text(name: str) -> Iterator[str]:
    rule = RULEBOOK[name]
    yield bold(name)
    yield wrap(rule.title, "")
    yield wrap(rule.reason, "why: ")
    yield wrap(rule.remedy, "fix: ")

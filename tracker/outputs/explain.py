"""The answer of `explain`."""

from collections.abc import Iterator

from tracker.model.lifecycle import Lifecycle
from tracker.model.retirements import show_date
from tracker.model.rulebook import RULEBOOK
from tracker.outputs.terminal import bold, dim, safe, table, wrap


def lifecycle_text(story: Lifecycle) -> Iterator[str]:
    yield bold(story.name)
    yield wrap(story.summary, "")
    yield ""
    dates = [show_date(step.on, step.precision) for step in story.milestones]
    width = max(map(len, dates), default=0)
    for day, step in zip(dates, story.milestones, strict=True):
        yield f"  {day:{width}}  {safe(step.text)}"
        if step.url:
            yield dim(f"  {'':{width}}  {step.url}")
    if story.ranges:
        rows = [
            (
                span.first if span.first == span.last else f"{span.first} to {span.last}",
                ", ".join(span.api_versions),
            )
            for span in story.ranges
        ]
        yield ""
        yield from table([("Releases", "API version"), *rows], "  ")


def rule_text(name: str) -> Iterator[str]:
    rule = RULEBOOK[name]
    yield bold(name)
    yield wrap(rule.title, "")
    yield wrap(rule.reason, "why: ")
    yield wrap(rule.remedy, "fix: ")

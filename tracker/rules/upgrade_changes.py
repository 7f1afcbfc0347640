"""`upgrade-changes`: the release of `--upgrade-to` accepts the code, and does something else with it."""

from collections.abc import Iterator

from tracker.analysis.findings import finding
from tracker.analysis.scope import Scope
from tracker.analysis.subject import Subject
from tracker.analysis.wording import release_name, resource_name
from tracker.model.findings import Finding, Fix


def judge_upgrade_changes(subject: Subject, scope: Scope) -> Iterator[Finding]:
    target = scope.upgrade_target(subject)
    release = target.first
    if release is None or subject.timeline is None:
        return
    from tracker.fixes.terraform.behaviour import advised_changes  # Slow to import.

    name = release_name(subject, release.version)
    for change in advised_changes(
        scope.before_upgrade(subject, target), target, scope.view, scope.subjects
    ):
        if not change.concerns(each.resource for each in scope.subjects):
            continue
        yield finding(
            subject,
            "upgrade-changes",
            f"{change.name}:{change.kind}",
            "info" if change.latent else "warning",
            f"In {resource_name(subject)}, {name} {change.effect}.",
            Fix(change.advice),
            change.locations,
            [release.url, subject.timeline.url],
            argument=change.name,
            behaviour=change.kind,
        )

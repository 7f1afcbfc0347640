"""Making the tasks of one scope."""

from collections.abc import Iterator, Sequence

from tracker.analysis.scope import Scope
from tracker.analysis.subject import Subject
from tracker.fixes.edits import finding_edits, release_edits
from tracker.model.findings import Finding, id_of, urgency
from tracker.model.releases import release_order
from tracker.model.rulebook import rule_named
from tracker.model.tasks import Edit, Task
from tracker.readers.tree import Tree

_REFUSALS = ("upgrade-breaks", "argument-unavailable")


def plan(scope: Scope, judged: Sequence[tuple[Finding, Subject]], tree: Tree) -> Iterator[Task]:
    first = scope.subjects[0]
    urgent = [(found, subject) for found, subject in judged if found.severity != "info"]
    moving = [f for f, _ in urgent if f.fix.release or f.rule in _REFUSALS] if first.pin else []
    asked = scope.upgrade_to.get(first.tool)
    if first.pin and (moving or (asked and asked != first.pin.release)):
        needed = [f.fix.release for f in moving if f.fix.release and f.rule not in _REFUSALS]
        target = asked or max([first.pin.release, *needed], key=release_order)
        yield Task(
            id=id_of(first.root, f"release {first.tool} {first.package}"),
            title=f"Upgrade {first.package or first.tool} from {first.pin.release} to {target}",
            root=first.root,
            tool=first.tool,
            package=first.package,
            severity=min(moving, key=urgency).severity if moving else "info",
            from_version=first.pin.release,
            to_version=target,
            due=min((f.retires_on for f in moving if f.retires_on), default=None),
            findings=tuple(f.id for f in moving),
            edits=tuple(dict.fromkeys(release_edits(scope, target, tree))),
        )
    for found, subject in urgent:
        if found not in moving:
            about_version = rule_named(found.rule).about_api_version
            edits = finding_edits(found, subject, scope, tree)
            yield Task(
                id=id_of(found.root, "api" if about_version else found.feature or found.cause),
                title="Change API versions" if about_version else found.feature or found.message,
                root=found.root,
                tool=found.tool,
                severity=found.severity,
                due=found.retires_on,
                findings=(found.id,),
                edits=tuple(edits or [Edit(found.locations[0], "manual", found.fix.summary)]),
            )

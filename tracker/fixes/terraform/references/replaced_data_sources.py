"""The references to a data source that an upgrade replaces with one of another type."""

from collections.abc import Iterator

from tracker.analysis.incompatibilities.reference_paths import Failure, failures
from tracker.analysis.incompatibilities.references import Read
from tracker.analysis.subject import Subject
from tracker.catalog.attribute_successors import entries_for
from tracker.fixes.terraform.references.rewrite import Rewrite
from tracker.fixes.terraform.steps import Retype
from tracker.fixes.terraform.upgrade import Upgrade


def retyped_rewrites(subject: Subject, upgrade: Upgrade) -> Iterator[tuple[Read, Rewrite]]:
    """Once the type is changed, a name that the new one never had would look like a typing error."""
    step = upgrade.of_resource()
    if not isinstance(step, Retype) or step.safety == "manual":
        return
    new = upgrade.view.resource(subject.tool, step.to[0])
    for usage, _ in subject.declarations:
        for reference in usage.references:
            for failure in failures(new, reference.steps) if new else ():
                is_own = failure.position >= reference.inherited
                was_there = upgrade.timeline.having_attribute(failure.path)
                if is_own and was_there and failure.releases.overlaps(upgrade.target):
                    read = Read(usage, reference)
                    yield read, _rewrite(read, failure, step)


def _rewrite(read: Read, failure: Failure, step: Retype) -> Rewrite:
    span, path = read.reference.steps[failure.position].span, failure.path
    for entry in entries_for(step.path, path):
        if entry.of == step.to[0] and span:
            rewrite = Rewrite([f"replace the reference to {path} with {entry.to}"])
            rewrite.doubts.append(f"the data source becomes {entry.of}")
            rewrite.replace_from(span, span, entry.to)
            return rewrite
    rewrite = Rewrite([f"rewrite the reference to {path}"])
    has = f"has it as a {failure.type}" if failure.type else "does not have it"
    rewrite.give_up(f"the data source becomes {step.to[0]}, which {has}")
    return rewrite

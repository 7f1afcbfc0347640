"""Keeping the value of a reference whose attribute holds another one in a release."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from tracker.analysis.behaviour_changes import BehaviourChange
from tracker.analysis.behaviour_changes.values import ChangedValue, changed_values
from tracker.analysis.subject import Subject
from tracker.catalog.tool_releases import ReleaseSet
from tracker.fixes.terraform.references.rewrite import NOT_PLAIN, SHARED, Rewrite
from tracker.model.phrases import as_sentence


def value_changes(
    subject: Subject, target: ReleaseSet, readers: Sequence[Subject]
) -> Iterator[BehaviourChange]:
    """Yield one change for each attribute, with advice that is worded from its rewrites."""
    by_path = defaultdict(list)
    for changed in changed_values(subject, target, readers):
        by_path[changed.entry.path].append(changed)
    for path, found in by_path.items():
        summaries = dict.fromkeys(keeping_value(each).summary for each in found)
        yield BehaviourChange(
            "value",
            path,
            f"makes {path} {found[0].entry.becomes}",
            " ".join(as_sentence(f"with the upgrade, {each}") for each in summaries),
            list(dict.fromkeys(each.reference.location for each in found)),
            old_name=path,
        )


def keeping_value(changed: ChangedValue) -> Rewrite:
    entry, reference = changed.entry, changed.reference
    if entry.manual:
        rewrite = Rewrite([f"check the reference to {entry.path}"])
        rewrite.give_up(f"it becomes {entry.becomes}, and {entry.manual}")
        return rewrite
    action = f"replace the reference to {entry.path} with {entry.to}, which keeps its value"
    rewrite = Rewrite([action], successor=entry.to)
    span = next(step.span for step in reference.steps if step.kind == "name")
    if not changed.everywhere:
        rewrite.give_up("only some calls of the module need that")
    elif span is None:
        rewrite.give_up(NOT_PLAIN)
    else:
        rewrite.replace_from(span, span, entry.to)
        rewrite.doubts += filter(None, [entry.unsafe, SHARED if reference.shared else ""])
    return rewrite

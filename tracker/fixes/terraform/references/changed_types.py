"""Giving a step of a reference the type that it was written for."""

from tracker.analysis.incompatibilities.reference_paths import Failure
from tracker.analysis.incompatibilities.references import Read
from tracker.fixes.terraform.references.old_values import Wrapper, old_value
from tracker.fixes.terraform.references.rewrite import NOT_PLAIN, Rewrite, end_of, start_of
from tracker.fixes.terraform.references.successors import step_for_type
from tracker.fixes.terraform.steps import Move
from tracker.fixes.terraform.upgrade import Upgrade
from tracker.model.references import Step
from tracker.model.usage import Usage

_SET_ORDER = "a set is sorted, so its items may come in another order than before"


def convert(rewrite: Rewrite, failure: Failure, read: Read, upgrade: Upgrade) -> None:
    reference, step = read.reference, rewrite.steps[failure.position]
    whole, is_set = reference.location.span, failure.type.startswith("set")
    if reference.kind != "read" and is_set and step.span and whole:
        rewrite.actions.append(f"in {reference.kind}, list all of {failure.path}")
        rewrite.doubts.append("a set has no index, so every change to it then counts")
        rewrite.replace_from(step.span, whole, "")
        del rewrite.steps[failure.position :]
        return
    around = _old_type(failure, step, read.usage, upgrade) if reference.kind == "read" else None
    if around is None:
        rewrite.actions.append(f"adapt the use of {failure.path}")
        rewrite.give_up(f"its type is now {failure.type}")
        return
    rewrite.actions.append(f"read {around.before}{failure.path}{around.after} for {failure.path}")
    rewrite.doubts += filter(None, [around.doubt])
    if whole and step.kind != "name":
        end = start_of(step.span) if step.span else end_of(whole)
        rewrite.wrap(reference, around.before, end, around.after)
    else:
        rewrite.give_up(NOT_PLAIN)


def _old_type(failure: Failure, step: Step, usage: Usage, upgrade: Upgrade) -> Wrapper | None:
    if failure.type.startswith("set") and step.kind in ("index", "as-list"):
        return Wrapper("tolist(", ")", "" if _has_one_item(usage, failure.path) else _SET_ORDER)
    change = step_for_type(upgrade, failure.path)
    return old_value(change, failure.type) if type(change) is Move and change.conversions else None


def _has_one_item(usage: Usage, path: str) -> bool:
    """Whether the declaration writes out a list of one, which has no order to lose."""
    match [each for each in usage.settings if each.path == path]:
        case [setting] if len(setting.values) == 1 and not setting.unknown:
            whole = setting.location.span
            spans = [span for origin in setting.origins for span in origin.spans]
            return bool(spans) and all(
                whole and span.file == whole.file and whole.line <= span.line <= whole.end_line
                for span in spans
            )
    return False

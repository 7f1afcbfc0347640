"""The advice in findings about azurerm, from the same steps that `fix` takes."""

from collections.abc import Sequence

from tracker.analysis.incompatibilities import Incompatibility
from tracker.analysis.incompatibilities.references import BrokenReference
from tracker.analysis.refusals import Refusal
from tracker.analysis.subject import Subject
from tracker.catalog.tool_releases import ReleaseSet
from tracker.catalog.view import CatalogView
from tracker.fixes.terraform.references.advice import reference_phrase
from tracker.fixes.terraform.steps import Delete, Move, Revalue, Set, Step, Switch
from tracker.fixes.terraform.upgrade import Upgrade, upgrade_to
from tracker.fixes.terraform.wording import actions, by_hand, sentence
from tracker.model.base import as_text
from tracker.model.usage import Setting


def has_steps(subject: Subject, found: Incompatibility) -> bool:
    """Other tools' advice is worded by the incompatibility itself, and references have their own."""
    return subject.tool == "azurerm" and not isinstance(found, BrokenReference)


def edit_phrase(
    subject: Subject, found: Incompatibility, release: ReleaseSet, view: CatalogView
) -> str:
    """Return, as a phrase, the edit that is needed for a release on which the code fails."""
    if subject.timeline and isinstance(found, BrokenReference):
        return reference_phrase(found, upgrade_to(view, subject.timeline, release))
    if not subject.timeline or not has_steps(subject, found):
        return found.edit_for(release)
    upgrade = upgrade_to(view, subject.timeline, release, subject.pinned_release)
    steps = steps_ending(found, upgrade, _settings(subject))
    manual = [step.doubt for step in steps if step.safety == "manual"]
    return actions(steps) + (f" by hand ({manual[0]})" if manual else "")


def refusal_advice(refusal: Refusal, view: CatalogView) -> tuple[str, list[Step]]:
    """Return the sentences that say how to end a refusal, and the steps that they describe."""
    subject, release = refusal.subject, refusal.release
    upgrade = upgrade_to(view, refusal.timeline, release, subject.pinned_release)
    steps = steps_ending(refusal.incompatibility, upgrade, _settings(subject))
    if release == subject.pinned_release:
        return sentence(steps), steps
    pinned = upgrade_to(view, refusal.timeline, subject.pinned_release)
    if all(_works_on(step, pinned) for step in steps):
        return f"{sentence(steps)} This needs no upgrade.", steps
    return sentence(steps, f"when you upgrade to {release.first_version}, "), steps


def steps_ending(
    found: Incompatibility, upgrade: Upgrade, settings: Sequence[Setting]
) -> list[Step]:
    """Return the step for a break and, for a removed block, those for what is written in it."""
    step = upgrade.step_for(found)
    if found.kind != "argument":
        return [step]
    paths = dict.fromkeys(s.path for s in settings if s.path.startswith(f"{found.name}."))
    if not paths:
        return [_for_values(step, settings)]
    switch = f"{found.name}.enabled"
    if _always(settings, switch, ("false",)) and not isinstance(upgrade.of_argument(switch), Move):
        return [Delete(path=found.name)]
    inside = [
        _for_values(upgrade.of_argument(path), settings)
        for path in paths
        if upgrade.old_schema(path) and not any(other.startswith(f"{path}.") for other in paths)
    ]
    if type(step) is Move:
        return [step, *inside]
    if isinstance(step, Delete) and step.only is not None:
        return inside if upgrade.block_can_go(inside) else [by_hand(step, step.otherwise)]
    return [step]


def _settings(subject: Subject) -> list[Setting]:
    return [mapped.setting for mapped in subject.written()]


def _for_values(step: Step, settings: Sequence[Setting]) -> Step:
    if isinstance(step, Switch) and _always(settings, step.path, ("false",)):
        return Delete(path=step.path.rpartition(".")[0])
    if isinstance(step, Delete) and step.only is not None:
        return step if _always(settings, step.path, step.only) else by_hand(step, step.otherwise)
    return step


def _always(settings: Sequence[Setting], path: str, values: tuple[str, ...]) -> bool:
    given = [each for each in settings if each.path == path]
    return bool(given) and all(
        each.values and not each.unknown and {*map(as_text, each.values)} <= {*values}
        for each in given
    )


def _moves_in_place(step: Move, pinned: Upgrade) -> bool:
    """Setting or clearing an argument that forces replacement is harmless only if it is computed."""
    both = [pinned.schema(step.path), pinned.schema(step.to)]
    replaces = any(each and each.forces_replacement and not each.computed for each in both)
    return both[1] is not None and not replaces


def _works_on(step: Step, pinned: Upgrade) -> bool:
    match step:
        case Move():
            return step.to != step.path and _moves_in_place(step, pinned)
        case Set():
            return pinned.schema(step.path) is not None
        case Revalue():
            return step.new is None or not pinned.refuses(step.path, as_text(step.new))
        case Delete():
            schema = pinned.schema(step.path)
            if schema is None or schema.required:
                return False
            # With any value, deleting it would change what the pinned release sends.
            return step.only is not None or not (schema.bindings or schema.forces_replacement)
    return False

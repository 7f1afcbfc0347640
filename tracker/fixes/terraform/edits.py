"""The edits that the bodies of a root's azurerm declarations need for a release."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from tracker.analysis.behaviour_changes import behaviour_changes
from tracker.analysis.scope import Scope
from tracker.analysis.subject import Subject
from tracker.catalog.tool_releases import ReleaseSet
from tracker.fixes.terraform.advice import has_steps, steps_ending
from tracker.fixes.terraform.hcl.declarations import state_move
from tracker.fixes.terraform.hcl.drafts import Draft, Splice
from tracker.fixes.terraform.hcl.expressions import Unwritable
from tracker.fixes.terraform.hcl.modules import ModuleCode, is_json
from tracker.fixes.terraform.hcl.rewriter import Rewriter
from tracker.fixes.terraform.hcl.site import Evidence, Site, Spot, spot
from tracker.fixes.terraform.steps import Retype, Step
from tracker.fixes.terraform.upgrade import Upgrade, upgrade_to
from tracker.fixes.terraform.wording import by_hand, sentence
from tracker.model.tasks import SAFETIES, Edit, Replacement
from tracker.model.usage import Location
from tracker.readers.terraform.files import Files
from tracker.readers.tree import Tree


def body_edits(scope: Scope, target: str, tree: Tree) -> list[Edit]:
    """Return an edit for everything that the release refuses, and for each default that it changes."""
    files = Files(tree)
    module_in = cache(lambda folder: ModuleCode(files, folder))
    edits: list[Edit] = []
    for upgrade, evidence in _declarations_to_change(scope, target):
        path = tree.path(evidence.location.file)
        edits += _edits_of(upgrade, evidence, module_in(path.parent), path)
    return sorted(dict.fromkeys(edits), key=lambda edit: edit.location)


def _declarations_to_change(scope: Scope, target: str) -> Iterator[tuple[Upgrade, Evidence]]:
    """The calls of a module that the team owns share one declaration, and so one `Evidence`."""
    found: dict[tuple[Spot, Location | None], tuple[Upgrade, Evidence]] = {}
    for subject in scope.subjects:
        if subject.tool != "azurerm" or subject.timeline is None:
            continue
        release = subject.timeline.releases.only(target)
        upgrade, by_address = upgrade_to(scope.view, subject.timeline, release), {}
        for usage, _ in subject.declarations:
            key = spot(usage.location), usage.location.via
            _, evidence = found.setdefault(key, (upgrade, Evidence(usage.location)))
            by_address[usage.location.file, usage.location.address] = evidence
            by_address.setdefault(("", usage.location.address), evidence)
            if usage.activation != "off":
                evidence.copies.append(usage.settings)
        _gather(subject, scope, release, by_address)
    return ((upgrade, each) for upgrade, each in found.values() if each.breaks or each.defaults)


def _gather(
    subject: Subject, scope: Scope, release: ReleaseSet, at: dict[tuple[str, str], Evidence]
) -> None:
    def evidence_of(place: Location) -> Evidence:
        known = at.get((place.file, place.address)) or at.get(("", place.address))
        return known or next(iter(at.values()))

    for found in scope.incompatibilities(subject):
        for place in found.locations if found.fails_on.overlaps(release) else ():
            evidence = evidence_of(place)
            if has_steps(subject, found) and not any(
                each.cause == found.cause for each in evidence.breaks[spot(place)]
            ):
                evidence.breaks[spot(place)].append(found)
                evidence.places[spot(place)] = place
    for change in behaviour_changes(subject, release, scope.view):
        for place in change.locations if change.kind == "default" else ():
            evidence = evidence_of(place)
            if not any(each.name == change.name for each in evidence.defaults[spot(place)]):
                evidence.defaults[spot(place)].append(change)
                evidence.places[spot(place)] = place


def _edits_of(upgrade: Upgrade, evidence: Evidence, module: ModuleCode, path: Path) -> list[Edit]:
    location = evidence.location
    if location.via:
        return list(_left_by_hand(upgrade, evidence, set(), "it is in a downloaded module"))
    parts = module.declaration_at(path, location)
    if not parts or any(is_json(part.place.source.path) for part in parts):
        reason = "it is written in JSON" if is_json(path) or parts else "a tool writes this file"
        return list(_left_by_hand(upgrade, evidence, set(), reason))
    rewriter = Rewriter(Site(upgrade, evidence, module, parts[0]))
    try:
        edits = [_edit(draft, evidence, module.files) for draft in rewriter.drafts(parts)]
    except Unwritable as reason:
        return list(_left_by_hand(upgrade, evidence, set(), str(reason)))
    handled = {spot(location), *rewriter.handled}
    return [*edits, *_left_by_hand(upgrade, evidence, handled, "it is part of a larger expression")]


def _left_by_hand(
    upgrade: Upgrade, evidence: Evidence, handled: set[Spot], reason: str
) -> Iterator[Edit]:
    for at, place in evidence.places.items():
        if at not in handled:
            settings = [each for copy in evidence.copies for each in copy]
            groups = [
                steps_ending(found, upgrade, settings) for found in evidence.breaks.get(at, ())
            ]
            defaults = filter(None, map(upgrade.of_default, evidence.defaults.get(at, ())))
            for steps in (*groups, *([step] for step in defaults)):
                if all(step.safety != "manual" for step in steps):
                    steps = [*steps[:-1], by_hand(steps[-1], reason)]
                yield Edit(place, "manual", sentence(steps), snippet=_snippet(steps, place))


def _edit(draft: Draft, evidence: Evidence, files: Files) -> Edit:
    location = replace(draft.location, address=evidence.location.address)
    safety = max((step.safety for step in draft.steps), key=SAFETIES.index)
    if safety == "manual":
        return Edit(
            location, safety, sentence(draft.steps), snippet=_snippet(draft.steps, location)
        )
    replacements = tuple(_in_file(splice, files) for splice in draft.rendered())
    return Edit(location, safety, sentence(draft.steps), replacements)


def _snippet(steps: list[Step], location: Location) -> str:
    step = steps[0]
    if isinstance(step, Retype) and not step.path.startswith("data.") and "." in location.address:
        return state_move(location.address, step.to[0])
    return ""


def _in_file(splice: Splice, files: Files) -> Replacement:
    """The parser reads a few valid files only after small changes, which keep every line's number."""
    parsed, source = splice.source, files.source(splice.source.path)
    offsets = []
    for offset in (splice.start, splice.end):
        if parsed.text is not source.text:
            line, column = parsed.position(offset)
            if parsed.line(line)[: column - 1] != source.line(line)[: column - 1]:
                raise Unwritable("its line could not be parsed as it is written")
            offset = source.offset(line, column)
        offsets.append(offset)
    return Replacement(source.name, offsets[0], offsets[1], splice.text)

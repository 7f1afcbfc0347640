"""The edits of declarations: rewritten where they are the team's own HCL, and else manual."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path

from msgspec.structs import replace

from tracker.fixes.terraform.advice import steps_ending
from tracker.fixes.terraform.evidence import Evidence
from tracker.fixes.terraform.hcl.declarations import state_move
from tracker.fixes.terraform.hcl.drafts import Draft, Splice
from tracker.fixes.terraform.hcl.expressions import Unwritable
from tracker.fixes.terraform.hcl.generated import generated_provider
from tracker.fixes.terraform.hcl.modules import ModuleText, is_json
from tracker.fixes.terraform.hcl.rewriter import Rewriter
from tracker.fixes.terraform.hcl.site import Site
from tracker.fixes.terraform.parsed_files import files_of
from tracker.fixes.terraform.steps import Move, Retype, Step
from tracker.fixes.terraform.wording import by_hand, sentence
from tracker.model.locations import Position
from tracker.model.tasks import SAFETIES, Edit, Replacement
from tracker.model.usage import Location
from tracker.readers.base import BadFile
from tracker.readers.terraform.files import Files
from tracker.readers.tree import Tree


def edits_of(declarations: Iterable[Evidence], tree: Tree, *, library: bool) -> Iterator[Edit]:
    files = files_of(tree)
    module_in = cache(lambda folder: ModuleText(files, folder, library=library))
    path_of = cache(tree.path)
    for evidence in declarations:
        path = path_of(evidence.location.file)
        try:
            yield from _rewritten(evidence, module_in(path.parent), path)
        except Unwritable as reason:
            yield from _by_hand(evidence, set(), str(reason))
        except (BadFile, RecursionError):
            yield from _by_hand(evidence, set(), "part of its module could not be read")


def _rewritten(evidence: Evidence, module: ModuleText, path: Path) -> list[Edit]:
    if evidence.location.via:
        raise Unwritable("it is in a downloaded module")
    at = evidence.location
    parts = module.declaration_at(path, at) or generated_provider(module.files, path, at)
    if path in module.paths and (is_json(path) or any(is_json(p.place.source.path) for p in parts)):
        edits = list(_renamed_keys(evidence, module.files))
        handled, reason = {edit.location.position for edit in edits}, "it is written in JSON"
    elif parts:
        rewriter = Rewriter(Site(evidence, module, parts[0]))
        edits = [_edit(draft, evidence, module.files) for draft in rewriter.drafts(parts)]
        handled = {evidence.location.position, *rewriter.handled}
        reason = "it is part of a larger expression"
    else:
        raise Unwritable("it is in code that Terragrunt generates")
    return [*edits, *_by_hand(evidence, handled, reason)]


def _renamed_keys(evidence: Evidence, files: Files) -> Iterator[Edit]:
    """In JSON, only an argument that gets another name and nothing else is rewritten."""
    upgrade, written = evidence.upgrade, {each.path for copy in evidence.copies for each in copy}
    for at, breaks in evidence.breaks.items():
        step, place = upgrade.step_for(breaks[0]), evidence.places[at]
        if len(breaks) > 1 or type(step) is not Move or step.conversions or step.drops:
            continue
        (block, _, old), (new_block, _, new) = step.path.rpartition("."), step.to.rpartition(".")
        schema, source = upgrade.schema(step.to), files.source(files.tree.path(place.file))
        start = source.offset(place.line, place.column) + len('"')
        plain = schema and not (schema.block or schema.values) and block == new_block
        alone = (
            step.path in written and step.to not in written and not evidence.seen_null(step.path)
        )
        if plain and alone and source.text.startswith(f'"{old}"', start - 1):
            rename = Replacement(source.name, start, start + len(old), new)
            yield Edit(place, step.safety, sentence([step]), (rename,), arguments=_paths([step]))


def _by_hand(evidence: Evidence, handled: set[Position], reason: str) -> Iterator[Edit]:
    upgrade, settings = evidence.upgrade, [each for copy in evidence.copies for each in copy]
    for at, place in evidence.places.items():
        if at in handled:
            continue
        groups = [steps_ending(found, upgrade, settings) for found in evidence.breaks.get(at, ())]
        defaults = filter(None, map(upgrade.of_default, evidence.defaults.get(at, ())))
        for steps in (*groups, *([step] for step in defaults)):
            if all(step.safety != "manual" for step in steps):
                steps[0] = by_hand(steps[0], reason)
            yield _manual(place, steps, evidence)


def _edit(draft: Draft, evidence: Evidence, files: Files) -> Edit:
    location = replace(draft.location, address=evidence.location.address)
    safety = max((step.safety for step in draft.steps), key=SAFETIES.index)
    if safety == "manual":
        return _manual(location, draft.steps, evidence)
    splices = sorted(draft.rendered(), key=lambda each: each.source.name)
    if any(a.source is b.source and a.end > b.start for a, b in pairwise(splices)):
        steps = [by_hand(draft.steps[0], "two changes fall on the same text"), *draft.steps[1:]]
        return _manual(location, steps, evidence)
    replacements = tuple(_in_file(splice, files) for splice in splices)
    return Edit(
        location, safety, sentence(draft.steps), replacements, arguments=_paths(draft.steps)
    )


def _manual(location: Location, steps: list[Step], evidence: Evidence) -> Edit:
    step, moves = steps[0], []
    if isinstance(step, Retype) and not step.path.startswith("data."):
        moves = [state_move(each, step.to[0]) for each in evidence.addresses if "." in each]
    snippet = "\n".join(dict.fromkeys(moves))
    return Edit(location, "manual", sentence(steps), snippet=snippet, arguments=_paths(steps))


def _paths(steps: Iterable[Step]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(path for step in steps for path in step.paths))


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

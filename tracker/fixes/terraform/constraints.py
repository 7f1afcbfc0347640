"""The edits to a root's version constraints that make `terraform init -upgrade` install a release."""

import posixpath
from collections.abc import Collection, Iterable
from typing import NamedTuple

from tracker.fixes.terraform.constraint_text import allowing, ending_before, starting_at
from tracker.model.releases import Bound, release_order
from tracker.model.requirements import Constraint, Requirements
from tracker.model.tasks import Edit, Replacement
from tracker.readers.base import BadFile
from tracker.readers.terraform.pins import bounds_of
from tracker.readers.tree import Tree


class Range(NamedTuple):
    """The releases that a root may install once its task is done."""

    target: str
    starts_there: bool
    """Whether lower releases must be refused."""
    ceiling: str | None
    """The first higher release that must be refused."""


class ConstraintPlan(NamedTuple):
    edits: list[Edit]
    missing: str | None
    """The constraint that the root needs, where it has none to edit."""


def constraint_edits(
    requirements: Requirements, tool: str, wanted: Range, edited: Collection[str], tree: Tree
) -> ConstraintPlan:
    """`edited` names the files whose code the task changes."""
    target, own = wanted.target, requirements.own(tool)
    edited_folders = set(map(posixpath.dirname, edited))
    texts: dict[Constraint, str] = {}
    for each in own:
        if each.text is not None:
            # Other roots can go on calling a module whose code stays as it is.
            as_it_is = posixpath.dirname(each.location.file) not in edited_folders
            keep_floor = as_it_is and not each.in_root
            refuses = not each.allows(target)
            texts[each] = (
                allowing(each.text, target, keep_floor=keep_floor) if refuses else each.text
            )

    bounds = [bound for text in texts.values() for bound in bounds_of(text) or ()]
    bounds += (b for each in requirements.remote(tool) if each.allows(target) for b in each.bounds)
    needs_floor = wanted.starts_there and not _starts_at(bounds, target)
    ceiling = wanted.ceiling if wanted.ceiling and not _ends_by(bounds, wanted.ceiling) else None
    missing = None
    if main := next((each for each in texts if each.in_root), None):
        texts[main] = starting_at(texts[main], target) if needs_floor else texts[main]
        texts[main] = ending_before(texts[main], ceiling) if ceiling else texts[main]
    elif (needs_floor or ceiling) and not any(each.in_root for each in own):
        missing = starting_at("", target) if wanted.starts_there else ""
        missing = ending_before(missing, wanted.ceiling) if wanted.ceiling else missing

    edits = [_edit(each, text, tree) for each, text in texts.items() if text != each.text]
    unknown = f"See that this constraint allows {tool} {target}; it could not be worked out."
    edits += (Edit(each.location, "manual", unknown) for each in own if each.text is None)
    return ConstraintPlan(edits, missing)


def _starts_at(bounds: Iterable[Bound], target: str) -> bool:
    """`~> 3.117` will do for 3.117.1, since a patch release changes no schema."""
    floors = (bound.release for bound in bounds if bound.comparison in ("=", ">", ">="))
    return any(release_order(floor)[:2] >= release_order(target)[:2] for floor in floors)


def _ends_by(bounds: Iterable[Bound], ceiling: str) -> bool:
    return any(b.comparison in ("=", "<", "<=") and not b.allows(ceiling) for b in bounds)


def _edit(constraint: Constraint, text: str, tree: Tree) -> Edit:
    change = f'Change the constraint on {constraint.tool} from "{constraint.text}" to "{text}"'
    replacements = _replacements(constraint, text, tree)
    if not replacements:
        return Edit(constraint.location, "manual", f"{change}; it is computed, so do it by hand.")
    if (constraint.text or "").count("!=") > text.count("!="):
        reason = "it excludes that release, so find out why"
        return Edit(constraint.location, "unsafe", f"{change}; {reason}.", replacements)
    return Edit(constraint.location, "safe", f"{change}.", replacements)


def _replacements(constraint: Constraint, text: str, tree: Tree) -> tuple[Replacement, ...]:
    """Return nothing unless each place that gives the constraint holds just its literal."""
    replacements = []
    for span in constraint.origin.spans if constraint.origin.editable else ():
        try:
            source = tree.source(tree.path(span.file))
        except BadFile:
            return ()
        start, end = source.offsets(span)
        written = source.text[start:end]
        if written.startswith('"') and written.endswith('"'):
            replacements.append(Replacement(span.file, start + 1, end - 1, text))
        elif written == constraint.text:
            quoted = source.text[start - 1 : start] == '"'
            replacements.append(Replacement(span.file, start, end, text if quoted else f'"{text}"'))
        else:
            return ()
    return tuple(replacements)

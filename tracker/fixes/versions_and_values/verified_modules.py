"""The edits that move calls of an Azure Verified Module for Bicep to another version."""

from collections.abc import Iterator

from tracker.analysis.behaviour_changes import behaviour_changes
from tracker.analysis.incompatibilities import Incompatibility, find_incompatibilities
from tracker.analysis.properties import properties_set_by
from tracker.analysis.scope import Scope
from tracker.analysis.subject import Subject
from tracker.analysis.wording import listed
from tracker.catalog.tool_releases import ReleaseSet
from tracker.fixes.versions_and_values.changes import Changes
from tracker.fixes.versions_and_values.files import NeedsPerson, editable_spans, file_named
from tracker.fixes.versions_and_values.literals import is_written_in
from tracker.fixes.versions_and_values.rewriting import Rewrite
from tracker.model.locations import Position
from tracker.model.tasks import Edit, Replacement
from tracker.model.usage import Usage
from tracker.readers.tree import Tree

_DOUBT = "a module's new version can have other defaults, types, outputs and child resources"


def verified_module_edits(scope: Scope, target: str, tree: Tree) -> Iterator[Edit]:
    """Yield one edit for each call: its version, together with its parameters."""
    calls: dict[Position, list[tuple[Subject, Usage]]] = {}
    for subject in scope.subjects:
        for usage, _ in subject.declarations:
            calls.setdefault(usage.location.position, []).append((subject, usage))
    release = scope.view.releases("avm", scope.subjects[0].package).only(target)
    for alike in calls.values() if release else ():
        usages = [usage for _, usage in alike]
        usage = usages[0]
        places = {
            at for each in usages for at in (each.location, *(s.location for s in each.settings))
        }
        breaks = [
            each
            for subject in dict.fromkeys(subject for subject, _ in alike)
            for each in refusals(subject, release, scope)
            if not places.isdisjoint(each.locations)
        ]
        steps = listed((each.edit_for(release) for each in breaks), 12)
        if usage.pin and usage.pin.exact == target:
            summary = f"In {usage.package} {target}, {steps}."
            if not breaks:
                continue
        else:
            summary = f"Change {usage.package} to {target}.{f' With it, {steps}.' if steps else ''}"
        changes = (
            change
            for subject, _ in alike
            for change in behaviour_changes(subject, release, scope.view)
            if not places.isdisjoint(change.locations)
        )
        summary += "".join(dict.fromkeys(f" It {each.effect}. {each.advice}" for each in changes))
        try:
            replacements = _replacements(alike[0][0], usages, breaks, release, tree)
        except NeedsPerson as reason:
            yield reason.edit(usage.location, summary)
        else:
            yield Changes(replacements, [_DOUBT]).edit(usage.location, summary, tree)


def refusals(subject: Subject, release: ReleaseSet, scope: Scope) -> list[Incompatibility]:
    found = find_incompatibilities(subject, release, scope.view)
    return [each for each in found if each.fails_on.overlaps(release)]


def _replacements(
    subject: Subject,
    usages: list[Usage],
    breaks: list[Incompatibility],
    release: ReleaseSet,
    tree: Tree,
) -> list[Replacement]:
    usage, target = usages[0], release.first_version or ""
    [span] = editable_spans(usage.pin.origins[0] if usage.pin and usage.pin.origins else None)
    file = file_named(span.file, tree)
    body = file.body(usage.location)
    parameters = body and body.get("params")
    members = [each for one in parameters.objects for each in one.walk()] if parameters else []
    rewrite = Rewrite(file)
    for each in breaks:
        written = [member for path, member in members if path == each.name]
        starts = {file.start(at) for at in each.locations if at.file == file.name}
        own = [member for member in written if member.start in starts]
        if each.kind != "argument" or not own:
            raise NeedsPerson(f"{each.label} needs a decision")
        if name := _new_name(each, subject, release):
            for member in written:
                rewrite.rename(member, name)
        elif _is_needless(each, usages, release):
            for member in written:
                rewrite.remove(member)
        else:
            raise NeedsPerson(f"{each.label} needs a decision")
    found = rewrite.replacements()
    start, end = file.source.offsets(span)
    return found if file.text[start:end] == target else [file.replacing(start, end, target), *found]


def _new_name(refused: Incompatibility, subject: Subject, release: ReleaseSet) -> str | None:
    """Return the name of a successor that takes the same value in the same place.

    Many successors are objects that hold the old value somewhere inside, so both have to set the
    very same properties.
    """
    successor, timeline = refused.successor_in(release), subject.timeline
    if successor is None or successor.remark or timeline is None:
        return None
    old = timeline.schema(refused.name, subject.pinned_release)
    new = timeline.schema(successor.name, release)
    sets = properties_set_by(old)
    parent, _, name = successor.name.rpartition(".")
    is_alike = sets and sets == properties_set_by(new) and parent == refused.name.rpartition(".")[0]
    return name if is_alike else None


def _is_needless(refused: Incompatibility, usages: list[Usage], release: ReleaseSet) -> bool:
    settings = [each for usage in usages for each in usage.settings if each.path == refused.name]
    return (
        refused.safe_to_delete == refused.name
        and refused.successor_in(release) is None
        and all(map(is_written_in, settings))
    )

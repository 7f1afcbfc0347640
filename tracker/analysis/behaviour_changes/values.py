"""The attributes that keep their name and type in a release, and hold another value."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tracker.analysis.subject import Subject
from tracker.catalog.attribute_successors import AttributeEntry, value_entries
from tracker.catalog.tool_releases import ReleaseSet
from tracker.model.references import AttributeReference, path_of
from tracker.model.usage import Usage


class ChangedValue(NamedTuple):
    usage: Usage
    """The declaration that is read."""
    reference: AttributeReference
    entry: AttributeEntry
    everywhere: bool
    """False if the same text reads a value that stays, in another call of its module."""


def changed_values(
    subject: Subject, target: ReleaseSet, readers: Sequence[Subject]
) -> Iterator[ChangedValue]:
    """Yield the references that give another value once the subject is on `target`.

    One that is given to an argument of the `readers` that takes only ARM ids is right as it is.
    """
    if subject.tool != "azurerm" or subject.timeline is None:
        return
    entries = [
        each
        for each in value_entries(subject.timeline.name)
        if subject.crosses(each.release, target)
    ]
    by_place = defaultdict(list)
    for usage, _ in subject.declarations if entries else ():
        for reference in usage.references:
            if reference.kind == "read" and not path_of(reference.steps[: reference.inherited]):
                path, at = path_of(reference.steps), reference.location
                found = (e for e in entries if e.path == path and e.applies(usage, reference))
                by_place[at.file, at.line, at.column, path].append(
                    (usage, reference, next(found, None))
                )
    for reads in by_place.values():
        changed = [(usage, ref, entry) for usage, ref, entry in reads if entry and entry.becomes]
        if changed and not _must_be_arm_id(changed[0][1], readers, target):
            yield from (ChangedValue(*each, len(changed) == len(reads)) for each in changed)


def _must_be_arm_id(
    reference: AttributeReference, readers: Sequence[Subject], target: ReleaseSet
) -> bool:
    read = reference.location.span
    if read is None or path_of(reference.steps) != "id":
        return False
    return any(
        (schema := reader.timeline.schema(mapped.name, target)) and schema.id_of
        for reader in readers
        if reader.timeline
        for mapped in reader.written()
        if (span := mapped.setting.location.span)
        and span.file == read.file
        and span.start_byte <= read.start_byte < span.end_byte
    )

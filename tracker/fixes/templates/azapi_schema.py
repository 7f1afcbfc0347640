"""azapi checks each resource against the API versions that were out when it was released."""

from datetime import timedelta

from tracker.analysis.scope import Scope
from tracker.analysis.subject import Subject
from tracker.catalog.versions import Version
from tracker.fixes.templates.bodies import Changes
from tracker.fixes.templates.files import NeedsPerson, file_named
from tracker.model.usage import Usage
from tracker.readers.tree import Tree

_SWITCH = "schema_validation_enabled"
# Its copy of the schemas can be this far behind the specs.
_LAG = timedelta(days=180)


def schema_changes(
    subject: Subject, usage: Usage, version: Version, scope: Scope, tree: Tree
) -> Changes:
    """Return what lets the pinned azapi accept a version. Raises NeedsPerson."""
    if usage.resource != "azapi_resource" or subject.pin is None:
        return Changes()
    release = scope.view.releases("azapi").only(subject.pin.asked or subject.pin.release).first
    if release is None or release.released_on > version.out_on + _LAG:
        return Changes()
    file = file_named(usage.location.file, tree)
    body = file.body(usage.location)
    switch = body and body.get(_SWITCH)
    if switch and file.value_of(switch) == "false":
        return Changes()
    name = f"azapi {release.version}"
    if release.released_on >= version.out_on:
        return Changes(follow_ups=[f"Upgrade azapi if {name} refuses {version.name} as unknown."])
    written = body and body.get("type")
    if switch or not written or written.holder.syntax != "hcl":
        raise NeedsPerson(f"{name} is older than that version and refuses it, so upgrade azapi too")
    line_start = file.text.rfind("\n", 0, written.start) + 1
    line_end = file.text.index("\n", written.end) + 1
    line = f"{file.text[line_start : written.start]}{_SWITCH} = false\n"
    return Changes(
        [file.replacing(line_end, line_end, line)],
        remarks=[f"Set {_SWITCH} to false, since {name} is older than that version."],
        follow_ups=[f"Upgrade azapi to a release that has {version.name}, then remove {_SWITCH}."],
    )

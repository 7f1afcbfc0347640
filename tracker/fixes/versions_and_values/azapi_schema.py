"""azapi knows only the API versions that were out when it was released.

It refuses another in an `azapi_resource`, unless its validation is switched off. Without a schema
it also applies no `default_tags` or `default_location`, and has no default `output`.
"""

from datetime import timedelta

from tracker.analysis.scope import Scope
from tracker.analysis.subject import Subject
from tracker.catalog.versions import Version
from tracker.fixes.versions_and_values.changes import Changes
from tracker.fixes.versions_and_values.files import NeedsPerson, file_named
from tracker.fixes.versions_and_values.reads import reads_default_output
from tracker.fixes.versions_and_values.rewriting import Rewrite
from tracker.model.usage import Usage
from tracker.readers.tree import Tree

_SWITCH = "schema_validation_enabled"
# Its copy of the schemas can be this far behind the specs.
_LAG = timedelta(days=180)


def schema_changes(
    subject: Subject, usage: Usage, version: Version, scope: Scope, tree: Tree
) -> Changes:
    """Return what lets the pinned azapi accept a version. Raises NeedsPerson."""
    if usage.tool != "azapi" or subject.pin is None:
        return Changes()
    releases = scope.view.releases("azapi")
    pinned = releases.only(subject.pin.asked or subject.pin.release).first
    if pinned is None or pinned.released_on > version.out_on + _LAG:
        return Changes()
    file = file_named(usage.location.file, tree)
    body = file.body(usage.location)
    switch = body and body.get(_SWITCH)
    is_validated = usage.resource == "azapi_resource" and not usage.reference
    is_validated &= not (switch and file.value_of(switch) == "false")
    needs_output = reads_default_output(usage, file, tree)
    if not (is_validated or needs_output):
        return Changes()
    name = f"azapi {pinned.version}"
    later = (each for each in releases.known if each.released_on > version.out_on + _LAG)
    upgrade = next((f"azapi to {each.version}" for each in later), "azapi")
    if pinned.released_on >= version.out_on:
        return Changes(doubts=[f"{name} may not know that version, and if so, upgrade {upgrade}"])
    if needs_output:
        raise NeedsPerson(f"{name} gives no output for that version, so upgrade {upgrade} first")
    if switch or body is None or body.syntax != "hcl":
        raise NeedsPerson(f"{name} refuses that version as unknown, so upgrade {upgrade} first")
    rewrite = Rewrite(file)
    rewrite.add(body, [_SWITCH], "false")
    return Changes(
        rewrite.replacements(),
        doubts=[
            "azapi then checks nothing in the body, and adds no default_tags or default_location, "
            f"which you avoid if you upgrade {upgrade} first"
        ],
        remarks=[f"Set {_SWITCH} to false, since {name} is older than that version."],
        follow_ups=[f"Upgrade {upgrade} for {version.name}, then remove {_SWITCH}."],
    )

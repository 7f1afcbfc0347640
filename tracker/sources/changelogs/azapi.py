"""azapi's releases and its changelog."""

from tracker.model.releases import Release, release_order
from tracker.sources.base import Context, Harvest, SourceError
from tracker.sources.changelogs.entries import Project, release_changes, sections
from tracker.sources.parsers.tags import dated_releases, release_tags

PARSER = 1

_PROJECT = Project("azapi", "Azure/terraform-provider-azapi")
_CHANGELOG = "CHANGELOG.md"


def harvest(context: Context) -> Harvest:
    repository = context.repository()
    tags = release_tags(repository, r"v\d+\.\d+\.\d+(-\w+)?")
    # A release is tagged some time after its notes are committed.
    cursor = {"commit": repository.tip(), "tags": str(len(tags))}
    if cursor == context.cursor:
        return Harvest(None)
    head = repository.head()
    notes = sections(repository.text(head.id, _CHANGELOG) or "")
    if not notes:
        raise SourceError(f"there is no release heading in {_CHANGELOG}")

    releases = {fact.version: fact for fact in context.previous(Release)} if context.cursor else {}
    new = {version: commit for version, commit in tags.items() if version not in releases}
    context.progress(f"reading {len(new)} new releases")
    releases |= dated_releases(repository, _PROJECT.tool, _PROJECT.home, new)
    changes = [
        change
        for release, _, body in notes
        if release in releases
        for change in release_changes(_PROJECT, release, body, _PROJECT.file_url(_CHANGELOG))
    ]
    ordered = [releases[version] for version in sorted(releases, key=release_order)]
    return Harvest([*ordered, *changes], cursor, head.day)

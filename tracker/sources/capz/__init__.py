"""Cluster API Provider Azure: each 1.x release's kinds, fields, ARM calls and changelog."""

import re
from collections.abc import Iterator, Mapping
from functools import cache

from msgspec.structs import replace

from tracker.model.base import Fact
from tracker.model.capz import capz_resource
from tracker.model.releases import Release, release_order
from tracker.model.resources import Change, HistoryBuilder, Outline, ResourceHistory, Shape
from tracker.sources.base import Context, Harvest, SourceError
from tracker.sources.capz import managed, self_managed
from tracker.sources.capz.changelog import changes
from tracker.sources.capz.crds import Crd, parse_crd
from tracker.sources.capz.gates import GATE_FILES, gates_of
from tracker.sources.parsers.tags import dated_releases, digest, release_tags
from tracker.support.git_repository import Repository

PARSER = 2

_WEB = "https://github.com/kubernetes-sigs/cluster-api-provider-azure"
_CRDS = "config/crd/bases/"
_FOLDERS = (_CRDS, "CHANGELOG", "api", "azure/services", "exp/api", "feature", "internal")
_WANTED = re.compile(
    "|".join(
        (
            rf"{_CRDS}infrastructure\..*\.yaml",
            managed.SERVICE_FILES,
            self_managed.CLIENT_FILES,
            *self_managed.RECONCILERS,
            GATE_FILES,
        )
    )
)
_CALLING_KINDS = (*managed.MANAGED_KINDS, *self_managed.SELF_MANAGED_KINDS)


def harvest(context: Context) -> Harvest:
    repository = context.repository()
    tags = release_tags(repository, r"v1\.\d+\.\d+")
    cursor = {"tags": digest(tags)}
    if cursor == context.cursor:
        return Harvest(None)
    kept = [r for r in context.previous(Release) if context.cursor and r.version in tags]
    old = {release.version for release in kept}
    unread = {version: commit for version, commit in tags.items() if version not in old}
    builder = HistoryBuilder("capz", tags)
    builder.keep(context.previous(ResourceHistory), old)
    new = dated_releases(repository, "capz", _WEB, unread)
    releases = sorted([*kept, *new.values()], key=lambda release: release_order(release.version))
    entries = [change for change in context.previous(Change) if change.release in old]
    problems = []
    for version, shapes, notes, unknown_services in _analyse(context, repository, unread):
        builder.add(version, shapes)
        entries += changes(notes, version, shapes, new[version].url)
        if unknown := [
            kind for kind in _CALLING_KINDS if kind in shapes and not shapes[kind].calls
        ]:
            problems.append(f"{version}: no import names the API version of {', '.join(unknown)}")
        if unknown_services:
            problems.append(
                f"{version}: the ARM types of {', '.join(unknown_services)} are unknown"
            )
    entries.sort(key=lambda change: release_order(change.release))
    facts: list[Fact] = [*releases, *builder.histories(f"{_WEB}/tree/main/{_CRDS}"), *entries]
    return Harvest(facts, cursor, max(release.released_on for release in releases), problems)


def _analyse(
    context: Context, repository: Repository, tags: Mapping[str, str]
) -> Iterator[tuple[str, dict[str, Shape], str, list[str]]]:
    """Yield each release's version, resources and release notes, and the services not understood."""
    paths = (*_FOLDERS, *self_managed.RECONCILERS)
    listings = {version: repository.files(commit, *paths) for version, commit in tags.items()}
    # Notes are merged to the main branch and are often missing from their own tag.
    notes = {path: blob for listing in listings.values() for path, blob in listing.items()}
    notes |= repository.files(repository.head().id, "CHANGELOG")
    note_blobs = {version: notes.get(f"CHANGELOG/v{version}.md") for version in tags}
    wanted = {
        version: {path: blob for path, blob in listing.items() if _WANTED.fullmatch(path)}
        for version, listing in listings.items()
    }
    blobs = [blob for files in wanted.values() for blob in files.values()]
    repository.prefetch([*blobs, *filter(None, note_blobs.values())])

    text = cache(repository.required_text)
    crd = cache(lambda blob, path: parse_crd(text(blob, path)))
    for version, files in wanted.items():
        context.progress(version)
        crds = [crd(blob, path) for path, blob in files.items() if path.startswith(_CRDS)]
        if not crds:
            raise SourceError(f"release {version} has no CRDs in {_CRDS}")
        code = {path: text(blob, path) for path, blob in files.items() if path.endswith(".go")}
        shapes = {name: shape for each in crds for name, shape in _shapes(each, code)}
        note = note_blobs[version]
        changelog = text(note, f"the changelog of {version}") if note else ""
        yield version, shapes, changelog, self_managed.unknown_services(code)


def _shapes(crd: Crd, code: Mapping[str, str]) -> Iterator[tuple[str, Shape]]:
    calls = managed.calls_of(crd.kind, code) or self_managed.calls_of(crd.kind, code)
    bindings = managed.bindings_of(crd.kind) | self_managed.bindings_of(crd.kind)
    kind_gate, field_gates = gates_of(crd.kind, code)
    for version in crd.versions:
        superseded = version.name != crd.stored
        outline = Outline(
            deprecated=version.deprecated,
            successor=capz_resource(crd.kind, crd.stored) if superseded else None,
            gate=kind_gate,
            # The other kinds only hold ASO objects or credentials.
            data_plane=crd.kind.removesuffix("Template") not in _CALLING_KINDS,
        )
        arguments = tuple(
            replace(
                argument,
                bindings=bindings.get(argument.name, ()),
                gate=field_gates.get(argument.name.lower()),
            )
            for argument in version.arguments
        )
        yield capz_resource(crd.kind, version.name), Shape(calls, arguments, outline)

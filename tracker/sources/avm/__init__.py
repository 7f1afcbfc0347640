"""Azure Verified Modules for Bicep: what each release deploys, from the main.json at its tag."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from tracker.model.base import Fact
from tracker.model.releases import Release, release_order
from tracker.model.resources import HistoryBuilder, ResourceHistory, Shape
from tracker.sources.avm.shape import shape_of
from tracker.sources.base import Context, Harvest, SourceError
from tracker.support.git_repository import Repository

PARSER = 4

_TAG = r"avm(/[a-z0-9-]+)+/\d{1,9}\.\d{1,9}\.\d{1,9}"
_TREE = "https://github.com/Azure/bicep-registry-modules/tree"
_PROGRESS_EVERY = 250


class _Tag(NamedTuple):
    module: str
    version: str

    @property
    def file(self) -> str:
        return f"{self.module}/main.json"


def harvest(context: Context) -> Harvest:
    repository = context.repository()
    listed = repository.tags(_TAG)
    if not listed:
        raise SourceError("the repository has no tags like avm/res/GROUP/NAME/VERSION")
    cursor = {"tags": hashlib.sha256(" ".join(sorted(listed)).encode()).hexdigest()}
    if cursor == context.cursor:
        return Harvest(None)

    commits = {_Tag(*name.rsplit("/", 1)): commit for name, commit in sorted(listed.items())}
    # A published release never changes, so one that has been read is not read again.
    earlier = context.previous(Release) if context.cursor else []
    kept = {tag: one for one in earlier if (tag := _Tag(one.package, one.version)) in commits}
    problems: list[str] = []
    new = {tag: commit for tag, commit in commits.items() if tag not in kept}
    shapes = dict(_shapes(repository, new, context, problems))
    if len(problems) > len(commits) / 2:
        raise SourceError(f"most releases could not be read; the first is {problems[0]}")

    releases = kept | {
        tag: Release(
            "avm",
            tag.version,
            repository.commit(commits[tag]).day,
            f"{_TREE}/{tag.module}/{tag.version}/{tag.module}",
            package=tag.module,
        )
        for tag in shapes
    }
    ordered = sorted(releases, key=lambda tag: (tag.module, release_order(tag.version)))
    facts: list[Fact] = [releases[tag] for tag in ordered]
    facts += _histories(ordered, shapes, context.previous(ResourceHistory) if kept else [])
    return Harvest(facts, cursor, max(one.released_on for one in releases.values()), problems)


def _shapes(
    repository: Repository, commits: Mapping[_Tag, str], context: Context, problems: list[str]
) -> Iterator[tuple[_Tag, Shape]]:
    context.progress(f"fetching {len(commits)} releases")
    files: dict[str, list[str]] = defaultdict(list)
    for tag, commit in commits.items():
        files[commit].append(tag.file)
    repository.fetch(files)
    listings = {commit: repository.files(commit, *paths) for commit, paths in files.items()}
    repository.prefetch(blob for listing in listings.values() for blob in listing.values())
    for done, (tag, commit) in enumerate(commits.items()):
        if done % _PROGRESS_EVERY == 0:
            context.progress(f"reading release {done + 1} of {len(commits)}")
        blob = listings[commit].get(tag.file)
        content = repository.read(blob) if blob else None
        if content is None:
            problems.append(f"{tag.module} {tag.version}: it has no main.json")
            continue
        try:
            yield tag, shape_of(tag.module, json.loads(content))
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            problems.append(f"{tag.module} {tag.version}: main.json is not a template ({error!r})")


def _histories(
    tags: list[_Tag], shapes: Mapping[_Tag, Shape], earlier: list[ResourceHistory]
) -> Iterator[ResourceHistory]:
    versions: dict[str, list[str]] = defaultdict(list)
    for tag in tags:
        versions[tag.module].append(tag.version)
    known = {history.resource: [history] for history in earlier}
    for module, numbers in versions.items():
        builder = HistoryBuilder("avm", numbers)
        read = [number for number in numbers if _Tag(module, number) in shapes]
        builder.keep(known.get(module, ()), set(numbers) - set(read))
        for number in read:
            builder.add(number, {module: shapes[_Tag(module, number)]})
        yield from builder.histories(f"{_TREE}/main/{module}")

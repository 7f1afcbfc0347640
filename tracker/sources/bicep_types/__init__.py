"""Types, properties and enum values by API version, from Azure/bicep-types-az."""

import posixpath
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace

from tracker.model.arm import ArmType, namespace_of
from tracker.sources.base import Context, Harvest, SourceError
from tracker.sources.bicep_types.graph import resource_types
from tracker.sources.bicep_types.merge import TypeBuilder
from tracker.support.git_repository import GitError, Repository

PARSER = 2

_TREE = "https://github.com/Azure/bicep-types-az/tree/main"


def harvest(context: Context) -> Harvest:
    repository = context.repository()
    if repository.tip() == context.cursor.get("commit"):
        return Harvest(None)
    head = repository.head()
    files = _type_files(repository, head.id)
    if not files:
        raise SourceError("there is no generated/**/types.json")
    unchanged = _unchanged_namespaces(repository, files, context.cursor.get("reusable"))
    wanted = {
        path: blob for path, blob in files.items() if _folder_namespace(path) not in unchanged
    }
    previous = context.previous(ArmType)
    context.progress(f"fetching {len(wanted)} of {len(files)} files")
    repository.prefetch(wanted.values())
    reader = _TypeFileReader(repository)
    for n, (path, blob) in enumerate(wanted.items()):
        if n % 250 == 0:
            context.progress(f"reading file {n + 1} of {len(wanted)}")
        reader.add(path, blob)
    if reader.misplaced and unchanged:
        return harvest(replace(context, cursor={}))

    types = {name: builder.build() for name, builder in reader.builders.items()}
    # A type with a version missing would make stable properties look preview-only.
    kept = unchanged | {_folder_namespace(path) for path in reader.missing}
    types |= {fact.name.lower(): fact for fact in previous if namespace_of(fact.name) in kept}
    whole = not (reader.missing or reader.misplaced)
    return Harvest(
        [types[name] for name in sorted(types)],
        {"commit": head.id, "reusable": head.id if whole else ""},
        head.day,
        [f"{path} is missing from the repository" for path in reader.missing],
    )


class _TypeFileReader:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self.builders: dict[str, TypeBuilder] = defaultdict(TypeBuilder)
        self.missing: list[str] = []
        self.misplaced = False
        """Whether a type lies outside its namespace's folders, so that none can be reused alone."""

    def add(self, path: str, blob: str) -> None:
        content = self._repository.read(blob)
        if content is None:
            self.missing.append(path)
            return
        url = f"{_TREE}/{posixpath.dirname(path)}"
        try:
            for name, version, surface in resource_types(content):
                self.builders[name.lower()].add(name, version, surface, url)
                self.misplaced |= namespace_of(name) != _folder_namespace(path)
        except (ValueError, IndexError) as error:
            raise SourceError(f"{path} has changed shape: {error}") from None


def _type_files(repository: Repository, commit: str) -> dict[str, str]:
    files = repository.files(commit, "generated")
    return {path: blob for path, blob in files.items() if path.endswith("/types.json")}


def _folder_namespace(path: str) -> str:
    """Return the lower-case namespace in `generated/SERVICE/NAMESPACE/VERSION/types.json`."""
    return posixpath.basename(posixpath.dirname(posixpath.dirname(path))).lower()


def _unchanged_namespaces(
    repository: Repository, files: dict[str, str], since: str | None
) -> set[str]:
    if since:
        with suppress(GitError):  # A rewritten history no longer has that commit.
            repository.fetch([since])
            changed = files.items() ^ _type_files(repository, since).items()
            touched = {_folder_namespace(path) for path, _ in changed}
            return {_folder_namespace(path) for path in files} - touched
    return set()

"""When each API version entered azurerm's SDK, from the history of hashicorp/pandora's config."""

import re
from collections import defaultdict

from tracker.model.arm import API_VERSION, PublishedVersion, SdkImport
from tracker.sources.base import Context, Harvest, SourceError
from tracker.support.git_repository import Commit, Repository

PARSER = 1

_CONFIG = "config/resource-manager.hcl"
_COMMIT = "https://github.com/hashicorp/pandora/commit"
# A bot writes the file in one flat shape, and hundreds of its revisions are read.
_COMMENT = re.compile(r"/\*.*?\*/|(?:#|//)[^\n]*", re.DOTALL)
_SERVICE = re.compile(r'\bservice\s+"([^"]+)"\s*\{([^}]*)\}')
_AVAILABLE = re.compile(r"\bavailable\s*=\s*\[([^\]]*)\]")


def harvest(context: Context) -> Harvest:
    repository = context.repository()
    published = context.catalog.all(PublishedVersion)
    if not published:
        raise SourceError("its services are named after the specs; sync specs-index or specs first")
    # New specs can give the namespace of an import that had none before.
    specs = str(len(published))
    if (repository.tip(), specs) == (context.cursor.get("commit"), context.cursor.get("specs")):
        return Harvest(None)
    head = repository.head()
    cursor = {
        "commit": head.id,
        "specs": specs,
        "blob": repository.files(head.id, _CONFIG).get(_CONFIG, ""),
    }
    if cursor == {**context.cursor, "commit": head.id}:
        return Harvest(None, cursor, head.day)
    repository.fetch([head.id], history=True)
    revisions = repository.revisions(head.id, _CONFIG)
    current = _imports(repository, cursor["blob"])
    if not current:
        raise SourceError(f"{_CONFIG} is missing, or lists no service with versions")
    context.progress(f"reading {len(revisions)} revisions of {_CONFIG}")
    repository.prefetch(blob for _, blob in revisions if blob)
    first: dict[tuple[str, str], Commit] = {}
    for commit, blob in revisions:
        for imported in _imports(repository, blob):
            first.setdefault(imported, commit)

    namespaces = _Namespaces(published)
    facts, problems = [], []
    for (team, version), commit in sorted(first.items()):
        found = namespaces.of(team, version)
        facts += [SdkImport(name, version, commit.day, f"{_COMMIT}/{commit.id}") for name in found]
        if not found and (team, version) in current:
            problems.append(f"{team} {version}: the specs do not tell its namespace")
    return Harvest(facts, cursor, head.day, problems)


def _imports(repository: Repository, blob: str | None) -> set[tuple[str, str]]:
    """Return the pairs of a service's folder in the specs and an API version that the config imports."""
    config = repository.required_text(blob, _CONFIG) if blob else ""
    return {
        (team.lower(), version)
        for team, body in _SERVICE.findall(_COMMENT.sub("", config))
        for listed in _AVAILABLE.findall(body)
        for version in API_VERSION.findall(listed.lower())
    }


class _Namespaces:
    def __init__(self, published: list[PublishedVersion]) -> None:
        self._versions: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        spellings: dict[str, str] = {}
        for fact in published:
            namespace = spellings.setdefault(fact.namespace.lower(), fact.namespace)
            self._versions[fact.service.partition("/")[0]][namespace].add(fact.version)

    def of(self, team: str, version: str) -> list[str]:
        """Return the namespaces in a specs folder that have this version, or else its only namespace."""
        owned = self._versions[team]
        having = sorted(namespace for namespace, versions in owned.items() if version in versions)
        return having or (list(owned) if len(owned) == 1 else [])

"""The built-in policies and initiatives that are in preview or deprecated, from their git history."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from datetime import date
from typing import NamedTuple
from urllib.parse import quote

import msgspec

from tracker.model.base import Fact
from tracker.model.policies import (
    BuiltInPolicy,
    PolicyDisplayName,
    PolicyStage,
    PolicyStatus,
    Successor,
)
from tracker.model.report import UnreadRow
from tracker.sources.base import Context, Harvest, SourceError
from tracker.support.documents import document_text

PARSER = 1

_FOLDER = "built-in-policies"
_FILES_URL = "https://github.com/Azure/azure-policy/blob/HEAD"
_SCOPES = (
    "Microsoft.Authorization/policyAssignments",
    "Microsoft.Authorization/policySetDefinitions",
)
# Other clouds have copies under the same GUIDs, at other stages.
_PUBLIC_FILE = re.compile(
    rf"{_FOLDER}/policy(Set)?Definitions/(?!Azure (Government|China)/).+\.json", re.IGNORECASE
)
_GUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_PREFIX = re.compile(r"\s*\[(preview|deprecated)\]:?\s*", re.IGNORECASE)
_PARAMETER = re.compile(r"\[parameters\('([^']+)'\)\]", re.IGNORECASE)


class _Upstream(msgspec.Struct, rename="camel"):
    """A part of a definition's file."""


class _Metadata(_Upstream):
    preview: object = None
    deprecated: object = None


class _Parameter(_Upstream):
    default_value: object = None


class _Then(_Upstream):
    effect: str = ""


class _Rule(_Upstream):
    then: _Then


class _Properties(_Upstream):
    display_name: str
    description: str | None = None
    metadata: _Metadata | None = None
    parameters: dict[str, _Parameter] | None = None
    policy_rule: _Rule | None = None


class _File(_Upstream):
    name: str
    properties: _Properties


class _Definition(NamedTuple):
    """One revision of a built-in."""

    id: str
    path: str
    display_name: str
    description: str
    status: PolicyStatus | None
    disabled: bool
    effect_parameter: str | None

    @property
    def name(self) -> str:
        return _PREFIX.sub("", self.display_name).strip()


class _History:
    """Each built-in's stages, as commits are replayed. Files move, so it goes by GUID."""

    def __init__(self) -> None:
        self.stages: dict[str, list[PolicyStage]] = defaultdict(list)
        self.latest: dict[str, _Definition] = {}
        """The last revision of each built-in, also where its file has been deleted."""
        self.unread: set[str] = set()
        """The paths whose last revision was not understood. The revision before it still counts."""
        self._files: dict[str, _Definition] = {}

    @property
    def listed(self) -> dict[str, _Definition]:
        """The built-ins that have a file. Of two files for one GUID, the later written counts."""
        return {definition.id: definition for definition in self._files.values()}

    def delete(self, path: str) -> None:
        self._files.pop(path, None)
        self.unread.discard(path)

    def write(self, path: str, content: bytes | None) -> None:
        if definition := _read(path, content or b""):
            self.delete(path)
            self._files[path] = definition
        else:
            self.unread.add(path)

    def commit(self, day: date) -> None:
        listed = self.listed
        self.latest |= listed
        for id_, definition in self.latest.items():
            # What has been deleted is no longer a preview, and is still deprecated.
            status = definition.status
            if status == "preview" and id_ not in listed:
                status = None
            disabled = status == "deprecated" and definition.disabled
            stages = self.stages[id_]
            last = stages[-1] if stages else PolicyStage(day)
            if (status, disabled) != (last.status, last.disabled):
                stages.append(PolicyStage(max(day, last.known_on), status, disabled))


def harvest(context: Context) -> Harvest:
    repository = context.repository()
    head = repository.head()
    tree = repository.folder_id(head.id, _FOLDER)
    if not tree:
        raise SourceError(f"{_FOLDER} is gone")
    if tree == context.cursor.get("tree"):
        return Harvest(None, upstream_on=head.day)
    context.progress(f"reading the history of {_FOLDER}")
    repository.fetch([head.id], history=True)
    commits = [
        (commit, {path: edit.after for path, edit in edits.items() if _PUBLIC_FILE.fullmatch(path)})
        for commit, edits in repository.log(head.id, _FOLDER)
    ]
    repository.prefetch(blob for _, blobs in commits for blob in blobs.values() if blob)
    history = _History()
    for commit, blobs in commits:
        written = {path: blob for path, blob in blobs.items() if blob}
        for path in blobs.keys() - written.keys():
            history.delete(path)
        contents = repository.read_many(list(written.values()))
        for path, content in zip(written, contents, strict=True):
            history.write(path, content)
        history.commit(commit.day)
    if len(history.unread) > len(history.listed) / 2:
        raise SourceError(f"the files in {_FOLDER} have changed shape")
    problems = [
        UnreadRow(f"{path}: it could not be read as a built-in policy", _SCOPES, _url(path))
        for path in sorted(history.unread)
    ]
    return Harvest(list(_facts(history)), {"tree": tree}, head.day, problems)


def _read(path: str, content: bytes) -> _Definition | None:
    try:
        file = msgspec.json.decode(document_text(content), type=_File)
    except msgspec.DecodeError:
        return None
    properties = file.properties
    effect = properties.policy_rule.then.effect if properties.policy_rule else ""
    parameter = None
    if reference := _PARAMETER.fullmatch(effect):
        parameter = reference[1]
        defaults = {n.lower(): p.default_value for n, p in (properties.parameters or {}).items()}
        effect = str(defaults.get(parameter.lower()))
    return _Definition(
        file.name.lower(),
        path,
        properties.display_name,
        properties.description or "",
        _status(properties),
        effect.lower() == "disabled",
        parameter,
    )


def _status(properties: _Properties) -> PolicyStatus | None:
    """Early revisions mark only the display name, and some give `"true"` as text."""
    metadata = properties.metadata or _Metadata()
    prefixes = _PREFIX.findall(properties.display_name.lower())
    if "deprecated" in prefixes or str(metadata.deprecated).lower() == "true":
        return "deprecated"
    return "preview" if "preview" in prefixes or str(metadata.preview).lower() == "true" else None


def _facts(history: _History) -> Iterator[Fact]:
    listed = history.listed
    for id_, definition in sorted(history.latest.items()):
        if stages := history.stages[id_]:
            successors = dict.fromkeys(_successors(definition, listed, set()))
            yield BuiltInPolicy(
                id_,
                definition.name,
                _url(definition.path if id_ in listed else _FOLDER),
                tuple(stages),
                initiative="/policysetdefinitions/" in definition.path.lower(),
                effect_parameter=definition.effect_parameter if definition.disabled else None,
                successors=tuple(Successor(each.id, each.display_name) for each in successors),
            )
    names = Counter(definition.display_name.lower() for definition in listed.values())
    for id_, definition in sorted(listed.items()):
        if definition.status and names[definition.display_name.lower()] == 1:
            yield PolicyDisplayName(definition.display_name, id_)


def _successors(
    definition: _Definition, listed: Mapping[str, _Definition], seen: set[str]
) -> Iterator[_Definition]:
    """Yield the replacements that a deprecated built-in's description names, or else their own."""
    if definition.status != "deprecated" or definition.id in seen:
        return
    seen.add(definition.id)
    description = definition.description.lower()
    named = [listed[id_] for id_ in _GUID.findall(description) if id_ in listed]
    if "policy with the same name" in description:
        named += (other for other in listed.values() if other.name == definition.name)
    for other in named:
        yield from _successors(other, listed, seen) if other.status == "deprecated" else [other]


def _url(path: str) -> str:
    return f"{_FILES_URL}/{quote(path)}"

"""The entries of a changelog in the style that HashiCorp and Kubernetes projects share."""

import re
from collections.abc import Iterable, Iterator
from datetime import date
from fnmatch import filter as glob
from typing import NamedTuple

from msgspec.structs import replace

from tracker.model.arm import API_VERSION
from tracker.model.resources import Change, ChangeKind
from tracker.sources.changelogs.wording import (
    Claim,
    argument_claims,
    mentioned_arguments,
    resource_claims,
)
from tracker.sources.parsers.markdown import Block, blocks, plain
from tracker.support.dates import find_dates

_RELEASE = re.compile(r"v?(\d+\.\d+\.\d+(?:-[\w.]+)?)")
_REFERENCE = r"\[(?:#|GH-)?\d+\]\([^)]*\)|\[?(?:GH-|#)\d+\]?"
_REFERENCES = re.compile(rf"\s*\(?(?:{_REFERENCE})(?:[, ]+(?:{_REFERENCE}|\[?@[^\s)]+))*\)?")
_SUBJECT = re.compile(
    r"(?:[\s*:,&/]|\b(?:new|list|ephemeral|beta|data|sources?|resources?|actions?|and|the)\b|`[^`]+`)*",
    re.IGNORECASE,
)
_NEW = re.compile(r"\W*new (?:beta )?(?:resource|data ?source)", re.IGNORECASE)
_ITSELF = re.compile(
    r"\W*(?:(?:this|the) (?:deprecated )?(?:resource|data source) )?(?:has|is|will)(?: now| been| be)+ "
    r"(?:deprecated|removed|renamed|superseded)|\W*(?:is )?deprecated (?:since|in favou?r|as)\b",
    re.IGNORECASE,
)
_SWITCH = re.compile(r"updat|upgrad|downgrad|switch|migrat|\bus(e|ing)\b|revert", re.IGNORECASE)


class Project(NamedTuple):
    tool: str
    """The provider's name, with which its resources' names start: `{tool}_…`."""
    repository: str
    """The repository's `owner/name` on GitHub."""

    @property
    def home(self) -> str:
        return f"https://github.com/{self.repository}"

    def resources(self, source: str) -> list[str]:
        """Return the resources, data sources and `*` patterns that inline Markdown names."""
        return re.findall(rf"`\s*((?:data\.)?{self.tool}_[a-z0-9_*]+)\s*`", source)

    def owns(self, name: str | None) -> bool:
        return bool(self.resources(f"`{name}`"))

    def file_url(self, path: str) -> str:
        return f"{self.home}/blob/main/{path}"


class Section(NamedTuple):
    release: str
    day: date | None
    blocks: list[Block]


def sections(changelog: str) -> list[Section]:
    """Return a section for each release heading, in the page's order, without unreleased work."""
    found: list[Section] = []
    body: list[Block] = []
    for block in blocks(changelog):
        title = block.headings[-1] if block.kind == "heading" else ""
        if "unreleased" in title.lower():
            body = []
        elif release := _RELEASE.match(title):
            body = []
            day = next((dated.day for dated, _ in find_dates(title)), None)
            found.append(Section(release[1], day, body))
        else:
            body.append(block)
    return found


def release_changes(
    project: Project, release: str, body: Iterable[Block], url: str
) -> list[Change]:
    """Return the changes in one release's notes. `url` is for entries that name no pull request."""
    changes: list[Change] = []
    label = ""
    parent: list[str] = []
    parent_link = None
    for block in body:
        if block.kind != "item":
            label = block.source if len(block.source) < 40 and not block.depth else label
            continue
        source = _REFERENCES.sub("", block.source)
        resources, rest = _split_subject(project, source)
        link = _pull_request(project, block.source)
        if block.depth == 1:
            parent, parent_link = resources, link
        else:
            resources, link = resources or parent, link or parent_link
        text = entry_text(source)
        for claim in _claims(project, source, rest, bool(resources), label):
            changes += (
                change_of(project, release, resource, claim, link or url, text)
                for resource in resources or [""]
            )
    return list(dict.fromkeys(changes))


def change_of(
    project: Project, release: str, resource: str, claim: Claim, url: str, text: str
) -> Change:
    """Return a claim as a Change.

    A resource's successor must be a resource; an argument's may be an argument or a resource.
    """
    successor = claim.successor
    if claim.argument is None and not project.owns(successor):
        successor = None
    elif successor and claim.argument is None and resource.startswith("data."):
        successor = data_source(successor)
    return Change(
        project.tool, release, resource, claim.kind, url, claim.argument, successor, text=text
    )


def data_source(name: str) -> str:
    return f"data.{name.removeprefix('data.')}"


def entry_text(source: str) -> str:
    """Return an entry as plain text, with names still in backticks."""
    return plain(re.sub(r"`([^`]+)`", r"`` `\1` ``", source))


def expand_patterns(changes: Iterable[Change]) -> Iterator[Change]:
    """Repeat an entry about `azurerm_lb_*` for each matching resource named before it.

    `changes` must be oldest first.
    """
    named: set[str] = set()
    for change in changes:
        if "*" in change.resource:
            matches = sorted(glob(named, change.resource)) or [""]
            yield from (replace(change, resource=resource) for resource in matches)
        else:
            named.add(change.resource)
            yield change


def _split_subject(project: Project, source: str) -> tuple[list[str], str]:
    """Return the resources that an entry is about, and the rest of its text."""
    opening = _SUBJECT.match(source)
    subject = opening[0] if opening else ""
    if names := project.resources(subject):
        rest = source[subject.index("`", subject.rindex(names[-1])) + 1 :]
    else:
        names, rest = project.resources(source), source
    before = subject.partition("`")[0]
    resources = []
    for name in dict.fromkeys(names):
        # azurerm puts `Data Source:` before the names, azapi `data source` after them.
        after = re.findall(rf"`{re.escape(name)}`(?:[^\w`]|and|`\w+`)*([^`]*)", subject)
        label = (before if re.search(r"[a-z]", before) else " ".join(after)).lower()
        is_data = re.search("data ?source", label)
        resources += [name] if not is_data or re.search(r"\bresource", label) else []
        resources += [data_source(name)] if is_data else []
    return resources, rest


def _claims(project: Project, source: str, rest: str, specific: bool, label: str) -> list[Claim]:
    fixed = re.search("bug|fix", label, re.IGNORECASE) or re.match(r"\W*fix", rest, re.IGNORECASE)
    kind: ChangeKind = "fixed" if fixed else "changed"
    if _NEW.match(source):
        return [Claim("added", None)]
    if API_VERSION.search(rest) and _SWITCH.search(rest):
        return [Claim("api-version", None)]
    if not specific:
        return [Claim(kind, None)]
    if _ITSELF.match(re.sub(r"^ (resource|data source)", "", rest)):
        return resource_claims(rest)
    claims = [claim for claim in argument_claims(rest) if not project.owns(claim.argument)]
    # A bug fix often mentions a block that the user removed, or a value that is now exported.
    if claims and (not fixed or claims[0].kind in ("deprecated", "renamed")):
        return claims
    arguments = [name for name in mentioned_arguments(rest) if not project.owns(name)]
    return [Claim(kind, name) for name in arguments] or [Claim(kind, None)]


def _pull_request(project: Project, source: str) -> str | None:
    references = "".join(_REFERENCES.findall(source))
    number = re.search(r"/(?:issues|pull)/(\d+)", references) or re.search(r"(\d+)", references)
    # GitHub redirects between the two, and a few entries cite an issue.
    return f"{project.home}/pull/{number[1]}" if number else None

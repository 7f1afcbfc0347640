"""The removals, renames and other breaks in a major release's upgrade guide."""

import re
from collections.abc import Iterable, Iterator
from datetime import date

from tracker.model.resources import Change
from tracker.sources.changelogs.entries import Project, change_of, data_source, entry_text
from tracker.sources.changelogs.wording import (
    Claim,
    argument_claims,
    mentioned_arguments,
    resource_claims,
)
from tracker.sources.parsers.markdown import Block, blocks

_NAMES_ITS_RESOURCES = re.compile(r" (?:from|in) the (`.+`) resources?( and data source)?\.?$")
_ABOUT_WHOLE_RESOURCE = re.compile(
    r"\b(?:this|the) (?:deprecated )?(?:`\w+` )?(?:resource|data source) (?:`\w+` )?(?:has|is|will)\b",
    re.IGNORECASE,
)

Subject = tuple[str, str, str | None]


def subject_of(change: Change) -> Subject:
    """Return the key that identifies a guide's entry even after it is reworded."""
    return change.resource, change.kind, change.argument


def guide_changes(project: Project, major: int, guide: str, url: str) -> list[Change]:
    changes = []
    for block in blocks(guide):
        if block.kind == "heading" or not block.headings:
            continue
        resources = _under_heading(project, block) or _named_in_item(project, block)
        link = f"{url}#{re.sub(r'[^a-z0-9_ -]', '', block.headings[-1].lower()).replace(' ', '-')}"
        for claim in _claims(project, major, block.source) if resources else ():
            text = entry_text(block.source)
            changes += [
                change_of(project, f"{major}.0.0", resource, claim, link, text)
                for resource in resources
            ]
    return list(dict.fromkeys(changes))


def first_described(
    project: Project, major: int, revisions: Iterable[tuple[date, str]]
) -> dict[Subject, date]:
    """Return the day each subject entered the guide. Only changed sections are parsed again."""
    days: dict[Subject, date] = {}
    seen: set[str] = set()
    for day, guide in revisions:
        for section in set(_sections(guide)) - seen:
            seen.add(section)
            for change in guide_changes(project, major, section, ""):
                days.setdefault(subject_of(change), day)
    return days


def _sections(guide: str) -> Iterator[str]:
    for chapter in re.split(r"\n(?=## )", guide):
        title, _, body = chapter.partition("\n")
        yield from (f"{title}\n{section}" for section in re.split(r"\n(?=### )", body))


def _under_heading(project: Project, block: Block) -> list[str]:
    *above, title = block.headings
    names = re.findall(rf"\b{project.tool}_[a-z0-9_]+", title)
    label = title if re.match("resource|data source", title, re.IGNORECASE) else "".join(above[-1:])
    return [data_source(name) for name in names] if "data source" in label.lower() else names


def _named_in_item(project: Project, block: Block) -> list[str]:
    match = _NAMES_ITS_RESOURCES.search(block.source) if block.kind == "item" else None
    if not match:
        return []
    names = project.resources(match[1])
    return [*names, *(map(data_source, names) if match[2] else ())]


def _claims(project: Project, major: int, source: str) -> list[Claim]:
    claims = [claim for claim in argument_claims(source, major) if not project.owns(claim.argument)]
    if claims and claims[0].kind != "added":
        return claims
    arguments = [name for name in mentioned_arguments(source) if not project.owns(name)]
    whole = _ABOUT_WHOLE_RESOURCE.search(source)
    if whole and not mentioned_arguments(source[: whole.start()]):
        return resource_claims(source[whole.start() :], major) or [Claim("changed", None)]
    # Names after the first only explain the change.
    return [Claim("changed", next(iter(arguments), None))]

"""Reading which API versions a pasted notice retires."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Literal

from tracker.catalog.view import CatalogView
from tracker.errors import UsageError, did_you_mean
from tracker.model.arm import named_preview, namespace_of, version_order
from tracker.model.query_results import Retiring
from tracker.sources.parsers.products import scopes_named_in

_Role = Literal["retiring", "floor", "last", "advised", "day"]
"""What a notice means by a date in it.

`retiring` is a version that retires, `floor` one before which all retire, `last` one up to and
including which all retire, `advised` one to move to, and `day` a calendar day and not a version.
"""

_VERSION = r"(?<![\d-])\d{4}-\d\d-\d\d(?!\d)(?:-(?:\w*preview|beta|alpha)\b)?"
_RANGE = re.compile(
    rf"(?:between\W+({_VERSION})\W+and|({_VERSION})\W+(?:through|thru|(?:up )?to|-))\W+({_VERSION})"
)
_ARM_NAME = re.compile(r"\b[a-z]\w+(?:\.\w+)+(?:/\w+)*")
_WORDS = (
    r"the|an?|new|newer|latest|stable|api|versions?|release|use|using|at least|such as|e\.g|like"
)
_FILLER = rf"(?:\W+(?:{_WORDS}))*\W*$"
_MOVE = r"(?:upgrad|migrat|mov|updat|switch|transition|chang)\w*"
_MOVE_TO = rf"{_MOVE}\b[^.;\n]*(?<!call)(?<!calls)(?<!requests) to"
_USE = r"(?:please|should|must|instead,?|[.,]) use|recommend\w*|replaced by|minimum"
# What stands just before a version, or just after it, says what the notice means by it.
_CLUES: tuple[tuple[_Role, str | None, str | None], ...] = (
    (
        "last",
        rf"\b(?:up to|on or before)(?: and including)?{_FILLER}",
        r"\W*(?:and|or) (?:all )?(?:earlier|older|below|prior|lower)\b",
    ),
    ("floor", rf"\b(?:before|prior to|(?:older|earlier|lower) than|below){_FILLER}", None),
    (
        "advised",
        rf"(?:{_MOVE_TO}|{_USE}){_FILLER}",
        r"\W*(?:(?:and|or) (?:later|newer|above|higher)|instead)\b",
    ),
    ("day", r"\b(?:on|by|from|after|starting|until|effective|as of|date)\W*$", None),
)
_ALL_EARLIER = re.compile(r"\b(?:earlier|older|previous|prior)(?: \w+){0,3} (?:versions|apis)\b")


def read_notice(text: str, types: Sequence[str], view: CatalogView) -> Retiring:
    """Return the API versions that a notice retires, or raise a UsageError if that cannot be told.

    `types` are namespaces or types. Without them, the service is taken from the text.
    """
    text = re.sub(r"[\u2010-\u2015\u2212]", "-", text.lower().replace("\xa0", " "))
    text = re.sub(r"(-\d\d-\d\d)[ _(]+(?=(?:private)?preview\b)", r"\1-", text)
    named: dict[_Role, list[str]] = defaultdict(list)
    for match in re.finditer(_VERSION, text):
        named[_role(match)].append(match[0])
    ranges = [
        (match[1] or match[2], match[3])
        for match in _RANGE.finditer(text)
        if _role(match) != "advised"
    ]
    ranges = [
        span for span in ranges if span[1] not in named["advised"] and span[0] not in named["day"]
    ]
    floors = named["floor"] + named["last"]
    if not named["retiring"] and _ALL_EARLIER.search(text):
        floors += named["advised"]
    if not (floors or named["retiring"]):
        raise UsageError("the notice names no retiring API version, such as 2023-06-02-preview")

    scopes = known_scopes(types, view) or _scopes_in(text, floors + named["retiring"], view)
    if not scopes and (ranges or named["last"] or not named["retiring"]):
        raise UsageError("cannot tell which service the notice is about. Name it with --type.")
    # "Before 2027-02-27" can be a deadline as well as a floor; a floor is a version that exists.
    real = [floor for floor in floors if any(floor in view.versions_of(scope) for scope in scopes)]
    floor = max(real or (() if named["retiring"] else floors), key=version_order, default=None)
    versions = [version for version in named["retiring"] if version != floor] + named["last"]
    for first, last in ranges:
        published = {version for scope in scopes for version in view.versions_of(scope)}
        versions += _between(first, last, published)
    return Retiring(tuple(sorted(set(versions), key=version_order)), floor, scopes)


def known_scopes(types: Sequence[str], view: CatalogView) -> tuple[str, ...]:
    """Return these namespaces and types, or raise a UsageError if the catalog lacks one."""
    known = {scope for name in view.type_names() for scope in (name, namespace_of(name))}
    for name in types:
        if name.lower() not in known:
            raise UsageError(
                f"the catalog has no type or namespace {name}.{did_you_mean(name, known)}"
            )
    return tuple(types)


def _role(match: re.Match[str]) -> _Role:
    lead = match.string[max(match.start() - 120, 0) : match.start()]
    for role, before, after in _CLUES:
        if (before and re.search(before, lead)) or (
            after and re.compile(after).match(match.string, match.end())
        ):
            return "retiring" if role == "day" and named_preview(match[0]) else role
    return "retiring"


def _between(first: str, last: str, published: set[str]) -> list[str]:
    """Return the published versions in a range. One from a preview to a preview holds only previews."""
    previews_only = named_preview(first) and named_preview(last)
    return [
        version
        for version in published
        if version_order(first) <= version_order(version) <= version_order(last)
        if named_preview(version) or not previews_only
    ]


def _scopes_in(text: str, versions: list[str], view: CatalogView) -> tuple[str, ...]:
    """Return the namespaces or types that a notice is about.

    A service that has one of the versions is preferred, and one that is named only as a product
    must have one, since a wrong guess would give a false "no".
    """

    def fitting(scopes: Sequence[str]) -> list[str]:
        return [scope for scope in scopes if not view.versions_of(scope).isdisjoint(versions)]

    namespaces = {namespace_of(name) for name in view.type_names()}
    names = [name for name in _ARM_NAME.findall(text) if namespace_of(name) in namespaces]
    written = [
        known.name if (known := view.arm_type(name)) else namespace_of(name) for name in names
    ]
    # A product covers more than its main type: AKS's notices cover its snapshots too.
    products = [
        other for scope in fitting(scopes_named_in(text)) for other in view.retiring_with(scope)
    ]
    return tuple(dict.fromkeys(fitting(written) or products or written))

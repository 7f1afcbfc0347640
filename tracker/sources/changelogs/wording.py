"""Parsing a changelog sentence for the arguments that it adds, deprecates, removes or renames.

The input is inline Markdown, where upstream puts every name in backticks.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tracker.model.resources import ChangeKind

_NAME = r"`[a-z][a-z0-9_]*(?:\.[a-z][a-z0-9_]*)*`"
_NOUN = r"(?:propert(?:y|ies)|fields?|blocks?|arguments?|attributes?|parameters?|settings?)"
_NAMES = rf"{_NAME}(?:(?: {_NOUN})?(?:,? (?:and|or|&) |, ?)(?:the )?{_NAME})*"
_FILLER = rf"(?:(?:the|an?|new|deprecated|optional|required|computed|unused|{_NOUN}) )*"
_DROPPED = r"(?:removed|renamed|deprecated|superseded|replaced)"


def _pattern(source: str) -> re.Pattern[str]:
    """Compile a pattern that ignores case except in names.

    Names are lower case, which sets them apart from most values.
    """
    return re.compile(source.replace(_NAME, f"(?-i:{_NAME})"), re.IGNORECASE)


_INDEX = re.compile(r"(?<=\w)\.(?:\d+|[x*#])(?=\.)")
_BLOCK_AFTER = _pattern(
    rf"(?P<names>{_NAMES})(?P<noun> {_NOUN})? \(?(?:also )?(?:within|in|inside|of|from|to|under|on) "
    rf"the (?P<block>{_NAME}) block\)?"
)
_BLOCK_BEFORE = _pattern(rf"(?P<block>{_NAME}) block's (?P<names>{_NAMES})(?P<noun>)")
# The `a` and `b` properties have been removed; not: the `x` value for the `a` property has.
_PASSIVE = _pattern(
    r"(?<!value )(?<!values )(?<!for the )(?<!when )(?<!when the )"
    rf"(?P<names>{_NAMES})(?: {_NOUN})? "
    r"(?:(?:has|have|will|is|are|was|were) (?:[^`.]*? and (?:has|have|will) )??"
    rf"(?:(?:now|also|been|being|be) )*|(?=renamed))(?P<verb>{_DROPPED})\b"
)
# Removing the `a` field; not: removing `a` validation, or a fix for deprecated `a`.
_ACTIVE = _pattern(
    r"(?!(?<=\w )(?<!and )\w+ed\b)\b(?P<verb>(?:remov|renam|deprecat)(?:e[sd]?|ing)) "
    rf"(?:support for )?{_FILLER}(?P<names>{_NAMES})"
    rf"(?= {_NOUN}(?! validation| from (?:the )?(?:state|request|payload))"
    rf"| in favou?r| to {_NAME}| as | since |\W*$)"
)
# Support for the `a` property; not: support for `x` in the `a` property.
_ADDED = _pattern(
    rf"\b(?:support(?:s|ing)?(?: for)?|add(?:s|ed|ing)?|(?:expos|export)(?:e[sd]?|s|ing)?|new) "
    rf"{_FILLER}(?P<names>{_NAMES})(?![^`]*\bvalues?\b| (?:in|for|to|as|on) [^`]*`)"
)
_SUCCESSION = r"in ?favou?r of|superseded (?:by|with)|replaced? (?:by|with)|renamed(?: to)?"
_SUCCESSORS = _pattern(rf"(?:^(?: {_NOUN})? to|{_SUCCESSION}) [^`.]{{0,40}}(?P<names>{_NAMES})")
_RENAMING = _pattern(rf"({_NAME}) to ({_NAME})")
_MENTION = _pattern(rf"(?P<before>{_NOUN} )?(?P<names>{_NAMES})(?P<after> {_NOUN})?")
_FUTURE = _pattern(r"will be removed(?: in [^`.]*?\b(?:v?(?P<major>\d+)\.\d|(?P<later>future)))?")


class Claim(NamedTuple):
    kind: ChangeKind
    argument: str | None
    successor: str | None = None


def argument_claims(source: str, major: int | None = None) -> list[Claim]:
    """Return the arguments that a sentence says are added, deprecated, removed or renamed.

    `major` is the release that a guide describes, in which `will be removed` comes true.
    """
    text = _qualified(source)
    if "renam" in text.lower() and len(pairs := _RENAMING.findall(text)) > 1:
        return [Claim("renamed", old[1:-1], new[1:-1]) for old, new in pairs]
    # Where the active and passive patterns match the same names, the first verb is an adjective.
    by_names = {m.end("names"): m for voice in (_ACTIVE, _PASSIVE) for m in voice.finditer(text)}
    found = [by_names[end] for end in sorted(by_names)]
    claims: list[Claim] = []
    for n, match in enumerate(found):
        end = found[n + 1].start() if n + 1 < len(found) else len(text)
        kind = _kind(text[match.start("verb") : end], text[match.start() : end], major)
        successors = _SUCCESSORS.search(text[match.end("names") : end])
        claims += _pair(kind, _names(match["names"]), _names(successors[1]) if successors else [])
    if not claims:
        return [Claim("added", name) for m in _ADDED.finditer(text) for name in _names(m[1])]
    return [_within_block(claim, source) for claim in claims]


def resource_claims(source: str, major: int | None = None) -> list[Claim]:
    """Return the deprecation, removal or renaming in a sentence that is about a whole resource."""
    verb = re.search(_DROPPED, source, re.IGNORECASE)
    if not verb:
        return []
    kind = _kind(source[verb.start() :], source, major)
    successors = _SUCCESSORS.search(source)
    return list(_pair(kind, [None], _names(successors[1]) if successors else []))


def mentioned_arguments(source: str) -> list[str]:
    """Return the arguments that a sentence names.

    A single word may be a value, so it counts only if it is called a property or the like.
    """
    names = (
        name
        for match in _MENTION.finditer(_qualified(source))
        for name in _names(match["names"])
        if match["before"] or match["after"] or "_" in name or "." in name
    )
    return list(dict.fromkeys(names))


def _names(source: str) -> list[str]:
    return [name[1:-1] for name in re.findall(_NAME, source) if name not in ("`true`", "`false`")]


def _qualified(source: str) -> str:
    """Rewrites "`b` in the `a` block" as "`a.b`"."""

    def dotted(match: re.Match[str]) -> str:
        block = match["block"][1:-1]
        names = (f"`{block}.{name.removeprefix(f'{block}.')}`" for name in _names(match["names"]))
        return ", ".join(names) + (match["noun"] or "")

    tidy = _INDEX.sub("", re.sub(r"`([^`]*)`", lambda span: f"`{span[1].strip()}`", source))
    return _BLOCK_AFTER.sub(dotted, _BLOCK_BEFORE.sub(dotted, tidy))


def _within_block(claim: Claim, source: str) -> Claim:
    """Put the successor in the argument's block, where the sentence says "the `a` block"."""
    block = (claim.argument or "").rpartition(".")[0]
    bare = claim.successor and "." not in claim.successor and claim.successor != block
    if bare and f"`{block}` block" in source and not re.search("top.level|` resource", source):
        return claim._replace(successor=f"{block}.{claim.successor}")
    return claim


def _kind(from_verb: str, clause: str, major: int | None) -> ChangeKind:
    if future := _FUTURE.search(clause):
        due = major and not future["later"] and int(future["major"] or major) == major
        return "removed" if due else "deprecated"
    if from_verb.lower().startswith("remov") or re.search(r"\bbeen removed", from_verb):
        return "removed"
    return "renamed" if from_verb.lower().startswith("renam") else "deprecated"


def _pair(kind: ChangeKind, old: list[str] | list[None], new: list[str]) -> Iterator[Claim]:
    """Yield a claim for each old name and its successor.

    Lists of equal length pair up in order; otherwise each new name succeeds each old one.
    """
    for n, name in enumerate(old):
        successors = [new[n]] if len(old) == len(new) else new
        yield from [Claim(kind, name, successor) for successor in successors] or [Claim(kind, name)]

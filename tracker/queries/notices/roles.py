"""Giving each version in a sentence its role.

A role needs wording that is known. Whatever else a sentence may mean, its versions are unclear.
"""

import re
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from tracker.model.arm import named_preview
from tracker.queries.notices import wording
from tracker.queries.notices.sentences import VERSION, Sentence

Role = Literal[
    "listed", "range", "before", "up to", "except", "minimum", "advised", "exempt", "day", "unclear"
]
"""What a notice means by a version.

listed, range, before, up to: it retires, or is a limit of those that do.
except: all others retire.
minimum: it is the oldest that will work.
advised, exempt: it is one to move to, or one that is said not to retire.
day: it is a calendar day.
"""

_IN_LIST = re.compile(r"(?:[\s,;&/'\"]|\b(?:and|or|as well as|the|api|versions?)\b)*")
_IN_RANGE = re.compile(
    r"[\s'\"]*(?:(to)|through|thru|until|up to(?: and including)?|-+|\.{2,3}|~)"
    r"(?:[\s'\"]|\b(?:api|version)\b)*"
)
_TIME = re.compile(r"t\d\d:|,? (?:at )?\d\d?:\d\d")
_CLAUSE_END = re.compile(r"[:;,(]|\s-\s")
_NEUTRAL_LABEL = re.compile(
    r"(?:action required|subject|re|fwd?|fyi|only|get|put|post|patch|delete|\W|[a-z0-9]{4}-[a-z0-9]{3})*"
)


class Mention(NamedTuple):
    """One version, or several in a list or a range."""

    role: Role
    versions: tuple[str, ...]
    start: int
    end: int
    previews_only: bool = False
    """It is the limit of, or the exception to, the previews alone."""
    and_later: bool = False
    example: bool = False
    """It stands for more, as in "old versions such as ..."."""
    plain: bool = False
    """It stands for itself alone, though its sentence may not say what happens to it."""
    bare: bool = False
    """No word says what happens to it, as when someone types just the versions."""


class _Context(NamedTuple):
    """The words around a mention."""

    lead: str
    trail: str
    sentence: Sentence

    @property
    def head(self) -> str:
        return wording.head_of(self.lead)

    @property
    def gap(self) -> str:
        """The filler between `head` and the version."""
        return self.lead.lstrip()[len(self.head) :]

    @property
    def tail(self) -> str:
        return wording.tail_of(self.trail)

    @property
    def verdict(self) -> wording.Verdict:
        """What the nearest telling word says."""
        is_item = self.sentence.label.endswith(":") and re.match(VERSION, self.sentence.text)
        nearest_first = (
            wording.predicate(self.tail),
            *reversed(wording.verdicts(self.lead)),
            *wording.verdicts(self.trail),
            *wording.verdicts(self.sentence.text),
            *reversed(wording.verdicts(self.sentence.label) if is_item else ()),
        )
        return next(filter(None, nearest_first), None)


def mentions(sentence: Sentence, exists: Callable[[str], bool | None]) -> Iterator[Mention]:
    """Yield the mentions in a masked sentence.

    `exists` says whether the notice's services have a version, or None if it names no service.
    """
    text = sentence.text
    tokens = list(re.finditer(VERSION, text))
    days = [token for token in tokens if _is_day(token, sentence, exists(token[0]))]
    for day in days:
        yield Mention("day", (day[0],), *day.span())
    groups = _groups([token for token in tokens if token not in days], text)
    for number, (group, is_range) in enumerate(groups):
        start, end = group[0].start(), group[-1].end()
        lead = text[groups[number - 1][0][-1].end() if number else 0 : start]
        trail = text[end : groups[number + 1][0][0].start() if groups[number + 1 :] else None]
        alone = not number and not wording.head_of(lead)
        if alone and not wording.predicate(wording.tail_of(trail)):
            lead = _with_label(lead, sentence)
        around = _Context(lead[-300:], trail[:300], sentence)
        role = _role(around, is_range=is_range, after_version=number > 0)
        yield Mention(
            role,
            tuple(token[0] for token in group),
            start,
            end,
            previews_only=_about_previews(around, role),
            and_later=bool(wording.AND_LATER.match(around.tail)),
            example=bool(wording.EXAMPLE.search(around.head)),
            plain=not (is_range or around.verdict) and _is_plain(around),
            bare=not around.verdict and not around.tail and not wording.IN_USE.search(around.head),
        )


def _with_label(lead: str, sentence: Sentence) -> str:
    """Return the lead of an item in a list or a table, which what introduces it is part of."""
    return f"{sentence.label}: {lead}" if sentence.label else lead


def _is_day(token: re.Match[str], sentence: Sentence, exists: bool | None) -> bool:
    if named_preview(token[0]):
        return False
    lead, trail = token.string[: token.start()][-300:], token.string[token.end() :]
    if _TIME.match(trail):
        return True
    head, tail = wording.head_of(lead), wording.tail_of(trail)
    if wording.AND_EARLIER.match(tail) or wording.AND_LATER.match(tail):
        return False
    if re.search(r"\b(?:before|prior to|no later than)\W*$", lead):
        return _is_deadline(lead, exists)
    if not lead.strip() and not tail:
        lead = sentence.label
        if sentence.row and exists is False and not re.search(wording.NOUN, lead):
            return True
    if re.search(rf"{VERSION}\s*[-:(]\s*$", lead):
        return exists is False
    if re.search(rf"{VERSION}\W*(?:retire[sd]|ends)\W*$", lead):
        return True
    if not wording.DAY.search(lead):
        return bool(
            exists is False and re.search(r"\b(?:retire[sd]?|ends|eol)\W*$", lead) and not tail
        )
    if exists is False:
        return True
    if exists and re.search(rf"\bfrom {VERSION} until $", lead):
        return False
    in_range = (to := _IN_RANGE.match(trail)) and re.match(VERSION, trail[to.end() :])
    about_versions = re.search(
        rf"{wording.NOUN}(?: released| dated)? (?:from|until|after|since)$", head
    )
    return not (in_range or wording.IN_USE.search(head) or (exists and about_versions))


def _is_deadline(lead: str, exists: bool | None) -> bool:
    """Tell "upgrade before 2027-02-27" from "versions before 2026-02-01"."""
    head = re.sub(r"\b(?:on or )?(?:before|prior to|no later than)\W*$", "", lead)
    if not wording.head_of(head) and not re.search(VERSION, head):
        return False
    of_versions = re.search(
        rf"(?:{wording.NOUN}|\b(?:all|anything|everything|those))"
        r"(?: (?:of|for|in|the|service|released|dated|published|that|are|were|came|from)|\W)*$",
        head,
    )
    is_order = re.search(rf"{wording.MOVE}|\bstop using", head)
    if of_versions:
        is_target = re.search(r"\b(?:to|use) (?:\S+ ){0,4}$", head)
        return bool(is_order and (is_target or (not exists and re.search(r"your|these", head))))
    return bool(is_order or not exists or re.search(VERSION, head))


def _groups(tokens: list[re.Match[str]], text: str) -> list[tuple[list[re.Match[str]], bool]]:
    """Return the lists and ranges that the versions form, each with whether it is a range."""
    groups: list[tuple[list[re.Match[str]], bool]] = []
    for token in tokens:
        if groups and not groups[-1][1]:
            group = groups[-1][0]
            between = text[group[-1].end() : token.start()]
            head = wording.head_of(text[: group[0].start()][-300:])
            if _joins_range(head, between, text[token.end() :]):
                groups[-1:] = [(group[:-1], False)] if group[:-1] else []
                groups.append(([group[-1], token], True))
                continue
            is_limit = wording.BEFORE.search(head) or wording.UP_TO.search(head)
            if _IN_LIST.fullmatch(between) and not is_limit:
                group.append(token)
                continue
        groups.append(([token], False))
    return groups


def _joins_range(head: str, between: str, trail: str) -> bool:
    if head.endswith("between"):
        return wording.head_of(between) == "and"
    joint = _IN_RANGE.fullmatch(between)
    if joint and joint[1] and re.search(wording.MOVE, head):
        return wording.predicate(wording.tail_of(trail)) == "retires"
    return bool(joint)


def _role(around: _Context, *, is_range: bool, after_version: bool) -> Role:
    head, tail, verdict = around.head, around.tail, around.verdict
    if wording.EXCEPT.search(head):
        turned = verdict == "stays" and not re.search(r"\b(?:no|none|nothing)\b", head)
        return "unclear" if is_range else "listed" if turned else "except"
    if wording.EXCEPTION_IS.search(head):
        return "exempt"
    said = wording.predicate(tail)
    if limit := _limit(around, is_range=is_range):
        # "Supported" says nothing against "we retire the supported versions before X".
        retires = not said and "retires" in wording.verdicts(around.lead + around.trail)
        return "advised" if verdict == "stays" and not retires else limit
    later = wording.AND_LATER.match(tail)
    if said != "retires":
        if wording.MINIMUM.search(around.lead) or (
            wording.IS_MINIMUM.match(tail) and verdict != "retires"
        ):
            return "minimum"
        if re.search(r"\bonly\b", head) and re.search(r"support|accept|work", around.lead + tail):
            return "minimum" if later else "except"
    if later or wording.AFTER.search(head):
        rest = wording.tail_of(tail[later.end() :]) if later else tail
        retires = wording.predicate(rest) == "retires" or (
            wording.verdicts(head)[-1:] == ["retires"] and not wording.ADVICE.search(head)
        )
        return "unclear" if retires else "advised"
    moves_to = after_version and head == "to" and re.search(wording.MOVE, around.sentence.text)
    if wording.ADVICE.search(head) or moves_to or re.match(r"instead\b(?! of)", tail):
        if said != "retires":
            return "advised"
        if not _CLAUSE_END.search(around.gap):
            return "unclear"
    return _listed_or_kept(around, after_version=after_version)


def _limit(around: _Context, *, is_range: bool) -> Role | None:
    head = around.head
    if is_range:
        return "advised" if wording.ADVICE.search(head) else "range"
    if wording.UP_TO.search(head) or wording.AND_EARLIER.match(around.tail):
        return "up to"
    # In "the versions below: ...", the word points at a list.
    if wording.BEFORE.search(head) and not (head.endswith("below") and ":" in around.gap):
        return "before"
    return None


def _listed_or_kept(around: _Context, *, after_version: bool) -> Role:
    head, tail, verdict = around.head, around.tail, around.verdict
    in_use = _is_in_use(around)
    if in_use and wording.MUST_USE.search(around.lead):
        return "unclear" if verdict == "retires" else "advised"
    if verdict == "stays":
        return _kept(around)
    if not _is_plain(around):
        return "unclear"
    if status := _by_row(around.sentence):
        return status
    if verdict or in_use or re.match(r"->|=>|\u2192|in use\b", tail):
        return "listed"
    bare_lead = _NEUTRAL_LABEL.fullmatch(head) or (after_version and head in ("and", "or"))
    return "listed" if bare_lead and wording.head_of(tail) in ("", "and", "or") else "unclear"


def _is_in_use(around: _Context) -> bool:
    """Return whether the words say that the reader uses it, or is to move it to another version."""
    moved = re.search(rf"{wording.MOVE}$", around.head) and re.match(r"to\b", around.tail)
    return bool(moved or wording.IN_USE.search(around.head))


def _kept(around: _Context) -> Role:
    head, tail = around.head, around.tail
    if not wording.predicate(tail):
        is_clear = (wording.verdicts(head) and not tail) or (
            _is_in_use(around) and "retires" not in wording.verdicts(around.sentence.text)
        )
        if not is_clear:
            return "unclear"
    # "We retire A and B stays" looks like one list.
    elif wording.verdicts(head)[-1:] == ["retires"] and not re.search(
        r"\b(?:while|but|and)$", head
    ):
        return "unclear"
    return "exempt" if wording.EXEMPT.search(tail or head) else "advised"


def _is_plain(around: _Context) -> bool:
    """Return whether no word beside a version could make it stand for others."""
    head, tail = around.head, around.tail
    plain_lead = (
        _is_in_use(around)
        or _CLAUSE_END.search(around.gap)
        or wording.PLAIN_LEAD.search(head)
        or wording.EXAMPLE.search(head)
        or _NEUTRAL_LABEL.fullmatch(head)
        or (head.endswith(", but") and wording.predicate(tail))
    )
    new_clause = re.match(r"[\s'\")]*[,;(]", around.trail) and not re.match(r"(?:and|or)\b", tail)
    plain_trail = wording.predicate(tail) or new_clause or wording.PLAIN_TRAIL.match(tail)
    return bool(plain_lead and plain_trail and not wording.BOUNDARY.search(head))


def _by_row(sentence: Sentence) -> Role | None:
    """Return the role that a status in the same table row gives to the row's first version."""
    first = re.search(VERSION, sentence.row)
    if not first or first[0] not in sentence.text:
        return None
    statuses = {wording.predicate(cell.strip()) for cell in sentence.row.split("|")}
    return "listed" if "retires" in statuses else "advised" if "stays" in statuses else None


def _about_previews(around: _Context, role: Role) -> bool:
    subject = _CLAUSE_END.split(around.lead.rstrip(" (,:"))[-1]
    if role == "except":
        subject = re.split(r"except|other than", around.lead)[0]
    return bool(
        re.search(r"\bpreviews?\b", subject) and not re.search(r"\b(?:stable|ga)\b", subject)
    )

"""Putting a notice's sentences together: which versions of which services it retires."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace

from tracker.catalog.view import CatalogView
from tracker.model.arm import named_preview, namespace_of, version_order
from tracker.model.query_results import RetiringVersions
from tracker.queries.notices import wording
from tracker.queries.notices.roles import Mention, Role, mentions
from tracker.queries.notices.sentences import VERSION, Sentence, split
from tracker.queries.notices.services import Name, Services

_LIMITS: tuple[Role, ...] = ("range", "before", "up to")
_RETIRING: tuple[Role, ...] = ("listed", "except", *_LIMITS)
# Digits that may be a version, but are not spelt as one.
_MISSPELT = re.compile(
    r"[0-9][^\s,;()]{0,20}preview|(?<![0-9])20[0-9]{2}(?:-[0-9]{1,2}-[0-9]?(?![0-9])|-[0-9]-[0-9]+"
    r"|[^\x00-\x7f\u2e80-\ud7ff]{1,3}[0-9]{2}[^\x00-\x7f\u2e80-\ud7ff]{1,3}[0-9]{2})"
)
_ENGLISH = re.compile(r"\b(?:the|to|for|with|of|and|is|are|you|your)\b")


class Said(NamedTuple):
    """A mention, with its sentence's number and its services."""

    mention: Mention
    number: int
    scopes: tuple[str, ...]


@dataclass
class Statements:
    """What one notice says, before the catalog's notices are consulted."""

    certain: list[RetiringVersions] = field(default_factory=list)
    possible: list[RetiringVersions] = field(default_factory=list)
    unclear: list[Said] = field(default_factory=list)
    advised: list[Said] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    scopes: tuple[str, ...] = ()
    """Every service that it names."""
    bare: bool = False
    """It is just versions and names, as someone types who asks about exactly those."""
    lacks_service: bool = False
    """It has a floor or a range, and does not say whose."""


def read_statements(text: str, types: tuple[str, ...], view: CatalogView) -> Statements:
    """`types` are the notice's services, if the user named them."""
    return _Reader(text, types, view).read()


class _Reader:
    def __init__(self, text: str, types: tuple[str, ...], view: CatalogView) -> None:
        self._view, self._types = view, types
        self._services = services = Services(view)
        self._sentences: list[Sentence] = []
        self._names: list[list[Name]] = []
        named: list[Name] = []
        for sentence in split(text):
            masked, names = services.mask(sentence.text)
            label, row = "", ""
            if re.search(VERSION, masked):
                label = services.mask(sentence.label)[0]
                row, in_row = services.mask(sentence.row)
                names = names or in_row
            named += names
            if not row and sentence.row.count("|") > 1:
                names = []  # What a row of a wide table names holds for that row alone.
            self._sentences.append(Sentence(masked, label, row))
            self._names.append(names)
        self._all_names = [name for names in self._names for name in names]
        self._found = Statements(scopes=types or services.having((), named))
        self._said: list[Said] = []

    def read(self) -> Statements:
        found = self._found
        published = {v for scope in found.scopes for v in self._view.versions_of(scope)}
        for number, sentence in enumerate(self._sentences):
            roles = mentions(sentence, lambda v: v in published if published else None)
            versions = [mention for mention in roles if mention.role != "day"]
            self._said += [Said(m, number, self._scopes(m, versions, number)) for m in versions]
            for misspelt in _MISSPELT.findall(re.sub(VERSION, " ", sentence.text)):
                found.doubts.append(f'"{misspelt}" is not spelt as an API version is.')
        self._said = [self._apply_next_sentence(said) for said in self._said]
        for said in self._said:
            self._take(said)
        for number in range(len(self._sentences)):
            self._take_unnamed_versions(number)
        self._exempt()
        self._other_services()
        found.bare = len(self._sentences) == 1 and not wording.verdicts(self._sentences[0].text)
        found.bare |= bool(self._said) and all(said.mention.bare for said in self._said)
        return found

    def _with_role(self, *roles: Role) -> list[Said]:
        return [said for said in self._said if said.mention.role in roles]

    # Services

    def _scopes(self, mention: Mention, others: Sequence[Mention], number: int) -> tuple[str, ...]:
        """Return the services of a mention: the nearest named ones that have its versions."""
        own = _own_names(mention, others, self._names[number])
        return self._nearest(mention.versions, number, own)

    def _nearest(
        self, versions: Collection[str], number: int, own: Sequence[Name] = ()
    ) -> tuple[str, ...]:
        if self._types:
            return self._types
        for names in (own, self._names[number], *self._names_above(number)):
            if scopes := self._services.having(versions, names):
                return scopes
        written = [name for name in self._all_names if name.written]
        below = self._services.having(versions, self._all_names)
        placed = {namespace_of(scope) for said in self._said for scope in said.scopes}
        unfitting = self._services.having((), written)
        return below or tuple(s for s in unfitting if namespace_of(s) in placed) or unfitting

    def _names_above(self, number: int) -> Iterator[list[Name]]:
        """Yield the names above a sentence, nearest first, in runs that end where a version is."""
        run: list[Name] = []
        for above in reversed(range(number)):
            if re.search(VERSION, self._sentences[above].text):
                yield run
                run = []
            run = self._names[above] + run
        yield run

    def _other_services(self) -> None:
        """A service that is named apart from any version may be meant too, if it has the version."""
        if self._types:
            return
        placed = {scope for part in self._found.certain for scope in part.scopes}
        names = [
            name
            for sentence, names in zip(self._sentences, self._names, strict=True)
            if not wording.EXEMPT.search(sentence.text)
            for name in names
        ]
        for part in self._found.certain:
            named = self._services.having([*part.versions, part.before or ""], names)
            if part.scopes and (others := tuple(scope for scope in named if scope not in placed)):
                self._found.possible.append(replace(part, scopes=others))
        # Beside an unknown service, a known one may be only the tool that finds the callers.
        for mention, number, _ in self._with_role(*_RETIRING):
            names = self._names[number] or [n for each in self._names[:number] for n in each]
            if any(not n.scopes for n in names) and not self._services.having(
                mention.versions, names
            ):
                floor = None if mention.role == "listed" else max(mention.versions)
                self._found.possible.append(RetiringVersions((), mention.versions, floor))

    # Versions

    def _take(self, said: Said) -> None:
        mention, number, scopes = said
        role, versions = mention.role, mention.versions
        first, last = min(versions, key=version_order), max(versions, key=version_order)
        if role == "listed":
            self._found.certain.append(RetiringVersions(scopes, versions))
            self._take_lost_suffix(said)
            if mention.example and not self._with_role(*_LIMITS):
                self._found.doubts.append(f"The notice names {first} only as an example.")
        elif role == "range":
            previews = named_preview(first) and named_preview(last)
            self._add(self._range(scopes, first, last, previews=previews, listed=versions))
        elif role == "up to":
            self._add(self._up_to(scopes, versions, previews=mention.previews_only))
        elif role == "before":
            self._add(self._before(scopes, first, previews=mention.previews_only))
        elif role == "minimum":
            self._add(self._before(scopes, first), certain=not self._with_role(*_RETIRING))
        elif role == "except":
            if not any(other.number == number for other in self._with_role(*_LIMITS)):
                self._all_except(said, previews=mention.previews_only)
        elif role != "unclear":
            self._found.advised.append(said)
        elif versions := tuple(v for v in versions if not self._is_clear_elsewhere(v, number)):
            self._found.unclear.append(Said(mention._replace(versions=versions), number, scopes))

    def _take_lost_suffix(self, said: Said) -> None:
        """People write 2023-06-02 for 2023-06-02-preview, where the service has only that."""
        for version in said.mention.versions:
            preview = f"{version}-preview"
            scopes = self._nearest([preview], said.number)
            published = {v for scope in scopes for v in self._view.versions_of(scope)}
            if preview in published and (said.mention.previews_only or version not in published):
                self._add(RetiringVersions(scopes, (preview,)), certain=said.mention.previews_only)

    def _is_clear_elsewhere(self, version: str, number: int) -> bool:
        """A title or a remark often repeats a version whose role another sentence gives."""
        text = self._sentences[number].text
        is_remark = _ENGLISH.search(text) and "retires" not in wording.verdicts(text)
        roles = {said.mention.role for said in self._said if version in said.mention.versions}
        return bool(roles & {"before", "up to", "minimum"} or (is_remark and roles - {"unclear"}))

    def _add(self, part: RetiringVersions, *, certain: bool = True) -> None:
        if part.scopes or not certain:
            (self._found.certain if certain else self._found.possible).append(part)
        else:
            self._found.lacks_service = True
            self._found.possible.append(part)

    def _range(
        self,
        scopes: tuple[str, ...],
        first: str,
        last: str,
        *,
        previews: bool,
        listed: tuple[str, ...] = (),
        exempt: tuple[str, ...] = (),
    ) -> RetiringVersions:
        part = RetiringVersions(scopes, listed, None, (first, last), previews, exempt)
        known = {v for scope in scopes for v in self._view.versions_of(scope) if part.includes(v)}
        return replace(part, versions=tuple(sorted({*listed, *known}, key=version_order)))

    def _before(
        self, scopes: tuple[str, ...], floor: str, *, previews: bool = False
    ) -> RetiringVersions:
        if previews:
            return self._range(scopes, "", floor, previews=True, exempt=(floor,))
        return RetiringVersions(scopes, before=floor)

    def _up_to(
        self, scopes: tuple[str, ...], versions: tuple[str, ...], *, previews: bool = False
    ) -> RetiringVersions:
        last = max(versions, key=version_order)
        if previews:
            return self._range(scopes, "", last, previews=True, listed=versions)
        # The range adds the preview that has the same date as the last version.
        return RetiringVersions(scopes, versions, last, ("", last))

    def _all_except(self, said: Said, *, previews: bool) -> None:
        """Versions newer than the exceptions may have come out after the notice did."""
        kept, scopes = said.mention.versions, said.scopes
        last = max(kept, key=version_order)
        if previews:
            self._add(self._range(scopes, "", last, previews=True, exempt=kept))
        else:
            self._add(RetiringVersions(scopes, before=last, exempt=kept))
        if not said.mention.and_later:
            self._add(self._range(scopes, "", "", previews=previews, exempt=kept), certain=False)

    def _exempt(self) -> None:
        """Take the versions that are said not to retire out of their services' floors and ranges.

        An advised version is taken only out of "all versions" and "all previews".
        """
        for said in self._with_role("except", "exempt", "advised"):
            kept, advised = said.mention.versions, said.mention.role == "advised"
            self._found.certain = [
                replace(
                    part,
                    versions=tuple(v for v in part.versions if v not in kept),
                    exempt=(*part.exempt, *kept),
                )
                if (part.between == ("", "") if advised else part.before or part.between)
                and set(part.scopes) <= set(said.scopes)
                else part
                for part in self._found.certain
            ]

    # Sentences that retire versions without naming them

    def _take_unnamed_versions(self, number: int) -> None:
        text = self._sentences[number].text
        here = {said.mention.role for said in self._said if said.number == number}
        verdicts = wording.verdicts(text)
        if "retires" not in verdicts and not (wording.ALSO.search(text) and not verdicts):
            return
        before = len(self._found.certain) + len(self._found.possible)
        if (older := wording.OLDER.search(text)) and not here & {*_LIMITS, "except"}:
            self._take_older(older, number)
        for previews in wording.PREVIEWS.finditer(text):
            self._take_previews(previews, number)
        if (
            not here
            and not self._with_role(*_RETIRING)
            and (all_ := wording.EVERY_VERSION.search(text))
        ):
            rest = re.sub(r"^(?:of|for) ", "", wording.tail_of(text[all_.end() :]))
            if wording.predicate(wording.tail_of(rest)) == "retires":
                self._add(self._range(self._nearest((), number), "", "", previews=False))
        nothing_new = before == len(self._found.certain) + len(self._found.possible)
        more = wording.AND_MORE.search(text) if "listed" in here and nothing_new else None
        if more and not re.search(VERSION, text[more.end() :]):
            self._found.doubts.append(f'The notice\'s list of versions goes on with "{more[0]}".')
        if (age := wording.BY_AGE.search(text)) and not re.search(
            wording.MOVE, text[: age.start()]
        ):
            self._found.doubts.append("The notice retires versions by their age, and not by name.")

    def _apply_next_sentence(self, said: Said) -> Said:
        """In "We saw calls with X. It will be retired", the second sentence is about X."""
        following = self._sentences[said.number + 1 : said.number + 2]
        text = following[0].text if following else ""
        pronoun = wording.PRONOUN.match(text)
        if not pronoun or wording.predicate(text[pronoun.end() :]) != "retires":
            return said
        roles = [other.mention.role for other in self._said if other.number == said.number]
        if roles == ["unclear"] and said.mention.plain:
            return said._replace(mention=said.mention._replace(role="listed"))
        if roles == ["advised"]:
            self._found.possible.append(RetiringVersions(said.scopes, said.mention.versions))
        return said

    def _take_older(self, older: re.Match[str], number: int) -> None:
        """Take "all earlier versions", which are earlier than the nearest version that is named."""
        if wording.predicate(wording.tail_of(older.string[older.end() :])) == "stays":
            return
        named = self._with_role("listed", "advised", "minimum", *_LIMITS)
        above = [s for s in named if (s.number, s.mention.start) < (number, older.start())]
        if not named or (anchor := above[-1] if above else named[0]).mention.role in _LIMITS:
            return
        anything_retires = bool(self._with_role(*_RETIRING))
        certain = bool(
            older["every"]
            or older["anything"]
            or older["than"]
            or (wording.ALSO.search(older.string) and not older["those"])
            or not anything_retires
        )
        # "The older versions" are those that were listed, and so are "older APIs" in a title.
        if not certain and (older["those"] or not above):
            return
        versions = anchor.mention.versions
        previews = "preview" in older[0]
        if older["other"] and anchor.mention.role != "listed":
            self._all_except(anchor, previews=previews)
        elif older["other"]:
            self._add(self._range(anchor.scopes, "", "", previews=previews), certain=False)
        elif anchor.mention.role == "listed":
            self._add(self._up_to(anchor.scopes, versions, previews=previews), certain=certain)
        else:
            floor = min(versions, key=version_order)
            self._add(self._before(anchor.scopes, floor, previews=previews), certain=certain)

    def _take_previews(self, previews: re.Match[str], number: int) -> None:
        """Take "all preview versions", unless the words only introduce a list or a limit."""
        rest = previews.string[previews.end() :]
        here = [said for said in self._said if said.number == number]
        if (
            re.match(VERSION, wording.tail_of(rest))
            or wording.predicate(wording.tail_of(rest)) == "stays"
            or any(said.mention.previews_only and said.mention.role != "listed" for said in here)
            or (wording.OLDER.search(previews.string) and self._said)
        ):
            return
        listed = [
            s for s in self._with_role(*_RETIRING) if any(map(named_preview, s.mention.versions))
        ]
        if not previews["every"] and listed:
            return
        scopes = next((said.scopes for said in here), None) or self._nearest((), number)
        if previews["every"] or self._with_role(*_RETIRING):
            every = self._range(scopes, "", "", previews=True)
            self._add(every, certain=bool(previews["every"]))


def _own_names(mention: Mention, others: Sequence[Mention], names: Sequence[Name]) -> list[Name]:
    """Return a mention's names where each in the sentence has its own, before it or else after it."""
    retiring = [other for other in others if other.role in _RETIRING]
    if mention not in retiring or len(retiring) < 2:
        return []
    starts = [other.start for other in retiring]
    for edges in ([-1, *starts], [*starts, float("inf")]):
        shares = [[n for n in names if a < n.at < b] for a, b in pairwise(edges)]
        if all(shares):
            return shares[retiring.index(mention)]
    return []

"""Setting aside the findings and unresolved places that a team has accepted."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import date
from fnmatch import fnmatchcase
from functools import cache

from msgspec.structs import replace

from tracker.history.waiver_comments import CommentWaivers
from tracker.model.findings import Finding, id_of
from tracker.model.report import Report, Waived, Waiver
from tracker.model.rulebook import rule_named
from tracker.model.usage import Location, Unresolved
from tracker.model.waivers import UNRESOLVED, WaiverTerms

IN_CONFIG = "the config"

Accepted = Mapping[str, date | None]
"""By `waiver_key`, a finding's `announced_end` when that waiver first covered it."""


def announced_end(finding: Finding) -> date | None:
    """None where no retirement is announced, and `date.max` where one is but has no date."""
    if finding.basis == "announced" or rule_named(finding.rule).stage:
        return finding.retires_on or date.max
    return None


def waiver_key(waiver: Waiver) -> str:
    """It survives a moved comment; renewing or rewording the waiver accepts the facts afresh."""
    return f"{waiver.expires} {waiver.owner} {waiver.reason}"


def waive(
    report: Report,
    text_of: Callable[[str], str | None],
    configured: Sequence[WaiverTerms] = (),
    accepted: Mapping[str, Accepted] | None = None,
    name_in_config: Callable[[str], str] = str,
) -> Report:
    """Move the findings and places that a waiver covers to `waived`. `accepted` is by finding id.

    `name_in_config` turns the report's name for a file or a root into the one that the config uses.
    """
    matcher = _Matcher(
        report.as_of, CommentWaivers(text_of), configured, accepted or {}, cache(name_in_config)
    )
    findings = [(finding, matcher.finding(finding)) for finding in report.findings]
    places = [(place, matcher.place(place, place.location)) for place in report.unresolved]
    return replace(
        report,
        findings=tuple(finding for finding, waiver in findings if not waiver),
        unresolved=tuple(place for place, waiver in places if not waiver),
        waived=(
            *report.waived,
            *(Waived(waiver, finding=finding) for finding, waiver in findings if waiver),
            *(Waived(waiver, unresolved=place) for place, waiver in places if waiver),
        ),
        notes=tuple(dict.fromkeys((*report.notes, *matcher.comments.mistakes, *matcher.notes))),
    )


class _Matcher:
    def __init__(
        self,
        today: date,
        comments: CommentWaivers,
        configured: Sequence[WaiverTerms],
        accepted: Mapping[str, Accepted],
        name_in_config: Callable[[str], str],
    ) -> None:
        self.comments = comments
        self.notes: list[str] = []
        self._today = today
        self._configured = [(terms, IN_CONFIG) for terms in configured]
        self._accepted = accepted
        self._name_in_config = name_in_config

    def finding(self, finding: Finding) -> Waiver | None:
        """A finding is one cause in several places, and stays open until all are covered."""
        waivers = [self.place(finding, location) for location in finding.locations]
        covering = [waiver for waiver in waivers if waiver]
        if len(covering) == len(waivers):
            return min(covering, key=lambda waiver: waiver.expires, default=None)
        if covering:
            self.notes.append(
                f"Finding {finding.id} stays open: waivers cover {len(covering)} of its "
                f"{len(waivers)} places."
            )
        return None

    def place(self, subject: Finding | Unresolved, location: Location) -> Waiver | None:
        endings = []
        for terms, origin in (*self.comments.beside(location), *self._configured):
            rename = self._name_in_config if origin == IN_CONFIG else str
            if not _selects(terms, subject, location, rename):
                continue
            waiver = Waiver(terms.reason, terms.owner, terms.expires, origin)
            ending = next(self._endings(terms, waiver, subject), None)
            if not ending:
                return waiver
            endings.append(f"The waiver by {terms.owner} in {origin} {ending}.")
        self.notes += endings
        return None

    def _endings(
        self, terms: WaiverTerms, waiver: Waiver, subject: Finding | Unresolved
    ) -> Iterator[str]:
        if self._today > waiver.expires:
            yield f"expired on {waiver.expires}"
        if isinstance(subject, Finding) and (end := announced_end(subject)):
            known = self._accepted.get(subject.id, {})
            bearable = terms.retires or known.get(waiver_key(waiver), end)
            if bearable is None or end < bearable:
                yield f"ended early for {subject.resource}: a retirement was announced or moved closer"


def _selects(
    terms: WaiverTerms,
    subject: Finding | Unresolved,
    location: Location,
    rename: Callable[[str], str],
) -> bool:
    if isinstance(subject, Finding):
        rule, name = subject.rule, subject.resource
        # The id in the config can come from the output of `run` or of `check`.
        ids = (subject.id, id_of(rename(subject.root), subject.cause)) if terms.id else ()
    else:
        rule, name, ids = UNRESOLVED, subject.detail, ()
    folder = (terms.file or "").replace("\\", "/").removeprefix("./").rstrip("/")
    file = rename(location.file) if folder else ""
    return (
        (not terms.id or terms.id.lower() in ids)
        and (not terms.rule or terms.rule.lower() == rule)
        and (not terms.resource or _is_named(terms.resource, name, location.address))
        and (not folder or _fits(file, folder) or _fits(file, f"{folder}/*"))
    )


def _is_named(pattern: str, *names: str) -> bool:
    return any(_fits(name.lower(), pattern.lower()) for name in names)


def _fits(name: str, pattern: str) -> bool:
    # Addresses and file names hold brackets of their own.
    return fnmatchcase(name, pattern.replace("[", "[[]"))

"""Grouping findings and unresolved places for the text, Markdown and HTML reports."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple, TypeVar

from tracker.model.findings import Finding
from tracker.model.phrases import some
from tracker.model.rulebook import rule_named
from tracker.model.tools import CLIENT_TOOLS
from tracker.model.usage import Location, Unresolved, how_inactive, marked

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")


def grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    """Return the groups in the order of their first items."""
    groups: dict[K, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


class OwnLine(NamedTuple):
    """A line of the team's code, and the places in downloaded modules to which it leads."""

    location: Location
    in_modules: list[Location]

    @property
    def label(self) -> str:
        """How to mark a line whose code does not take effect, or "" if it does."""
        return {"on": "", "optional": "optional", "off": "switched off"}[self.location.activation]


def own_lines(locations: Iterable[Location]) -> list[OwnLine]:
    """Group places by the team's own line, in the order of the first of each. Those on come first."""
    lines: dict[tuple[str, int], OwnLine] = {}
    for place in locations:
        [own] = marked([place.own], place.activation)
        first, inside = lines.setdefault((own.file, own.line), OwnLine(own, []))
        if how_inactive(own) < how_inactive(first):
            lines[own.file, own.line] = OwnLine(marked([first], own.activation)[0], inside)
        if place.via and all((at.file, at.line) != (place.file, place.line) for at in inside):
            inside.append(place)
    return sorted(lines.values(), key=lambda line: how_inactive(line.location))


class UnresolvedGroup(NamedTuple):
    reason: str
    details: dict[str, list[Unresolved]]
    """The places are grouped by detail, such as a remote module's source, largest group first."""

    @property
    def places(self) -> list[Unresolved]:
        return [place for places in self.details.values() for place in places]


def group_unresolved(places: Iterable[Unresolved]) -> list[UnresolvedGroup]:
    """Group places by reason. Files that could not be parsed come first, then the largest groups."""
    reasons: dict[str, dict[str, list[Unresolved]]] = defaultdict(lambda: defaultdict(list))
    for place in places:
        reasons[place.reason][place.detail].append(place)
    groups = [
        UnresolvedGroup(reason, dict(sorted(details.items(), key=lambda item: -len(item[1]))))
        for reason, details in reasons.items()
    ]
    return sorted(groups, key=lambda group: (not group.places[0].broken, -len(group.places)))


class Cause(NamedTuple):
    """Findings that are shown as one item: one cause in several roots, or those of one notice."""

    findings: list[Finding]

    @property
    def first(self) -> Finding:
        return self.findings[0]

    @property
    def roots(self) -> int:
        return len({finding.root for finding in self.findings})

    @property
    def others(self) -> list[str]:
        """The other `type@version` pairs in use that the first finding's notice retires."""
        return list(
            dict.fromkeys(
                "@".join(filter(None, (f.arm_type, f.api_version)))
                for f in self.findings
                if _is_api_retirement(f)
            )
        )[1:]

    @property
    def places(self) -> list[tuple[Finding, OwnLine]]:
        """Each line with its first finding, starting with the lines of the first finding."""
        first: dict[Location, Finding] = {}
        for finding in self.findings:
            for place in finding.locations:
                first.setdefault(place.own, finding)
        lines = own_lines(place for finding in self.findings for place in finding.locations)
        return [(first[line.location], line) for line in lines]

    @property
    def fixes(self) -> list[tuple[str, str]]:
        """Pairs of where a fix applies and its summary.

        Where there is only one fix, the first is empty.
        """
        by_summary = grouped(self.findings, lambda finding: finding.fix.summary)
        if len(by_summary) == 1:
            return [("", self.first.fix.summary)]
        return [
            (
                some([f"{f.resource} in {f.root}" if self.others else f.root for f in alike], 1),
                summary,
            )
            for summary, alike in by_summary.items()
        ]

    @property
    def owners(self) -> list[str]:
        return list(dict.fromkeys(owner for finding in self.findings for owner in finding.owners))


def group_causes(findings: Iterable[Finding]) -> list[Cause]:
    """Group findings by cause, in the order of each group's first finding."""
    groups: dict[object, list[Finding]] = defaultdict(list)
    for f in findings:
        what = (
            f.evidence[:1]
            if _is_api_retirement(f)
            else (f.resource, f.arm_type, f.argument or f.property or f.api_version, f.value)
        )
        # A client's message is about its own package and release, wherever that is pinned.
        is_client = f.tool in CLIENT_TOOLS and _is_api_retirement(f) and not f.fix.api_version
        client = re.sub(r" \(pinned in .*?\)", "", f.message) if is_client else ""
        end = (f.retires_on, f.effect, f.feature)
        groups[f.severity, f.rule, f.tool, end, f.baseline, f.optional, what, client].append(f)
    return [Cause(group) for group in groups.values()]


def _is_api_retirement(finding: Finding) -> bool:
    rule = rule_named(finding.rule)
    return rule.family == "api" and rule.stage is not None

"""Building a finding about a subject, with the id that it keeps from run to run."""

from collections.abc import Iterable
from sys import intern
from typing import Any, NamedTuple

from msgspec.structs import replace

from tracker.analysis.subject import ResolvedPin, Subject
from tracker.model.findings import Finding, Fix, Severity, id_of
from tracker.model.rulebook import rule_named
from tracker.model.tools import COMMAND_TOOLS
from tracker.model.usage import Location


class Judged(NamedTuple):
    """A finding as a rule made it, before those with the same id are merged."""

    finding: Finding
    subject: Subject


def cap_if_assumed(severity: Severity, *, assumed: bool) -> Severity:
    """Lower an error to a warning if it rests on an assumed pin."""
    return "warning" if assumed and severity == "error" else severity


def whole_client(subject: Subject, root: str, release: str | None = None) -> Subject:
    """Return the subject of a finding that all the commands of a tool share, or that of a package."""
    resource = subject.tool if subject.tool in COMMAND_TOOLS else subject.resource
    pin = ResolvedPin(release) if release else None
    return Subject(root, subject.tool, resource, "", pin, ())


def full_cause(subject: Subject, rule: str, cause: str) -> str:
    """Return `Finding.cause`. Finding ids are hashed from it, so its form must never change."""
    family = rule_named(rule).family or rule
    # One resource, such as azapi_resource, can stand for any type that the code names.
    named_type = "" if subject.timeline or not subject.calls else subject.calls[0].arm_type
    return "\0".join((family, subject.tool, f"{subject.resource} {named_type} {cause}".lower()))


def finding_id(subject: Subject, rule: str, cause: str) -> str:
    return id_of(subject.root, full_cause(subject, rule, cause))


def with_own_lines(locations: Iterable[Location]) -> tuple[Location, ...]:
    """Return the places in order. Those in a downloaded module follow the lines that lead there."""
    return tuple(sorted({place for at in locations for place in (at.via, at) if place}))


def finding(
    subject: Subject,
    rule: str,
    cause: str,
    severity: Severity,
    message: str,
    fix: Fix,
    locations: Iterable[Location],
    evidence: Iterable[str | None],
    **details: Any,
) -> Finding:
    """Build a finding. `details` are further fields of `Finding`.

    `cause` tells it apart from the rule's other findings about this resource in this root.
    """
    details["effect"] = details.get("effect") or rule_named(rule).effect
    # Findings are kept to the end, and most of their texts repeat from root to root.
    return Finding(
        id=finding_id(subject, rule, cause),
        cause=intern(full_cause(subject, rule, cause)),
        rule=rule,
        severity=severity,
        message=intern(message),
        root=intern(subject.root),
        tool=subject.tool,
        resource=subject.resource,
        release=subject.pin.release if subject.pin else None,
        fix=replace(fix, summary=intern(fix.summary)),
        locations=with_own_lines(locations),
        evidence=tuple(dict.fromkeys(link for link in evidence if link)),
        **details,
    )

"""What the rules conclude."""

import hashlib
from datetime import date
from typing import Literal

from tracker.model.base import Value
from tracker.model.retirements import Precision
from tracker.model.usage import Location

Severity = Literal["error", "warning", "info"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "info")
Basis = Literal["announced", "estimated"]


def at_least(severity: Severity, floor: Severity) -> bool:
    return SEVERITIES.index(severity) <= SEVERITIES.index(floor)


class Thresholds(Value, frozen=True, forbid_unknown_fields=True):
    """The rules' day counts."""

    error_days: int = 30
    """A retirement this near is an error."""
    info_days: int = 365
    """A retirement further off than this is info."""
    aging_days: int = 90
    """How long before the end of its published lifespan a preview counts as aging."""
    settled_days: int = 90
    """How long a version must have been out to be preferred as a fix."""
    dormant_days: int = 730
    """A preview-only type with no new version for this long is info."""


class Fix(Value, frozen=True):
    summary: str
    """What to do, or why nothing can be done."""
    release: str | None = None
    stable_release: str | None = None
    api_version: str | None = None
    argument: str | None = None

    @property
    def exists(self) -> bool:
        return bool(self.release or self.api_version or self.argument)


class Finding(Value, frozen=True, kw_only=True):
    id: str
    """A hash of the cause. It survives moved lines, other pins and passing deadlines."""
    rule: str
    severity: Severity
    message: str
    root: str
    tool: str
    resource: str
    fix: Fix
    locations: tuple[Location, ...]
    release: str | None = None
    argument: str | None = None
    value: str | None = None
    arm_type: str | None = None
    api_version: str | None = None
    property: str | None = None
    retires_on: date | None = None
    precision: Precision | None = None
    basis: Basis | None = None
    removed_in: str | None = None
    evidence: tuple[str, ...] = ()
    """Links."""
    feature: str | None = None
    """The name of what retires, for the `feature-*` rules."""
    announced_on: date | None = None
    """The day from which `retires_on` has been the latest word."""
    owners: tuple[str, ...] = ()
    """From CODEOWNERS."""
    baseline: Literal["new", "worse", "unchanged"] | None = None
    """How it compares with `--baseline`."""
    cause: str = ""
    """What `id` is a hash of, besides `root`. It is not printed or stored."""


def id_of(root: str, cause: str) -> str:
    return hashlib.sha256(f"{root}\0{cause}".encode()).hexdigest()[:12]


def urgency(finding: Finding) -> tuple[int, date, str, str, str]:
    """Sort key: the most severe first, then the nearest date."""
    return (
        SEVERITIES.index(finding.severity),
        finding.retires_on or date.max,
        finding.root,
        finding.resource,
        finding.id,
    )

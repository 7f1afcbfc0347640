"""Where each API version that a subject calls stands: the first of the five `api-*` rules that applies."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date

from tracker.analysis.scope import Scope, soften
from tracker.analysis.subject import Subject
from tracker.catalog.precedence import EffectiveRetirement
from tracker.model.arm import namespace_of
from tracker.model.findings import Severity
from tracker.model.resources import Call
from tracker.model.retirements import ApiRetirement, Lifespan

API_RULES = ("api-retired", "api-retiring", "api-aging", "api-preview", "api-unknown")


@dataclass(frozen=True)
class Standing:
    rule: str
    severity: Severity
    ending: EffectiveRetirement[ApiRetirement] | None = None
    estimate: tuple[date, Lifespan] | None = None

    @property
    def ends_on(self) -> date | None:
        if self.ending:
            return self.ending.deadline.retires_on
        return self.estimate[0] if self.estimate else None


@dataclass(frozen=True)
class Concern:
    """The calls into one service at one version that stand alike. The first speaks for them."""

    standing: Standing
    calls: tuple[Call, ...]
    severity: Severity

    @property
    def call(self) -> Call:
        return self.calls[0]

    @property
    def cause(self) -> str:
        return f"{namespace_of(self.call.arm_type)}@{self.call.api_version}"


def standing_of(call: Call, scope: Scope) -> Standing | None:
    view = scope.view
    if ending := view.retirement(call.arm_type, call.api_version):
        day = ending.deadline.retires_on
        rule = "api-retired" if day and day <= view.as_of else "api-retiring"
        return Standing(rule, scope.severity_of(day), ending)
    if view.version(call.arm_type, call.api_version).preview:
        estimate = view.lifespan_end(call.arm_type, call.api_version)
        if estimate and (estimate[0] - view.as_of).days <= scope.thresholds.aging_days:
            return Standing("api-aging", "warning", estimate=estimate)
        return Standing("api-preview", "info")
    return None


def concerns(subject: Subject, scope: Scope) -> list[Concern]:
    by_version: dict[tuple[str, str], list[tuple[Standing, Call]]] = defaultdict(list)
    for call in subject.calls:
        standing = standing_of(call, scope)
        # A tool's own choice of version is served, whatever the specs list.
        if (
            not standing
            and not subject.line
            and scope.view.never_published(call.arm_type, call.api_version)
        ):
            standing = Standing("api-unknown", "info")
        if standing:
            by_version[namespace_of(call.arm_type), call.api_version].append((standing, call))

    found = []
    for pairs in by_version.values():
        pairs.sort(
            key=lambda p: (p[1].side, API_RULES.index(p[0].rule), not p[1].own, p[1].arm_type)
        )
        standing, call = pairs[0]
        alike = tuple(other for theirs, other in pairs if theirs.rule == standing.rule)
        severity = "info" if call.side else soften(standing.severity, assumed=subject.assumed)
        found.append(Concern(standing, alike, severity))
    return found

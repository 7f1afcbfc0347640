"""`preview-only`: a type, property or value in use is in no stable API version."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import NamedTuple

from tracker.analysis.scope import Scope, finding
from tracker.analysis.subject import Subject, Target, Use, places
from tracker.catalog.versions import TypeVersions, dropped_after
from tracker.model.arm import ancestors, named_date
from tracker.model.findings import Finding, Fix, Severity
from tracker.model.resources import Call

StableVersions = Callable[[TypeVersions, str], int]
"""The versions of a type that count as stable, given the version in use."""


class Cause(NamedTuple):
    """A preview-only type (no `name`), or an argument or property, or one `value` of that."""

    versions: TypeVersions
    api_version: str
    having: int
    name: str | None = None
    path: str | None = None
    value: str | None = None

    @property
    def key(self) -> str:
        return f"{self.name}={self.value}" if self.value else self.name or self.versions.name


class _TypeInUse(NamedTuple):
    versions: TypeVersions
    api_version: str
    preview: bool
    known: int
    stable: int


_TypesInUse = Callable[[str], _TypeInUse | None]


def stable_today(versions: TypeVersions, _in_use: str) -> int:
    return versions.stable


def judge_preview_only(subject: Subject, scope: Scope) -> Iterator[Finding]:
    for cause, uses in find_causes(subject, scope, stable_today).items():
        yield (
            _about_setting(subject, cause, uses, scope)
            if uses
            else _about_type(subject, cause, scope)
        )


def find_causes(subject: Subject, scope: Scope, stable: StableVersions) -> dict[Cause, list[Use]]:
    """The outermost causes only: not a preview type's properties, nor a preview block's children."""
    causes: dict[Cause, list[Use]] = {}
    preview_types = set()
    for call in _spoken_for(subject):
        versions = scope.view.arm_type(call.arm_type)
        on_preview = scope.view.version(call.arm_type, call.api_version).preview
        if versions and on_preview and not stable(versions, call.api_version):
            causes[
                Cause(versions, call.api_version, versions.known | versions.bit(call.api_version))
            ] = []
            preview_types.add(versions)

    found: dict[Cause, list[Use]] = defaultdict(list)
    types = cache(partial(_type_in_use, subject, scope, stable))
    for use in subject.written():
        for cause in _causes_in(use, types):
            if cause.versions not in preview_types:
                found[cause].append(use)
    blocks = {cause.name for cause in found if not cause.value}
    return causes | {
        c: uses for c, uses in found.items() if blocks.isdisjoint(ancestors(c.name or ""))
    }


def _spoken_for(subject: Subject) -> list[Call]:
    """A resource stands for its own type; what else it happens to call is not a feature in use."""
    return [call for call in subject.calls if call.own and not call.side]


def _type_in_use(
    subject: Subject, scope: Scope, stable: StableVersions, arm_type: str
) -> _TypeInUse | None:
    """None where the type has nothing stable to compare its properties with."""
    versions, version = scope.view.arm_type(arm_type), subject.version_for(arm_type)
    if not versions or not version or not (counted := stable(versions, version)):
        return None
    preview = scope.view.version(arm_type, version).preview
    return _TypeInUse(versions, version, preview, versions.known | versions.bit(version), counted)


def _causes_in(use: Use, types: _TypesInUse) -> Iterator[Cause]:
    """An argument that sets several properties is preview-only if all of them are."""
    for written in (None, *use.values) if use.targets else ():
        first = _cause_in(use, use.targets[0], written, types)
        if first and all(_cause_in(use, other, written, types) for other in use.targets[1:]):
            yield first
            if written is None:
                return


def _cause_in(use: Use, target: Target, written: str | None, types: _TypesInUse) -> Cause | None:
    in_use = types(target.arm_type)
    # A tool that sends a property in a stable version knows better than the types do.
    if not in_use or (use.argument and not in_use.preview):
        return None
    versions = in_use.versions
    if written is None:
        value, having = None, versions.having(target.path)
    else:
        value, having = versions.value(target.path, target.value_for(written)) or (None, 0)
    having &= in_use.known
    if not having or having & in_use.stable:
        return None
    return Cause(versions, in_use.api_version, having, use.name, target.path, value)


def _dormant(cause: Cause, scope: Scope) -> bool:
    """The version in use is the newest and long so: there is nowhere to go."""
    versions, named = cause.versions, named_date(cause.api_version)
    bit = versions.bit(cause.api_version)
    newest = bool(bit) and versions.known < bit << 1
    return (
        newest
        and named is not None
        and (scope.view.as_of - named).days > scope.thresholds.dormant_days
    )


def _about_type(subject: Subject, cause: Cause, scope: Scope) -> Finding:
    name = cause.versions.name
    lead = name if subject.resource == name else f"{subject.resource} rests on {name}, which"
    if dormant := _dormant(cause, scope):
        advice = "Nothing to do: the version in use is the newest, and has long been so."
    else:
        advice = "No stable version exists to move to. Expect changes, or do without it."
    return finding(
        subject,
        "preview-only",
        cause.key,
        "info" if dormant else "warning",
        f"{lead} has no stable API version.",
        Fix(advice),
        subject.locations,
        [scope.view.version(name, cause.api_version).url, cause.versions.url],
        arm_type=name,
        api_version=cause.api_version,
    )


def _about_setting(subject: Subject, cause: Cause, uses: list[Use], scope: Scope) -> Finding:
    versions, argument = cause.versions, uses[0].argument
    previews = versions.among(cause.having)
    what = f'the value "{cause.value}" of {cause.path}' if cause.value else f"{cause.path}"
    lead = (
        f"{argument} of {subject.resource} sets {what}, which"
        if argument
        else f"In {versions.name}, {what}"
    )
    message = f"{lead} is in no stable API version (in previews since {previews[0].name})."

    severity: Severity = "info" if _dormant(cause, scope) else "warning"
    live = [use for use in uses if not use.idle]
    if not live:
        severity, advice = "info", "It is off, so delete the line."
        if uses[0].block_off:
            advice = "It is off, so delete the block, unless the feature is on by default."
    elif dropped_after(versions, cause.having):
        advice = f"Plan to do without it: no version after {previews[-1].name} has it."
    elif versions.bit(cause.api_version) & versions.stable & ~cause.having:
        advice = f"{cause.api_version} does not have it, so Azure may refuse or ignore it."
    elif argument:
        tool = subject.package or subject.tool
        advice = f"No fix exists yet. A release of {tool} on a stable API may drop it."
    else:
        advice = "No stable version exists to move to. Do without it, or keep up with the previews."
    return finding(
        subject,
        "preview-only",
        cause.key,
        severity,
        message,
        Fix(advice),
        places(live or uses),
        [scope.view.version(versions.name, cause.api_version).url, versions.url],
        argument=argument,
        value=cause.value,
        arm_type=versions.name,
        api_version=cause.api_version,
        property=cause.path,
    )

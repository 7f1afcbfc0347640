"""`feature-retiring` and `feature-retired`: a service, feature or value in use has an announced end."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from tracker.analysis.properties import targets_of
from tracker.analysis.scope import Scope, finding, soften
from tracker.analysis.subject import Declaration, Subject, Target, Use
from tracker.analysis.wording import announced_end, pinned_name, provenance
from tracker.catalog.precedence import EffectiveRetirement, by_precedence
from tracker.model.arm import ancestors
from tracker.model.findings import Finding, Fix
from tracker.model.retirements import Condition, FeatureRetirement
from tracker.model.usage import Location, Setting

_Properties = dict[str, list[tuple[Use, Target]]]
"""What a declaration sets in one type, by lower-case path."""


class _Match(NamedTuple):
    feature: FeatureRetirement
    arm_type: str
    location: Location
    use: Use | None = None
    path: str | None = None
    value: str | None = None

    @property
    def cause(self) -> str:
        return f"{self.use.argument or self.path}={self.value}".lower() if self.use else "type"


def judge_features(subject: Subject, scope: Scope) -> Iterator[Finding]:
    by_cause: dict[str, list[_Match]] = defaultdict(list)
    for match in _matches(subject, scope):
        by_cause[match.cause].append(match)
    for matches in by_cause.values():
        features = list(dict.fromkeys(match.feature for match in matches))
        if winner := by_precedence(features, scope.view.as_of):
            ending = (
                by_precedence([*features, *scope.view.replaced_by(winner.notice)], scope.view.as_of)
                or winner
            )
            yield _finding(
                subject, ending, [m for m in matches if m.feature == winner.notice], scope
            )


def _matches(subject: Subject, scope: Scope) -> Iterator[_Match]:
    arm_types = subject.arm_types
    for own in arm_types[:1]:
        # A tool's package can reach its end of life just as a type can.
        for key in (own, f"{subject.tool}:{subject.resource}"):
            for feature in scope.view.features(key):
                if not feature.conditions:
                    yield from (_Match(feature, own, place) for place in subject.locations)

    for arm_type in arm_types:
        features = [feature for feature in scope.view.features(arm_type) if feature.conditions]
        for declaration in subject.declarations if features else ():
            if not declaration.usage.reference:
                properties = _properties(subject, declaration, arm_type)
                for feature in features:
                    yield from _match(feature, arm_type, properties, declaration.usage.complete)


def _properties(subject: Subject, declaration: Declaration, arm_type: str) -> _Properties:
    properties: _Properties = defaultdict(list)
    for use in (*declaration.uses, *_defaults(subject, declaration)):
        for target in use.targets:
            if target.arm_type.lower() == arm_type.lower():
                properties[target.path.lower()].append((use, target))
    return dict(properties)


def _defaults(subject: Subject, declaration: Declaration) -> Iterator[Use]:
    """What the pinned release fills in for the arguments that the code leaves out."""
    if subject.line is None or not declaration.usage.complete:
        return
    given = {use.name: use.setting for use in declaration.uses}
    for name, form in subject.line.defaults(subject.release_bit).items():
        parent = given.get(name.rpartition(".")[0])
        if name not in given and ("." not in name or (parent and parent.is_whole_block)):
            place = parent.location if parent else declaration.usage.location
            yield Use(
                Setting(name, place, (form.default or "",), defaulted=True),
                name,
                targets_of(form),
                form,
            )


def _match(
    feature: FeatureRetirement, arm_type: str, properties: _Properties, complete: bool
) -> Iterator[_Match]:
    first, *rest = feature.conditions
    hits = list(_hits(first, properties))
    if not hits or not all(any(_hits(condition, properties)) for condition in rest):
        return
    if any(
        any(_hits(c, properties)) or _undecided(c, properties, complete) for c in feature.unless
    ):
        return
    for use, target, value in hits:
        yield _Match(feature, arm_type, use.setting.location, use, target.path, value)


def _hits(
    condition: Condition, properties: _Properties
) -> Iterator[tuple[Use, Target, str | None]]:
    """The settings for which a condition holds, each with as much of its value as the condition names."""
    path = condition.property.lower()
    if condition.test == "set":
        # An object is set by what is written in it. An unknown value of its own may be false or null.
        own = [
            (use, target)
            for use, target in properties.get(path, ())
            if use.values or not use.setting.unknown
        ]
        inner = (
            pair
            for other, pairs in properties.items()
            if other.startswith(f"{path}.")
            for pair in pairs
        )
        for use, target in (
            own if path in properties else (p for p in inner if not p[0].setting.defaulted)
        ):
            if not use.values or any(
                target.value_for(value) not in ("false", "") for value in use.values
            ):
                yield use, target, None
        return
    for use, target in properties.get(path, ()):
        for value in map(target.value_for, use.values):
            names = (_named(condition, wanted, value) for wanted in condition.values)
            if named := next(filter(None, names), None):
                yield use, target, named


def _named(condition: Condition, wanted: str, value: str) -> str | None:
    if condition.test == "matches":
        return value if re.fullmatch(wanted, value, re.IGNORECASE) else None
    compared = value[: len(wanted)] if condition.test == "starts-with" else value
    return wanted if compared.lower() == wanted.lower() else None


def _undecided(condition: Condition, properties: _Properties, complete: bool) -> bool:
    path = condition.property.lower()
    if not complete and path not in properties:
        return True
    return any(
        use.setting.unknown
        for near in (path, *ancestors(path))
        for use, _ in properties.get(near, ())
    )


def _finding(
    subject: Subject,
    ending: EffectiveRetirement[FeatureRetirement],
    matches: list[_Match],
    scope: Scope,
) -> Finding:
    feature, word, today = ending.notice, ending.deadline, scope.view.as_of
    match = min(matches, key=lambda match: bool(match.use and match.use.by_default))
    defaulted = bool(match.use and match.use.by_default)
    how = _how(match.use, match.value, subject) if match.use else ""
    message = f"{subject.resource} uses {feature.name}{how}, which {announced_end(word, today)}."
    if feature.no_new_use_on:
        tense = "has been" if feature.no_new_use_on <= today else "will be"
        message += f" New use {tense} refused from {feature.no_new_use_on}."
    return finding(
        subject,
        "feature-retired" if word.retires_on and word.retires_on <= today else "feature-retiring",
        match.cause,
        soften(scope.severity_of(word.retires_on), assumed=subject.assumed and defaulted),
        message + provenance(ending),
        Fix(feature.remedy or "Move off it as the notice describes."),
        (match.location for match in matches),
        ending.evidence,
        argument=match.use.argument if match.use else None,
        value=match.value,
        feature=feature.name,
        arm_type=match.arm_type,
        api_version=subject.version_for(match.arm_type),
        property=match.path,
        retires_on=word.retires_on,
        precision=word.precision if word.retires_on else None,
        basis="announced",
        announced_on=word.known_on,
    )


def _how(use: Use, value: str | None, subject: Subject) -> str:
    how = use.name
    if value:
        as_written = any(written.lower().startswith(value.lower()) for written in use.values)
        how += f' = "{value}"' if as_written else f', sent as "{value}"'
    return f" ({how}, the default in {pinned_name(subject)})" if use.by_default else f" ({how})"

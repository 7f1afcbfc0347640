"""`feature-retiring` and `feature-retired`: a service, feature or value in use has an announced end."""

import textwrap
from collections import defaultdict
from collections.abc import Iterator

from tracker.analysis.announcements import announcement
from tracker.analysis.feature_conditions import match_features
from tracker.analysis.feature_match import FeatureMatch
from tracker.analysis.findings import cap_if_assumed, finding, whole_client
from tracker.analysis.images import IMAGE_PROPERTY
from tracker.analysis.scope import Scope
from tracker.analysis.subject import Subject
from tracker.analysis.tool_words import in_tool_words, tool_name
from tracker.analysis.wording import pinned_name
from tracker.catalog.precedence import EffectiveRetirement, by_precedence
from tracker.model.findings import EFFECTS, Finding, Fix, Severity
from tracker.model.retirements import WITH_LTS, FeatureRetirement
from tracker.model.tools import COMMAND_TOOLS


def judge_features(subject: Subject, scope: Scope) -> Iterator[Finding]:
    view = scope.view
    # Notices compete where they match the same value at the same place.
    competing: dict[object, list[FeatureMatch]] = defaultdict(list)
    for match in match_features(subject, scope):
        competing[match.cause, match.location, match.hit and match.hit.element].append(match)
    won: dict[tuple[str, EffectiveRetirement[FeatureRetirement]], list[FeatureMatch]] = {}
    for matches in competing.values():
        features = list(dict.fromkeys(match.feature for match in matches))
        if winner := by_precedence(features, view.as_of):
            # The scraped rows that the winner overrides add their links and their dates.
            overridden = view.overridden_by(winner.notice)
            retirement = by_precedence([*features, *overridden], view.as_of) or winner
            own = [match for match in matches if match.feature == winner.notice]
            won.setdefault((own[0].cause, retirement), []).extend(own)
    for (_, retirement), matches in won.items():
        yield _finding(subject, retirement, matches, scope)


def _finding(
    subject: Subject,
    retirement: EffectiveRetirement[FeatureRetirement],
    matches: list[FeatureMatch],
    scope: Scope,
) -> Finding:
    feature, today = retirement.notice, scope.view.as_of
    # The message describes the worst outcome, and a value that is written in the code.
    match = min(matches, key=lambda each: (_effect_order(each), each.by_provider_default))
    effect = match.outcome.effect if match.outcome else feature.effect
    announced = announcement(retirement, scope, effect)
    name = feature.name.removesuffix(WITH_LTS) if match.is_undecided else feature.name
    message = f"{subject.resource} uses {name}{_how(match, subject)}, which {announced.phrase}."
    if name != feature.name:
        message += (
            f" The code does not show the support plan, so this is the later date,{WITH_LTS}."
        )
    if match.outcome:
        message += f" {match.outcome.remark}"
    elif effect == "upgraded":
        message += " From that date Azure changes it for you."
    if refused_on := feature.no_new_use_on:
        message += f" New use {'has been' if refused_on <= today else 'will be'} refused from {refused_on}."
    severity = _severity(retirement, announced.severity, scope)
    remedy = feature.remedy or f"Replace {feature.name}; the linked notice says with what."
    remedy += "".join(f" {each.text}" for each in feature.timed_advice if today < each.ends_on)
    # All the commands of a service that retires share a finding.
    is_shared = subject.tool in COMMAND_TOOLS and match.hit is None
    return finding(
        whole_client(subject, subject.root) if is_shared else subject,
        "feature-retired" if announced.has_passed else "feature-retiring",
        f"{match.cause} {feature.name}" if is_shared else match.cause,
        cap_if_assumed(severity, assumed=subject.assumed and match.by_provider_default),
        in_tool_words(message, subject, match.arm_type) + announced.remarks,
        Fix(in_tool_words(remedy, subject, match.arm_type)),
        (match.location for match in matches),
        announced.evidence,
        argument=match.hit.mapped.argument if match.hit else None,
        default_since=_default_since(match, subject),
        value=match.value,
        feature=feature.name,
        arm_type=match.arm_type,
        api_version=subject.version_for(match.arm_type),
        property=(match.hit.path or None) if match.hit else None,
        **announced.fields,
    )


def _default_since(match: FeatureMatch, subject: Subject) -> str | None:
    if not (match.hit and match.by_provider_default and subject.timeline):
        return None
    return subject.timeline.listing(match.hit.mapped.name).first_version


def _severity(
    retirement: EffectiveRetirement[FeatureRetirement], by_date: Severity, scope: Scope
) -> Severity:
    feature, retires_on, today = retirement.notice, retirement.deadline.retires_on, scope.view.as_of
    if feature.no_new_use_on and feature.no_new_use_on <= today:
        return "warning" if by_date == "info" else by_date
    is_far = retires_on and (retires_on - today).days > scope.thresholds.aging_days
    return "info" if feature.awaits_successor and is_far and by_date == "warning" else by_date


def _effect_order(match: FeatureMatch) -> int:
    return EFFECTS.index(match.outcome.effect if match.outcome else match.feature.effect or "stops")


def _how(match: FeatureMatch, subject: Subject) -> str:
    """Return, in brackets and with a leading space, the setting that met the first condition."""
    if match.hit is None or not match.hit.mapped.setting.path:
        return ""
    mapped, value, test = match.hit.mapped, match.value, match.feature.conditions[0].test
    if test == "absent":
        return f" ({tool_name(mapped.name, subject, match.arm_type)} is not set)"
    if test == "refers-to":
        return f" ({mapped.name} refers to {value})"
    if match.feature.conditions[0].property == IMAGE_PROPERTY:
        is_named = match.hit.path == IMAGE_PROPERTY
        return f" ({mapped.name} is the image {value})" if is_named else f" (the image {value})"
    text = mapped.name
    is_option = subject.tool in COMMAND_TOOLS
    if is_option and mapped.setting.defaulted:
        return f' ({text} is left out, so it is sent as "{value}")'
    if value and not (is_option and value == "true"):
        as_written = any(written.lower().startswith(value.lower()) for written in mapped.values)
        if is_option and mapped.properties[0].translation:
            as_written = value in mapped.values
        shown = textwrap.shorten(value, 100) if "\n" in value else value
        text += f' = "{shown}"' if as_written else f', sent as "{shown}"'
    return (
        f" ({text}, the default in {pinned_name(subject)})"
        if mapped.is_provider_default
        else f" ({text})"
    )

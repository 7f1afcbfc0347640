"""`preview-only`: a type, property or value in use is in no stable API version."""

from collections.abc import Iterator

from tracker.analysis.findings import finding
from tracker.analysis.mapped_settings import MappedSetting, locations_of
from tracker.analysis.preview_features import PreviewOnly, find_preview_only
from tracker.analysis.scope import Scope
from tracker.analysis.subject import Subject
from tracker.model.arm import named_date
from tracker.model.findings import Finding, Fix


def judge_preview_only(subject: Subject, scope: Scope) -> Iterator[Finding]:
    for preview, settings in find_preview_only(subject, scope.view).items():
        if settings:
            yield _about_setting(subject, preview, settings, scope)
        else:
            yield _about_type(subject, preview, scope)


def _is_dormant(preview: PreviewOnly, scope: Scope) -> bool:
    """Return whether the version in use is the type's newest, and older than `dormant_days`."""
    in_use, named = preview.versions.only(preview.api_version), named_date(preview.api_version)
    if not in_use or named is None or preview.versions.known.after(in_use):
        return False
    return (scope.view.as_of - named).days > scope.thresholds.dormant_days


def _about_type(subject: Subject, preview: PreviewOnly, scope: Scope) -> Finding:
    name = preview.versions.name
    lead = name if subject.resource == name else f"{subject.resource} rests on {name}, which"
    if dormant := _is_dormant(preview, scope):
        advice = "Nothing to do: the version in use is the newest, and has long been so."
    else:
        advice = "No stable version exists to move to. Expect changes, or do without it."
    return finding(
        subject,
        "preview-only",
        preview.cause,
        "info" if dormant else "warning",
        f"{lead} has no stable API version.",
        Fix(advice),
        subject.locations,
        [scope.view.version(name, preview.api_version).url, preview.versions.url],
        arm_type=name,
        api_version=preview.api_version,
    )


def _about_setting(
    subject: Subject, preview: PreviewOnly, settings: list[MappedSetting], scope: Scope
) -> Finding:
    versions, argument = preview.versions, settings[0].argument
    previews = list(preview.having)
    what = f'the value "{preview.value}" of {preview.path}' if preview.value else f"{preview.path}"
    if argument:
        lead = f"{argument} of {subject.resource} sets {what}, which"
    else:
        lead = f"In {versions.name}, {what}"
    message = f"{lead} is in no stable API version (in previews since {previews[0].name})."

    active = [mapped for mapped in settings if not mapped.inactive]
    if not active and settings[0].disabled_block:
        advice = "It is off, so delete the block, unless the feature is on by default."
    elif not active:
        advice = "It is off, so delete the line."
    elif versions.dropped_in(preview.having):
        advice = f"Plan to do without it: no version after {previews[-1].name} has it."
    elif versions.only(preview.api_version).overlaps(versions.stable - preview.having):
        advice = f"{preview.api_version} does not have it, so Azure may refuse or ignore it."
    elif argument:
        tool = subject.package or subject.tool
        advice = f"No fix exists yet. A release of {tool} on a stable API may drop it."
    else:
        advice = "No stable version exists to move to. Do without it, or keep up with the previews."
    return finding(
        subject,
        "preview-only",
        preview.cause,
        "warning" if active and not _is_dormant(preview, scope) else "info",
        message,
        Fix(advice),
        locations_of(active or settings),
        [scope.view.version(versions.name, preview.api_version).url, versions.url],
        argument=argument,
        value=preview.value,
        arm_type=versions.name,
        api_version=preview.api_version,
        property=preview.path,
    )

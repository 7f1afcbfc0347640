"""What to do about a retiring model, and what Azure does to a deployment that still has it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from itertools import starmap

from tracker.model.retirements import Outcome, show_date
from tracker.sources.ai_models.conditions import NO_UPGRADE, SKUS, sku_is, sku_is_not
from tracker.sources.ai_models.entries import Entry, ModelHistory, Replacement

Models = Mapping[str, Sequence[ModelHistory]]
"""The histories of each model's versions, by its name in lower case."""

_NOT_STANDARD = sku_is_not("standard", "global-standard", "data-zone-standard")
_FAILS = "Requests to it fail from then"


def outcomes(entry: Entry) -> tuple[Outcome, ...]:
    """A deployment that sets no upgrade option is upgraded when its version retires."""
    if entry.offer == "fine-tuned" or entry.never_upgraded:
        return (Outcome("stops", f"{_FAILS}: Azure does not upgrade this model."),)
    if not entry.replacements:
        standard = Outcome("stops", f"{_FAILS}, unless Microsoft names a model to upgrade it to.")
    elif not entry.openai:
        standard = Outcome("stops", f"{_FAILS}, unless Azure supports an upgrade for this model.")
    else:
        standard = Outcome(
            "upgraded", "Azure upgrades such a deployment by itself, and refuses the old version."
        )
    return (
        Outcome(
            "stops",
            f"{_FAILS}: {{{NO_UPGRADE.property}}} forbids an upgrade.",
            when=(NO_UPGRADE,),
        ),
        Outcome(
            "stops",
            f"{_FAILS}: provisioned and batch deployments are never upgraded.",
            when=(sku_is("provisioned", "batch"),),
        ),
        Outcome(standard.effect, standard.remark, unless=(NO_UPGRADE, _NOT_STANDARD)),
        Outcome(
            "stops",
            "The code does not show whether it is upgraded or stops, which depends on "
            f"{{{_NOT_STANDARD.property}}} and {{{NO_UPGRADE.property}}}.",
        ),
    )


def remedy(history: ModelHistory, models: Models) -> str:
    return " ".join(_sentences(history, models))


def has_successor(history: ModelHistory, models: Models) -> bool:
    return any(_targets(history, models, frozenset()))


def only_successor(history: ModelHistory, models: Models) -> Replacement | None:
    """Return the model and version that the remedy names, if it names one for every deployment."""
    found = {
        Replacement(
            wanted.name, wanted.version or (target.version if target else ""), wanted.only_for
        )
        for wanted, target in _targets(history, models, frozenset())
    }
    if history.entry.offer == "fine-tuned" or len(found) != 1:
        return None
    only = found.pop()
    return only if only.version and not only.only_for else None


def models_of(histories: Iterable[ModelHistory]) -> Models:
    """Return the versions that exist or did. One that was withdrawn may have been a misprint."""
    found: dict[str, list[ModelHistory]] = {}
    for each in sorted(histories, key=lambda each: each.entry.key):
        if not each.entry.offer and (each.listed or each.is_retired):
            found.setdefault(each.entry.name.lower(), []).append(each)
    return found


def last_to_retire(histories: Sequence[ModelHistory]) -> ModelHistory:
    return max(histories, key=lambda each: (each.entry.retires_on or date.max, each.entry.version))


def _sentences(history: ModelHistory, models: Models) -> Iterator[str]:
    entry = history.entry
    if entry.offer == "fine-tuned":
        yield "Fine-tune a newer base model, and deploy that instead."
    elif targets := dict.fromkeys(starmap(_describe, _targets(history, models, frozenset()))):
        yield f"Deploy {' or '.join(targets)} instead."
    else:
        yield "Deploy a model that retires later; Microsoft names no current one to replace it."
    if "embed" in entry.name:
        yield "Vectors from different models do not mix, so embed your data again."
    if entry.offer in SKUS and (until := _on_other_skus(entry, models)):
        yield f"On other SKUs this version lasts until {until}."
    if entry.stage == "deprecated" and not _has_ended(history):
        yield "Only subscriptions that have deployed this version before can still deploy it."
    if history.is_overdue:
        yield f"It is still listed after its earliest date, {entry.retires_on}, and can go at any time."
    elif entry.at_the_earliest:
        yield "Microsoft gave the date as the earliest possible."
    if entry.earlier_date and not history.is_retired:
        yield f"The schedule also gives {entry.earlier_date} for it; check which applies to you."
    if not history.listed:
        yield "Its row is no longer on Microsoft's pages."


def _has_ended(history: ModelHistory) -> bool:
    return history.is_retired or history.entry.is_due(history.last_read)


def _on_other_skus(entry: Entry, models: Models) -> date | None:
    dates = (
        each.entry.retires_on
        for each in models.get(entry.name.lower(), ())
        if each.entry.version == entry.version and not _has_ended(each)
    )
    until = next(dates, None)
    return until if until and entry.retires_on and until > entry.retires_on else None


def _targets(
    history: ModelHistory, models: Models, seen: frozenset[str]
) -> Iterator[tuple[Replacement, Entry | None]]:
    """Yield the replacements, or else a later version. One that is gone gives way to its own."""
    entry = history.entry
    own = f"{entry.name} {entry.version}".lower()
    if own in seen:
        return
    for wanted in entry.replacements or _later_version(entry, models):
        versions = [
            each
            for each in models.get(wanted.name.lower(), ())
            if each.entry.version in (wanted.version, "") or not wanted.version
        ]
        target = last_to_retire(versions) if versions else None
        if target and _has_ended(target):
            yield from _targets(target, models, seen | {own})
        else:
            yield wanted, target.entry if target else None


def _later_version(entry: Entry, models: Models) -> list[Replacement]:
    versions = models.get(entry.name.lower())
    last = last_to_retire(versions).entry if versions else entry
    later = (last.retires_on or date.max) > (entry.retires_on or date.max)
    return [Replacement(last.name, last.version)] if later and last.version else []


def _describe(wanted: Replacement, target: Entry | None) -> str:
    version = wanted.version or (target.version if target else "")
    notes = [f"for {wanted.only_for} deployments"] if wanted.only_for else []
    if target and target.stage in ("preview", "deprecated"):
        notes.append("a preview" if target.stage == "preview" else "closed to new subscriptions")
    if target and target.retires_on:
        notes.append(f"itself due to retire by {show_date(target.retires_on, target.precision)}")
    if target and target.replacements:
        notes.append(f"to be replaced by {target.replacements[0].name}")
    name = f"{wanted.name} version {version}" if version else wanted.name
    return f"{name} ({', '.join(notes)})" if notes else name

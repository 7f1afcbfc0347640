"""Matching a subject's types and settings against the conditions of feature retirements."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from tracker.analysis.mapped_settings import ArmProperty, MappedSetting
from tracker.analysis.properties import properties_set_by
from tracker.analysis.subject import Declaration, Subject
from tracker.catalog.view import CatalogView
from tracker.model.arm import ancestors
from tracker.model.retirements import Condition, FeatureRetirement
from tracker.model.usage import Location, Setting

_SettingsByPath = dict[str, list[tuple[MappedSetting, ArmProperty]]]
"""A declaration's settings for one ARM type, by the lower-case path of the property that they set."""

_Hit = tuple[MappedSetting, ArmProperty, str | None]
"""A setting that meets a condition, its property, and as much of its value as the condition names."""


class FeatureMatch(NamedTuple):
    """A place that uses a retiring feature. It has no `setting` where the whole type retires."""

    feature: FeatureRetirement
    arm_type: str
    location: Location
    setting: MappedSetting | None = None
    path: str | None = None
    value: str | None = None

    @property
    def cause(self) -> str:
        if self.setting is None:
            return "type"
        return f"{self.setting.argument or self.path}={self.value}".lower()

    @property
    def by_provider_default(self) -> bool:
        return self.setting is not None and self.setting.is_provider_default


def match_features(subject: Subject, view: CatalogView) -> Iterator[FeatureMatch]:
    """Yield the matches of every notice, including those that are withdrawn or outranked."""
    arm_types = subject.arm_types
    for own_type in arm_types[:1]:
        # A tool's package can reach its end of life just as a type can.
        for key in (own_type, f"{subject.tool}:{subject.resource}"):
            for feature in view.features(key):
                if not feature.conditions:
                    yield from (FeatureMatch(feature, own_type, at) for at in subject.locations)

    for arm_type in arm_types:
        features = [feature for feature in view.features(arm_type) if feature.conditions]
        for declaration in subject.declarations if features else ():
            if not declaration.usage.reference:
                settings = _settings_by_path(subject, declaration, arm_type)
                for feature in features:
                    yield from _match(feature, arm_type, settings, declaration.usage.complete)


def _settings_by_path(subject: Subject, declaration: Declaration, arm_type: str) -> _SettingsByPath:
    settings: _SettingsByPath = defaultdict(list)
    for mapped in (*declaration.settings, *_provider_defaults(subject, declaration)):
        for sets in mapped.properties:
            if sets.arm_type.lower() == arm_type.lower():
                settings[sets.path.lower()].append((mapped, sets))
    return dict(settings)


def _provider_defaults(subject: Subject, declaration: Declaration) -> Iterator[MappedSetting]:
    """Yield what the pinned release fills in for the arguments that the code leaves out."""
    if subject.timeline is None or not declaration.usage.complete:
        return
    given = {mapped.name: mapped.setting for mapped in declaration.settings}
    for name, schema in subject.timeline.defaults(subject.pinned_release).items():
        parent = given.get(name.rpartition(".")[0])
        if name not in given and ("." not in name or (parent and parent.is_whole_block)):
            place = parent.location if parent else declaration.usage.location
            setting = Setting(name, place, (schema.default or "",), defaulted=True)
            yield MappedSetting(setting, name, properties_set_by(schema), schema)


def _match(
    feature: FeatureRetirement, arm_type: str, settings: _SettingsByPath, complete: bool
) -> Iterator[FeatureMatch]:
    first, *rest = feature.conditions
    hits = list(_hits(first, settings))
    if not hits or not all(any(_hits(condition, settings)) for condition in rest):
        return
    if any(any(_hits(c, settings)) or _undecided(c, settings, complete) for c in feature.unless):
        return
    for mapped, sets, value in hits:
        yield FeatureMatch(feature, arm_type, mapped.setting.location, mapped, sets.path, value)


def _hits(condition: Condition, settings: _SettingsByPath) -> Iterator[_Hit]:
    path = condition.property.lower()
    if condition.test == "set":
        yield from _switching_on(path, settings)
        return
    for mapped, sets in settings.get(path, ()):
        for value in map(sets.value_for, mapped.values):
            parts = (_matching_part(condition, wanted, value) for wanted in condition.values)
            if part := next(filter(None, parts), None):
                yield mapped, sets, part


def _switching_on(path: str, settings: _SettingsByPath) -> Iterator[_Hit]:
    """Yield the settings that give a property, or something inside it, a value other than false."""
    if path in settings:
        # A value that is wholly unknown may be false or null.
        pairs = [(m, sets) for m, sets in settings[path] if m.values or not m.setting.unknown]
    else:
        # An object is set by what is written in it.
        inside = (p for other in settings if other.startswith(f"{path}.") for p in settings[other])
        pairs = [(m, sets) for m, sets in inside if not m.setting.defaulted]
    for mapped, sets in pairs:
        if not mapped.values or any(sets.value_for(v) not in ("false", "") for v in mapped.values):
            yield mapped, sets, None


def _matching_part(condition: Condition, wanted: str, value: str) -> str | None:
    """Return as much of a value as the condition names, since the rest may be a secret."""
    if condition.test == "matches":
        return value if re.fullmatch(wanted, value, re.IGNORECASE) else None
    compared = value[: len(wanted)] if condition.test == "starts-with" else value
    return wanted if compared.lower() == wanted.lower() else None


def _undecided(condition: Condition, settings: _SettingsByPath, complete: bool) -> bool:
    """Return whether the property may hold a value that could not be read from the code."""
    path = condition.property.lower()
    if not complete and path not in settings:
        return True
    return any(
        mapped.setting.unknown
        for enclosing in (path, *ancestors(path))
        for mapped, _ in settings.get(enclosing, ())
    )

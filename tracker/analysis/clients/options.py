"""Mapping the options that a command is given to the properties that they set."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from tracker.analysis.clients.option_values import entries_of, members_of
from tracker.analysis.mapped_settings import ArmProperty, MappedSetting
from tracker.catalog.az_reference import az_command
from tracker.catalog.command_options import Effect, options_of
from tracker.catalog.command_types import targets
from tracker.catalog.view import CatalogView
from tracker.model.arm import ancestors
from tracker.model.base import as_text
from tracker.model.usage import Setting, Usage


class GivenOptions:
    def __init__(self, usage: Usage, view: CatalogView) -> None:
        self._usage = usage
        self._view = view
        self._table = options_of(usage.tool, usage.resource)
        self._reference = az_command(view, usage.resource) if usage.tool == "az" else None
        self._spelled = [(self._spellings(each.path), each) for each in usage.settings]

    def named(self, *names: str) -> list[Setting]:
        """Return the settings of one option, under any spelling of these names."""
        wanted = {name.lower() for name in names}
        return [each for spellings, each in self._spelled if wanted & spellings]

    def texts(self, *names: str) -> list[str]:
        return [as_text(value) for each in self.named(*names) for value in each.values]

    def other_type(self) -> str | None:
        """Return the type that an option makes the command call, as `--hsm-name` does."""
        for setting, effect in self._effects():
            if effect.calls and (not effect.word or _lists(setting, effect.word)):
                return effect.calls
        return None

    def mapped(self, own_type: str) -> tuple[MappedSetting, ...]:
        """Return every option, and then what the command sends unasked."""
        found = [
            mapped
            for setting, effect in self._effects()
            if effect.property
            for mapped in self._apply(setting, effect, effect.type or own_type)
        ]
        if self._updates_own_type(own_type):
            found += (m for each in self.named("--set") for m in self._assignments(each, own_type))
        whole = {id(each.setting) for each in found}
        rest = (MappedSetting(s, s.path) for s in self._usage.settings if id(s) not in whole)
        return (*found, *rest, *self._unasked(own_type, found))

    def _spellings(self, written: str) -> set[str]:
        if self._usage.tool == "az":
            return {written, *(self._reference.spellings(written) if self._reference else ())}
        # PowerShell takes any prefix of a parameter that no other parameter has.
        name = written.lower()
        known = [{each.lower() for each in names} for names in self._table.effects]
        if any(name in names for names in known):
            return {name}
        longer = [names for names in known if any(each.startswith(name) for each in names)]
        return {name, *longer[0]} if len(longer) == 1 else {name}

    def _effects(self) -> Iterator[tuple[Setting, Effect]]:
        for names, effects in self._table.effects.items():
            yield from ((setting, effect) for setting in self.named(*names) for effect in effects)

    def _apply(self, setting: Setting, effect: Effect, arm_type: str) -> Iterator[MappedSetting]:
        name, sets = setting.path, ArmProperty(arm_type, effect.property)
        if effect.word:
            if _lists(setting, effect.word):
                yield MappedSetting(_with_value(setting, "true"), f"{name} {effect.word}", (sets,))
        elif effect.constant:
            sets = replace(sets, translation=(("", effect.constant),))
            yield MappedSetting(_with_value(setting, ""), name, (sets,))
        elif effect.takes == "pairs":
            entries = (*setting.entries, *entries_of(setting))
            yield MappedSetting(replace(setting, entries=entries), name, (sets,))
        elif effect.takes == "object":
            versions = self._view.arm_type(arm_type)
            for inner, member in members_of(setting, self._usage.settings):
                if versions and (path := versions.spelling(f"{effect.property}.{inner}")):
                    yield MappedSetting(member, f"{name} {inner}", (ArmProperty(arm_type, path),))
        else:
            sent = ((text, effect.sent_for(text)) for text in map(as_text, setting.values))
            changed = tuple(pair for pair in sent if pair[0] != pair[1])
            yield MappedSetting(setting, name, (replace(sets, translation=changed),))

    def _updates_own_type(self, own_type: str) -> bool:
        """Whether `--set` is about that type, and not about a child that is listed under it."""
        group, _, verb = self._usage.resource.removeprefix("az ").rpartition(" ")
        return verb == "update" and "/" in own_type and group in targets("az")

    def _assignments(self, setting: Setting, arm_type: str) -> Iterator[MappedSetting]:
        """Map `--set a.b[0].c=value`, whose paths may lack their `properties` levels."""
        versions = self._view.arm_type(arm_type)
        for entry in entries_of(setting) if versions else ():
            written = re.sub(r"\[[^\]]*\]", "", entry.path)
            for head in (written, *sorted(ancestors(written), key=len, reverse=True)):
                if versions and (path := versions.unflatten(head)):
                    if head != written:  # The rest is a key in a map, such as the tags.
                        inner = replace(entry, path=written[len(head) + 1 :])
                        entry = Setting(setting.path, setting.location, entries=(inner,))
                    yield MappedSetting(entry, f"--set {head}", (ArmProperty(arm_type, path),))
                    break

    def _unasked(self, own_type: str, given: list[MappedSetting]) -> Iterator[MappedSetting]:
        unasked = [("", own_type, *pair) for pair in self._table.always.items()]
        for names, effects in self._table.effects.items() if self._usage.complete else ():
            unasked += (
                (names[0], effect.type or own_type, effect.property, effect.default)
                for effect in effects
                if effect.default is not None and not self.named(*names)
            )
        taken = {(sets.arm_type, sets.path) for each in given for sets in each.properties}
        for name, arm_type, path, value in unasked:
            if (arm_type, path) not in taken:
                setting = Setting(name, self._usage.location, (value,), defaulted=True)
                yield MappedSetting(setting, name or None, (ArmProperty(arm_type, path),))


def _lists(setting: Setting, word: str) -> bool:
    return any(
        word.lower() in re.split(r"[,\s]+", as_text(value).lower()) for value in setting.values
    )


def _with_value(setting: Setting, value: str) -> Setting:
    return Setting(setting.path, setting.location, (value,))

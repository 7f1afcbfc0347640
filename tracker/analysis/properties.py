"""Tying each setting to the ARM properties that it sets."""

from collections.abc import Sequence

from msgspec.structs import replace

from tracker.analysis.subject import Target, Use
from tracker.catalog.timelines import ResourceLine
from tracker.catalog.view import CatalogView
from tracker.model.arm import ancestors
from tracker.model.resources import Argument
from tracker.model.usage import Usage

_ZERO_VALUES = {"", "0", "false"}


def targets_of(argument: Argument | None) -> tuple[Target, ...]:
    bindings = argument.bindings if argument else ()
    return tuple(Target(b.arm_type, b.property, b.values) for b in bindings if not b.doubtful)


def uses_in(usage: Usage, line: ResourceLine, release: int, view: CatalogView) -> tuple[Use, ...]:
    """With no release (zero), only what every release agrees on is tied to a property."""
    if usage.naming == "arguments":
        return _with_blocks_off(_argument_uses(usage, line, release))
    own = {call.arm_type for call, mask in line.calls if call.own and mask & (release or -1)}
    return property_uses(usage, own.pop() if len(own) == 1 else "", view)


def _with_blocks_off(uses: Sequence[Use]) -> tuple[Use, ...]:
    off = [use.name for use in uses if False in use.setting.values and use.idle]
    if not off:
        return tuple(uses)
    parents = {use.name.rpartition(".")[0] for use in uses}
    live = {
        use.name
        for use in uses
        if not use.idle and (use.name not in parents or use.setting.unknown)
    }
    hollow = {path for name in off for path in ancestors(name)} - live
    hollow -= {path for name in live for path in ancestors(name)}
    hollow |= {
        name.removesuffix(".enabled")
        for name in off
        if name.endswith(".enabled") and name not in live
    }
    return tuple(replace(use, block_off=True) if use.name in hollow else use for use in uses)


def _argument_uses(usage: Usage, line: ResourceLine, release: int) -> tuple[Use, ...]:
    uses = []
    for setting in usage.settings:
        form = line.argument(setting.path, release)
        targets = targets_of(form) if release else _agreed_targets(line, setting.path)
        uses.append(
            Use(
                setting,
                setting.path,
                targets,
                form or line.argument(setting.path, line.releases.known),
            )
        )
    written = {
        path
        for use in uses
        if use.setting.defaulted and _must_be_written(use, line, release)
        for path in (use.name, *ancestors(use.name))
    }
    return tuple(
        replace(use, setting=replace(use.setting, defaulted=False)) if use.name in written else use
        for use in uses
    )


def _agreed_targets(line: ResourceLine, name: str) -> tuple[Target, ...]:
    each = [targets_of(form) for form, _ in line.variants.get(name, ()) if form.bindings]
    return tuple(t for t in each[0] if all(t in others for others in each)) if each else ()


def _must_be_written(use: Use, line: ResourceLine, release: int) -> bool:
    """A state does not say what was written, but the provider fills in only defaults and what it computes."""
    form = line.argument(use.name, release)
    if form is None or set(use.values) <= _ZERO_VALUES | {form.default}:
        return False
    # A computed block is filled in whole, with its required arguments. An optional one in it that
    # Azure filled would show as a difference in every plan, so it would be marked computed itself.
    blocks = (line.argument(path, release) for path in ancestors(use.name) if form.required)
    return not form.computed and not any(block and block.computed for block in blocks)


def property_uses(usage: Usage, arm_type: str, view: CatalogView) -> tuple[Use, ...]:
    versions = view.arm_type(arm_type) if usage.settings else None
    uses = []
    for setting in usage.settings:
        if usage.naming == "properties":
            path = (versions and versions.spelling(setting.path)) or setting.path
            uses.append(Use(setting, None, (Target(arm_type, path),)))
        elif versions and (found := versions.unflatten(setting.path)):
            # An SDK spells enum members its own way: STORAGE_V2 for StorageV2.
            names = [value for value in setting.values if isinstance(value, str)]
            spellings = ((name, versions.value(found, name)) for name in names)
            translation = tuple((name, listed[0]) for name, listed in spellings if listed)
            uses.append(Use(setting, None, (Target(arm_type, found, translation),)))
    return _with_blocks_off(uses)
